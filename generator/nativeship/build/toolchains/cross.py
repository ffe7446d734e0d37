"""GNU cross compilers for Linux and Windows, as Debian and Ubuntu name them."""

from pathlib import Path

from nativeship.build.container import image_for
from nativeship.build.machine import Obstacle, find_program
from nativeship.build.workspace import Workspace
from nativeship.model.variant import Variant
from nativeship.plan.toolchains import cross_package, gnu_tool, named_compiler


def locate(variant: Variant) -> Obstacle | None:
    is_mingw = variant.os == "windows" and variant.arch != "aarch64"
    if variant.libc != "glibc" and not is_mingw:
        return Obstacle(
            "`cross` builds only for Linux with glibc and for Windows on x86", "set `toolchain: zig`"
        )
    compiler = gnu_tool(variant, "gcc")
    if named_compiler(variant, "C") or image_for(variant) or find_program(compiler):
        return None
    remedy = f"apt-get install {cross_package(variant)}"
    return Obstacle(f"{compiler} is missing", remedy, certain=not variant.settings.prepare)


def enter(workspace: Workspace, folder: Path | None) -> None:
    # CMake gets them as variables: from the environment, the host tools of a project would get them too.
    if workspace.variant.settings.command:
        tools = {"CC": "gcc", "CXX": "g++", "AR": "ar"}
        workspace.environment |= {name: gnu_tool(workspace.variant, tool) for name, tool in tools.items()}
