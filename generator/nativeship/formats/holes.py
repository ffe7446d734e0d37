"""Text with holes: parts that only a run can fill in, such as a commit's SHA.

A hole that names its source, like `«github.sha»`, has one value throughout a run. `HOLE` may differ anywhere.
"""

import re
from fnmatch import fnmatchcase
from functools import cache

HOLE = "«?»"

_HOLES = re.compile("«[^«»]*»")
_WILDCARDS = re.compile(r"«[^«»]*»|\*+|\?|\[[^\[\]]+\]|\{[^{}]*\}")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_LENGTH = 32_768
_MAX_HOLES = 16
_MAX_ALTERNATIVES = 512


def hole(source: str) -> str:
    return "«" + re.sub(r"[^\w.-]", "_", source) + "»"


def has_hole(text: str) -> bool:
    return "«" in text


def without_holes(text: str) -> str:
    return _HOLES.sub(" ", text)


def bounded(text: str) -> str:
    """A value that keeps doubling, as in `A=$A$A`, becomes unknown instead of filling the memory."""
    return text if len(text) <= _MAX_LENGTH and text.count(HOLE) <= _MAX_HOLES else HOLE


def is_literal(text: str) -> bool:
    return len(_pieces(text)) == 1


def alternatives(pattern: str) -> list[str]:
    """`lib-{a,b}` as `lib-a` and `lib-b`."""
    done: list[str] = []
    pending = [pattern]
    while pending:
        if len(done) + len(pending) > _MAX_ALTERNATIVES:
            return [HOLE]
        each = pending.pop()
        if braces := _BRACES.search(each):
            before, after = each[: braces.start()], each[braces.end() :]
            pending += [before + option + after for option in reversed(braces[1].split(","))]
        else:
            done.append(each)
    return done


def matches(pattern: str, text: str) -> bool:
    """Whether the glob takes the text, whatever fills their holes."""
    if HOLE in pattern:
        return False
    # Compiling a glob takes a hundred times as long as matching it, and most have at most one `*`.
    if "?" not in pattern and "[" not in pattern and pattern.count("*") <= 1:
        start, star, end = pattern.partition("*")
        return text == pattern if not star else text.startswith(start) and text[len(start) :].endswith(end)
    return fnmatchcase(text, pattern.replace("[^", "[!"))


def may_match(one: str, other: str) -> bool:
    """Whether two globs, or texts with holes, could stand for the same text."""
    ours, theirs = _pieces(one), _pieces(other)
    if len(ours) == 1:
        return one == other if len(theirs) == 1 else matches(_HOLES.sub("*", other), one)
    if len(theirs) == 1:
        return matches(_HOLES.sub("*", one), other)
    starts = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
    return starts and (ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1]))


@cache
def _pieces(text: str) -> list[str]:
    return _WILDCARDS.split(text)
