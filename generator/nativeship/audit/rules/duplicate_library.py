"""An archive holds several copies of one library, such as `libfoo.so`, `libfoo.so.1` and `libfoo.so.1.0.0`.

They were symbolic links, which a zip file turns into copies. The download grows, and code that loads one
copy by its path while another is loaded by its SONAME gets the library twice, with two sets of variables.
Pack only the file that is named like the SONAME. This is a warning.
"""

from collections import defaultdict
from collections.abc import Iterator

from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, listing
from nativeship.facts.libraries import without_version
from nativeship.facts.systems import file_name

RULE = "duplicate-library"


def check(shipment: Shipment) -> Iterator[Finding]:
    copies = defaultdict(list)
    for library in shipment.checked if shipment.metadata.path else ():
        if library.binary.soname and library.binary.arch == library.slices[0]:
            copies[without_version(library.path), file_name(library.binary.soname)].append(library)
    for (_, soname), libraries in copies.items():
        if len(names := sorted({each.name for each in libraries})) > 1:
            message = f"{listing(names)} are copies of one SONAME, {soname}, and may be loaded twice"
            yield Finding(RULE, message, (Place(libraries[0].path),), f"pack only {soname}", "warning")
