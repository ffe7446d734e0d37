"""A library uses a symbol that none of the libraries that it needs defines.

Linkers allow that in a shared library, and it fails when it is loaded or when the function is called. The
usual cause is a missing `-lm` or `-llog`, or a source file left out of the build. Link with
`-Wl,--no-undefined`.

On Android the audit knows the symbols of the commonest system libraries. With glibc it checks Python
modules and JNI libraries that need only the C and C++ runtimes and what is shipped. That is a warning where
the symbol is looked up only when it is called, or may come from a newer glibc or a package that is loaded
first. On macOS it warns of what `-undefined dynamic_lookup` let through in such a library.
"""

from collections.abc import Iterable, Iterator

from nativeship.audit.library import Library
from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Severity, listing
from nativeship.facts.load import load
from nativeship.facts.systems import matches, symbol_matches

RULE = "undefined-symbol"


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in () if shipment.damaged else shipment.checked:
        facts, binary = library.facts, library.binary
        if not (facts.symbols_of or binary.unlinked):
            continue
        outside = _outside_libraries(library, shipment)
        if binary.unlinked and library.role and all(map(facts.supplies, outside)):
            yield from _unknown_symbols(library, _not_shipped(binary.unlinked, library, shipment), "warning")
        known = facts.self_contained_libraries or facts.versioned_libraries
        if not facts.symbols_of or not all(matches(name, known) for name in outside):
            continue
        linked = [glob for source in outside for glob in facts.symbols_of.get(source, ())]
        unbound = (symbol.name for symbol in binary.imports if symbol.name and not symbol.version)
        names = [
            name for name in _not_shipped(unbound, library, shipment) if not symbol_matches(name, linked)
        ]
        if not facts.versioned_libraries:
            yield from _unlinked_system_libraries(library, names, shipment)
        # A library that was linked against stubs of the C library has no versions to go by.
        elif library.role and any(symbol.version for symbol in binary.imports):
            yield from _unknown_symbols(library, names, _severity(library, names, shipment))


def _not_shipped(symbols: Iterable[str], library: Library, shipment: Shipment) -> list[str]:
    others = [each.binary.exports for each in shipment.by_platform[library.platform]]
    others += [each.binary.exports for each in shipment.neighbours]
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
            problem = (
                f"uses {listing(names, limit=4)}, but does not need {source}, so the linker cannot find that"
            )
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
