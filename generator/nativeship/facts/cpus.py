"""What a `-march` value allows, as a set of features."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from nativeship.core.findings import suggest
from nativeship.facts.load import load
from nativeship.facts.platforms import architecture_of

BASELINE = "baseline"
NATIVE = "native"
MSVC_LEVELS = {"avx2": "x86-64-v3", "avx512": "x86-64-v4"}
"""What `/arch:` allows, where that is more than the feature of its name."""
_NAMING_TABLES = ("levels", "features", "aliases")


class March(NamedTuple):
    """A CPU to compile for. `level` is empty for the compiler's default on an architecture without data."""

    level: str
    extensions: tuple[str, ...]
    features: frozenset[str]

    def __str__(self) -> str:
        return "+".join((self.level, *self.extensions))


class UnknownMarch(ValueError):
    """A march that its architecture does not have."""

    def __init__(self, message: str, help: str) -> None:
        super().__init__(message)
        self.help = help


def canonical_march(spelling: str) -> str:
    """One spelling for each value: `ARMv8.7a` is `armv8.7-a`, and `x86_64_v3` is `x86-64-v3`."""
    level, *extensions = spelling.lower().replace(" ", "").removeprefix("-march=").split("+")
    level = re.sub(r"^(armv\d)(?:\.0)?(\.\d)?-?a?$", r"\1\2-a", level)
    level = re.sub(r"^x86[-_]64(?:[-_]?v1)?$", "x86-64", level)
    level = re.sub(r"^x86[-_]64[-_]?(v\d)$", r"x86-64-\1", level)
    return "+".join([level, *extensions])


def feature_names(arch: str) -> tuple[str, ...]:
    """The features known for `arch`, roughly from oldest to newest."""
    return tuple(load("cpus").get(arch, {}).get("features", ()))


def features_of(arch: str, names: Iterable[str]) -> frozenset[str]:
    """The features that these levels, features or aliases stand for. Unknown names give none."""
    return frozenset().union(*(_closure(arch, name) for name in names))


def newest_first(arch: str, features: Collection[str]) -> list[str]:
    return [name for name in reversed(feature_names(arch)) if name in features]


def dispatched(arch: str, names: Iterable[str]) -> frozenset[str]:
    """What code may use behind run-time tests for these features, globs of features, or marches."""
    words = {word for name in names for word in canonical_march(name).split("+")}
    globbed = {feature for feature in feature_names(arch) for word in words if fnmatchcase(feature, word)}
    tested = features_of(arch, words | globbed)
    companions = load("cpus").get(arch, {}).get("comes-with", {})
    return tested | features_of(arch, (name for feature in tested for name in companions.get(feature, ())))


@cache
def _closure(arch: str, name: str) -> frozenset[str]:
    tables = load("cpus").get(arch, {})
    parts = [part for kind in _NAMING_TABLES for part in tables.get(kind, {}).get(name, ())]
    return features_of(arch, parts) | ({name} & set(tables.get("features", ())))


@cache
def parse_march(arch: str, spelling: str) -> March:
    level, *extensions = canonical_march(spelling).split("+")
    if level == NATIVE:
        return March(level, tuple(extensions), frozenset(feature_names(arch)))
    tables = load("cpus").get(arch)
    levels = tables["levels"] if tables else {}
    if level not in levels:
        owners = [other for other, theirs in load("cpus").items() if level in theirs["levels"]]
        if owners:
            raise UnknownMarch(f"`{level}` is a march of {owners[0]}, not of {arch}", _levels_help(levels))
        if tables:
            raise UnknownMarch(f"`{level}` is no known march of {arch}", suggest(level, [BASELINE, *levels]))
        return March(level, tuple(extensions), frozenset())
    features = _completed(arch, _closure(arch, level))
    for extension in extensions:
        named = extension.removeprefix("no")
        if not _closure(arch, named) or named in levels:
            known = [*tables["features"], *tables["aliases"]]
            raise UnknownMarch(f"`+{extension}` is no known extension of {arch}", suggest(named, known))
        if named == extension:
            features = _completed(arch, features | _closure(arch, named))
        else:
            dropped = set(tables["aliases"].get(named, [named]))
            features = frozenset(kept for kept in features if not dropped & _closure(arch, kept))
    return March(level, tuple(extensions), features)


def _completed(arch: str, features: frozenset[str]) -> frozenset[str]:
    combinations = load("cpus")[arch].get("follows-from", {}).items()
    return features | {name for name, parts in combinations if features_of(arch, parts) <= features}


def _levels_help(levels: Iterable[str]) -> str:
    return f"give this architecture its own target, with one of: {', '.join([BASELINE, *levels][:8])}"


def guaranteed_march(system: str, arch: str) -> March:
    """The CPU that every machine of this platform has."""
    port = architecture_of(arch).platforms.get(system)
    return parse_march(arch, port.baseline) if port and port.baseline else March("", (), frozenset())


def spelled_out(cpu: March) -> str:
    """Clang 14 takes armv8.4-a to include dotprod, yet does not define its macro unless it is named."""
    implied = "dotprod" in cpu.features and "dotprod" not in cpu.extensions and cpu.level != NATIVE
    return f"{cpu}+dotprod" if implied else str(cpu)
