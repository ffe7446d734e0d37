"""An archive holds several copies of one library, such as `libfoo.so`, `libfoo.so.1` and `libfoo.so.1.0.0`.

They were symbolic links, which a zip file turns into copies. The download grows, and code that loads one
copy by its path while another is loaded by its SONAME gets the library twice, with two sets of variables.
Pack only the file that is named like the SONAME.

A wheel's copy of `msvcp140.dll` may take the place of the newer one that another package needs, and an app
cannot take `libc++_shared.so` from two AARs. All these cases are warnings.
"""

from collections import defaultdict
from collections.abc import Iterator

from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, listing
from nativeship.facts.libraries import without_version
from nativeship.facts.systems import file_name

RULE = "duplicate-library"


def check(shipment: Shipment) -> Iterator[Finding]:
    if shipment.metadata.path:
        yield from _copies(shipment)
        yield from _shared_runtimes(shipment)


def _copies(shipment: Shipment) -> Iterator[Finding]:
    """One warning for all files in one folder that have the same SONAME and differ only by a version."""
    copies = defaultdict(list)
    for library in shipment.checked:
        if library.binary.soname and library.binary.arch == library.slices[0]:
            copies[without_version(library.path), file_name(library.binary.soname)].append(library)
    repeated = [
        (name, group) for (_, name), group in copies.items() if len({each.name for each in group}) > 1
    ]
    if repeated:
        (soname, libraries), *others = repeated
        names = listing(sorted({each.name for each in libraries}))
        message = f"{names} are copies of one SONAME, {soname}, and may be loaded twice"
        detail = f"likewise {listing((name for name, _ in others), limit=20)}" if others else ""
        yield Finding(RULE, message, (Place(libraries[0].path),), f"pack only {soname}", "warning", detail)


def _shared_runtimes(shipment: Shipment) -> Iterator[Finding]:
    """A warning for each shipped runtime whose name other packages use too."""
    users = [
        each for each in shipment.checked if is_extension_module(each.binary) or ".aar!/jni/" in each.path
    ]
    for name, path in {file_name(each): each for each in shipment.needed_by(users)}.items():
        if advice := users[0].facts.shared_by_name.get(name.lower()):
            message = f"{name} keeps its usual name, so it may clash with another package's copy"
            yield Finding(RULE, message, (Place(path),), advice, "warning")
