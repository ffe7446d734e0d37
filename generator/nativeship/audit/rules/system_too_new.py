"""A binary needs a newer Android API level, glibc, libstdc++, macOS or FreeBSD than it claims.

It installs on the older system and then fails to load. The limit for libstdc++ and libgcc is what the
distributions with the claimed glibc have. Weak symbols do not count on Android. Without a spec, being built
for API 21 or less is a warning if no symbol needs that, since the NDK raises lower targets by itself.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from nativeship.audit.floors import Need, needs_of, split_symbol_version
from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, listing
from nativeship.facts.load import numbers

RULE = "system-too-new"


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in shipment.checked:
        if not library.claim.minimum:
            continue
        versions = library.facts.minimum
        claimed = max(numbers(library.claim.minimum), numbers(versions.first.get(library.binary.arch, "0")))
        by_runtime = defaultdict(list)
        for need in needs_of(library, shipment):
            if numbers(need.version) > claimed:
                by_runtime[_runtime_family(need, library)].append(need)
        yield from (_finding(library, needs, family) for family, needs in by_runtime.items())


def _runtime_family(need: Need, library: Library) -> str:
    """The compiler runtime that a need is for, such as `GLIBCXX`. Empty for a need of the system itself."""
    family = split_symbol_version(need.symbol_version)[0]
    return family if any(family in row for row in library.facts.minimum.runtime_versions.values()) else ""


def _finding(library: Library, needs: Sequence[Need], runtime_family: str) -> Finding:
    versions, claimed, newest = library.facts.minimum, library.claim.minimum, needs[0]

    def label(need: Need) -> str:
        return (versions.family and need.symbol_version) or f"{versions.title} {need.version}"

    verb = "needs" if newest.name or newest.symbol_version else "was built for"
    problem = f"{verb} {label(newest)}{f' of {newest.library}' if versions.family and newest.library else ''}"
    problem += f", but claims {versions.title} {claimed}"
    advice = versions.advice.format(claimed=claimed, needed=newest.version)
    if runtime_family:
        rows = [
            row for version, row in versions.runtime_versions.items() if numbers(version) <= numbers(claimed)
        ]
        problem += f", whose systems have {runtime_family}_{rows[-1][runtime_family]}" if rows else ""
        advice += f"; or link {newest.library.partition('.')[0]} statically"
    if names := [need.name for need in needs if need.name]:
        problem += f": it uses {listing(names, limit=4)}"
    groups = defaultdict(list)
    for need in needs:
        if need.name or need.symbol_version:
            groups[label(need)].append(need.name or "asked for by the linker")
    detail = "\n".join(f"{version}: {listing(names, limit=20)}" for version, names in groups.items())
    is_proven = bool(groups) or numbers(newest.version) > numbers(versions.lowest_target)
    return library.finding(RULE, problem, advice, detail, library.claim.severity(is_proven))
