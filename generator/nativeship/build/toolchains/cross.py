"""GNU cross compilers for Linux, as Debian and Ubuntu name them."""

from pathlib import Path

from nativeship.build.container import image_for
from nativeship.build.machine import Obstacle, find_program
from nativeship.build.workspace import Workspace
from nativeship.plan.model import Variant
from nativeship.plan.toolchains import gnu_tool, toolchain_variables


def locate(variant: Variant) -> Obstacle | None:
    if variant.libc != "glibc":
        return Obstacle("`cross` builds only for Linux with glibc", "set `toolchain: zig`")
    is_own = "CMAKE_C_COMPILER" not in toolchain_variables(variant).keys() - variant.settings.defines.keys()
    compiler = gnu_tool(variant, "gcc")
    if is_own or image_for(variant) or find_program(compiler):
        return None
    package = f"g++-{compiler.removesuffix('-gcc').replace('_', '-')}"
    return Obstacle(
        f"{compiler} is missing", f"apt-get install {package}", certain=not variant.settings.prepare
    )


def enter(workspace: Workspace, folder: Path | None) -> None:
    # CMake gets them as variables: from the environment, the host tools of a project would get them too.
    if workspace.variant.settings.command:
        tools = {"CC": "gcc", "CXX": "g++", "AR": "ar"}
        workspace.environment |= {name: gnu_tool(workspace.variant, tool) for name, tool in tools.items()}
