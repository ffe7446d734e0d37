"""A `native` method of a jar or an AAR has no function in one platform's libraries.

Calling it there throws `UnsatisfiedLinkError`. The usual causes are a stale library, a renamed class, an
`#ifdef`, and a C++ function without `extern "C"` or `JNIEXPORT`.

Not checked are methods that a library registers itself from `JNI_OnLoad`, classes that use JNA, and classes
that are mostly implemented on other systems, as bindings to Kernel32 are. A package that nativeship did not
make may declare methods that it calls on some platforms only, or never. There it is an error only if the
library is out of date: it lacks a method that its own system has on another architecture and that is tied
to no CPU family, or it alone has functions for methods that are gone.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from nativeship.audit.library import Library
from nativeship.audit.native_methods import implemented, jni_symbols
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, Severity, counted, listing
from nativeship.facts.systems import family_of
from nativeship.formats.binaries.classfile import NativeMethod

RULE = "jni-symbol"
_MOST_LEFTOVERS = 2
"""A port's own sources may keep a few functions that nothing declares."""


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
    missing = {}
    for name, libraries in builds.items():
        own = by_system[libraries[0].system]
        # A library with no JNI in it was built for another purpose, unless it is a variant of our own.
        is_empty = not own and (is_own or any(jni_symbols(each.binary) for each in libraries))
        if lacking := (anywhere if is_empty else _expected(own, anywhere)) - done[name]:
            missing[name] = lacking
    portable = _portable(builds, done)
    overlooked = portable & {
        each for name in missing for each in missing[name] & by_system[builds[name][0].system]
    }
    doubtful = {}
    for name, lacking in missing.items():
        if is_own or lacking & overlooked or _has_removed_methods(name, builds, methods):
            yield _finding(lacking, name, builds[name], "error")
        else:
            doubtful[name] = lacking
    if doubtful:
        where = f"{'one or more of ' * (len(doubtful) > 1)}{listing(doubtful, limit=3)}"
        yield _finding(set().union(*doubtful.values()), where, builds[next(iter(doubtful))], "warning")
    if builds and (nowhere := set(methods) - anywhere):
        first = next(iter(builds))
        where = "any platform" if len(builds) > 1 else first
        yield _finding(nowhere, where, builds[first], "error" if is_own else "warning")


def _portable(
    builds: Mapping[str, Sequence[Library]], done: Mapping[str, Set[NativeMethod]]
) -> set[NativeMethod]:
    """The methods that are implemented for more than one family of CPUs."""
    by_family = defaultdict[str, set[NativeMethod]](set)
    for name, libraries in builds.items():
        by_family[family_of(libraries[0].binary.arch)] |= done[name]
    counts = Counter(method for each in by_family.values() for method in each)
    return {method for method, count in counts.items() if count > 1}


def _has_removed_methods(
    name: str, builds: Mapping[str, Sequence[Library]], methods: Sequence[NativeMethod]
) -> bool:
    """Whether only this platform has functions for methods that the package's classes no longer declare."""
    others = (each for other in builds if other != name for each in builds[other])
    known = {symbol for each in others for symbol in jni_symbols(each.binary)}
    known |= {symbol for method in methods for symbol in method.symbols}
    left = {symbol for each in builds[name] for symbol in jni_symbols(each.binary)} - known
    return sum(symbol.startswith("Java_") for symbol in left) > _MOST_LEFTOVERS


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
