"""One architecture in an archive lacks a library that another architecture of the same system has.

The usual cause is one build job that failed or was skipped. This is a warning, since the library may be for
one architecture only. Libraries that are named for a CPU, and those that only serve other libraries, do not
count.
"""

import re
from collections.abc import Iterator, Sequence

from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, listing
from nativeship.facts.cpu_names import path_names_a_cpu
from nativeship.facts.libraries import split_library_name
from nativeship.formats.names import platform_in

RULE = "uneven-platforms"


def check(shipment: Shipment) -> Iterator[Finding]:
    if not shipment.metadata.path or shipment.damaged or len(shipment.by_platform) < 2:
        return
    groups = shipment.by_platform
    loaded = {platform: _loaded_by_name(libraries, shipment) for platform, libraries in groups.items()}
    for platform, libraries in groups.items():
        own = set(map(_name, libraries))
        for other, theirs in loaded.items():
            if groups[other][0].system == libraries[0].system and own & theirs.keys() and theirs.keys() - own:
                lacking = listing(name for key, name in theirs.items() if key not in own)
                message = f"{platform} lacks {lacking}, which {other} has"
                advice = f"check that the build for {platform} ran, and that all its libraries were packed"
                yield Finding(RULE, message, (Place(shipment.metadata.path),), advice, "warning")
                break


def _name(library: Library) -> tuple[str, ...]:
    """Without the words for a platform or a word size."""
    stem = split_library_name(library.name)[0]
    return tuple(filter(None, (re.sub(r"(32|64)$", "", word) for word in platform_in(stem).rest)))


def _loaded_by_name(libraries: Sequence[Library], shipment: Shipment) -> dict[tuple[str, ...], str]:
    private = {other.path for other in shipment.needed_by(libraries)}
    return {
        _name(each): each.name
        for each in libraries
        if each.binary.is_library
        and each.claim.arch
        and each.path not in private
        and not path_names_a_cpu(each.name)
        if not each.claim.backend and not each.facts.way_around_runtime(each.name)
    }
