"""Choose which of a build's files ship, by the settings `libraries` and `files`."""

import glob
from collections.abc import Callable, Collection, Iterator, Mapping
from fnmatch import fnmatchcase

from nativeship.core.findings import Failure, Finding, fail_on_errors, listing
from nativeship.core.yamlfile import places_of
from nativeship.workspace.outputs import Output, is_named, output_of
from nativeship.workspace.workspace import Workspace


def matches(target: str, file: str, pattern: str) -> bool:
    return fnmatchcase(target, pattern) or is_named(file, pattern)


def declared_libraries(
    workspace: Workspace, built: Mapping[str, Output], advise: Callable[[str], str | None]
) -> list[str]:
    """The keys of `built` that `libraries` names. `advise` may know why a name matches nothing."""
    chosen, findings = [], []
    for pattern in map(workspace.expand, workspace.variant.settings.libraries):
        matched = [key for key, each in built.items() if matches(key, each.name, pattern)]
        chosen += matched
        if not matched:
            message = f"{workspace.variant.id}: the build yields no shared library `{pattern}`"
            advice = advise(pattern) or f"it yields {listing(built) or 'no shared library at all'}"
            findings.append(Finding("missing-library", message, places_of(pattern), advice))
    fail_on_errors(findings)
    return chosen


def marked_public(built: Mapping[str, Output], declared: Collection[str]) -> dict[str, Output]:
    """`built`, with the libraries that `libraries` names marked as public."""
    return {
        key: output._replace(is_public=output.is_public or key in declared) for key, output in built.items()
    }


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
