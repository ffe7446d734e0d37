"""Choose which of a build's files ship, by the settings `libraries` and `files`."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from nativeship.core.files import named_from
from nativeship.core.findings import Failure, Finding, fail_on_errors, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.libraries import is_named
from nativeship.workspace.outputs import Output, by_soname, distinct, is_external, output_of
from nativeship.workspace.workspace import Workspace


def matches(target: str, file: str, pattern: str) -> bool:
    return fnmatchcase(target, pattern) or is_named(file, pattern)


def source_folder(workspace: Workspace, main_file: str) -> Path:
    """The folder that `source` names, which must hold this file."""
    written = workspace.variant.settings.source
    source = Path(os.path.normpath(workspace.root / workspace.expand(written)))
    if not (source / main_file).is_file():
        message = f"{named_from(workspace.root, source / main_file)} does not exist"
        advice = "set `source` to the folder that has it, fetch the submodules, or set `system` or `command`"
        raise Failure.of("missing-file", message, *places_of(written), help=advice)
    return source


def needs_more_than_libraries(workspace: Workspace) -> bool:
    """Whether the project's default targets must be built, and not only those of the `libraries`."""
    settings = workspace.variant.settings
    return bool(settings.test or settings.files or settings.after or not settings.libraries)


def check_planned_libraries(
    workspace: Workspace,
    planned: Mapping[str, str],
    how_to_share: str,
    advise: Callable[[str], str | None] = lambda _: None,
) -> None:
    """Fail before compiling if what must ship is not among the `planned` file names, which are by target."""
    settings, findings = workspace.variant.settings, []
    for pattern in map(workspace.expand, settings.libraries):
        # The version in a library's SONAME is known only once it is linked.
        spellings = (pattern, pattern.partition(".")[0])
        if not any(matches(target, file, each) for target, file in planned.items() for each in spellings):
            advice = advise(pattern) or (None if planned else how_to_share)
            findings.append(_not_yielded(workspace, pattern, planned, advice))
    fail_on_errors(findings)
    if not planned and not settings.files:
        raise _no_library(workspace, how_to_share)


def shipped_outputs(
    workspace: Workspace,
    built: Mapping[str, Output],
    how_to_share: str,
    advise: Callable[[str], str | None] = lambda _: None,
    plugins_of: Callable[[Sequence[str]], Sequence[str]] = lambda _: (),
) -> list[Output]:
    """The `libraries`, the `files`, and those of the project's libraries that they need or load.

    `built` has the shared libraries by target. `how_to_share` is the advice for a project that yields none.
    """
    declared = declared_libraries(
        workspace, built, lambda name: advise(name) or (None if built else how_to_share)
    )
    chosen = declared or list(built)
    names = (name for name in dict.fromkeys([*chosen, *plugins_of(chosen)]) if name in built)
    outputs = [built[name]._replace(is_public=name in declared) for name in names]
    outputs += map(by_soname, further_files(workspace))
    if not outputs:
        raise _no_library(workspace, how_to_share)
    available = {output.name: output for output in built.values()}
    for output in outputs:
        wanted = (available.pop(name) for name in output.needed if name in available)
        outputs += [each for each in wanted if not is_external(workspace, each.name)]
    return distinct(workspace, outputs)


def declared_libraries(
    workspace: Workspace, built: Mapping[str, Output], advise: Callable[[str], str | None]
) -> list[str]:
    """The keys of `built` that `libraries` names. `advise` may know why a name matches nothing."""
    chosen, findings = [], []
    for pattern in map(workspace.expand, workspace.variant.settings.libraries):
        matched = [key for key, each in built.items() if matches(key, each.name, pattern)]
        chosen += matched
        if not matched:
            findings.append(_not_yielded(workspace, pattern, built, advise(pattern)))
    fail_on_errors(findings)
    return chosen


def _not_yielded(workspace: Workspace, pattern: str, yielded: Iterable[str], advice: str | None) -> Finding:
    message = f"{workspace.variant.id}: the build yields no shared library `{pattern}`"
    advice = advice or f"it yields {listing(yielded) or 'no shared library at all'}"
    return Finding("missing-library", message, places_of(pattern), advice)


def _no_library(workspace: Workspace, advice: str) -> Failure:
    message = f"{workspace.variant.id}: the build yields no shared library"
    return Failure.of("missing-library", message, help=advice)


def further_files(workspace: Workspace) -> Iterator[Output]:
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
        yield from (output_of(path, path.name)._replace(is_public=True) for path in paths)
