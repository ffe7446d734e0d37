"""A library with a driver's name and exports but no code, so that the linker can record the need."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from nativeship.backends.staged import StagedBackend, has_decorated_names, needs_soname_copy
from nativeship.buildsystems.cmake.project import CMakeProject
from nativeship.workspace.workspace import Workspace, write_if_changed

_PROJECT = """\
cmake_minimum_required(VERSION 3.17)
project(stub C)
add_library(stub SHARED {sources})
target_include_directories(stub PRIVATE ../sdk/include)
set_target_properties(stub PROPERTIES PREFIX "" OUTPUT_NAME {name} SUFFIX .{suffix}
  C_VISIBILITY_PRESET default INSTALL_NAME_DIR @rpath BUILD_WITH_INSTALL_NAME_DIR ON)
add_custom_command(TARGET stub POST_BUILD VERBATIM
  COMMAND "${{CMAKE_COMMAND}}" -E copy "$<TARGET_LINKER_FILE:stub>" "${{CMAKE_CURRENT_SOURCE_DIR}}/linked")
"""


def stage_stub(workspace: Workspace, backend: StagedBackend, functions: Mapping[str, str]) -> None:
    """Build the stub and stage it. `functions` has each function's parameters, by its name."""
    variant, source = workspace.variant, workspace.work / "stub"
    soname = backend.soname(variant)
    if has_decorated_names(variant):
        files = stdcall_sources(backend.main_header, functions)
    else:
        export = "__declspec(dllexport) " if variant.platform.facts.binary_format == "PE" else ""
        files = {"stub.c": "".join(f"{export}void {name}(void) {{}}\n" for name in sorted(functions))}
    stem, _, suffix = soname.partition(".")
    files["CMakeLists.txt"] = _PROJECT.format(sources=" ".join(files), name=stem, suffix=suffix)
    for name, text in files.items():
        write_if_changed(source / name, text.encode())

    toolchain = {name: value for name, value in variant.settings.defines.items() if name.startswith("CMAKE_")}
    plain = replace(variant.settings, defines=toolchain, cflags=(), ldflags=(), inputs=())
    project = CMakeProject(workspace, replace(variant, settings=plain), source, source / "build")
    project.configure("stage")
    project.build(["stub"], "stage")
    stage_library(workspace, backend, source / "linked")
    if needs_soname_copy(variant):
        (workspace.sdk / "soname").mkdir(exist_ok=True)
        shutil.copyfile(source / "linked", workspace.sdk / "soname" / soname)


def stdcall_sources(header: str, functions: Mapping[str, str]) -> dict[str, str]:
    """Sources for 32-bit Windows, where a symbol ends in the size of its parameters, as `_clFinish@4` does.

    The driver exports the plain names, and a .def file maps one to the other:
    https://learn.microsoft.com/cpp/build/reference/decorated-names
    """
    # The header is wanted for its types. Its own declarations are renamed, so that these do not clash.
    lines = [*(f"#define {name} declared_{name}" for name in functions), f"#include <{header}>"]
    lines += [f"#undef {name}\nvoid __stdcall {name}({each}) {{}}" for name, each in functions.items()]
    return {"stub.c": "\n".join([*lines, ""]), "stub.def": "\n".join(["EXPORTS", *functions, ""])}


def stage_library(workspace: Workspace, backend: StagedBackend, library: Path) -> None:
    write_if_changed(workspace.sdk / backend.link_library(workspace.variant), library.read_bytes())
