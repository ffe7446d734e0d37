"""Find tracked files by glob."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase, translate

SUBMODULE = "160000"
_WILDCARD = re.compile(r"(?<![^/])\*\*(?:/|$)|\*+|\?|\[[!^]?[^]/]+\]")
_AS_REGEX = {"**/": "(?:.*/)?", "**": ".*", "?": "[^/]"}


class Tree:
    """A set of tracked paths, indexed so that globs match quickly. Globs work as git's `:(glob)` does."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = files
        self._paths = sorted(files)
        self.submodules = [path for path in self._paths if files[path].startswith(SUBMODULE)]

    def matching(self, glob: str) -> list[str]:
        """A folder stands for all that is in it. A submodule that the glob reaches into counts whole."""
        glob = posixpath.normpath(glob)
        if glob == ".":
            return [path for path in self._paths if not path.startswith("../")]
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
