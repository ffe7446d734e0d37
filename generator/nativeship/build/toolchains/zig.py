"""`zig cc`, which builds for Linux with any glibc or musl, for macOS and for Windows."""

import shlex
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from subprocess import list2cmdline

from nativeship.build.machine import Obstacle, find_program, this_system
from nativeship.build.workspace import Workspace
from nativeship.model.variant import Variant
from nativeship.plan.toolchains import ZIG_TOOLS, zig_launcher, zig_target

_IN_COMMANDS = {"CC": "cc", "CXX": "c++", "AR": "ar"}


def locate(variant: Variant) -> Path | Obstacle:
    if variant.os == "android":
        return Obstacle("zig has no C library for Android", "set `toolchain: ndk`")
    if variant.arch == "universal2":
        return Obstacle(
            "zig builds one architecture at a time", "list `aarch64` and `x86_64`, or build on macOS"
        )
    if (package := find_spec("ziglang")) and package.origin:
        return Path(package.origin).parent
    if program := find_program("zig"):
        return Path(program).resolve().parent
    return Obstacle("zig is missing", "pip install ziglang, into the Python that runs nativeship")


def enter(workspace: Workspace, folder: Path | None) -> None:
    if not folder:
        return
    variant, zig = workspace.variant, which("zig", path=folder) or "zig"
    launchers = {}
    for tool in ZIG_TOOLS.values():
        command = [zig, tool, *(("-target", zig_target(variant)) if tool in ("cc", "c++") else ())]
        launchers[tool] = _write_launcher(workspace.root / zig_launcher(variant, tool), command)
    if variant.settings.command:
        workspace.environment |= {name: str(launchers[tool]) for name, tool in _IN_COMMANDS.items()}


def _write_launcher(path: Path, command: list[str]) -> Path:
    if this_system() == "windows":
        path = path.with_suffix(".cmd")
        path.write_text(f"@{list2cmdline(command)} %*\n", "utf-8")
    else:
        path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', "utf-8")
        path.chmod(0o755)
    return path
