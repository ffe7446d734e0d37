"""The oldest version of its system that a binary really loads on."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.facts.load import numbers
from nativeship.facts.systems import Versions


class Need(NamedTuple):
    """One reason why a binary needs `version`.

    `name` is the symbol or the library responsible, and is empty if the binary was built for that version.
    A symbol may have a `symbol_version` such as `GLIBCXX_3.4.30`, from `library`.
    """

    version: str
    name: str = ""
    symbol_version: str = ""
    library: str = ""


def needs_of(library: Library, shipment: Shipment) -> list[Need]:
    """The reasons why a library needs some version of its system, with the newest version first."""
    needs = _needs(library, shipment)
    return sorted(needs, key=lambda need: (numbers(need.version), bool(need.name)), reverse=True)


def floor_of(library: Library, shipment: Shipment) -> str:
    """The oldest version of its system that a library loads on. Empty if nothing in it shows one."""
    return max((need.version for need in _needs(library, shipment)), key=numbers, default="")


@cache
def split_symbol_version(symbol_version: str) -> tuple[str, str]:
    """Split `GLIBC_2.34` into `GLIBC` and `2.34`. Both are empty for a version without a number."""
    found = re.fullmatch(r"([A-Z]+)_(\d{1,4}(?:\.\d{1,4})+)", symbol_version, re.ASCII)
    return (found[1], found[2]) if found else ("", "")


def _needs(library: Library, shipment: Shipment) -> Iterator[Need]:
    binary, versions = library.binary, library.facts.minimum
    if not versions.title:
        return
    if binary.minimum:
        yield Need(binary.minimum)
    used = (*binary.needed, *binary.encodings)
    yield from (Need(versions.symbols[name], name) for name in used if name in versions.symbols)
    shipped = {name for name in binary.needed if shipment.find(name, library)}
    dated = {each: _system_version(each, versions) for each in {symbol.version for symbol in binary.imports}}
    for name, symbol_version, source in binary.imports:
        if source not in shipped and (version := dated[symbol_version] or versions.symbols.get(name)):
            yield Need(version, name, symbol_version, source)


def _system_version(symbol_version: str, versions: Versions) -> str:
    """The first version of the system that has a symbol version."""
    family, number = split_symbol_version(symbol_version)
    if family and family == versions.family:
        return number
    limits = {version: row[family] for version, row in versions.runtime_versions.items() if family in row}
    if limits:
        enough = (version for version, limit in limits.items() if numbers(number) <= numbers(limit))
        return next(enough, versions.newer_runtimes)
    return versions.versions.get(symbol_version, "")
