"""A binary is for another system, C library or architecture than its label says.

An ARM64 DLL in a `windows-x86_64` jar, a glibc library in a musl or Android package, and a thin library
in a `universal2` wheel all install well and then fail to load. The usual cause is a build that fell back
to the host's compiler, or two jobs that wrote to one folder. Build with the target's toolchain, or correct
the label. Where only the end of the file's own name says otherwise, this is a warning.
"""

from collections.abc import Iterator

from nativeship.audit.claim import Claim
from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place
from nativeship.facts.libraries import split_library_name
from nativeship.facts.platforms import SYSTEMS, architecture_named
from nativeship.facts.systems import machines_of
from nativeship.formats.names import platform_in, words_in

RULE = "wrong-platform"

# Names often use the 32-bit architecture for the whole family.
_FAMILIES = {"x86_64": "x86", "aarch64": "arm"}


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in shipment.libraries:
        claim, binary = library.claim, library.binary
        if claim.os not in ("", *SYSTEMS):
            continue
        if not claim.fits_system(binary) or not _has_every_slice(library):
            found = Claim(os=binary.system, libc=binary.libc, arch=" and ".join(library.slices)).platform
            yield _mismatch(library, f"expected {claim.platform}, found {found} ({binary.format})")
        elif claim.is_strict and binary.float_abi not in (
            "",
            abi := library.facts.float_abis.get(claim.arch, binary.float_abi),
        ):
            yield _mismatch(
                library, f"expected {claim.platform} with the {abi}-float ABI, found {binary.float_abi}-float"
            )
        elif (named := _architecture_in_name(library)) and not _is_named_truly(library, named):
            problem = f"is named for {named}, but is {' and '.join(library.slices)}"
            yield library.finding(
                RULE, problem, "rename it, or check which build made it", severity="warning"
            )


def _mismatch(library: Library, difference: str) -> Finding:
    advice = f"build it with a toolchain for {library.claim.platform}, or correct its label"
    return Finding(
        RULE, f"{library.name} is for another platform: {difference}", (Place(library.path),), advice
    )


def _has_every_slice(library: Library) -> bool:
    machines = machines_of(library.claim.arch)
    if len(machines) > 1:
        # Outside wheels and builds, `universal` may still mean Intel's two word sizes, or Intel and PowerPC.
        is_loose = not library.claim.is_strict and ".whl!/" not in library.path
        return set(machines) <= set(library.slices) or (is_loose and len(library.slices) > 1)
    return any(map(library.claim.fits_machine, library.slices))


def _architecture_in_name(library: Library) -> str:
    """The architecture that ends a library's name, as in `libfoo_aarch_64.so`."""
    stem = split_library_name(library.name)[0]
    named = platform_in(stem)
    is_last = named.spellings and "-".join(words_in(stem)).endswith(f"-{named.spellings[-1]}")
    return (
        named.architectures[-1]
        if library.binary.is_library and is_last and architecture_named(named.architectures[-1])
        else ""
    )


def _is_named_truly(library: Library, named: str) -> bool:
    return any(
        Claim(arch=named).fits_machine(arch) or _FAMILIES.get(arch) == named for arch in library.slices
    )
