"""Choose which CMake targets are built, and which of their files ship."""

import glob
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

from nativeship.buildsystems.cmake import CMakeSettings
from nativeship.buildsystems.cmake.file_api import CodeModel
from nativeship.buildsystems.selection import (
    check_planned_libraries,
    matches,
    needs_more_than_libraries,
    shipped_outputs,
)
from nativeship.workspace.outputs import Output, by_soname, output_of
from nativeship.workspace.workspace import Workspace

_MAKE_IT_SHARED = "use `add_library(NAME SHARED ...)`, or define `BUILD_SHARED_LIBS: ON`"


def targets_to_build(workspace: Workspace, reply: CodeModel) -> list[str]:
    """Those of the `libraries` alone, unless a glob or another setting may need more."""
    settings = workspace.variant.settings
    if listed := settings.of(CMakeSettings).cmake_targets:
        return [workspace.expand(name) for name in listed]
    loadable = [target for target in reply.targets.values() if target.is_loadable]
    needs_more = needs_more_than_libraries(workspace)
    named = []
    for name in map(workspace.expand, settings.libraries):
        found = [each.name for each in loadable if matches(each.name, each.artifacts[0].name, name)]
        if found and not glob.has_magic(name):
            named += found
        else:
            needs_more = True
    return [reply.default_target, *named] if needs_more else named


def shipped_targets(workspace: Workspace, reply: CodeModel) -> list[str]:
    """The targets whose code may end up in a file that ships."""
    settings = workspace.variant.settings
    libraries = [workspace.expand(each) for each in settings.libraries] or ["*"]
    files = [PurePosixPath(workspace.expand(each)).name for each in settings.files]
    chosen = [
        target.name
        for target in reply.targets.values()
        if target.artifacts
        for pattern in (*files, *(libraries if target.is_loadable else ()))
        if matches(target.name, target.artifacts[0].name, pattern)
    ]
    return [target.name for target in reply.with_dependencies(chosen)]


def check_libraries(workspace: Workspace, reply: CodeModel) -> None:
    planned = {each.name: each.artifacts[0].name for each in reply.targets.values() if each.is_loadable}
    check_planned_libraries(workspace, planned, _MAKE_IT_SHARED, partial(_advice, reply))


def cmake_outputs(workspace: Workspace, reply: CodeModel, targets: Sequence[str]) -> list[Output]:
    """The `libraries`, the `files`, and those of the project's libraries that they need or load."""
    built = {
        target.name: by_soname(output_of(target.artifacts[0], target.artifacts[0].name))
        for target in reply.with_dependencies(targets)
        if target.is_loadable and target.artifacts[0].is_file()
    }

    def plugins_of(names: Sequence[str]) -> list[str]:
        return [each.name for each in reply.with_dependencies(names) if each.type == "MODULE_LIBRARY"]

    return shipped_outputs(workspace, built, _MAKE_IT_SHARED, partial(_advice, reply), plugins_of)


def _advice(reply: CodeModel, pattern: str) -> str | None:
    target = reply.targets.get(pattern)
    if target and target.type == "STATIC_LIBRARY":
        return f"it is a static library: {_MAKE_IT_SHARED}"
    if target and target.is_loadable:
        return f"the target exists, but was not built: add `{pattern}` to `cmake-targets`"
    return None
