"""OpenCL. A build needs only its headers, since the user's driver supplies the library."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.backends.headers import copy_folders, include_folder
from nativeship.backends.staged import StagedBackend
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace

_VCPKG_ARCHITECTURES = {"x86_64": "x64", "aarch64": "arm64"}


class OpenCl(StagedBackend):
    """The OpenCL backend. On macOS its SDK is part of the system."""

    main_header = "CL/cl_gl.h"

    def install_values(self, variant: Variant) -> Mapping[str, str]:
        return {"vcpkg_arch": _VCPKG_ARCHITECTURES.get(variant.arch, variant.arch)}

    def obstacle(self, variant: Variant) -> Obstacle | None:
        if not self.soname(variant) or _headers({**os.environ, **variant.settings.env}):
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
        stage_stub(workspace, self, declared_functions(headers))


def declared_functions(headers: Path) -> dict[str, str]:
    """The parameters of each function that the ICD loader exports, by name."""
    files = (path for path in sorted(headers.glob("CL/*")) if path.name in ("cl.h", "cl_gl.h"))
    text = "".join(path.read_text("utf-8", "replace") for path in files)
    return dict(re.findall(r"\bCL_API_CALL\s+(cl\w+)\s*\(([^;]*)\)[\w\s]*;", text))


def _headers(environment: Mapping[str, str]) -> Path | None:
    return include_folder("CL/cl.h", ["OPENCL_ROOT", "CUDA_PATH"], environment)


BACKEND = OpenCl("opencl")
