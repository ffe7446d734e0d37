"""Vulkan: this machine's headers and glslc, with the target's library."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from nativeship.build.lending import lend
from nativeship.build.machine import Obstacle, find_program
from nativeship.build.sdks.headers import copy_folders, include_folder
from nativeship.build.sdks.stub import stage_library, stage_stub
from nativeship.build.toolchains.ndk import ndk_files
from nativeship.build.workspace import Workspace
from nativeship.facts.platforms import architectures
from nativeship.model.variant import Variant
from nativeship.plan.toolchains import NDK_VARIABLE

_CORE_HEADER = "vulkan/vulkan_core.h"
_SONAMES = {"android": "libvulkan.so", "linux": "libvulkan.so.1", "windows": "vulkan-1.dll"}
_SPIRV_PACKAGE = ("share/cmake/SPIRV-Headers", "lib/cmake/SPIRV-Headers")


def obstacle(variant: Variant) -> Obstacle | None:
    environment = {**os.environ, **variant.settings.env}
    if _headers(environment) and _glslc(environment):
        return None
    remedy = "apt-get install libvulkan-dev glslc spirv-headers, or install the Vulkan SDK and set VULKAN_SDK"
    return Obstacle("the Vulkan headers or glslc are missing", remedy, certain=False)


def stage(workspace: Workspace) -> None:
    lend(workspace, "glslc", _glslc(workspace.variables))
    in_ndk = (header.parents[1] for header in ndk_files(workspace, f"sysroot/usr/include/{_CORE_HEADER}"))
    if not (headers := _headers(workspace.variables) or next(in_ndk, None)):
        return
    copy_folders(headers, ["vulkan", "vk_video", "spirv", "spirv-headers"], workspace.sdk / "include")
    copy_folders(headers.parent, _SPIRV_PACKAGE, workspace.sdk)
    if library := _library_in_ndk(workspace):
        stage_library(workspace, library)
    else:
        declared = (headers / _CORE_HEADER).read_text("utf-8", "replace")
        # The loader exports the core functions, which have no vendor's suffix, and those for surfaces.
        functions = re.findall(
            r"VKAPI_CALL (vk\w+[a-z0-9]|vk\w*(?:Surface|Swapchain|Present|NextImage)\w*KHR)\(", declared
        )
        stage_stub(workspace, _SONAMES[workspace.variant.os], functions)


def _headers(environment: Mapping[str, str]) -> Path | None:
    return include_folder(_CORE_HEADER, ["VULKAN_SDK"], environment)


def _glslc(environment: Mapping[str, str]) -> str | None:
    in_sdk = [f"{sdk}/bin/glslc"] if (sdk := environment.get("VULKAN_SDK")) else []
    in_ndk = Path(ndk).glob("shader-tools/*/glslc*") if (ndk := environment.get(NDK_VARIABLE)) else ()
    return find_program(*in_sdk, "glslc", *map(str, in_ndk))


def _library_in_ndk(workspace: Workspace) -> Path | None:
    """That of the variant's API level, which exports only what such a device has."""
    variant = workspace.variant
    folder = architectures()[variant.arch].sysroot_triple
    by_level = {
        int(path.parent.name): path
        for path in ndk_files(workspace, f"sysroot/usr/lib/{folder}/[0-9]*/libvulkan.so")
    }
    levels = [level for level in by_level if level <= (variant.api or 0)]
    return by_level[max(levels)] if levels else None
