"""A binary needs a library that is neither shipped with it nor part of the system.

It loads on the machine that built it, and on no user's. The usual ones are a compiler's runtimes
(`libc++_shared.so`, `libgomp.so.1`, `msvcp140.dll`, and `libstdc++.so.6` with musl), `libcudart`, and a
library that is named by its path on the build machine, such as Homebrew's. Ship the library, link it
statically, or list it under `external` if users install it themselves. A GPU backend's driver needs no
mention.

These cases are warnings:

- The package depends on one that is named like a missing library, as `torch` is like `libtorch.so`.
  That never excuses a compiler's runtime.
- Many machines have the library, from the Linux distribution or from Microsoft's redistributable. In a build
  and in a manylinux or musllinux wheel, that is still an error.
- In someone else's jar, only a helper program needs it, or a shipped library with a shorter name has most
  of its symbols, so that the loader may make a link.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from nativeship.audit.library import Library
from nativeship.audit.rules.library_name import is_versioned
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, Severity, listing
from nativeship.facts.backends import driver_named
from nativeship.facts.libraries import split_library_name, without_version
from nativeship.facts.systems import file_name, matches

RULE = "missing-library"


def check(shipment: Shipment) -> Iterator[Finding]:
    missing, usual = [], defaultdict(list)
    damaged = {without_version(file_name(path)).lower() for path in shipment.damaged}
    for library in shipment.checked:
        for needed in library.binary.needed:
            if _is_supplied(needed, library) or _has_own_rule(needed, library):
                continue
            is_shipped = (
                shipment.find(needed, library) or without_version(file_name(needed)).lower() in damaged
            )
            if needed.startswith("/"):
                yield _absolute_path(needed, library, bool(is_shipped))
            elif not is_shipped and _is_usual(needed, library):
                usual[library.facts.usual_libraries["source"]].append((needed, library))
            elif not is_shipped:
                missing.append((needed, library))
    dependencies = shipment.metadata.dependencies
    is_from_dependency = any(_resembles(needed, name) for needed, _ in missing for name in dependencies)
    for needed, library in missing:
        is_runtime = library.facts.way_around_runtime(needed) is not None
        is_excused = (is_from_dependency and not is_runtime) or _loader_may_cope(needed, library, shipment)
        yield _not_shipped(needed, library, "warning" if is_excused else "error")
    yield from (_left_to_users(source, needs) for source, needs in usual.items())


def _is_supplied(needed: str, library: Library) -> bool:
    external = library.claim.external
    if needed.startswith("/"):
        # The driver, Python and the JVM are not at the build machine's path on other machines.
        paths = [glob for glob in (*library.facts.libraries, *external) if glob.startswith(("/", "*"))]
        return matches(needed, paths)
    globs = [glob for name in external for glob in (name, f"{name}.*", f"lib{name}.*")]
    # Prefab has the app bring the C++ runtime.
    is_from_app = needed == "libc++_shared.so" and "!/prefab/" in library.path
    return (
        library.facts.supplies(needed) or bool(driver_named(needed)) or is_from_app or matches(needed, globs)
    )


def _has_own_rule(needed: str, library: Library) -> bool:
    facts = library.facts
    return matches(needed, facts.debug_runtimes) or (
        facts.installs_libraries_from_apps and is_versioned(needed)
    )


def _is_usual(needed: str, library: Library) -> bool:
    return not library.claim.is_strict and matches(needed, library.facts.usual_libraries.get("names", ()))


def _resembles(needed: str, dependency: str) -> bool:
    """As libcudart.so.12 does nvidia-cuda-runtime-cu12, and libmpi.so.12 does mpich."""
    own = re.split(r"[^a-z]", file_name(needed).lower().removeprefix("lib"))[0]
    words = [word for word in re.findall(r"[a-z]+", dependency.lower()) if len(word) > 2 and word != "lib"]
    return any(word in own or (len(own) > 2 and own in word) for word in words)


def _loader_may_cope(needed: str, library: Library, shipment: Shipment) -> bool:
    """JavaCPP, for one, links `libopenblas_nolapack.so.0` to `libopenblas.so.0` when it extracts them."""
    if library.claim.is_strict or ".jar!/" not in library.path:
        return False
    others = [each for each in shipment.by_platform[library.platform] if each is not library]
    if not library.binary.is_library:
        return any(each.binary.is_library for each in others)
    wanted = {symbol.name for symbol in library.binary.imports if not symbol.version}
    stand_ins = [each for each in others if needed.startswith(split_library_name(each.name)[0])]
    return any(2 * len(wanted & each.binary.exports) > len(wanted) for each in stand_ins)


def _absolute_path(needed: str, library: Library, is_shipped: bool) -> Finding:
    """A shipped library that gives itself this name is found, as long as it is loaded first."""
    problem = f"needs {needed}, a path on the machine that built it"
    relative = f"@rpath/{file_name(needed)}" if library.binary.format == "Mach-O" else file_name(needed)
    advice = f"name it {relative} and ship it, or list the whole path under `external` if users have it there"
    return library.finding(
        RULE, problem, advice, severity="warning" if is_shipped and not library.claim.is_strict else "error"
    )


def _not_shipped(needed: str, library: Library, severity: Severity) -> Finding:
    way_around = library.facts.way_around_runtime(needed)
    advice = f"ship it, {way_around or 'link it statically'}, or list it under `external` if users install it"
    system = library.platform.rpartition(" ")[0]
    return library.finding(
        RULE, f"needs {needed}, which is neither shipped nor part of {system}", advice, severity=severity
    )


def _left_to_users(source: str, needs: Sequence[tuple[str, Library]]) -> Finding:
    names = list({needed.lower(): needed for needed, _ in needs}.values())
    users = listing(dict.fromkeys(library.name for _, library in needs))
    message = f"users must install {listing(names, limit=40)}, from {source}"
    advice = "say so in the documentation and list them under `external`, or ship them"
    return Finding(RULE, message, (Place(needs[0][1].path),), advice, "warning", f"needed by {users}")
