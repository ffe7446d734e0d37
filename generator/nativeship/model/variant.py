"""A variant: one native build."""

from collections.abc import Mapping
from dataclasses import dataclass

from nativeship.facts.android import Ndk
from nativeship.facts.backends import BuiltinBackend, builtin_backends
from nativeship.facts.cpus import March
from nativeship.model.layout import BUILD_DIR, SYMBOLS_DIR, VARIANTS_DIR
from nativeship.spec.model import Target
from nativeship.spec.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One native build.

    `settings` is what the spec says, layered and expanded. The fields below it have their defaults
    filled in, and are None where they do not apply.
    """

    id: str
    classifier: str
    axes: Mapping[str, str]
    lineage: tuple[str, ...]
    target: Target
    placeholders: Mapping[str, str]
    settings: Settings
    cpu: March
    toolchain: str
    runner: tuple[str, ...]
    container: str | None
    ndk: Ndk | None
    glibc: str | None
    macos: str | None

    @property
    def os(self) -> str:
        return self.axes["os"]

    @property
    def arch(self) -> str:
        return self.axes["arch"]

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
    def builtin(self) -> BuiltinBackend | None:
        """The built-in backend that it is or extends."""
        return next(filter(None, map(builtin_backends().get, self.lineage)), None)

    @property
    def floor(self) -> str:
        """The oldest system that it runs on, in words. Empty if it claims none."""
        floors = {"API": self.api, "glibc": self.glibc, "macOS": self.macos}
        named = (f"{name} {version}" for name, version in floors.items() if version)
        return next(named, "musl" if self.libc == "musl" else "")

    @property
    def job(self) -> str:
        return f"build-{self.id}"

    @property
    def artifact(self) -> str:
        return f"variant-{self.id}"

    @property
    def build_dir(self) -> str:
        return f"{BUILD_DIR}/{self.id}"

    @property
    def out_dir(self) -> str:
        return f"{VARIANTS_DIR}/{self.id}"

    @property
    def symbols_dir(self) -> str:
        return f"{SYMBOLS_DIR}/{self.id}"
