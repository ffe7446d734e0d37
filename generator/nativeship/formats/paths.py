"""Paths in a runner's workspace, as globs: `**` stands for whatever an unseen build left in a folder."""

import posixpath
import re
from functools import cache
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from nativeship.facts.wiring import listed
from nativeship.formats.holes import has_hole, is_literal, matches, may_match

Glob: TypeAlias = tuple[str, ...]

WORKSPACE = "/workspace"
ANYTHING = "**"

# Some scripts spell out where GitHub's own runners have it.
_IN_WORKSPACE = re.compile(
    rf"(?:{WORKSPACE}|(?:/home/runner/work|/Users/runner/work|D:/a)/([^/]+)/\1)(?:/|$)"
)
_EXTENSION = re.compile(r"\.([a-z0-9]*?)\*?(\.[\d*]+)*$")


class Selection(NamedTuple):
    """The part of a path that a glob takes. The glob itself matched the first `depth` segments."""

    path: Glob
    depth: int


@cache
def glob_of(text: str, folder: Glob = ()) -> Glob:
    """`text`, typed in `folder`, relative to the workspace. Paths outside it start with an empty segment."""
    text = text.strip().replace("\\", "/")
    if text.startswith(("~", "«")) or text[1:2] == ":":
        folder = ()
    path = posixpath.normpath(posixpath.join("/".join(folder), text))
    if start := _IN_WORKSPACE.match(path):
        path = path[start.end() :] or "."
    return () if path == "." else tuple(path.split("/"))


def absolute(path: Glob) -> str:
    """The inverse of `glob_of`."""
    return "/".join(
        path if path[:1] in (("",), ("~",)) or has_hole("".join(path[:1])) else (WORKSPACE, *path)
    )


def shown(path: Glob) -> str:
    return "/".join(path[:-1] if path[-1:] == (ANYTHING,) else path) or "."


@cache
def is_known(path: Glob) -> bool:
    return not any(map(has_hole, path))


@cache
def is_file(path: Glob) -> bool:
    """Whether the last segment looks like a file's name, not a folder's."""
    name = path[-1].lower() if path else ""
    return name.startswith("*.") or bool(
        (found := _EXTENSION.search(name)) and found[1] in listed("words", "extensions")
    )


@cache
def contents(path: Glob) -> Glob:
    """The files at a path: itself, or whatever lies below it."""
    if is_file(path) or path[-1:] == (ANYTHING,):
        return path
    return (*path[:-1], ANYTHING) if path[-1:] == ("*",) else (*path, ANYTHING)


@cache
def fixed_part(path: Glob) -> Glob:
    """The folders before the first wildcard."""
    wild = (index for index, part in enumerate(path) if not is_literal(part) and not has_hole(part))
    return path[: next(wild, len(path))]


def folder_of(path: Glob) -> Glob:
    """The folder that holds the files at a path, up to the first wildcard."""
    return fixed_part(path[:-1] if is_file(path) else path)


@cache
def literal_start(path: Glob) -> str:
    """The text of its segments before the first wildcard or hole. Paths that meet share the shorter one."""
    return "".join(f"{part}/" for part in takewhile(is_literal, path))


def is_outside(path: Glob) -> bool:
    """Whether it may lie outside the workspace."""
    return path[:1] in (("",), ("..",), ("~",)) or not is_known(path)


def relative_to(folder: Glob, path: Glob) -> Glob:
    return path[len(folder) :] if path[: len(folder)] == folder else ("..", *path)


def upwards_from(folder: Glob) -> list[Glob]:
    """The folder and each one above it, the nearest first."""
    return [folder[:depth] for depth in range(len(folder), -1, -1)]


def shared_start(paths: list[Glob]) -> Glob:
    columns = takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))
    return tuple(parts[0] for parts in columns)


def covers(glob: Glob, path: Glob) -> bool:
    """Whether the glob surely takes all of the path."""
    if ANYTHING in glob:
        at = glob.index(ANYTHING)
        rests = (path[start:] for start in range(at, len(path) + 1))
        return (
            ANYTHING not in glob[at + 1 : -1]
            and covers(glob[:at], path)
            and any(covers(glob[at + 1 :], rest) for rest in rests)
        )
    if len(glob) > len(path) or not literal_start(path).startswith(literal_start(glob)) or not is_known(glob):
        return False
    pairs = zip(glob, path, strict=False)
    return all(matches(wanted, part) if part != ANYTHING else wanted == "*" for wanted, part in pairs)


@cache
def select(glob: Glob, path: Glob, folders: bool = True) -> Selection | None:
    """What the glob may take of the path. Without `folders`, a folder that it matches gives nothing."""
    pending, seen = [(0, 0)], set()
    while pending:
        at, depth = state = pending.pop()
        if state in seen:
            continue
        seen.add(state)
        if at == len(glob):
            may_be_a_file = path[depth:] == (ANYTHING,) and not is_literal(path[depth - 1])
            if folders or depth == len(path) or may_be_a_file:
                return Selection(path, depth)
        elif depth < len(path) and _spans_folders(path, depth):
            return _guess(glob[at:], path, depth)
        elif _spans_folders(glob, at):
            pending += [(at, depth + 1), (at + 1, depth)] if depth < len(path) else [(at + 1, depth)]
        elif depth < len(path) and may_match(glob[at], path[depth]):
            pending.append((at + 1, depth + 1))
    return None


def _spans_folders(path: Glob, index: int) -> bool:
    part = path[index]
    return part == ANYTHING or (part.startswith("«") and part.endswith("»"))


def _guess(rest: Glob, path: Glob, depth: int) -> Selection | None:
    """Nothing is known below `depth`, so the glob finds there what it looks for, unless file names differ."""
    if is_file(rest) and is_file(path):
        if not may_match(rest[-1], path[-1]):
            return None
        rest = (*rest[:-1], path[-1])
    found = (*path[:depth], *rest)
    return Selection(contents(found), len(found))
