"""One architecture in an archive lacks a library that another architecture of the same system has.

The usual cause is one build job that failed or was skipped. This is a warning, since the library may be for
one architecture only. Libraries that are named for a CPU, and those that only serve other libraries, do not
count.
"""

from collections.abc import Iterator, Sequence

from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, counted, listing
from nativeship.facts.cpu_names import path_names_a_cpu

RULE = "uneven-platforms"


def check(shipment: Shipment) -> Iterator[Finding]:
    if shipment.metadata.path and not shipment.damaged and (gaps := list(_gaps(shipment))):
        more = f" (and gaps on {counted(len(gaps) - 1, 'more platform')})" if len(gaps) > 1 else ""
        advice = "check that every platform's build ran, and that all its libraries were packed"
        place = Place(shipment.metadata.path)
        yield Finding(RULE, gaps[0] + more, (place,), advice, "warning", "\n".join(gaps[1:]))


def _gaps(shipment: Shipment) -> Iterator[str]:
    groups = shipment.by_platform if len(shipment.by_platform) > 1 else {}
    loaded = {platform: _loaded_by_name(libraries, shipment) for platform, libraries in groups.items()}
    for platform, libraries in groups.items():
        own = {each.neutral_name for each in libraries}
        for other, theirs in loaded.items():
            if groups[other][0].system == libraries[0].system and own & theirs.keys() and theirs.keys() - own:
                lacking = listing(name for key, name in theirs.items() if key not in own)
                yield f"{platform} lacks {lacking}, which {other} has"
                break


def _loaded_by_name(libraries: Sequence[Library], shipment: Shipment) -> dict[tuple[str, ...], str]:
    private = {other.path for other in shipment.needed_by(libraries)}
    return {
        each.neutral_name: each.name
        for each in libraries
        if each.binary.is_library
        and each.claim.arch
        and each.path not in private
        and not path_names_a_cpu(each.name)
        if not each.claim.backend and not each.facts.way_around_runtime(each.name)
    }
