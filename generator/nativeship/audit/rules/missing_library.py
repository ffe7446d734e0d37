"""A binary needs a library that is neither shipped with it nor part of the system.

It loads on the machine that built it, and on no user's. The usual ones are a compiler's runtimes
(`libc++_shared.so`, `libgomp.so.1`, `msvcp140.dll`, and `libstdc++.so.6` with musl), `libcudart`,
`libpython`, and a library that is named by its path on the build machine, such as Homebrew's. A GPU backend's
driver need not be listed under `external`, nor a library that a jar's loader unpacks under another name.

Without a spec, it is only a warning in these cases:

- Only a plugin, a helper program, some of the Python modules or one of several alternatives needs it.
- It may come with another package. A jar or an AAR does not say which libraries its dependencies have, so
  there only a compiler's runtime is an error. A wheel may depend on a package that is named like the
  library, as `torch` is like `libtorch.so`, or be named for a GPU toolkit.
- Many machines have it, from the Linux distribution or from Microsoft's redistributable. In a manylinux or
  musllinux wheel, that is still an error.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from nativeship.audit.library import Library
from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.rules.library_name import is_versioned
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, Severity, listing
from nativeship.facts.backends import driver_named
from nativeship.facts.libraries import without_version
from nativeship.facts.systems import file_name, matches

RULE = "missing-library"


def check(shipment: Shipment) -> Iterator[Finding]:
    usual = defaultdict(list)
    for libraries in shipment.by_platform.values():
        users = defaultdict(list)
        for library in libraries:
            for needed in _unmet_needs(library, shipment):
                if _is_usual(needed, library):
                    usual[library.facts.usual_libraries["source"]].append((needed, library))
                else:
                    users[needed].append(library)
        yield from _platform_findings(users, shipment)
    yield from (_left_to_users(source, needs) for source, needs in usual.items())


def _platform_findings(users: Mapping[str, Sequence[Library]], shipment: Shipment) -> Iterator[Finding]:
    """The errors and one warning for a platform. `users` has the binaries that need each missing library."""
    doubtful = []
    for needed, affected in users.items():
        if _severity(needed, affected, users.keys(), shipment) == "error":
            yield from (_finding(needed, library, "error") for library in affected)
        else:
            doubtful += [(needed, library) for library in affected]
    if len(doubtful) > 1:
        yield _left_to_users(f"other packages for {doubtful[0][1].platform}", doubtful)
    elif doubtful:
        yield _finding(*doubtful[0], "warning")


def _unmet_needs(library: Library, shipment: Shipment) -> Iterator[str]:
    """The libraries that it needs, that nothing supplies, and that no other rule reports."""
    damaged = {without_version(file_name(path)).lower() for path in shipment.damaged}
    for needed in library.binary.needed:
        is_shipped = shipment.find(needed, library) or without_version(file_name(needed)).lower() in damaged
        is_met = is_supplied(needed, library) or (is_shipped and not needed.startswith("/"))
        if not (is_met or _has_own_rule(needed, library) or _is_renamed(needed, library, shipment)):
            yield needed


def _is_renamed(needed: str, library: Library, shipment: Shipment) -> bool:
    """Whether a jar's loader seems to unpack a shipped `libgcc_x64.dll` as the needed `libgcc-1.dll`."""
    stem = re.split(r"[-.]", needed)[0]
    return needed in shipment.metadata.loader_literals and any(
        each.name.startswith(stem) and each is not library for each in shipment.by_platform[library.platform]
    )


def is_supplied(needed: str, library: Library) -> bool:
    """Whether a needed library comes from the system, a GPU driver or the app, or is listed as external."""
    external = library.claim.external
    if needed.startswith("/"):
        # The driver, Python and the JVM are not at the build machine's path on other machines.
        paths = [glob for glob in (*library.facts.libraries, *external) if glob.startswith(("/", "*"))]
        return matches(needed, paths)
    globs = [glob for name in external for glob in (name, f"{name}.*", f"lib{name}.*")]
    if _is_needless_python(needed, library):
        return matches(needed, globs)
    # Prefab has the app bring the C++ runtime.
    is_from_app = needed == "libc++_shared.so" and "!/prefab/" in library.path
    return (
        library.facts.supplies(needed) or bool(driver_named(needed)) or is_from_app or matches(needed, globs)
    )


