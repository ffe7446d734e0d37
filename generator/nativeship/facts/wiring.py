"""The word lists of `facts/data/wiring.yaml`."""

from fnmatch import fnmatchcase
from functools import cache

from nativeship.facts.load import load


@cache
def listed(section: str, name: str) -> frozenset[str]:
    return frozenset(load("wiring")[section][name].split())


def mapped(section: str, name: str) -> dict[str, str]:
    mapping: dict[str, str] = load("wiring")[section][name]
    return mapping


@cache
def action_is(kind: str, action: str) -> bool:
    globs = listed("actions", kind)
    return action in globs or any(fnmatchcase(action, glob) for glob in globs if _may_fit(glob, action))


def _may_fit(glob: str, action: str) -> bool:
    """A quick look first, since compiling every glob takes longer than the whole analysis."""
    return all(piece in action for piece in glob.split("*"))
