"""Vulkan: this machine's headers and glslc, with the target's library."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from nativeship.backends.headers import copy_folders, include_folder
from nativeship.backends.staged import StagedBackend
from nativeship.facts.machine import find_program
from nativeship.facts.platforms import architectures
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant
from nativeship.toolchains.ndk import NDK_VARIABLE
from nativeship.workspace.host_programs import add_to_build_path

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace

_CORE_HEADER = "vulkan/vulkan_core.h"
_SPIRV_PACKAGE = ("share/cmake/SPIRV-Headers", "lib/cmake/SPIRV-Headers")


class Vulkan(StagedBackend):
    """Vulkan. With MSVC and on macOS, the build uses the installed SDK as it is."""

    sonames = MappingProxyType(
        {"android": "libvulkan.so", "linux": "libvulkan.so.1", "windows": "vulkan-1.dll"}
    )

    def is_staged(self, variant: Variant) -> bool:
        return super().is_staged(variant) and not variant.toolchain.is_msvc_like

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
            declared = (headers / _CORE_HEADER).read_text("utf-8", "replace")
            # The loader exports the core functions, which have no vendor's suffix, and those for surfaces.
            functions = re.findall(
                r"VKAPI_CALL (vk\w+[a-z0-9]|vk\w*(?:Surface|Swapchain|Present|NextImage)\w*KHR)\(", declared
            )
            stage_stub(workspace, self, functions)


def _headers(environment: Mapping[str, str]) -> Path | None:
    return include_folder(_CORE_HEADER, ["VULKAN_SDK"], environment)


def _glslc(environment: Mapping[str, str]) -> str | None:
    in_sdk = [f"{sdk}/bin/glslc"] if (sdk := environment.get("VULKAN_SDK")) else []
    in_ndk = Path(ndk).glob("shader-tools/*/glslc*") if (ndk := environment.get(NDK_VARIABLE)) else ()
    return find_program(*in_sdk, "glslc", *map(str, in_ndk))


def _library_in_sysroot(workspace: "Workspace") -> Path | None:
    """That of the variant's API level, which exports only what such a device has."""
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
