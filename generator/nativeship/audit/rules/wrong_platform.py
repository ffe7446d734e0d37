"""A binary is for another system, C library or architecture than its label says.

An ARM64 DLL in a `windows-x86_64` jar, a glibc library in a musl or Android package, and a thin library
in a `universal2` wheel all install well and then fail to load. The usual cause is a build that fell back
to the host's compiler, or two jobs that wrote to one folder. Build with the target's toolchain, or correct
the label.

Without a spec, these cases are warnings: an extra binary beside those that fit the label, an x86
program that the system can still run, a folder or classifier that may use `x86`, `arm` or `universal`
loosely, a file whose own name alone says otherwise, and a jar whose only build for `linux` needs musl.
An extra WebAssembly module passes.
"""

from collections.abc import Iterator
from dataclasses import replace

from nativeship.audit.claim import Claim
from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place
from nativeship.facts.libraries import split_library_name
from nativeship.facts.platforms import SYSTEMS, architecture_named
from nativeship.facts.systems import family_of, machines_of
from nativeship.formats.names import platform_in, words_in

RULE = "wrong-platform"


def check(shipment: Shipment) -> Iterator[Finding]:
    warnings = []
    for library in shipment.libraries:
        if library.claim.os not in ("", *SYSTEMS):
            continue
        finding = _finer_mismatch(library, shipment) if _fits(library) else _other_platform(library, shipment)
        if finding and finding.severity == "error":
            yield finding
        elif finding:
            warnings.append(finding)
    if warnings:
        yield replace(warnings[0], detail="\n".join(each.message for each in warnings[1:]))


def _other_platform(library: Library, shipment: Shipment) -> Finding | None:
    """The finding for a binary whose system, C library or architecture is not the claimed one."""
    binary, is_extra = library.binary, _is_extra(library, shipment)
    # An engine runs WebAssembly on any system.
    if is_extra and binary.format == "WebAssembly":
        return None
    found = Claim(os=binary.system, libc=binary.libc, arch=" and ".join(library.slices)).platform
    is_proven = not (is_extra or _may_be_loose_label(library, shipment) or _may_run(library))
    return _mismatch(
        library, f"expected {library.claim.platform}, found {found} ({binary.format})", is_proven
    )


def _finer_mismatch(library: Library, shipment: Shipment) -> Finding | None:
    """The finding for a binary that fits its claim, but has the wrong float ABI, C library or file name."""
    claim, binary = library.claim, library.binary
    abi = library.facts.float_abis.get(claim.arch)
    if claim.is_strict and abi and binary.float_abi not in ("", abi):
        difference = f"expected {claim.platform} with the {abi}-float ABI, found {binary.float_abi}-float"
        return _mismatch(library, difference)
    if _is_unlabelled_musl(library, shipment):
        problem = f"needs musl, and no other library is for Linux with glibc on {binary.arch}"
        advice = "build it with glibc, or put `musl` in its label"
        return library.finding(RULE, problem, advice, severity="warning")
    if (named := _architecture_in_name(library)) and not _matches_name(library, named):
        problem = f"is named for {named}, but is {' and '.join(library.slices)}"
        return library.finding(RULE, problem, "rename it, or check which build made it", severity="warning")
    return None


def _mismatch(library: Library, difference: str, is_proven: bool = True) -> Finding:
    message = f"{library.name} is for another platform: {difference}"
    advice = f"build it with a toolchain for {library.claim.platform}, or correct its label"
    return Finding(RULE, message, (Place(library.path),), advice, library.claim.severity(is_proven))


def _fits(library: Library) -> bool:
    claim, machines = library.claim, machines_of(library.claim.arch)
    if not claim.fits_system(library.binary):
        return False
    if len(machines) > 1:
        # In a name, `universal` may still mean Intel's two word sizes, or Intel and PowerPC.
        return set(machines) <= set(library.slices) or ("arch" in claim.guessed and len(library.slices) > 1)
    return any(map(claim.fits_machine, library.slices))


def _may_be_loose_label(library: Library, shipment: Shipment) -> bool:
    """Whether a label such as `x86` or `arm` may mean the whole family, with its 64-bit part.

    It does not if the package has another label for that part.
    """
    claim, arch = library.claim, library.binary.arch
    has_fixed_names = library.facts.installs_libraries_from_apps
    if "arch" not in claim.guessed or has_fixed_names or not claim.fits_system(library.binary):
        return False
    has_own_label = any((each.claim.os, each.claim.arch) == (claim.os, arch) for each in shipment.libraries)
    return claim.fits_machine(arch) or (family_of(arch) == claim.arch and not has_own_label)


def _may_run(library: Library) -> bool:
    """Whether it is a program that the claimed platform can still run, as x86-64 runs x86 programs."""
    claim, binary = library.claim, library.binary
    also_runs = library.facts.runs_programs_of.get(claim.arch, ())
    return not binary.is_library and claim.fits_system(binary) and binary.arch in also_runs


def _is_extra(library: Library, shipment: Shipment) -> bool:
    """Whether the archive also has a binary that fits, so that this may be firmware, data or a helper."""
    fitting = [each for each in shipment.libraries if each.claim == library.claim and _fits(each)]
    return bool(shipment.metadata.path) and any(library.module_id in ("", each.module_id) for each in fitting)


def _is_unlabelled_musl(library: Library, shipment: Shipment) -> bool:
    """Whether a jar's only build for `linux` needs musl, though most of its users have glibc."""
    if library.binary.libc != "musl" or library.claim.libc or not shipment.metadata.is_jar:
        return False
    has_glibc = any(
        (each.binary.libc, each.slices) == ("glibc", library.slices) for each in shipment.libraries
    )
    return not has_glibc and not platform_in(library.path.rpartition("!/")[2]).libc


def _architecture_in_name(library: Library) -> str:
    """The architecture that ends a library's name, as in `libfoo_aarch_64.so`."""
    stem = split_library_name(library.name)[0]
    named = platform_in(stem)
    is_last = named.spellings and "-".join(words_in(stem)).endswith(f"-{named.spellings[-1]}")
    arch = named.architectures[-1] if library.binary.is_library and is_last else ""
    return arch if architecture_named(arch) else ""


def _matches_name(library: Library, named: str) -> bool:
    return any(Claim(arch=named).fits_machine(arch) or family_of(arch) == named for arch in library.slices)
