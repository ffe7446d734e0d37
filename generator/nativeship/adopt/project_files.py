"""The files of a project that has no spec yet."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from nativeship.core.git import git

_OUTPUT_FOLDERS = frozenset({"dist", "target", "node_modules"})
_NOT_THE_LIBRARY = re.compile(
    r"(^|/)(tests?|it|examples?|samples?|demos?|bench\w*|fuzz\w*|docs?|contrib|vendor|third[-_]?party|extern\w*|deps"
    r"|packaging)/",
    re.IGNORECASE,
)


def project_files(root: Path) -> list[str]:
    """With a submodule as one entry, and without what a build left behind."""
    if listed := git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"):
        files = [path.rstrip("/") for path in listed.split("\0") if path]
    else:
        found = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
        files = [
            path.as_posix()
            for path in found
            if path.parts[0] not in _OUTPUT_FOLDERS and path.parts[0][0] != "."
        ]
    builds = tuple(file.removesuffix("CMakeCache.txt") for file in files if file.endswith("/CMakeCache.txt"))
    return sorted(file for file in files if not file.startswith(builds))


def files_named(name: str, files: Sequence[str]) -> list[str]:
    """The library's own first, and of those the nearest to the root."""
    named = (file for file in files if PurePosixPath(file).name == name)
    return sorted(named, key=lambda file: (not is_own(file), file.count("/"), file))


def own_files_named(name: str, files: Sequence[str]) -> list[str]:
    return list(filter(is_own, files_named(name, files)))


def is_own(file: str) -> bool:
    """Whether it is outside the folders of tests, examples and other people's code."""
    return not _NOT_THE_LIBRARY.search(file)
