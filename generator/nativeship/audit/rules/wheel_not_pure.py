"""A wheel is tagged `any` and holds native code, so pip installs it where that code cannot run.

Give each platform its own wheel, with that platform's tag. It is only a warning where the binaries may be
data, or one of a set to choose from: under a folder of tests, built for Linux, macOS and Windows alike, or
programs for several architectures, as pip's launchers are.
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
_EVERY_FORMAT = {"ELF", "Mach-O", "PE"}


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
    binaries = [library.binary for library in libraries]
    if {binary.format for binary in binaries} == _EVERY_FORMAT:
        return False
    return any(binary.is_library for binary in binaries) or len({each.slices for each in libraries}) == 1
