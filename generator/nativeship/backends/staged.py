"""A backend whose SDK is copied into the build folder, so that it serves any target."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.facts.probes import driver_library
from nativeship.model.backend import Backend
from nativeship.model.layout import ROOT
from nativeship.model.variables import untyped
from nativeship.model.variant import Variant

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace

_LINK_SUFFIXES = {"ELF": ".so", "Mach-O": ".dylib", "PE": ".lib"}


class StagedBackend(Backend, ABC):
    """A backend that gives the build its headers, and a library to link against that never ships."""

    main_header: str

    @abstractmethod
    def stage_files(self, workspace: "Workspace") -> None:
        """Copy the headers, and make the library."""

    def soname(self, variant: Variant) -> str:
        """The name under which the system loads the driver. Empty where the system itself has the SDK."""
        name = driver_library(self.name, variant.os) if variant.os in self.facts.systems else ""
        return "" if name.startswith("/") else name

    def is_staged(self, variant: Variant) -> bool:
        """False where the spec or the system says where the SDK is."""
        if not variant.build_system.uses_staged_sdk or not self.soname(variant):
            return False
        given, prefix = {untyped(name).upper() for name in variant.settings.defines}, self.name.upper()
        has_library = given & {f"{prefix}_LIBRARY", f"{prefix}_LIBRARIES"}
        has_headers = given & {f"{prefix}_INCLUDE_DIR", f"{prefix}_INCLUDE_DIRS"}
        return not (has_library and has_headers)

    def link_library(self, variant: Variant) -> str:
        """The file below `sdk_dir` that the build links against."""
        stem = self.soname(variant).partition(".")[0]
        return f"lib/{stem}{_LINK_SUFFIXES[variant.platform.facts.binary_format]}"

    def faults(self, variant: Variant) -> Iterator[Finding]:
        if self.is_staged(variant) and has_decorated_names(variant) and not variant.toolchain.is_msvc_like:
            title = self.facts.title
            message = f"only MSVC can link {title} for 32-bit Windows without the SDK's own library"
            advice = f"remove `toolchain`, or define {title}_INCLUDE_DIR and {title}_LIBRARY"
            yield Finding("invalid-target", message, places_of(variant.backend), advice)

    def install(self, variant: Variant) -> str:
        return self.name

    def stage(self, workspace: "Workspace") -> None:
        if self.is_staged(workspace.variant):
            with workspace.traced_by(()):  # It reads no file of the project that configuring does not.
                self.stage_files(workspace)

    def compile_flags(self, variant: Variant) -> list[str]:
        """For projects that name the headers without searching for them."""
        return ["-isystem", f"{ROOT}/{variant.sdk_dir}/include"] if self._takes_flags(variant) else []

    def link_flags(self, variant: Variant) -> list[str]:
        if not self._takes_flags(variant):
            return []
        folder = f"{ROOT}/{variant.sdk_dir}"
        # GNU ld follows a library's own needs, by SONAME. At run time that name must not be found in lib/.
        by_soname = ["-Xlinker", f"-rpath-link={folder}/soname"]
        return [f"-L{folder}/lib", *(by_soname if needs_soname_copy(variant) else [])]

    def cmake_variables(self, variant: Variant) -> Mapping[str, str]:
        if not self.is_staged(variant):
            return {}
        folder = f"{ROOT}/{variant.sdk_dir}"
        # An exported target may name headers in the source or build tree only below the install prefix.
        variables = {"CMAKE_PREFIX_PATH": folder, "CMAKE_INSTALL_PREFIX": folder}
        if not variant.toolchain.is_cross and not variant.toolchain.is_msvc_like:
            return variables
        return variables | {
            "CMAKE_FIND_ROOT_PATH": folder,
            f"{self.facts.title}_INCLUDE_DIR": f"{folder}/include",
            f"{self.facts.title}_LIBRARY": f"{folder}/{self.link_library(variant)}",
        }

    def _takes_flags(self, variant: Variant) -> bool:
        return self.is_staged(variant) and not variant.toolchain.is_msvc_like


def has_decorated_names(variant: Variant) -> bool:
    """Whether the driver's functions use stdcall, which changes their symbols."""
    return variant.platform.facts.binary_format == "PE" and variant.arch == "x86"


def needs_soname_copy(variant: Variant) -> bool:
    """Whether the linker opens the driver by its SONAME when it links a program."""
    return variant.toolchain.linker_follows_dependencies and variant.platform.facts.binary_format == "ELF"
