"""A package lacks a Python module that it imports, or a Java class that its JNI library looks up.

The usual causes are an extension that failed to build or went into another folder, a `PyInit_` function that
is hidden or has another name, and a class that R8 or ProGuard renamed. The audit follows a package's first
unconditional imports. An absent module or class is a warning, since it may come from elsewhere.
"""

from collections.abc import Iterator

from nativeship.audit.shipment import Shipment
from nativeship.audit.wheel_contents import WheelContents
from nativeship.core.findings import Finding, Place, listing

RULE = "missing-module"

_INIT_PREFIXES = ("PyInit_", "PyModExport_", "init", "HPyInit_", "_cffi_pypyinit_")


def check(shipment: Shipment) -> Iterator[Finding]:
    if shipment.metadata.wheel:
        yield from _python_modules(shipment.metadata.wheel, shipment)
    else:
        yield from _java_classes(shipment)


def _java_classes(shipment: Shipment) -> Iterator[Finding]:
    if not (users := {name: each for each in shipment.checked for name in each.classes}):
        return
    packed = {name.rpartition("!/")[2].removesuffix(".class") for name in shipment.metadata.members}
    # A jar may keep its classes under a prefix, as a multi-release one does.
    absent = sorted(name for name in users.keys() - packed if not any(each.endswith(name) for each in packed))
    if absent:
        problem = f"looks up {listing(absent, limit=4)}, which the package lacks"
        advice = "keep each class from being removed, renamed or shaded"
        yield users[absent[0]].finding(RULE, problem, advice, severity="warning")


def _python_modules(wheel: WheelContents, shipment: Shipment) -> Iterator[Finding]:
    path = shipment.metadata.path
    if absent := [each for each in wheel.imports if not each.files]:
        message = f"the package imports {listing(each.module for each in absent)}, which the wheel lacks"
        advice = "check that the build makes it, and installs it into the package's folder"
        yield Finding(RULE, message, (Place(f"{path}!/{absent[0].importer}"),), advice, "warning")
    imported = {
        f"{path}!/{each.files[0]}": each for each in wheel.imports if len(each.files) == 1 and each.is_module
    }
    for library in shipment.checked:
        if not (found := imported.get(library.path)) or not found.module.isascii():
            continue
        name = found.module.rpartition(".")[2]
        entries = {prefix + name for prefix in _INIT_PREFIXES}
        if all(entries.isdisjoint(each.binary.exports) for each in shipment.loaded_with(library)):
            problem = f"exports no PyInit_{name}, so {found.importer} cannot import it"
            advice = "give the module the name of its file, and declare that function with PyMODINIT_FUNC"
            yield library.finding(RULE, problem, advice)
