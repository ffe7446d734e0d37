"""OpenCL. Only its headers must be on this machine: the driver of the user's device is the library."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from nativeship.backends.headers import copy_folders, include_folder
from nativeship.backends.staged import StagedBackend
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace


class OpenCl(StagedBackend):
    """OpenCL. On macOS it is part of the system."""

    sonames = MappingProxyType(
        {"android": "libOpenCL.so", "linux": "libOpenCL.so.1", "windows": "OpenCL.dll"}
    )

    def is_staged(self, variant: Variant) -> bool:
        # With MSVC, 32-bit functions have decorated names that a stub would not export.
        return super().is_staged(variant) and not (variant.toolchain.is_msvc_like and variant.arch == "x86")

    def obstacle(self, variant: Variant) -> Obstacle | None:
        if variant.os not in self.sonames or _headers({**os.environ, **variant.settings.env}):
            return None
        remedy = (
            "apt-get install opencl-headers, or set OPENCL_ROOT to a checkout of Khronos's OpenCL-Headers"
        )
        return Obstacle("the OpenCL headers are missing", remedy, certain=False)

    def stage_files(self, workspace: "Workspace") -> None:
        from nativeship.backends.stub import stage_stub

        if not (headers := _headers(workspace.variables)):
            return
        copy_folders(headers, ["CL"], workspace.sdk / "include")
        declared = (
            path.read_text("utf-8", "replace")
            for path in headers.glob("CL/*")
            if path.name in ("cl.h", "cl_gl.h")
        )
        functions = re.findall(r"\bCL_API_CALL\s+(cl\w+)\s*\(", "".join(declared))
        stage_stub(workspace, self, functions)


def _headers(environment: Mapping[str, str]) -> Path | None:
    return include_folder("CL/cl.h", ["OPENCL_ROOT", "CUDA_PATH"], environment)


BACKEND = OpenCl("opencl")