def _is_needless_python(needed: str, library: Library) -> bool:
    """Whether a portable wheel's module needs libpython, which a statically linked Python does not have."""
    is_portable = ".whl!/" in library.path and library.claim.minimum and library.facts.python_may_be_static
    return bool(is_portable) and matches(needed, ["libpython3*"]) and is_extension_module(library.binary)


def _has_own_rule(needed: str, library: Library) -> bool:
    is_misnamed = library.facts.installs_libraries_from_apps and is_versioned(needed)
    return is_misnamed or needed in library.debug_runtimes


def _is_usual(needed: str, library: Library) -> bool:
    """Whether most machines have the library, and the claim allows relying on that."""
    may_be_usual = not library.claim.is_strict and not needed.startswith("/")
    return may_be_usual and matches(needed, library.facts.usual_libraries.get("names", ()))


def _severity(needed: str, users: Sequence[Library], missing: Iterable[str], shipment: Shipment) -> Severity:
    """An error if the package surely loads one of the `users`, and no other package may supply `needed`.

    `missing` is all that the platform lacks. A package that supplies one of those may supply the others too.
    """
    library = users[0]
    # Another package supplies neither a compiler's runtime nor a path.
    packaged = [
        name for name in missing if library.facts.way_around_runtime(name) is None and name[:1] != "/"
    ]
    is_declared = any(_resembles(name, each) for name in packaged for each in shipment.metadata.dependencies)
    if is_declared and needed in packaged:
        return "warning"
    if needed.startswith("/"):
        # A shipped library that gives itself this name is found, as long as it is loaded first.
        may_be_there = bool(shipment.find(needed, library))
    else:
        may_have_suppliers = shipment.metadata.is_java or library.claim.backend
        may_be_there = is_declared or bool(packaged and may_have_suppliers)
    return library.claim.severity(not may_be_there and shipment.always_loads(users))


def _resembles(needed: str, dependency: str) -> bool:
    """Whether a library is named like a package: libcudart.so.12 like nvidia-cuda-runtime-cu12."""
    own = re.split(r"[^a-z]", file_name(needed).lower().removeprefix("lib"))[0]
    words = [word for word in re.findall(r"[a-z]+", dependency.lower()) if len(word) > 2 and word != "lib"]
    return any(word in own or (len(own) > 2 and own in word) for word in words)


def _finding(needed: str, library: Library, severity: Severity) -> Finding:
    if _is_needless_python(needed, library):
        problem = f"needs {needed}, which many builds of Python lack"
        advice = "do not link it with Python; in CMake, use Python::Module and not Python::Python"
    elif needed.startswith("/"):
        problem = f"needs {needed}, a path on the machine that built it"
        name = f"@rpath/{file_name(needed)}" if library.binary.format == "Mach-O" else file_name(needed)
        advice = f"name it {name} and ship it, or list the whole path under `external` if users have it there"
    else:
        system = library.system_and_libc
        problem = f"needs {needed}, which is neither shipped nor part of {system}"
        way_around = library.facts.way_around_runtime(needed) or "link it statically"
        advice = f"ship it, {way_around}, or list it under `external` if users install it"
    return library.finding(RULE, problem, advice, severity=severity)


def _left_to_users(source: str, needs: Sequence[tuple[str, Library]]) -> Finding:
    """One warning for all the libraries that users must install from `source`."""
    names = list({needed.lower(): needed for needed, _ in needs}.values())
    users = listing(dict.fromkeys(library.name for _, library in needs))
    message = f"users must install {listing(names, limit=40)}, from {source}"
    advice = "say so in the documentation and list them under `external`, or ship them"
    return Finding(RULE, message, (Place(needs[0][1].path),), advice, "warning", f"needed by {users}")
