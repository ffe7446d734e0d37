"""Choose which targets are built, and which of a build's files ship."""

import glob
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from nativeship.build.file_api import Reply
from nativeship.build.outputs import Output, by_soname, distinct, is_external, is_named, output_of
from nativeship.build.workspace import Workspace
from nativeship.core.findings import Failure, Finding, fail_on_errors, listing
from nativeship.core.yamlfile import places_of

_MAKE_IT_SHARED = "use `add_library(NAME SHARED ...)`, or define `BUILD_SHARED_LIBS: ON`"


def targets_to_build(workspace: Workspace, reply: Reply) -> list[str]:
    """Those of the `libraries` alone, unless a glob or another setting may need more."""
    settings = workspace.variant.settings
    if settings.cmake_targets:
        return [workspace.expand(name) for name in settings.cmake_targets]
    loadable = [target for target in reply.targets.values() if target.is_loadable]
    needs_more = bool(settings.test or settings.files or settings.after or not settings.libraries)
    named = []
    for name in map(workspace.expand, settings.libraries):
        found = [each.name for each in loadable if _matches(each.name, each.artifacts[0].name, name)]
        if found and not glob.has_magic(name):
            named += found
        else:
            needs_more = True
    return [reply.default_target, *named] if needs_more else named


def cmake_outputs(workspace: Workspace, reply: Reply, targets: Sequence[str]) -> list[Output]:
    """The `libraries`, the `files`, and those of the project's libraries that they need or load."""
    settings = workspace.variant.settings
    built = {
        target.name: by_soname(output_of(target.artifacts[0], target.artifacts[0].name))
        for target in reply.with_dependencies(targets)
        if target.is_loadable and target.artifacts[0].is_file()
    }
    chosen = _declared(workspace, built, reply) if settings.libraries else list(built)
    plugins = [each.name for each in reply.with_dependencies(chosen) if each.type == "MODULE_LIBRARY"]
    outputs = [built[name] for name in dict.fromkeys([*chosen, *plugins]) if name in built]
    outputs += map(by_soname, _further_files(workspace))
    if not outputs:
        message = f"{workspace.variant.id}: the build yields no shared library"
        raise Failure.of("missing-library", message, help=_MAKE_IT_SHARED)
    available = {output.name: output for output in built.values()}
    for output in outputs:
        wanted = (available.pop(name) for name in output.needed if name in available)
        outputs += [each for each in wanted if not is_external(workspace, each.name)]
    return distinct(workspace, outputs)


def command_outputs(workspace: Workspace) -> list[Output]:
    """Everything that the command left in `{out}`, and the `files`."""
    paths = sorted(path for path in workspace.out.rglob("*") if path.is_file())
    outputs = [output_of(path, path.relative_to(workspace.out).as_posix()) for path in paths]
    outputs += _further_files(workspace)
    _declared(workspace, {output.name: output for output in outputs if output.is_library}, None)
    asked_for = {name for output in outputs for name in (*output.needed, PurePosixPath(output.name).name)}
    return distinct(workspace, (by_soname(each) if _is_alias(each, asked_for) else each for each in outputs))


def _matches(target: str, file: str, pattern: str) -> bool:
    return fnmatchcase(target, pattern) or is_named(file, pattern)


def _is_alias(output: Output, asked_for: set[str]) -> bool:
    """Whether it is one of the names of a versioned library whose SONAME is in use."""

    def stem(name: str) -> str:
        return PurePosixPath(name).name.partition(".")[0]

    return output.soname in asked_for and stem(output.soname) == stem(output.name)


def _declared(workspace: Workspace, built: dict[str, Output], reply: Reply | None) -> list[str]:
    """The keys of `built` that `libraries` names."""
    chosen, findings = [], []
    for pattern in map(workspace.expand, workspace.variant.settings.libraries):
        matched = [key for key, each in built.items() if _matches(key, each.name, pattern)]
        chosen += matched
        if not matched:
            message = f"{workspace.variant.id}: the build yields no shared library `{pattern}`"
            findings.append(
                Finding("missing-library", message, places_of(pattern), _advice(pattern, built, reply))
            )
    fail_on_errors(findings)
    return chosen


def _advice(pattern: str, built: dict[str, Output], reply: Reply | None) -> str:
    target = reply.targets.get(pattern) if reply else None
    if target and target.type == "STATIC_LIBRARY":
        return f"it is a static library: {_MAKE_IT_SHARED}"
    if target and target.is_loadable:
        return f"the target exists, but was not built: add `{pattern}` to `cmake-targets`"
    if built:
        return f"it yields {listing(built)}"
    return "it yields no shared library at all" if reply else "the command must leave it in `{out}`"


def _further_files(workspace: Workspace) -> Iterator[Output]:
    for written in workspace.variant.settings.files:
        # The repository's own path may hold characters that mean something in a glob.
        root = workspace.root.as_posix()
        pattern = workspace.expand(written).replace(root, glob.escape(root))
        names = glob.iglob(pattern, root_dir=workspace.build, recursive=True)  # noqa: PTH207 (may be absolute)
        found = (workspace.build / name for name in names)
        paths = sorted(path for path in found if path.is_file() and workspace.work not in path.parents)
        if not paths:
            message = f"{workspace.variant.id}: the build yields no file that matches `{written}`"
            advice = f"the glob starts at {workspace.variant.build_dir}/"
            raise Failure.of("missing-file", message, *places_of(written), help=advice)
        yield from (output_of(path, path.name) for path in paths)
