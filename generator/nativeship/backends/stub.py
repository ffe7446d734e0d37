"""A library with a driver's name and exports but no code, so that the linker can record the need."""

import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from nativeship.backends.staged import StagedBackend, needs_soname_copy
from nativeship.buildsystems.cmake.project import CMakeProject
from nativeship.workspace.workspace import Workspace, write_if_changed

_PROJECT = """\
cmake_minimum_required(VERSION 3.17)
project(stub C)
add_library(stub SHARED stub.c)
set_target_properties(stub PROPERTIES PREFIX "" OUTPUT_NAME {name} SUFFIX .{suffix}
  C_VISIBILITY_PRESET default)
add_custom_command(TARGET stub POST_BUILD VERBATIM
  COMMAND "${{CMAKE_COMMAND}}" -E copy "$<TARGET_LINKER_FILE:stub>" "${{CMAKE_CURRENT_SOURCE_DIR}}/linked")
"""


def stage_stub(workspace: Workspace, backend: StagedBackend, functions: Iterable[str]) -> None:
    soname = backend.sonames[workspace.variant.os]
    variant, source = workspace.variant, workspace.work / "stub"
    export = "__declspec(dllexport) " if variant.platform.facts.binary_format == "PE" else ""
    code = "".join(f"{export}void {name}(void) {{}}\n" for name in sorted(set(functions)))
    write_if_changed(source / "stub.c", code.encode())
    stem, _, suffix = soname.partition(".")
    write_if_changed(source / "CMakeLists.txt", _PROJECT.format(name=stem, suffix=suffix).encode())

    toolchain = {name: value for name, value in variant.settings.defines.items() if name.startswith("CMAKE_")}
    plain = replace(variant.settings, defines=toolchain, cflags=(), ldflags=(), inputs=())
    project = CMakeProject(workspace, replace(variant, settings=plain), source, source / "build")
    project.configure("stage")
    project.build(["stub"], "stage")
    stage_library(workspace, backend, source / "linked")
    if needs_soname_copy(variant):
        (workspace.sdk / "soname").mkdir(exist_ok=True)
        shutil.copyfile(source / "linked", workspace.sdk / "soname" / soname)


def stage_library(workspace: Workspace, backend: StagedBackend, library: Path) -> None:
    write_if_changed(workspace.sdk / backend.link_library(workspace.variant), library.read_bytes())
