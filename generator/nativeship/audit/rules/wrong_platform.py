"""A binary is for another system, C library or architecture than its label says.

An ARM64 DLL in a `windows-x86_64` jar, a glibc library in a musl or Android package, and a thin library
in a `universal2` wheel all install well and then fail to load. The usual cause is a build that fell back
to the host's compiler, or two jobs that wrote to one folder. Build with the target's toolchain, or correct
the label.
"""

from collections.abc import Iterator

from nativeship.audit.claim import Claim
from nativeship.audit.library import Library, Shipment
from nativeship.core.findings import Finding, Place
from nativeship.facts.platforms import SYSTEMS

RULE = "wrong-platform"


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in shipment.libraries:
        claim, binary = library.claim, library.binary
        if claim.os in ("", *SYSTEMS) and not (claim.fits_system(binary) and _has_every_slice(library)):
            found = Claim(os=binary.system, libc=binary.libc, arch=" and ".join(library.slices)).platform
            difference = f"expected {claim.platform}, found {found} ({binary.format})"
            message = f"{library.name} is for another platform: {difference}"
            advice = f"build it with a toolchain for {claim.platform}, or correct its label"
            yield Finding(RULE, message, (Place(library.path),), advice)


def _has_every_slice(library: Library) -> bool:
    return set(library.claim.slices) <= set(library.slices)
