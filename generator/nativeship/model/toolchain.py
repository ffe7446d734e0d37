"""The `Toolchain` protocol: the compilers that build a variant."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace


class Toolchain(ABC):
    """A set of compilers, and how to find them and aim them at a target. Any build system can use it."""

    name: str
    systems: Sequence[str] = ()
    """The systems that it builds for. Empty for any."""
    is_cross = False
    """Whether it builds on one kind of machine for others."""
    is_msvc_like = False
    """Whether its flags and quoting are those of Microsoft's tools, and its symbols go in separate files."""
    has_own_cache = False
    """Whether it caches compiles itself, so that ccache adds nothing."""
    uses_default_container = False
    """Whether it builds in the platform's default image, such as manylinux."""
    cmake_needs_programs = True
    """False where CMake finds the right compilers by itself."""
    needs_pythons = True
    """False where the build installs the Pythons for its wheels by itself."""
    linker_follows_dependencies = False
    """Whether its linker also opens the libraries that a linked library needs, as GNU ld does."""

    @abstractmethod
    def locate(self, variant: Variant) -> Path | Obstacle | None:
        """Its own folder, None if its programs are on PATH, or why it cannot build this variant here."""

    @abstractmethod
    def march_flags(self, variant: Variant, language: str) -> list[str]:
        """The flags that select the variant's CPU. `language` is C, CXX or ASM."""

    def enter(self, workspace: "Workspace", folder: Path | None) -> None:  # noqa: B027
        """Make it ready for use. `folder` is what `locate` found."""

    def programs(self, variant: Variant) -> Mapping[str, str]:
        """Its programs, as `CC`, `CXX`, `AR` and `RANLIB`. One that is left out is the machine's usual one.

        Each is one program that builds for the target without further flags. A value may hold `${VAR}`,
        which reads the build's environment after `enter`.
        """
        return {}

    def triple(self, variant: Variant) -> str:
        """The GNU triple of the target, as `./configure --host` takes it."""
        return variant.platform.triple(variant)

    def environment(self, workspace: "Workspace") -> dict[str, str]:
        """`programs` and `triple` as variables, for a build system that reads its compilers from there."""
        variant = workspace.variant
        programs = {name: workspace.program(path) for name, path in self.programs(variant).items()}
        return programs | {"NATIVESHIP_HOST": self.triple(variant)}

    def module_flags(self, variant: Variant) -> list[str]:
        """Further linker flags for a plugin, as opposed to a library that others link against."""
        return []

    def cmake_variables(self, variant: Variant) -> Mapping[str, str]:
        """What CMake needs beyond `programs`. With a toolchain file among them, it gets only these."""
        return {}

    def installs(self, variant: Variant) -> Sequence[str]:
        """What a runner needs for it, by the names in `installs.yaml`."""
        return ()

    def install_values(self, variant: Variant) -> Mapping[str, str]:
        """The values of the `${name}` placeholders in those entries."""
        return {}

    def sysroot_files(self, workspace: "Workspace", pattern: str) -> list[Path]:
        """The files that match below its own sysroot, if it has one."""
        return []

    def strip_programs(self, workspace: "Workspace") -> Sequence[str]:
        """Its own `strip`, which is tried before the machine's."""
        return ()

    def runtime_files(self, workspace: "Workspace", name: str, compiler: str) -> Iterator[Path]:
        """Its copies of a runtime library, such as `libgomp.so.1`."""
        # Copied by a command, since the compiler's files may exist only in its container.
        copy = workspace.work / name
        for path in workspace.output(compiler, f"-print-file-name={name}") or ():
            if path != name and workspace.copy(path, copy):
                yield copy
