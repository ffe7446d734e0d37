"""An archive lacks a library or a whole architecture that the rest of it suggests.

The usual cause is one build job that failed or was skipped. One architecture may lack a library that another
of the same system has, or a jar or an AAR may have several platforms but not the commonest architecture of
one of its systems. This is a warning, since it may be meant. Libraries that are named for a CPU, and those
that only serve other libraries, do not count.
"""

from collections.abc import Iterator, Sequence

from nativeship.audit.labels import archive_claim
from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, counted, listing
from nativeship.facts.cpu_names import path_names_a_cpu
from nativeship.facts.systems import file_name

RULE = "uneven-platforms"


def check(shipment: Shipment) -> Iterator[Finding]:
    if not shipment.metadata.path or shipment.damaged:
        return
    if gaps := [*_missing_libraries(shipment), *_missing_architectures(shipment)]:
        more = f" (and gaps on {counted(len(gaps) - 1, 'more platform')})" if len(gaps) > 1 else ""
        advice = "check that every platform's build ran, and that all its libraries were packed"
        place = Place(shipment.metadata.path)
        yield Finding(RULE, gaps[0] + more, (place,), advice, "warning", "\n".join(gaps[1:]))


def _missing_libraries(shipment: Shipment) -> Iterator[str]:
    """For each platform, the libraries that it lacks and that another architecture of its system has."""
    if len(groups := shipment.by_platform) < 2:
        return
    loaded = {platform: _loaded_by_name(libraries, shipment) for platform, libraries in groups.items()}
    for platform, libraries in groups.items():
        own = {each.base_name for each in libraries}
        for other, theirs in loaded.items():
            if groups[other][0].system == libraries[0].system and own & theirs.keys() and theirs.keys() - own:
                lacking = listing(name for key, name in theirs.items() if key not in own)
                yield f"{platform} lacks {lacking}, which {other} has"
                break


def _missing_architectures(shipment: Shipment) -> Iterator[str]:
    """For each system in a Java package for all platforms, its commonest architecture if that is absent."""
    metadata = shipment.metadata
    platforms = {(each.system, each.binary.arch) for each in shipment.checked}
    is_for_all = len(platforms) > 1 or metadata.is_aar
    if not metadata.is_java or not is_for_all or archive_claim(file_name(metadata.path)).arch:
        return
    for system, facts in {each.system: each.facts for each in shipment.checked}.items():
        present = {each.binary.arch for each in shipment.libraries if each.system == system}
        if (commonest := facts.commonest_arch) and commonest not in present:
            yield f"{system} has libraries for {listing(sorted(present))}, but none for {commonest}"


def _loaded_by_name(libraries: Sequence[Library], shipment: Shipment) -> dict[tuple[str, ...], str]:
    """The file names of the libraries that the package loads itself on every CPU, by their base names."""
    private = set(shipment.needed_by(libraries))
    return {
        each.base_name: each.name
        for each in libraries
        if each.binary.is_library
        and each.claim.arch
        and each.path not in private
        and not path_names_a_cpu(each.name)
        and not each.claim.backend
        and not each.facts.way_around_runtime(each.name)
    }
