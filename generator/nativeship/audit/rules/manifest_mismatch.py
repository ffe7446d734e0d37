"""A jar's or an AAR's manifest does not match its libraries.

An OSGi bundle does not resolve on a platform whose `Bundle-NativeCode` entry names a file that the jar
lacks. That is a warning while some of the named files are there, or if the header ends with `*` and names
only processors that the jar has no binary for.

An app that targets Android 12 or later can load a vendor's library, such as `libOpenCL.so`, only if a
manifest declares it with `uses-native-library`. That is a warning, since the app's own manifest may do so.
"""

from collections.abc import Iterator

from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, listing
from nativeship.facts.backends import builtin_backends
from nativeship.facts.platforms import architecture_named
from nativeship.facts.systems import machines_of

RULE = "manifest-mismatch"


def check(shipment: Shipment) -> Iterator[Finding]:
    yield from _check_osgi_header(shipment)
    yield from _check_vendor_libraries(shipment)


def _check_osgi_header(shipment: Shipment) -> Iterator[Finding]:
    metadata = shipment.metadata
    named = metadata.bundle_libraries
    # A bundle without binaries gets them from its fragments.
    if shipment.libraries and (absent := [path for path in named if path not in metadata.members]):
        message = f"Bundle-NativeCode names {listing(absent, limit=4)}, which the jar lacks"
        advice = "pack the library under that name, or correct the header"
        place = Place(f"{metadata.path}!/META-INF/MANIFEST.MF")
        is_proven = len(absent) == len(named) and not _resolves_without_native_code(shipment)
        yield Finding(RULE, message, (place,), advice, "error" if is_proven else "warning")


def _resolves_without_native_code(shipment: Shipment) -> bool:
    """Whether the header is optional, and none of its clauses matches an architecture that the jar is for."""
    named = [
        architecture_named(name.lower())
        for each in shipment.metadata.bundle_libraries.values()
        for name in each
    ]
    shipped = {library.binary.arch for library in shipment.libraries}
    is_for_others = all(each and shipped.isdisjoint(machines_of(each.name)) for each in named)
    return shipment.metadata.is_native_code_optional and is_for_others


def _check_vendor_libraries(shipment: Shipment) -> Iterator[Finding]:
    metadata = shipment.metadata
    if metadata.declared_libraries is None:
        return
    vendors = {backend.vendor_library for backend in builtin_backends().values()}
    for name in vendors.difference(metadata.declared_libraries):
        users = (each for each in shipment.checked if name in each.binary.needed)
        if user := next((each for each in users if not shipment.find(name, each)), None):
            message = f"AndroidManifest.xml lacks uses-native-library for {name}, which {user.name} needs"
            entry = f'<uses-native-library android:name="{name}" android:required="false"/>'
            place = Place(f"{metadata.path}!/AndroidManifest.xml")
            yield Finding(RULE, message, (place,), f"add {entry} to <application>", "warning")
