"""A `native` method of a jar or an AAR has no function in one platform's libraries.

Calling it there throws `UnsatisfiedLinkError`. The usual causes are a stale library, a renamed class, an
`#ifdef`, and a C++ function without `extern "C"` or `JNIEXPORT`.

Not checked are methods that a library registers itself from `JNI_OnLoad`, classes that use JNA, and classes
that are mostly implemented on other systems, as bindings to Kernel32 are. In a package that nativeship did
not make, two cases are warnings: a method that no platform implements, and a method of another system where
each system has some of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from nativeship.audit.library import Library
from nativeship.audit.native_methods import implemented, jni_symbols
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, Severity, counted, listing
from nativeship.formats.binaries.classfile import NativeMethod

RULE = "jni-symbol"


def check(shipment: Shipment) -> Iterator[Finding]:
    if shipment.metadata.native_methods and not shipment.damaged:
        yield from check_methods(shipment.metadata.native_methods, shipment.by_platform, is_own=False)


def check_methods(
    methods: Sequence[NativeMethod], builds: Mapping[str, Sequence[Library]], is_own: bool
) -> Iterator[Finding]:
    """`builds` has the libraries of each platform or variant, by its name."""
    builds = {name: libraries for name, libraries in builds.items() if libraries}
    done = {name: _implemented(methods, libraries) for name, libraries in builds.items()}
    anywhere = set[NativeMethod]().union(*done.values())
    by_system: dict[str, set[NativeMethod]] = defaultdict(set)
    for name, libraries in builds.items():
        by_system[libraries[0].system] |= done[name]
    for_other_systems = {}
    for name, libraries in builds.items():
        own = by_system[libraries[0].system]
        # A library with no JNI in it was built for another purpose, unless it is a variant of our own.
        is_empty = not own and (is_own or any(jni_symbols(each.binary) for each in libraries))
        missing = (anywhere if is_empty else _expected(own, anywhere)) - done[name]
        # A stale library has only some of another system's methods. A port has methods of its own too.
        if not is_own and not any(own < others for others in by_system.values()):
            for_other_systems[name], missing = missing - own, missing & own
        if missing:
            yield _finding(missing, name, libraries, "error")
    if ports := [name for name, missing in for_other_systems.items() if missing]:
        where = f"one or more of {listing(ports, limit=3)}"
        yield _finding(set().union(*for_other_systems.values()), where, builds[ports[0]], "warning")
    if builds and (nowhere := set(methods) - anywhere):
        first = next(iter(builds))
        where = "any platform" if len(builds) > 1 else first
        yield _finding(nowhere, where, builds[first], "error" if is_own else "warning")


def _expected(on_system: Set[NativeMethod], anywhere: Set[NativeMethod]) -> set[NativeMethod]:
    """What a system's libraries implement, and the rest of each class that they implement half of."""
    done, total = (Counter(map(_outer_class, methods)) for methods in (on_system, anywhere))
    return {
        *on_system,
        *(each for each in anywhere if 2 * done[_outer_class(each)] >= total[_outer_class(each)]),
    }


def _outer_class(method: NativeMethod) -> str:
    return method.owner.partition("$")[0]


def _implemented(methods: Sequence[NativeMethod], libraries: Sequence[Library]) -> set[NativeMethod]:
    return {method for each in libraries for method in implemented(each.binary, each.texts, methods)}


def _finding(
    missing: Set[NativeMethod], where: str, libraries: Sequence[Library], severity: Severity
) -> Finding:
    methods = sorted(missing)
    library = max(libraries, key=lambda each: len(jni_symbols(each.binary)))
    names = listing(map(str, methods), limit=4)
    message = f"no library for {where} implements {counted(len(methods), 'native method')}: {names}"
    advice = (
        'define each with JNIEXPORT and extern "C", as `javac -h` declares it, and build the library again'
    )
    detail = listing((method.symbols[0] for method in methods), limit=20)
    return Finding(RULE, message, (Place(library.path),), advice, severity, detail)
