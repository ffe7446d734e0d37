"""A source file was compiled for a newer CPU than its variant claims.

The project's own CMake files often add `-march=native`, `-mavx2` or `/arch:AVX2` after the variant's flags.
Even where the compiler made no use of that this time, the next change may. Turn off the project's option
that adds the flag, or claim a newer `march`. For files that run only after a test of the CPU, list their
features under `dispatch`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from nativeship.audit.claim import Claim
from nativeship.audit.library import Shipment
from nativeship.core.findings import Finding, Place, counted, listing
from nativeship.facts.cpus import (
    MSVC_LEVELS,
    NATIVE,
    UnknownMarch,
    features_of,
    newest_first,
    parse_march,
)

RULE = "march-flag"


def check(shipment: Shipment) -> Iterator[Finding]:
    sources = defaultdict(list)
    for command in shipment.commands:
        sources[command.database, command.flags].append(command.source)
    for claim, arch in dict.fromkeys((each.claim, each.binary.arch) for each in shipment.judged):
        for (database, flags), files in sources.items():
            if problem := _problem(claim, arch, flags):
                message = f"{counted(len(files), 'file')} got {problem}"
                advice = (
                    "turn off the project's option that adds it, or claim a newer `march`, or set `dispatch`"
                )
                yield Finding(RULE, message, (Place(database),), advice, detail=listing(files, limit=4))


def _problem(claim: Claim, arch: str, flags: Sequence[str]) -> str | None:
    if claim.march.startswith(NATIVE):
        return None
    in_effect = _in_effect(flags)
    if native := [
        flag for flag in in_effect if _value(flag).partition("+")[0] in (NATIVE, "xhost", "qxhost")
    ]:
        return f"{native[0]}, which is the CPU of whichever machine builds them"
    turned_off = {flag.removeprefix("-mno-") for flag in flags}
    allowed = claim.allowed_features(arch)
    excess = {
        flag: {name for name in _features(arch, flag) - allowed if not features_of(arch, [name]) & turned_off}
        for flag in in_effect
    }
    beyond = newest_first(arch, {name for each in excess.values() for name in each})
    culprits = " ".join(flag for flag in in_effect if excess[flag])
    return f"{culprits}, which allows {listing(beyond)}; the claim is {claim.cpu(arch)}" if beyond else None


def _in_effect(flags: Sequence[str]) -> list[str]:
    """Of several `-march`, `-mcpu` or `/arch`, the last counts."""
    last = {flag.replace(":", "=").partition("=")[0].lstrip("-/"): flag for flag in flags}
    return [
        flag for name, flag in last.items() if name in ("march", "mcpu", "mfpu", "arch") or "=" not in flag
    ]


def _value(flag: str) -> str:
    return flag.replace(":", "=").rpartition("=")[2].removeprefix("-m").lstrip("-/").lower()


def _features(arch: str, flag: str) -> frozenset[str]:
    """Names that the data lacks, such as `cortex-a76`, allow nothing here; the scan sees their effect."""
    level, *extensions = _value(flag).split("+")
    if "arch:" in flag:
        level = MSVC_LEVELS.get(level, level)
    known = [name for name in extensions if features_of(arch, [name.removeprefix("no")])]
    with suppress(UnknownMarch):
        return parse_march(arch, "+".join([level, *known])).features
    return features_of(arch, [level, *known])
