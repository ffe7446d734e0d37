"""The `Platform` protocol: what differs between operating systems."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from types import ModuleType

from nativeship.core.findings import Finding
from nativeship.facts.platforms import System, systems
from nativeship.model.variant import Variant
from nativeship.spec.axes import PlatformAxis
from nativeship.spec.settings import Layer, Settings
from nativeship.spec.shapes import EMPTY


class Platform(ABC):
    """An operating system that variants are built for. Its data is its entry in `platforms.yaml`."""

    name: str
    axes: Mapping[str, PlatformAxis] = EMPTY
    arch_axis = "arch"
    """The key under which its targets usually give the architecture."""
    settings: type | None = None
    """A dataclass that declares its own settings with `key`."""
    minimum_key = ""
    """The axis or setting that gives its oldest version, such as `api`."""
    minimum_title = ""
    own_folder = ""
    """The search path entry that makes a library look for others beside itself, such as `$ORIGIN`."""
    library_path_variable = ""
    """The environment variable that tells its dynamic loader where libraries are."""
    runs_under_qemu = False
    """Whether QEMU's user mode on a Linux machine runs its programs."""
    strip_options: Sequence[str] = ("--strip-unneeded",)
    """The options of `strip`. With none, its binaries ship as they were built."""
    has_jvm = True
    is_declared = False
    """Whether the spec declares it under `platforms`. nativeship then knows nothing of its binaries."""
    compilers_default_to_baseline = True
    """False where a compiler may target a newer CPU than the ABI guarantees unless it is told not to."""

    @property
    def facts(self) -> System:
        return systems()[self.name]

    @abstractmethod
    def default_toolchain(self, axes: Mapping[str, str], settings: Layer) -> str:
        """The name of the toolchain for a variant whose settings name none."""

    @abstractmethod
    def wheel_tag(self, variant: Variant) -> str | None:
        """The platform tag that is true of the variant. None if wheels have no tag for it."""

    def faults(self, variant: Variant) -> Iterator[Finding]:
        """Why no machine can build this variant. Planning reports these."""
        return iter(())

    def triple(self, variant: Variant) -> str:
        """The variant's GNU triple."""
        return self.facts.triple.format(cpu=variant.architecture.cpu)

    def id_parts(self, axes: Mapping[str, str], listed: Mapping[str, Sequence[str]]) -> list[str]:
        """What its own axes add to a variant's id. `listed` has all the values that the target gives."""
        return []

    def minimum(self, axes: Mapping[str, str], settings: Settings, portable: bool) -> str | None:
        """A variant's oldest system version. `portable` means that one of its packages must state one."""
        return None

    def describe_minimum(self, variant: Variant) -> str:
        return f"{self.minimum_title} {variant.minimum}" if variant.minimum else ""

    def default_settings(self, variant: Variant) -> Mapping[str, str | None]:
        """The values of its own settings that apply where the spec gives none, by key."""
        return {self.minimum_key: variant.minimum} if self.minimum_key else {}

    def default_container(self, axes: Mapping[str, str], minimum: str | None) -> str | None:
        """The image that the machine's own compiler builds in."""
        return None

    def target_flags(self, variant: Variant) -> list[str]:
        """The flags that choose the architecture, where the system's own compiler builds for several."""
        return []

    def compile_flags(self, variant: Variant) -> list[str]:
        return []

    def link_flags(self, variant: Variant) -> list[str]:
        return []

    def runtimes(self, variant: Variant) -> Sequence[str]:
        """Globs of the compilers' libraries that this system lacks, and that ship with a build."""
        return self.facts.runtimes

    def environment(self, variant: Variant) -> Mapping[str, str]:
        """Variables that tell any compiler about the target."""
        return {}

    def cmake_variables(self, variant: Variant) -> Mapping[str, str]:
        """CMake's own variables for this system."""
        return {}

    def implied_defines(self, variant: Variant) -> Mapping[str, tuple[str, str | None]]:
        """The defines that follow from a key of the spec, each with that key and its value."""
        return {}

    def tests_on_oldest_cpu(self, variant: Variant) -> bool:
        """Whether a `test` that passed on the build machine runs again under QEMU."""
        return False

    def rules(self) -> Sequence[ModuleType]:
        """The `check` rules that concern this system alone."""
        return ()

    def advice_for_newer_system(self, variant: Variant) -> Sequence[str]:
        """Ways to meet `minimum` when a build outside a container needs a newer system."""
        return ()
