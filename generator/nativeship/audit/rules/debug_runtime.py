"""A Windows binary needs the debug runtime of MSVC.

Only machines with Visual Studio have it, and it may not be redistributed. Build the Release configuration;
with a Visual Studio generator that takes `--config Release`, since `CMAKE_BUILD_TYPE` is ignored there.
Without a spec, a debug build that ships beside a release build is a warning.
"""

from collections.abc import Iterator

from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, listing

RULE = "debug-runtime"


def check(shipment: Shipment) -> Iterator[Finding]:
    for libraries in shipment.by_platform.values():
        affected = [each for each in libraries if each.debug_runtimes]
        for library in affected:
            names = listing(library.debug_runtimes)
            problem = f"needs {names}: the debug runtime, which only Visual Studio installs"
            advice = "build it in the Release configuration, with /MD or /MT"
            severity = library.claim.severity(shipment.always_loads(affected))
            yield library.finding(RULE, problem, advice, severity=severity)
