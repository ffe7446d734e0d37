"""A Windows binary needs the debug runtime of MSVC.

Only machines with Visual Studio have it, and it may not be redistributed. Build the Release configuration;
with a Visual Studio generator that takes `--config Release`, since `CMAKE_BUILD_TYPE` is ignored there.
"""

from collections.abc import Iterator

from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, listing
from nativeship.facts.systems import matches

RULE = "debug-runtime"


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in shipment.checked:
        if runtimes := [
            name for name in library.binary.needed if matches(name, library.facts.debug_runtimes)
        ]:
            problem = f"needs {listing(runtimes)}: the debug runtime, which only Visual Studio installs"
            yield library.finding(RULE, problem, "build it in the Release configuration, with /MD or /MT")
