"""A binary needs a library that its wheel holds, but none of its search paths leads there.

The import fails with "cannot open shared object file", "Library not loaded" or "DLL load failed". The usual
cause is an `RPATH` that names the build folder, or that wheel repair replaced. Windows looks beside the
module, and where Python code has told it to. It is a warning where the package can load the library first.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Set

from nativeship.audit.library import Library
from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.shipment import Shipment, ShippedBinary
from nativeship.audit.wheel_contents import WheelContents
from nativeship.core.findings import Finding

RULE = "unreachable-library"

_OWN_FOLDER = re.compile(r"\$ORIGIN|\$\{ORIGIN\}|@loader_path")
# An installer moves what is in this folder elsewhere (the binary distribution format's `.data` directory).
_DATA_FOLDER = ".data/"


def check(shipment: Shipment) -> Iterator[Finding]:
    if not (wheel := shipment.metadata.wheel):
        return
    members = {f"{shipment.metadata.path}!/{member}" for member in shipment.metadata.members}
    reported, private = set(), set(shipment.needed_by(shipment.checked))
    for module in shipment.checked:
        # Python's ctypes and cffi open the libraries that no other one needs.
        is_opened = module.path not in private and module.binary.format != "PE"
        if not (is_extension_module(module.binary) or is_opened) or _may_have_dll_directory(
            module, wheel, members
        ):
            continue
        for needed, shipped in _unreachable(module, shipment, members):
            if needed not in reported:
                reported.add(needed)
                yield _finding(module, needed, shipped, shipment)


def _may_have_dll_directory(module: Library, wheel: WheelContents, members: Set[str]) -> bool:
    """Whether code that tells Windows where the DLLs are can run before the module is imported."""
    inits = (f"{module.path[: end.start()]}/__init__.py" for end in re.finditer("/", module.path))
    is_behind_code = wheel.has_start_up_code or not members.isdisjoint(inits) or module.name.startswith("_")
    return module.binary.format == "PE" and wheel.loads_dlls and is_behind_code


def _unreachable(
    module: Library, shipment: Shipment, members: Set[str]
) -> Iterator[tuple[str, ShippedBinary]]:
    """The shipped libraries that loading a module needs, and that no search path leads to.

    A library inherits the search paths of those that loaded it, and finds what is loaded already.
    """
    loaded = shipment.loaded_with(module)
    if any(_DATA_FOLDER in each.path for each in loaded):
        return
    own = {each.path: [_expanded(path, each) for path in each.binary.rpaths] for each in loaded}
    inherited_from = (
        each for each in loaded if not (each.binary.has_runpath and module.facts.libc == "glibc")
    )
    shared = [folder for each in inherited_from for folder in own[each.path]]
    if module.binary.format == "PE":
        shared, members = [posixpath.dirname(module.path).lower()], {each.lower() for each in members}
    needs = [(name, each) for each in loaded for name in each.binary.needed if not name.startswith("/")]
    found = {
        name
        for name, user in needs
        if not members.isdisjoint(_candidates(name, user, [*own[user.path], *shared]))
    }
    for name, _ in needs:
        shipped = shipment.find(name, module)
        if shipped and name not in found and shipped.path != module.path and not module.facts.supplies(name):
            yield name, shipped


def _expanded(path: str, user: ShippedBinary) -> str:
    """The path, with the user's own folder in place of `$ORIGIN` or `@loader_path`."""
    return _OWN_FOLDER.sub(lambda _: posixpath.dirname(user.path), path)


def _candidates(needed: str, user: ShippedBinary, folders: Iterable[str]) -> Iterator[str]:
    """The paths that the loader tries."""
    name = needed.lower() if user.binary.format == "PE" else needed.removeprefix("@rpath/")
    return map(posixpath.normpath, [_expanded(name, user), *(f"{folder}/{name}" for folder in folders)])


def _finding(module: Library, needed: str, shipped: ShippedBinary, shipment: Shipment) -> Finding:
    origin = "@loader_path" if module.binary.format == "Mach-O" else "$ORIGIN"
    relative = posixpath.relpath(posixpath.dirname(shipped.path), posixpath.dirname(module.path))
    problem = f"needs {needed}, which is in the wheel but on none of its search paths"
    advice = f"add {origin}{'' if relative == '.' else f'/{relative}'} to its RPATH"
    if is_windows := module.binary.format == "PE":
        advice = "put it beside the module, or call os.add_dll_directory before the import"
    targets = [each for each in shipment.checked if each.path == shipped.path]
    # Loading the library first helps only if its SONAME is the needed name.
    is_proven = is_extension_module(module.binary) and not is_windows and shipped.binary.soname != needed
    if is_proven and shipment.always_loads(targets):
        return module.finding(RULE, problem, advice)
    return module.finding(RULE, problem, f"{advice}, unless the package loads it first", severity="warning")
