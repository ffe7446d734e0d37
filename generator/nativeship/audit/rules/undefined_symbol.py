"""A library uses a symbol that none of the libraries that it needs defines.

Linkers allow that in a shared library, and it fails when it is loaded or when the function is called. The
usual causes are a missing `-lm` or `-llog`, a source file left out of the build, glibc's objects in a musl
build, and a shipped library that is older than the one that was linked against.

The audit checks what is taken from shipped libraries, and knows the commonest symbols of Android. On
Linux it checks libraries that need only the C and C++ runtimes and what is shipped, and on macOS such Python
modules and JNI libraries. It warns where the symbol is looked up only when called, or may come from
elsewhere.
"""

from collections.abc import Iterable, Iterator, Set

from nativeship.audit.library import Library
from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Severity, listing
from nativeship.facts.load import load
from nativeship.facts.systems import file_name, matches, symbol_matches, symbols_in

RULE = "undefined-symbol"

_MAX_NAME_LENGTH = 500
"""pefile cuts longer names of imports short."""


def check(shipment: Shipment) -> Iterator[Finding]:
    if shipment.damaged:
        return
    for library in shipment.checked:
        yield from _lacking_in_shipped(library, shipment)
        yield from _left_to_dynamic_lookup(library, shipment)
        yield from _lacking_in_system(library, shipment)
        yield from _private_to_glibc(library, shipment)


def _private_to_glibc(library: Library, shipment: Shipment) -> Iterator[Finding]:
    """A warning for symbols of GLIBC_PRIVATE. Usually a part of the build machine's glibc was copied in."""
    private = (each for each in library.binary.imports if each.version == "GLIBC_PRIVATE" and each.name)
    if names := [each.name for each in private if not shipment.find(each.library, library)]:
        problem = f"uses {listing(names, limit=4)} of GLIBC_PRIVATE, which another glibc may lack"
        advice = "ship no part of glibc, and use its public symbols"
        yield library.finding(RULE, problem, advice, severity="warning")


def _lacking_in_shipped(library: Library, shipment: Shipment) -> Iterator[Finding]:
    """Findings for symbols that the file takes from a named, shipped library which does not export them."""
    for source in library.binary.needed:
        if library.facts.supplies(source) or not (found := shipment.find(source, library)):
            continue
        used = (each.name for each in library.binary.imports if each.library == source)
        lacking = (name for name in used if name not in found.binary.exports and len(name) < _MAX_NAME_LENGTH)
        if names := _not_shipped(filter(None, lacking), library, shipment):
            problem = f"uses {listing(names, limit=4)}, which the shipped {file_name(source)} lacks"
            # Elsewhere a library can pass on the symbols of one that it needs.
            is_proven = library.binary.format == "PE" and shipment.always_loads([library])
            advice = "ship the version that it was linked against"
            yield library.finding(RULE, problem, advice, severity="error" if is_proven else "warning")


def _left_to_dynamic_lookup(library: Library, shipment: Shipment) -> Iterator[Finding]:
    """A warning for the symbols that a macOS module was linked without, if it needs only the system."""
    if not library.binary.unlinked or not library.module_id:
        return
    outside = _outside_libraries(library, shipment)
    if all(map(library.facts.supplies, outside)):
        # A framework loads other frameworks, which may define any C symbol.
        prefix = "_Z" if any(".framework/" in name for name in outside) else ""
        unlinked = (name for name in library.binary.unlinked if name.startswith(prefix))
        yield from _unknown_symbols(library, _not_shipped(unlinked, library, shipment), "warning")


def _lacking_in_system(library: Library, shipment: Shipment) -> Iterator[Finding]:
    """Findings for unversioned ELF symbols that neither a shipped library nor a needed one defines."""
    facts = library.facts
    if not facts.symbols_of:
        return
    outside = _outside_libraries(library, shipment)
    linked = [glob for source in outside for glob in facts.symbols_of.get(source, ())]
    unversioned = (symbol.name for symbol in library.binary.imports if symbol.name and not symbol.version)
    names = [
        name for name in _not_shipped(unversioned, library, shipment) if not symbol_matches(name, linked)
    ]
    is_self_contained = _are_among(outside, facts.self_contained_libraries)
    if is_self_contained and (found := list(_unlinked_system_libraries(library, names, shipment))):
        yield from found
    elif names := _surely_undefined(names, library, outside):
        yield from _unknown_symbols(library, names, _severity(library, names, shipment))


def _surely_undefined(names: list[str], library: Library, outside: Set[str]) -> list[str]:
    """The symbols that none of the `outside` libraries can define. None if their symbols are not known."""
    facts = library.facts
    if facts.absent_symbols and all(map(facts.supplies, outside)):
        return [name for name in names if symbol_matches(name, facts.absent_symbols)]
    if not outside or not _are_among(outside, facts.versioned_libraries):
        return []
    if facts.libc_symbols:
        return [name for name in names if name not in symbols_in(facts.libc_symbols)]
    # What glibc defines has a version, unless the library was linked against stubs without versions.
    return names if any(symbol.version for symbol in library.binary.imports) else []


def _are_among(libraries: Iterable[str], globs: Iterable[str]) -> bool:
    return bool(globs) and all(matches(name, globs) for name in libraries)


def _not_shipped(symbols: Iterable[str], library: Library, shipment: Shipment) -> list[str]:
    """The symbols that no binary which ships with the library exports."""
    if not (names := list(symbols)):
        return []
    others = [each.binary.exports for each in shipment.by_platform[library.platform]]
    others += [each.binary.exports for each in (*shipment.neighbours, *shipment.loaded_with(library))]
    return [name for name in names if not any(name in exports for exports in others)]


def _outside_libraries(library: Library, shipment: Shipment) -> set[str]:
    """The libraries that it needs, itself or through shipped ones, and that are not shipped."""
    needed = {name for each in shipment.loaded_with(library) for name in each.binary.needed}
    return {name for name in needed if not shipment.find(name, library)}


def _unlinked_system_libraries(
    library: Library, undefined: list[str], shipment: Shipment
) -> Iterator[Finding]:
    """A finding for each system library that defines some of the symbols, and that was not linked."""
    for source, globs in library.facts.symbols_of.items():
        if names := [name for name in undefined if symbol_matches(name, globs)]:
            used = listing(names, limit=4)
            problem = f"uses {used}, but does not need {source}, so the linker cannot find that"
            option = source.removeprefix("lib").removesuffix(".so")
            severity = library.claim.severity(shipment.always_loads([library]))
            advice = f"link it with -l{option} and -Wl,--no-undefined"
            yield library.finding(RULE, problem, advice, severity=severity)


def _severity(library: Library, undefined: list[str], shipment: Shipment) -> Severity:
    """An error only for a C++ symbol in a Python module that no other package can supply.

    Python resolves every symbol at import. A C symbol may come from a newer glibc.
    """
    is_fatal = is_extension_module(library.binary) and any(name.startswith("_Z") for name in undefined)
    if not is_fatal or shipment.metadata.dependencies or library.claim.external:
        return "warning"
    return library.claim.severity(shipment.always_loads([library]))


def _unknown_symbols(library: Library, undefined: list[str], severity: Severity) -> Iterator[Finding]:
    known = [*library.facts.preloaded_symbols, *load("systems")["host-symbols"]]
    if names := [name for name in undefined if not symbol_matches(name, known)]:
        problem = f"uses {listing(names, limit=4)}, which no library that it needs defines"
        advice = "add the source file or the library that defines it to the build"
        yield library.finding(RULE, problem, advice, severity=severity)
