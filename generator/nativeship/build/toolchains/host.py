"""The compiler of the machine, or of the container, that the build runs in."""

import os
from pathlib import Path

from nativeship.build.container import image_for
from nativeship.build.machine import Obstacle, find_program, this_arch, this_libc, this_system
from nativeship.build.workspace import Workspace
from nativeship.model.variant import Variant
from nativeship.plan.toolchains import named_compiler

_TITLES = {"android": "Android", "linux": "Linux", "macos": "macOS", "windows": "Windows"}


def locate(variant: Variant) -> Obstacle | None:
    if image_for(variant):
        return None
    settings = variant.settings
    names_compiler = bool(named_compiler(variant, "C"))
    if foreign := _foreign_target(variant):
        # Whoever asks for `host` and names a compiler may have named a cross compiler.
        return foreign._replace(certain=not (settings.toolchain and names_compiler))
    if names_compiler or settings.prepare or os.environ.get("CC") or find_program("cc", "gcc", "clang"):
        return None
    return Obstacle("there is no C compiler", "install GCC or Clang")


def enter(workspace: Workspace, folder: Path | None) -> None:
    if workspace.variant.macos:
        workspace.environment["MACOSX_DEPLOYMENT_TARGET"] = workspace.variant.macos


def _foreign_target(variant: Variant) -> Obstacle | None:
    if variant.os == "android":
        return Obstacle("the host's compiler does not build for Android", "set `toolchain: ndk`")
    if variant.os != this_system():
        return Obstacle(f"it needs {_TITLES[variant.os]}", "let CI build it, or set `toolchain: zig`")
    if variant.os != "macos" and variant.arch != this_arch():
        remedy = "let CI build it, or set `toolchain: cross` or `toolchain: zig`"
        return Obstacle(f"it needs a machine with {variant.arch}", remedy)
    if variant.libc and variant.libc != this_libc():
        return Obstacle(f"it needs a system with {variant.libc}", "set `container`, or `toolchain: zig`")
    return None
