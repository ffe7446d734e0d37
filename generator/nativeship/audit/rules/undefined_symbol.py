"""A library uses a symbol that none of the libraries that it needs defines.

Linkers allow that in a shared library, and it fails when it is loaded or when the function is called. The
usual causes are a missing `-lm` or `-llog`, a source file left out of the build, glibc's objects in a musl
build, and a shipped library that is older than the one that was linked against.

The audit checks what is taken from shipped libraries, and knows the commonest symbols of Android. On
Linux it checks libraries that need only the C and C++ runtimes and what is shipped, and on macOS such Python
modules and JNI libraries. It warns where the symbol is looked up only when called, or may come from
elsewhere.
"""

from collections.abc import Iterable, Iterator

from nativeship.audit.library import Library
from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Severity, listing
from nativeship.facts.load import load
from nativeship.facts.systems import file_name, matches, symbol_matches, symbols_in

RULE = "undefined-symbol"
_LONGEST_WHOLE_NAME = 500
"""pefile cuts longer names of imports short."""


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in () if shipment.damaged else shipment.checked:
        yield from _lacking_in_shipped(library, shipment)
        yield from _lacking_in_system(library, shipment)
        yield from _private_to_glibc(library, shipment)


def _private_to_glibc(library: Library, shipment: Shipment) -> Iterator[Finding]:
    """The usual user is a part of the build machine's glibc that was copied in."""
    private = (each for each in library.binary.imports if each.version == "GLIBC_PRIVATE" and each.name)
    if names := [each.name for each in private if not shipment.find(each.library, library)]:
        problem = f"uses {listing(names, limit=4)} of GLIBC_PRIVATE, which another glibc may lack"
        advice = "ship no part of glibc, and use its public symbols"
        yield library.finding(RULE, problem, advice, severity="warning")


def _lacking_in_shipped(library: Library, shipment: Shipment) -> Iterator[Finding]:
    """The symbols for which the file names a library, where that one is shipped."""
    for source in library.binary.needed:
        if library.facts.supplies(source) or not (found := shipment.find(source, library)):
            continue
        used = (each.name for each in library.binary.imports if each.library == source)
        lacking = (
            name for name in used if name not in found.binary.exports and len(name) < _LONGEST_WHOLE_NAME
        )
        if names := _not_shipped(filter(None, lacking), library, shipment):
            problem = f"uses {listing(names, limit=4)}, which the shipped {file_name(source)} lacks"
            # Elsewhere a library can pass on the symbols of one that it needs.
            is_proven = library.binary.format == "PE" and shipment.cannot_do_without([library])
            advice = "ship the version that it was linked against"
            yield library.finding(RULE, problem, advice, severity="error" if is_proven else "warning")


def _lacking_in_system(library: Library, shipment: Shipment) -> Iterator[Finding]:
    facts, binary = library.facts, library.binary
    if not (facts.symbols_of or binary.unlinked):
        return
    outside = _outside_libraries(library, shipment)
    needs_only_system = all(map(facts.supplies, outside))
    if binary.unlinked and library.role and needs_only_system:
        # A framework brings others along, whose symbols are C.
        start = "_Z" if any(".framework/" in name for name in outside) else ""
        unlinked = (name for name in binary.unlinked if name.startswith(start))
        yield from _unknown_symbols(library, _not_shipped(unlinked, library, shipment), "warning")
    linked = [glob for source in outside for glob in facts.symbols_of.get(source, ())]
    unbound = (symbol.name for symbol in binary.imports if symbol.name and not symbol.version)
    names = [name for name in _not_shipped(unbound, library, shipment) if not symbol_matches(name, linked)]
    is_self_contained = _are_among(outside, facts.self_contained_libraries)
    if is_self_contained and (found := list(_unlinked_system_libraries(library, names, shipment))):
        yield from found
        return
    if facts.absent_symbols and needs_only_system:
        names = [name for name in names if symbol_matches(name, facts.absent_symbols)]
    elif not outside or not _are_among(outside, facts.versioned_libraries):
        return
    elif facts.libc_symbols:
        names = [name for name in names if name not in symbols_in(facts.libc_symbols)]
    # A library that was linked against stubs of glibc has no versions to go by.
    elif not any(symbol.version for symbol in binary.imports):
        return
    yield from _unknown_symbols(library, names, _severity(library, names, shipment))


def _are_among(libraries: Iterable[str], globs: Iterable[str]) -> bool:
    return bool(globs) and all(matches(name, globs) for name in libraries)


def _not_shipped(symbols: Iterable[str], library: Library, shipment: Shipment) -> list[str]:
    others = [each.binary.exports for each in shipment.by_platform[library.platform]]
    others += [each.binary.exports for each in (*shipment.neighbours, *shipment.loaded_with(library))]
    return [name for name in symbols if not any(name in exports for exports in others)]


def _outside_libraries(library: Library, shipment: Shipment) -> set[str]:
    """The libraries that it needs, itself or through shipped ones, and that are not shipped."""
    needed = {name for each in shipment.loaded_with(library) for name in each.binary.needed}
    return {name for name in needed if not shipment.find(name, library)}


def _unlinked_system_libraries(
    library: Library, undefined: list[str], shipment: Shipment
) -> Iterator[Finding]:
    for source, globs in library.facts.symbols_of.items():
        if names := [name for name in undefined if symbol_matches(name, globs)]:
            used = listing(names, limit=4)
            problem = f"uses {used}, but does not need {source}, so the linker cannot find that"
            option = source.removeprefix("lib").removesuffix(".so")
            severity = library.claim.severity(shipment.cannot_do_without([library]))
            advice = f"link it with -l{option} and -Wl,--no-undefined"
            yield library.finding(RULE, problem, advice, severity=severity)


def _severity(library: Library, undefined: list[str], shipment: Shipment) -> Severity:
    """Python looks up every symbol when it imports a module. A C name may be a newer glibc's."""
    is_fatal = is_extension_module(library.binary) and any(name.startswith("_Z") for name in undefined)
    if not is_fatal or shipment.metadata.dependencies or library.claim.external:
        return "warning"
    return library.claim.severity(shipment.cannot_do_without([library]))


def _unknown_symbols(library: Library, undefined: list[str], severity: Severity) -> Iterator[Finding]:
    known = [*library.facts.preloaded_symbols, *load("systems")["host-symbols"]]
    if names := [name for name in undefined if not symbol_matches(name, known)]:
        problem = f"uses {listing(names, limit=4)}, which no library that it needs defines"
        advice = "add the source file or the library that defines it to the build"
        yield library.finding(RULE, problem, advice, severity=severity)
