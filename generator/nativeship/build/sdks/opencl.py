"""OpenCL. Only its headers must be on this machine: the driver of the user's device is the library."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from nativeship.build.machine import Obstacle
from nativeship.build.sdks.headers import copy_folders, include_folder
from nativeship.build.sdks.stub import stage_stub
from nativeship.build.workspace import Workspace
from nativeship.model.variant import Variant

_SONAMES = {"android": "libOpenCL.so", "linux": "libOpenCL.so.1", "windows": "OpenCL.dll"}


def obstacle(variant: Variant) -> Obstacle | None:
    if _headers({**os.environ, **variant.settings.env}):
        return None
    remedy = "apt-get install opencl-headers, or set OPENCL_ROOT to a checkout of Khronos's OpenCL-Headers"
    return Obstacle("the OpenCL headers are missing", remedy, certain=False)


def stage(workspace: Workspace) -> None:
    if not (headers := _headers(workspace.variables)):
        return
    copy_folders(headers, ["CL"], workspace.sdk / "include")
    declared = (
        path.read_text("utf-8", "replace")
        for path in headers.glob("CL/*")
        if path.name in ("cl.h", "cl_gl.h")
    )
    functions = re.findall(r"\bCL_API_CALL\s+(cl\w+)\s*\(", "".join(declared))
    stage_stub(workspace, _SONAMES[workspace.variant.os], functions)


def _headers(environment: Mapping[str, str]) -> Path | None:
    return include_folder("CL/cl.h", ["OPENCL_ROOT", "CUDA_PATH"], environment)
