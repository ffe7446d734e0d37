"""An Android library has or needs a versioned name, such as `libfoo.so.1`.

An app's package takes only files named `lib*.so`, so the library cannot be found on the device. Without a
spec, it is a warning where the package may unpack and load the library by itself.
"""

from collections.abc import Iterator

from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding
from nativeship.facts.libraries import without_version

RULE = "library-name"


def is_versioned(library: str) -> bool:
    return without_version(library) != library


def check(shipment: Shipment) -> Iterator[Finding]:
    advice = "build {} for Android without VERSION and SOVERSION, and link against that"
    for library in shipment.checked:
        names = (library.name, *library.binary.needed)
        if not library.facts.installs_libraries_from_apps or not any(map(is_versioned, names)):
            continue
        is_loaded = shipment.always_loads([library])
        for needed in filter(is_versioned, library.binary.needed):
            problem = f"needs {needed}, but Android installs only files named lib*.so"
            severity = library.claim.severity(is_loaded and not shipment.find(needed, library))
            yield library.finding(RULE, problem, advice.format(needed), severity=severity)
        if is_versioned(library.name):
            problem = "has a version in its name, but Android installs only files named lib*.so"
            severity = library.claim.severity(is_loaded and library.is_installed_by_android)
            yield library.finding(RULE, problem, advice.format("it"), severity=severity)
