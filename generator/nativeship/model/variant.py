"""A variant: one native build."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nativeship.facts.cpus import March
from nativeship.facts.platforms import Architecture, architecture_of
from nativeship.model.layout import BUILD_DIR, SYMBOLS_DIR, VARIANTS_DIR
from nativeship.registry import BACKENDS, BUILD_SYSTEMS
from nativeship.spec.model import Target
from nativeship.spec.settings import Settings

if TYPE_CHECKING:
    from nativeship.model.backend import Backend
    from nativeship.model.build_system import BuildSystem
    from nativeship.model.platform import Platform
    from nativeship.model.toolchain import Toolchain


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One native build.

    `settings` is what the spec says, layered and expanded. The fields below it have their defaults filled in.
    `minimum` is the oldest version of its system that it runs on: an API level, or a glibc or macOS version.
    """

    id: str
    classifier: str
    axes: Mapping[str, str]
    lineage: tuple[str, ...]
    target: Target
    placeholders: Mapping[str, str]
    settings: Settings
    platform: "Platform"
    cpu: March
    toolchain: "Toolchain"
    runner: tuple[str, ...]
    container: str | None
    minimum: str | None
    group: str | None = None
    """The name of the group whose job builds it. None if it has a job of its own."""

    @property
    def build_system(self) -> "BuildSystem":
        return BUILD_SYSTEMS["command" if self.settings.command else self.settings.system]

    @property
    def os(self) -> str:
        return self.axes["os"]

    @property
    def arch(self) -> str:
        return self.axes["arch"]

    @property
    def architecture(self) -> Architecture:
        return architecture_of(self.arch)

    @property
    def abi(self) -> str | None:
        return self.axes.get("abi")

    @property
    def api(self) -> int | None:
        return int(self.axes["api"]) if "api" in self.axes else None

    @property
    def libc(self) -> str | None:
        return self.axes.get("libc")

    @property
    def march(self) -> str:
        return self.axes["march"]

    @property
    def backend(self) -> str:
        return self.axes["backend"]

    @property
    def builtin(self) -> "Backend | None":
        """The built-in backend that it is or extends."""
        return next(filter(None, map(BACKENDS.get, self.lineage)), None)

    @property
    def floor(self) -> str:
        """The oldest system that it runs on, in words. Empty if it claims none."""
        return self.platform.describe_minimum(self)

    @property
    def job(self) -> str:
        return f"build-{self.group or self.id}"

    @property
    def artifact(self) -> str:
        return f"variant-{self.id}"

    @property
    def build_dir(self) -> str:
        return f"{BUILD_DIR}/{self.id}"

    @property
    def work_dir(self) -> str:
        """The part of the build folder that holds nativeship's own files."""
        return f"{self.build_dir}/nativeship"

    @property
    def sdk_dir(self) -> str:
        return f"{self.work_dir}/sdk"

    @property
    def out_dir(self) -> str:
        return f"{VARIANTS_DIR}/{self.id}"

    @property
    def symbols_dir(self) -> str:
        return f"{SYMBOLS_DIR}/{self.id}"
