"""A binary needs a library that is neither shipped with it nor part of the system.

It loads on the machine that built it, and on no user's. The usual ones are a compiler's runtimes
(`libc++_shared.so`, `libomp.so`, `libgomp.so.1`) and `libcudart`. Ship the library, link it statically,
or list it under `external` if users install it themselves. A GPU backend's driver needs no mention.

A wheel may get libraries from the distributions that it depends on. If one of those is named like a missing
library, as `torch` is like `libtorch.so`, the findings are warnings, except for a compiler's runtimes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from nativeship.audit.library import Library, Shipment
from nativeship.core.findings import Finding, Severity
from nativeship.facts.backends import driver_named
from nativeship.facts.systems import (
    file_name,
    is_debug_runtime,
    is_system_library,
    is_versioned,
    matches,
    way_around_runtime,
)
from nativeship.formats.binaries.model import Binary

RULE = "missing-library"

_AAR_LIBRARIES = ".aar!/jni/"


def check(shipment: Shipment) -> Iterator[Finding]:
    missing = list(_missing(shipment))
    is_from_pip = any(_resembles(needed, name) for needed, _ in missing for name in shipment.dependencies)
    return (_finding(needed, library, is_from_pip) for needed, library in missing)


def _missing(shipment: Shipment) -> Iterator[tuple[str, Library]]:
    # A library that is loaded already also answers to its own name for itself.
    present = defaultdict(list)
    for path, binary in (*((each.path, each.binary) for each in shipment.libraries), *shipment.neighbours):
        for name in (file_name(path), binary.soname):
            present[_key(name, binary)].append((path, binary.system))
    for library in shipment.judged:
        for needed in library.binary.needed:
            is_shipped = any(
                system in ("", library.system) and _can_reach(library.path, path)
                for path, system in present[_key(needed, library.binary)]
            )
            if not is_shipped and not _is_supplied(needed, library) and not _has_own_rule(needed, library):
                yield needed, library


def _can_reach(path: str, other: str) -> bool:
    """Of an AAR, an app gets only the libraries in jni/."""
    return _AAR_LIBRARIES not in path or _AAR_LIBRARIES in other


def _resembles(needed: str, distribution: str) -> bool:
    """As libcudart.so.12 does nvidia-cuda-runtime-cu12, and libmpi.so.12 does mpich."""
    own = re.split(r"[^a-z]", file_name(needed).lower().removeprefix("lib"))[0]
    words = [word for word in re.findall(r"[a-z]+", distribution.lower()) if len(word) > 2]
    return any(word in own or (len(own) > 2 and own in word) for word in words)


def _key(name: str, binary: Binary) -> tuple[str, str, str]:
    """A path that is relative to the library, as `@rpath/libx.dylib` is, counts by its file name."""
    if name.startswith(("@", "$")):
        name = file_name(name)
    return name.lower() if binary.format == "PE" else name, binary.format, binary.arch


def _is_supplied(needed: str, library: Library) -> bool:
    external = [glob for name in library.claim.external for glob in (name, f"{name}.*", f"lib{name}.*")]
    # Prefab has the app bring the C++ runtime.
    is_from_app = needed == "libc++_shared.so" and "!/prefab/" in library.path
    is_from_system = is_system_library(needed, library.system) or driver_named(needed) is not None
    return is_from_system or is_from_app or matches(needed, external)


def _has_own_rule(needed: str, library: Library) -> bool:
    return is_debug_runtime(needed) or (library.system == "android" and is_versioned(needed))


def _finding(needed: str, library: Library, is_from_pip: bool) -> Finding:
    way_around = way_around_runtime(needed)
    advice = f"ship it, {way_around or 'link it statically'}, or list it under `external` if users install it"
    if needed.startswith("/"):
        advice += "; a shipped one must be named without its folder, or with @rpath on macOS"
    severity: Severity = "warning" if is_from_pip and not way_around else "error"
    problem = f"needs {needed}, which is neither shipped nor part of {library.system}"
    return library.finding(RULE, problem, advice, severity=severity)
