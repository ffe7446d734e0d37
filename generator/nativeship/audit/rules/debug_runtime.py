"""A Windows binary needs the debug runtime of MSVC.

Only machines with Visual Studio have it, and it may not be redistributed. Build the Release configuration;
with a Visual Studio generator that takes `--config Release`, since `CMAKE_BUILD_TYPE` is ignored there.
Without a spec, a debug build that ships beside a release build is a warning.
"""

from collections.abc import Iterator

from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, listing
from nativeship.facts.systems import matches

RULE = "debug-runtime"


def check(shipment: Shipment) -> Iterator[Finding]:
    for libraries in shipment.by_platform.values():
        affected = list(filter(_debug_runtimes, libraries))
        for library in affected:
            names = listing(_debug_runtimes(library))
            problem = f"needs {names}: the debug runtime, which only Visual Studio installs"
            advice = "build it in the Release configuration, with /MD or /MT"
            severity = library.claim.severity(shipment.cannot_do_without(affected))
            yield library.finding(RULE, problem, advice, severity=severity)


def _debug_runtimes(library: Library) -> list[str]:
    return [name for name in library.binary.needed if matches(name, library.facts.debug_runtimes)]
