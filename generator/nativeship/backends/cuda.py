"""NVIDIA's CUDA."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.backends.staged import needs_soname_copy
from nativeship.core.findings import Failure, Finding
from nativeship.core.yamlfile import places_of
from nativeship.facts.load import load, numbers
from nativeship.facts.machine import find_program
from nativeship.model.backend import Backend
from nativeship.model.layout import ROOT
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant
from nativeship.spec.shapes import TEXT, key

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace

_VERSION = re.compile(r"(?:cu)?([1-9]\d)\.?(\d)(\.\d+)?", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class CudaSettings:
    """The settings that only CUDA variants use."""

    cuda_version: str | None = key(
        TEXT, "The CUDA Toolkit to build with, such as `12.4`. Default: the machine's, or else 13.3.", None
    )


class Cuda(Backend):
    """The CUDA backend, whose toolkit the build uses where it is installed."""

    settings = CudaSettings
    compiler_cache_megabytes = 3000

    def faults(self, variant: Variant) -> Iterator[Finding]:
        written, oldest = variant.settings.of(CudaSettings).cuda_version, load("cuda")["oldest"]
        if written and not _wanted(variant):
            message = f"`cuda-version`: `{written}` is no CUDA version"
            yield Finding("invalid-value", message, places_of(written), "write it like `12.4`")
        elif written and self.install(variant) and numbers(_release(variant)) < numbers(oldest):
            message = f"runners cannot install CUDA {written}: NVIDIA's archives start at {oldest}"
            yield Finding("invalid-value", message, places_of(written), "give it a `container` that has it")
        if variant.architecture.bits == 32:
            advice = f"add `exclude: {{arch: {variant.arch}, backend: {variant.backend}}}` to the target"
            yield Finding("invalid-target", "CUDA has no 32-bit toolkit", places_of(variant.arch), advice)

    def install(self, variant: Variant) -> str | None:
        """An image of the user's has its own CUDA, and so has a `prepare` unless a version is given."""
        if variant.settings.container:
            return None
        return "cuda-version" if _wanted(variant) else None if variant.settings.prepare else self.name

    def install_values(self, variant: Variant) -> Mapping[str, str]:
        return {"cuda": _release(variant)}

    def obstacle(self, variant: Variant) -> Obstacle | None:
        if variant.settings.container or _toolkit(variant):
            return None
        if wanted := _wanted(variant):
            return Obstacle(f"CUDA {wanted} is missing", "install it, and set CUDA_PATH", certain=False)
        return Obstacle("nvcc is missing", "install the CUDA Toolkit", certain=False)

    def host_folders(self, variant: Variant) -> Mapping[str, str]:
        toolkit = None if variant.settings.container else _toolkit(variant)
        return {"CUDA_PATH": str(toolkit)} if toolkit else {}

    def enter(self, workspace: "Workspace") -> None:
        from nativeship.backends.cuda_compiler import choose_host_compiler

        variant, environment = workspace.variant, workspace.environment
        nvcc, wanted = _nvcc(workspace), _wanted(variant)
        is_right = nvcc and (not wanted or _version_of_nvcc(workspace, nvcc) == wanted)
        if not is_right and not variant.settings.container and (toolkit := _toolkit(variant)):
            environment["PATH"] = f"{toolkit / 'bin'}{os.pathsep}{environment['PATH']}"
            environment["CUDA_PATH"] = str(toolkit)
            environment.pop("CUDACXX", None)
            nvcc = _nvcc(workspace)
        if nvcc and wanted and (found := _version_of_nvcc(workspace, nvcc)) != wanted:
            raise Failure.of(
                "build-failed",
                f"{variant.id} asks for CUDA {wanted}, and {nvcc} is version {found or 'unknown'}",
                *places_of(variant.settings.of(CudaSettings).cuda_version),
                help=f"install CUDA {wanted} and set CUDA_PATH, or change `cuda-version`",
            )
        if nvcc and needs_soname_copy(variant):
            # Resolved where the build runs, since a container has other links than this machine.
            [real] = workspace.output("readlink", "-f", nvcc) or [nvcc]
            _add_library_paths(workspace, Path(real).parents[1])
            choose_host_compiler(workspace, Path(real).parents[1])

    def link_flags(self, variant: Variant) -> list[str]:
        by_soname = ["-Xlinker", f"-rpath-link={ROOT}/{variant.sdk_dir}/soname"]
        return by_soname if needs_soname_copy(variant) else []


