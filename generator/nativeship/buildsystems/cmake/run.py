"""Build a variant with CMake."""

from nativeship.buildsystems.cmake.project import CMakeProject
from nativeship.buildsystems.cmake.reads import read_by_cmake
from nativeship.buildsystems.cmake.targets import cmake_outputs, targets_to_build
from nativeship.facts.machine import find_program
from nativeship.model.build_system import BuildResult
from nativeship.workspace.host_programs import add_to_build_path
from nativeship.workspace.workspace import Workspace


def build(workspace: Workspace) -> BuildResult:
    variant = workspace.variant
    add_to_build_path(workspace, "ninja", find_program("ninja"))
    if "CCACHE_DIR" in workspace.environment:
        add_to_build_path(workspace, "ccache", find_program("ccache"))
    if variant.builtin:
        variant.builtin.stage(workspace)
    source = workspace.root / workspace.expand(variant.settings.source)
    project = CMakeProject(workspace, variant, source, workspace.build)
    project.configure()
    targets = targets_to_build(workspace, project.reply())
    project.build(targets)
    reply = project.reply()  # The build may have configured again.
    commands = workspace.build / "compile_commands.json"
    return BuildResult(
        outputs=cmake_outputs(workspace, reply, targets),
        compiler=reply.cache.get("CMAKE_C_COMPILER") or reply.cache.get("CMAKE_CXX_COMPILER") or "cc",
        strip=reply.cache.get("CMAKE_STRIP", ""),
        compile_commands=commands if commands.is_file() else None,
        files_read=set(read_by_cmake(workspace, reply, targets)) if variant.settings.inputs else (),
    )
