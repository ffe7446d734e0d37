"""A library that the device must supply is shipped, or linked in.

The `libOpenCL.so` or `libcuda.so` that a build links against only stands in for the driver. Shipped, it
hides the real one, and no GPU is found. The same goes for Android's own libraries, and for the OpenCL ICD
loader linked statically on Android, where vendors do not register with it. Needing these libraries is
fine: link against the shared one, and leave it out of `libraries` and `files`.
"""

from collections.abc import Iterator

from nativeship.audit.library import Library, Shipment
from nativeship.core.findings import Finding
from nativeship.facts import android
from nativeship.facts.backends import builtin_backends, driver_named

RULE = "bundled-driver"


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in shipment.judged:
        if supplier := _supplier(library):
            problem = f"is shipped, and would hide the one that {supplier} supplies"
            yield library.finding(RULE, problem, "link against it, but leave it out of the package")
            continue
        for backend in map(builtin_backends().__getitem__, sorted(library.driver_loaders)):
            problem = f"has the {backend.title} ICD loader linked in, which finds no driver on Android"
            advice = f"link against a shared {backend.vendor_library}, and do not ship that"
            yield library.finding(RULE, problem, advice)


def _supplier(library: Library) -> str | None:
    for name in (library.name, library.binary.soname) if library.binary.is_library else ():
        backend = driver_named(name)
        if backend and library.system not in backend.ships_on:
            return f"the user's {backend.title} driver"
        if library.system == "android" and name in android.system_libraries():
            return "Android"
    return None
