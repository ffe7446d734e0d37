"""A wheel is tagged `any` and holds native code, so pip installs it where that code cannot run.

It is only a warning where the binaries may be data, or be used only where they fit: under a folder of tests,
built for several platforms, or Windows DLLs that stand in for other systems' own libraries.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, Severity, listing

RULE = "wheel-not-pure"
_IN_PURE_WHEEL = re.compile(r"(.*-any\.whl)!/(.*)", re.DOTALL)
TEST_FOLDER = re.compile(r"(^|/)(tests?|testing|test[-_]?data|fixtures)/")


def check(shipment: Shipment) -> Iterator[Finding]:
    held, in_use = defaultdict(list), defaultdict(list)
    for library in shipment.libraries:
        if found := _IN_PURE_WHEEL.fullmatch(library.path):
            held[found[1]].append(library)
            if not TEST_FOLDER.search(found[2]):
                in_use[found[1]].append(library)
    for wheel, libraries in held.items():
        names = listing(dict.fromkeys(each.name for each in in_use[wheel] or libraries), limit=4)
        message = f"the tag `any` says that the wheel runs everywhere, and it holds {names}"
        severity: Severity = "error" if _ties_to_a_platform(in_use[wheel]) else "warning"
        advice = "tag it for its platform, as `wheel tags --platform-tag` does"
        if severity == "warning":
            advice = f"unless they are data, or the code works without them, {advice}"
        yield Finding(RULE, message, (Place(wheel),), advice, severity)


def _ties_to_a_platform(libraries: Sequence[Library]) -> bool:
    """Whether the binaries are all for one platform, and are not just DLLs that only Windows needs."""
    if len({(each.system, each.slices) for each in libraries}) != 1:
        return False
    return any(each.module_id or each.binary.format != "PE" for each in libraries)
