"""Share compiled objects between the Pythons of one variant."""

import os
import shlex
from collections.abc import Iterable

from nativeship.facts.machine import find_program
from nativeship.workspace.host_programs import add_to_build_path
from nativeship.workspace.workspace import Workspace, remove_folder


def cache_environment(workspace: Workspace, builds: int) -> dict[str, str]:
    """Has CMake use ccache, so that code without Python.h is compiled once. Meson finds ccache itself."""
    environment, toolchain = workspace.environment, workspace.variant.toolchain
    if toolchain.has_own_cache or toolchain.is_msvc_like or (builds == 1 and "CCACHE_DIR" not in environment):
        return {}
    add_to_build_path(workspace, "ccache", find_program("ccache"))
    if not (ccache := workspace.which("ccache")):
        return {}
    launchers = {f"CMAKE_{language}_COMPILER_LAUNCHER": ccache for language in ("C", "CXX", "CUDA")}
    # The backends build in folders with random names.
    ours = {**launchers, "CCACHE_DIR": str(workspace.build / "ccache"), "CCACHE_NOHASHDIR": "1"}
    return {name: value for name, value in ours.items() if name not in environment}


def cached_compilers(workspace: Workspace, commands: Iterable[str]) -> dict[str, str]:
    """For setuptools, which has no launcher: a PATH on which these compilers start through ccache."""
    folder = workspace.work / "cached"
    remove_folder(folder)
    folder.mkdir()
    for name in {command.partition(" ")[0] for command in commands}:
        if name and "/" not in name and (compiler := workspace.which(name)):
            command = shlex.join([str(workspace.which("ccache")), compiler])
            (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n', "utf-8")
            (folder / name).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{workspace.environment['PATH']}"}
