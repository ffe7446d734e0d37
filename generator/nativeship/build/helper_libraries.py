"""Compile the small libraries of nativeship's own that a variant's packages need."""

import shutil
from collections.abc import Iterator
from dataclasses import replace

from nativeship.buildsystems.cmake.project import CMakeProject
from nativeship.model.packages import helper_libraries
from nativeship.model.plan import Plan
from nativeship.workspace.outputs import Output, output_of
from nativeship.workspace.workspace import Workspace, write_if_changed

_PROJECT = b"""\
cmake_minimum_required(VERSION 3.17)
set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreaded)
project(helper C)
add_library(helper SHARED helper.c)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Linked against glibc 2.34 or later, dlopen would demand that version. The process has it in any version.
  target_link_options(helper PRIVATE -nostdlib)
else()
  target_link_libraries(helper ${CMAKE_DL_LIBS})
endif()
set_target_properties(helper PROPERTIES SKIP_BUILD_RPATH ON OUTPUT_NAME nativeship-helper)
add_custom_command(TARGET helper POST_BUILD VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_FILE:helper>" "${CMAKE_CURRENT_SOURCE_DIR}/linked")
"""


def build_helpers(plan: Plan, workspace: Workspace) -> Iterator[Output]:
    """Puts each in the variant's folder. They are not among the libraries that a loader loads in order."""
    variant = workspace.variant
    toolchain = {name: value for name, value in variant.settings.defines.items() if name.startswith("CMAKE_")}
    plain = replace(
        variant, settings=replace(variant.settings, defines=toolchain, cflags=(), ldflags=(), inputs=())
    )
    for name, source in helper_libraries(plan, variant).items():
        folder, file = workspace.work / name, workspace.out / variant.platform.facts.library_file(name)
        write_if_changed(folder / "helper.c", source().encode())
        write_if_changed(folder / "CMakeLists.txt", _PROJECT)
        project = CMakeProject(workspace, plain, folder, folder / "build")
        project.configure("stage")
        project.build(["helper"], "stage")
        shutil.copyfile(folder / "linked", file)
        file.chmod(0o755)
        yield output_of(file, file.name)._replace(is_library=False)
