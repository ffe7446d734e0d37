"""An archive holds several copies of one library, such as `libfoo.so`, `libfoo.so.1` and `libfoo.so.1.0.0`.

They were symbolic links, which a zip file turns into copies. The download grows, and code that loads one
copy by its path while another is loaded by its SONAME gets the library twice, with two sets of variables.
Pack only the file that is named like the SONAME.

Windows loads one DLL of each name, so a wheel's copy of `msvcp140.dll` may take the place of the newer one
that another package needs. `delvewheel` gives it a name of its own. Both cases are warnings.
"""

from collections import defaultdict
from collections.abc import Iterator

from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, listing
from nativeship.facts.libraries import without_version
from nativeship.facts.systems import file_name, matches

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
    if shipment.metadata.is_wheel:
        yield from _shared_runtimes(shipment)


def _shared_runtimes(shipment: Shipment) -> Iterator[Finding]:
    modules = [each for each in shipment.checked if is_extension_module(each.binary)]
    for path in dict.fromkeys(each.path for each in shipment.needed_by(modules)):
        if matches(path, modules[0].facts.shared_by_name):
            message = (
                f"{file_name(path)} keeps its usual name, so other packages may get this copy for theirs"
            )
            yield Finding(RULE, message, (Place(path),), "rename it, as `delvewheel repair` does", "warning")
