"""A library that the device must supply is shipped, or linked in.

The `libOpenCL.so` or `libcuda.so` that a build links against only stands in for the driver. Shipped, it
hides the real one, and no GPU is found. The same goes for Android's own libraries, and for the OpenCL ICD
loader linked statically on Android, where vendors do not register with it. Needing these libraries is
fine: link against the shared one, and leave it out of `libraries` and `files`.

Without a spec, it is a warning where the file may be a working copy, as of the OpenCL and Vulkan loaders on
a desktop, or where nothing in the package loads it.
"""

from collections.abc import Iterator

from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding
from nativeship.facts.backends import BuiltinBackend, builtin_backends, driver_named

RULE = "bundled-driver"


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in shipment.checked:
        if supplier := _supplier(library):
            problem = f"is shipped, and would hide the one that {supplier} supplies"
            advice = "link against it, but leave it out of the package"
            severity = library.claim.severity(_hides_the_real_one(library, shipment))
            yield library.finding(RULE, problem, advice, severity=severity)
            continue
        for backend in _linked_loaders(library):
            problem = f"has the {backend.title} ICD loader linked in, which finds no driver on Android"
            advice = f"link against a shared {backend.vendor_library}, and do not ship that"
            is_proven = not library.strings.isdisjoint(backend.loader_traces)
            yield library.finding(RULE, problem, advice, severity=library.claim.severity(is_proven))


def _supplier(library: Library) -> str | None:
    """Who supplies a library of this name on the user's machine, in words. None if nobody does."""
    if not library.binary.is_library:
        return None
    for name in (library.name, library.binary.soname):
        backend = driver_named(name)
        if backend and library.system not in backend.ships_on:
            return f"the user's {backend.title} driver"
        if library.facts.installs_libraries_from_apps and name in library.facts.libraries:
            return "the system"
    return None


def _hides_the_real_one(library: Library, shipment: Shipment) -> bool:
    """Whether the shipped copy is sure to be loaded, and cannot do the work of the real library."""
    backend = driver_named(library.name) or driver_named(library.binary.soname)
    if library.facts.installs_libraries_from_apps:
        # An app's own copy of one of Android's libraries, such as libz.so, works unless it is a stub.
        return library.is_installed_by_android and bool(backend or not library.binary.imports)
    has_loader = backend and (backend.loader_traces or backend.ships_on)
    is_needed = library.path in shipment.needed_by(shipment.checked)
    return not has_loader and (is_needed or not shipment.metadata.path)


def _linked_loaders(library: Library) -> Iterator[BuiltinBackend]:
    """The backends whose ICD loader is linked into an Android library.

    The library then holds the loader's strings, or defines the entry point and never opens the driver.
    """
    if not library.facts.installs_libraries_from_apps:
        return
    for backend in builtin_backends().values():
        is_imported = any(symbol.name == backend.entry_point for symbol in library.binary.imports)
        defines_entry = f"\0{backend.entry_point}\0" in library.strings and not is_imported
        stands_in = defines_entry and backend.vendor_library not in library.strings
        if stands_in or library.strings.intersection(backend.loader_traces):
            yield backend
