"""Share compiled objects between the Pythons of one variant."""

import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from nativeship.facts.machine import find_program
from nativeship.workspace.host_programs import add_to_build_path
from nativeship.workspace.workspace import Workspace

_COMPILED_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".m", ".mm", ".s", ".S")
_MIN_CORE_BYTES = 16_000
_USES_PYTHON = re.compile(rb"Python\.h|PyObject|pybind11|nanobind|boost/python")
_CMAKE_DOWNLOAD = re.compile(rb"FetchContent|ExternalProject|CPMAddPackage", re.IGNORECASE)


def has_core(sources: Path) -> bool:
    """Whether enough of its code needs no Python that the other Pythons should wait for the first."""
    size = 0
    for path in filter(Path.is_file, sources.rglob("*")):
        if path.suffix in _COMPILED_SUFFIXES and not _USES_PYTHON.search(code := path.read_bytes()):
            size += len(code)
        is_cmake = path.name == "CMakeLists.txt" or path.suffix == ".cmake"
        downloads = path.suffix == ".wrap" or (is_cmake and _CMAKE_DOWNLOAD.search(path.read_bytes()))
        if downloads or size >= _MIN_CORE_BYTES:
            return True
    return False


def cache_environment(workspace: Workspace, shares_core: bool) -> dict[str, str]:
    """Has CMake use ccache, so that code without Python.h is compiled once. Meson finds ccache itself.

    https://ccache.dev/manual/latest.html#_compiling_in_different_directories
    """
    environment, toolchain = workspace.environment, workspace.variant.toolchain
    if toolchain.has_own_cache or toolchain.is_msvc_like or not (shares_core or "CCACHE_DIR" in environment):
        return {}
    add_to_build_path(workspace, "ccache", find_program("ccache"))
    if not (ccache := workspace.which("ccache")):
        return {}
    defaults = {f"CMAKE_{language}_COMPILER_LAUNCHER": ccache for language in ("C", "CXX", "CUDA")}
    defaults["CCACHE_DIR"] = str(workspace.build / "ccache")
    unset = {name: value for name, value in defaults.items() if name not in environment}
    return unset | {"CCACHE_BASEDIR": str(workspace.build), "CCACHE_NOHASHDIR": "1"}


def cached_compilers(workspace: Workspace, commands: Iterable[str], folder: Path) -> dict[str, str]:
    """For setuptools, which has no launcher: a PATH on which these compilers start through ccache."""
    folder.mkdir()
    for name in {command.partition(" ")[0] for command in commands}:
        if name and "/" not in name and (compiler := workspace.which(name)):
            command = shlex.join([str(workspace.which("ccache")), compiler])
            (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n', "utf-8")
            (folder / name).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{workspace.environment['PATH']}"}