def _wanted(variant: Variant) -> str:
    """The major and minor version that the spec asks for: `12.4` for `12.4.1`, `124` or `cu124`."""
    found = _VERSION.fullmatch(variant.settings.of(CudaSettings).cuda_version or "")
    return f"{found[1]}.{found[2]}" if found else ""


def _release(variant: Variant) -> str:
    """The full version that a runner installs."""
    found = _VERSION.fullmatch(variant.settings.of(CudaSettings).cuda_version or "")
    version = _wanted(variant) or load("cuda")["default"]
    return version + (found[3] if found and found[3] else f".{load('cuda')['updates'].get(version, 0)}")


def _toolkit(variant: Variant) -> Path | None:
    """This machine's toolkit of the wanted version, or its usual one."""
    wanted, environment = _wanted(variant), {**os.environ, **variant.settings.env}
    compilers = [find_program(environment.get("CUDACXX") or "nvcc")]
    folders = [environment.get("CUDA_PATH"), *(Path(each).resolve().parents[1] for each in compilers if each)]
    # Where NVIDIA's installers put each version, on Windows and on Linux.
    folders += [environment.get(f"CUDA_PATH_V{wanted.replace('.', '_')}"), f"/usr/local/cuda-{wanted}"]
    for folder in map(Path, filter(None, [*folders, "/usr/local/cuda"])):
        if find_program(str(folder / "bin/nvcc")) and wanted in ("", _version_of_toolkit(folder)):
            return folder
    return None


def _version_of_toolkit(folder: Path) -> str:
    header = folder / "include/cuda.h"
    text = header.read_text("utf-8", "replace") if header.is_file() else ""
    found = re.search(r"#define CUDA_VERSION (\d\d)(\d\d)\d", text)
    return f"{found[1]}.{int(found[2])}" if found else ""


def _nvcc(workspace: "Workspace") -> str | None:
    """The compiler that CMake would take."""
    return workspace.which(workspace.environment.get("CUDACXX") or "nvcc")


def _version_of_nvcc(workspace: "Workspace", nvcc: str) -> str:
    found = re.search(r"release (\d+\.\d+)", "\n".join(workspace.output(nvcc, "--version") or ()))
    return found[1] if found else ""


def _add_library_paths(workspace: "Workspace", toolkit: Path) -> None:
    """Let a program link against a CUDA library. GNU ld opens all that the library needs, by SONAME.

    It searches `-rpath-link` and LD_LIBRARY_PATH: https://sourceware.org/binutils/docs/ld/Options.html
    """
    if toolkit == Path("/usr"):
        return
    folders = [toolkit / "lib64", toolkit / "lib"]
    stubs = [folder / "stubs" for folder in folders]
    for name, added in {"LD_LIBRARY_PATH": folders, "LIBRARY_PATH": [*folders, *stubs]}.items():
        workspace.environment[name] = ":".join(
            map(str, filter(None, [workspace.environment.get(name), *added]))
        )
    # The toolkit has the driver's stub only as libcuda.so. It must stay off the run-time path.
    (workspace.sdk / "soname").mkdir(parents=True, exist_ok=True)
    for folder in stubs:
        workspace.copy(str(folder / "libcuda.so"), workspace.sdk / "soname/libcuda.so.1")


BACKEND = Cuda("cuda")
