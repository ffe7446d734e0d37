"""Vulkan: this machine's headers and glslc, with the target's library."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.backends.headers import copy_folders, include_folder
from nativeship.backends.staged import StagedBackend, has_decorated_names
from nativeship.facts.machine import find_program
from nativeship.facts.platforms import architectures
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant
from nativeship.toolchains.ndk import NDK_VARIABLE

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace

_CORE_HEADER = "vulkan/vulkan_core.h"
_SPIRV_PACKAGE = ("share/cmake/SPIRV-Headers", "lib/cmake/SPIRV-Headers")
# A build names the loader `@rpath/libvulkan.1.dylib`. LunarG's SDK and Homebrew install it in these folders.
_MACOS_LOADER_FOLDERS = ("/usr/local/lib", "/opt/homebrew/lib")
# For recipes of projects that build their shader tools as an ExternalProject. Its default folder is so deep
# that object files pass Windows' limit of 260 characters: https://github.com/utilityai/llama-cpp-rs/pull/767
_SHORT_PATHS = b'set_property(DIRECTORY PROPERTY EP_BASE "${CMAKE_BINARY_DIR}/ep")\n'


class Vulkan(StagedBackend):
    """The Vulkan backend. With MSVC on x86-64, the build uses the installed SDK as it is."""

    main_header = _CORE_HEADER

    def is_staged(self, variant: Variant) -> bool:
        # LunarG's SDK, which runners install, has a library for x86-64 only.
        has_sdk_library = variant.toolchain.is_msvc_like and variant.arch == "x86_64"
        return super().is_staged(variant) and not has_sdk_library

    def link_flags(self, variant: Variant) -> list[str]:
        is_mach_o = self.is_staged(variant) and variant.platform.facts.binary_format == "Mach-O"
        searched = [f"-Wl,-rpath,{folder}" for folder in _MACOS_LOADER_FOLDERS if is_mach_o]
        return [*super().link_flags(variant), *searched]

    def host_folders(self, variant: Variant) -> Mapping[str, str]:
        sdk = None if variant.settings.container else os.environ.get("VULKAN_SDK")
        return {"VULKAN_SDK": sdk} if sdk else {}

    def enter(self, workspace: "Workspace") -> None:
        from nativeship.workspace.workspace import write_if_changed

        write_if_changed(workspace.work / "short_paths.cmake", _SHORT_PATHS)

    def obstacle(self, variant: Variant) -> Obstacle | None:
        environment = {**os.environ, **variant.settings.env}
        if _headers(environment) and _glslc(environment):
            return None
        remedy = (
            "apt-get install libvulkan-dev glslc spirv-headers, or install the Vulkan SDK and set VULKAN_SDK"
        )
        return Obstacle("the Vulkan headers or glslc are missing", remedy, certain=False)

    def stage_files(self, workspace: "Workspace") -> None:
        from nativeship.backends.stub import stage_library, stage_stub
        from nativeship.workspace.host_programs import add_to_build_path

        add_to_build_path(workspace, "glslc", _glslc(workspace.variables))
        in_sysroot = (
            header.parents[1]
            for header in workspace.variant.toolchain.sysroot_files(workspace, f"usr/include/{_CORE_HEADER}")
        )
        if not (headers := _headers(workspace.variables) or next(in_sysroot, None)):
            return
        copy_folders(headers, ["vulkan", "vk_video", "spirv", "spirv-headers"], workspace.sdk / "include")
        copy_folders(headers.parent, _SPIRV_PACKAGE, workspace.sdk)
        if library := _library_in_sysroot(workspace):
            stage_library(workspace, self, library)
        else:
            functions = declared_functions(
                headers, with_window_systems=not has_decorated_names(workspace.variant)
            )
            stage_stub(workspace, self, functions)


def declared_functions(headers: Path, with_window_systems: bool) -> dict[str, str]:
    """The parameters of each function that the loader exports, by name.

    Those are the core functions, which have no vendor's suffix, and the ones for surfaces.
    """
    files = sorted(headers.glob("vulkan/vulkan_*.h")) if with_window_systems else [headers / _CORE_HEADER]
    text = "".join(path.read_text("utf-8", "replace") for path in files)
    names = r"vk\w+[a-z0-9]|vk\w*(?:Surface|Swapchain|Present|NextImage)\w*KHR|vkCreateMetalSurfaceEXT"
    return dict(re.findall(rf"VKAPI_CALL ({names})\(([^;]*)\);", text))


def _headers(environment: Mapping[str, str]) -> Path | None:
    return include_folder(_CORE_HEADER, ["VULKAN_SDK"], environment)


def _glslc(environment: Mapping[str, str]) -> str | None:
    in_sdk = [f"{sdk}/bin/glslc"] if (sdk := environment.get("VULKAN_SDK")) else []
    in_ndk = Path(ndk).glob("shader-tools/*/glslc*") if (ndk := environment.get(NDK_VARIABLE)) else ()
    return find_program(*in_sdk, "glslc", *map(str, in_ndk))


def _library_in_sysroot(workspace: "Workspace") -> Path | None:
    """The NDK's library for the variant's API level, which exports only what such a device has."""
    variant = workspace.variant
    folder = architectures()[variant.arch].sysroot_triple
    by_level = {
        int(path.parent.name): path
        for path in workspace.variant.toolchain.sysroot_files(
            workspace, f"usr/lib/{folder}/[0-9]*/libvulkan.so"
        )
    }
    levels = [level for level in by_level if level <= (variant.api or 0)]
    return by_level[max(levels)] if levels else None


BACKEND = Vulkan("vulkan")
