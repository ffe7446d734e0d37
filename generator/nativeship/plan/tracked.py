"""The repository's tracked files as they are on disk, named by the ids that git gives their content.

Those ids are the same on every system, whatever line ends a checkout has.
"""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase, translate
from pathlib import Path

from nativeship.core.git import git, git_bytes

_SUBMODULE, _LINK, _DELETED = "160000", "120000", "000000"
_PATHS_A_CALL = 100
_WILDCARD = re.compile(r"(?<![^/])\*\*(?:/|$)|\*+|\?|\[[!^]?[^]/]+\]")
_AS_REGEX = {"**/": "(?:.*/)?", "**": ".*", "?": "[^/]"}


def tracked_files(root: Path) -> dict[str, str] | None:
    """Mode and object id by path, with uncommitted edits. None outside a repository."""
    listing = git_bytes(root, "ls-files", "--stage", "-z")
    if listing is None or (edits := _edits(root, None)) is None:
        return None
    entries = (entry.partition("\t") for entry in os.fsdecode(listing).split("\0") if entry)
    files = {path: state[:-2] for state, _, path in entries} | edits
    return {path: state for path, state in files.items() if state != _DELETED}


def edited_modes(root: Path, since: str | None) -> dict[str, str] | None:
    """The mode of each file that differs from this commit, or else from the index."""
    options = ["--raw", "-z", "--no-renames", "--relative", "--ignore-submodules=untracked"]
    listing = git_bytes(root, "--no-optional-locks", "diff", *options, *filter(None, [since]), "--")
    if listing is None:
        return None
    fields = os.fsdecode(listing).split("\0")
    return {path: change.split()[1] for change, path in zip(fields[::2], fields[1::2], strict=False)}


def _edits(root: Path, since: str | None) -> dict[str, str] | None:
    """The state of each of those files."""
    if (modes := edited_modes(root, since)) is None:
        return None
    states = {path: _unhashed_state(root / path, mode) for path, mode in modes.items()}
    files = [path for path, state in states.items() if not state]
    for start in range(0, len(files), _PATHS_A_CALL):
        some = files[start : start + _PATHS_A_CALL]
        if (ids := git(root, "hash-object", "--", *some)) is None:
            return None
        states |= {path: f"{modes[path]} {id}" for path, id in zip(some, ids.split(), strict=True)}
    return states


def _unhashed_state(path: Path, mode: str) -> str:
    """Empty for an ordinary file."""
    if mode == _SUBMODULE:
        edits = _edits(path, "HEAD")
        return f"{mode} {git(path, 'rev-parse', 'HEAD')}{sorted(edits.items()) if edits else ''}"
    if mode == _LINK and path.is_symlink():
        return f"{mode} {path.readlink().as_posix()}"
    return mode if mode == _DELETED else ""


class Tree:
    """Finds tracked paths by glob, as git's `:(glob)` does, without a pass over all of them for each."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = files
        self._paths = sorted(files)
        self.submodules = [path for path in self._paths if files[path].startswith(_SUBMODULE)]

    def matching(self, glob: str) -> list[str]:
        """A folder stands for all that is in it. A submodule that the glob reaches into counts whole."""
        glob = posixpath.normpath(glob)
        if glob == ".":
            return self._paths
        fixed = _WILDCARD.split(glob, maxsplit=1)[0]
        found: Iterable[str] = [*self._starting(f"{glob}/"), *([glob] if glob in self.files else [])]
        if fixed != glob:
            found = [*found, *filter(re.compile(_regex(glob), re.DOTALL).fullmatch, self._starting(fixed))]
        return sorted({*found, *(path for path in self.submodules if _reaches_into(glob, path))})

    def _starting(self, prefix: str) -> list[str]:
        return self._paths[bisect_left(self._paths, prefix) : bisect_left(self._paths, f"{prefix}\U0010ffff")]


def _regex(glob: str) -> str:
    def parts() -> Iterator[str]:
        for fixed, wildcard in zip(_WILDCARD.split(glob), [*_WILDCARD.findall(glob), ""], strict=True):
            yield re.escape(fixed)
            if wildcard.startswith("["):
                yield "(?!/)" + translate(wildcard.replace("[^", "[!"))[:-2]
            elif wildcard:
                yield _AS_REGEX.get(wildcard, "[^/]*")

    return "".join(parts())


def _reaches_into(glob: str, folder: str) -> bool:
    patterns, names = glob.split("/"), folder.split("/")
    for pattern, name in zip(patterns, names, strict=False):
        if pattern == "**":
            return True
        if not fnmatchcase(name, pattern):
            return False
    return len(patterns) >= len(names)
