"""A binary needs a newer Android API level, glibc, libstdc++ or macOS than it claims.

It installs on the older system and then fails to load. The finding lists the symbols responsible. Build
against the oldest system that you claim, or raise `api`, `glibc` or `macos`. The limit for libstdc++ and
libgcc is what the distributions with the claimed glibc have. Weak symbols do not count on Android.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from nativeship.audit.library import Library, Shipment
from nativeship.core.findings import Finding, listing
from nativeship.facts import android
from nativeship.facts.android import FIRST_64_BIT_API
from nativeship.facts.load import numbers
from nativeship.facts.systems import first_api, newest_symbol_versions, split_symbol_version

RULE = "system-too-new"

_FIRST_ARM_MACOS = "11.0"


def check(shipment: Shipment) -> Iterator[Finding]:
    shipped = {library.name for library in shipment.judged}
    for library in shipment.judged:
        if library.system == "android" and library.claim.api:
            yield from _check_api(library)
        elif library.system == "linux" and library.claim.glibc:
            yield from _check_glibc(library, shipped)
        elif library.binary.macos and library.claim.macos:
            yield from _check_macos(library)


def _check_api(library: Library) -> Iterator[Finding]:
    binary, claimed = library.binary, library.claim.api
    floor = max(claimed, FIRST_64_BIT_API if binary.arch.endswith("64") else 0)
    levels = {symbol.name: first_api(symbol.name, symbol.version) for symbol in binary.imports if symbol.name}
    levels |= {name: android.system_libraries().get(name, 0) for name in binary.needed}
    newer = sorted((-api, name) for name, api in levels.items() if api > floor)
    needed = max([binary.api, *levels.values()])
    if needed > floor:
        verb = "needs" if newer and -newer[0][0] == needed else "was built for"
        problem = f"{verb} API {needed}, but claims API {claimed}{_because_of(name for _, name in newer)}"
        advice = f"build it for API {claimed} and do without newer functions, or claim API {needed}"
        yield library.finding(RULE, problem, advice, _grouped((f"API {-api}", name) for api, name in newer))


def _check_glibc(library: Library, shipped: set[str]) -> Iterator[Finding]:
    claimed = library.claim.glibc
    limits, families = newest_symbol_versions(claimed), defaultdict(list)
    for symbol in library.binary.imports:
        family, version = split_symbol_version(symbol.version) or ("", "")
        if family in limits and symbol.library not in shipped and numbers(version) > numbers(limits[family]):
            families[family].append((numbers(version), symbol))
    for family, found in families.items():
        symbols = [symbol for _, symbol in sorted(found, key=lambda pair: pair[0], reverse=True)]
        newest = symbols[0]
        claim = f"claims glibc {claimed}"
        advice = (
            f"build it in a container or with the `zig` toolchain for glibc {claimed}, or claim a newer glibc"
        )
        if family != "GLIBC":
            claim += f", whose systems have {family}_{limits[family]}"
            advice += f"; or link {newest.library.partition('.')[0]} statically"
        cause = _because_of(symbol.name for symbol in symbols if symbol.name)
        detail = _grouped((symbol.version, symbol.name or "asked for by the linker") for symbol in symbols)
        yield library.finding(
            RULE, f"needs {newest.version} of {newest.library}, but {claim}{cause}", advice, detail
        )


def _check_macos(library: Library) -> Iterator[Finding]:
    needed, claimed = library.binary.macos, library.claim.macos
    floors = [claimed, _FIRST_ARM_MACOS] if library.binary.arch == "aarch64" else [claimed]
    if numbers(needed) > max(map(numbers, floors)):
        advice = f"build it with MACOSX_DEPLOYMENT_TARGET={claimed}, or claim macOS {needed}"
        yield library.finding(RULE, f"was built for macOS {needed}, but claims macOS {claimed}", advice)


def _because_of(names: Iterable[str]) -> str:
    listed = listing(names, limit=4)
    return f": it uses {listed}" if listed else ""


def _grouped(pairs: Iterable[tuple[str, str]]) -> str:
    groups = defaultdict(list)
    for version, name in pairs:
        groups[version].append(name)
    return "\n".join(f"{version}: {listing(names, limit=20)}" for version, names in groups.items())
