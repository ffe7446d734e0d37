"""A variant claims a newer CPU than the baseline, and its binaries use nothing that this CPU adds.

Either the `march` did not reach the compiler, or the code gains nothing from it. The variant then shuts out
older CPUs, or doubles a download, for no gain.
"""

from collections.abc import Iterator
from dataclasses import replace

from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, listing

RULE = "march-unused"


def check(shipment: Shipment) -> Iterator[Finding]:
    if not shipment.is_build:
        return
    for libraries in shipment.by_platform.values():
        claim, arch = replace(libraries[0].claim, dispatch=()), libraries[0].binary.arch
        added = claim.allowed_features(arch) - replace(claim, march="").allowed_features(arch)
        if added and all(each.scan and added.isdisjoint(each.scan.uses) for each in libraries):
            names = listing(each.name for each in libraries)
            message = f"the march {claim.cpu(arch)} changed nothing: no instruction in {names} needs it"
            advice = "check that the project's build passes the flags to its compiler, or drop this variant"
            yield Finding(RULE, message, (Place(libraries[0].path),), advice, "warning")
