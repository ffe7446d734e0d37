"""A `native` method of a jar or an AAR has no function in one platform's libraries.

Calling it there throws `UnsatisfiedLinkError`. The usual causes are a stale library, a renamed class, an
`#ifdef`, and a C++ function without `extern "C"` or `JNIEXPORT`. A library that has `JNI_OnLoad` and holds
the method's name is taken to register it. Classes that JNA binds are not checked.

A class that is mostly implemented on other systems is taken to be for those, as bindings to Kernel32 are.
In a package that nativeship did not make, a method that no platform implements is a warning, since it may
be unused.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set

from nativeship.audit.library import Library
from nativeship.audit.native_methods import is_implemented, jni_symbols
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
    implemented = {name: _implemented(methods, libraries) for name, libraries in builds.items()}
    anywhere = set[NativeMethod]().union(*implemented.values())
    for name, libraries in builds.items():
        on_system = (
            implemented[other] for other, each in builds.items() if each[0].system == libraries[0].system
        )
        expected = _expected(set[NativeMethod]().union(*on_system), anywhere)
        # A library with no JNI in it was built for another purpose, unless it is a variant of our own.
        if not expected and (is_own or any(jni_symbols(each.binary) for each in libraries)):
            expected = anywhere
        if missing := [each for each in methods if each in expected and each not in implemented[name]]:
            yield _finding(missing, name, libraries, "error")
    if builds and (nowhere := [method for method in methods if method not in anywhere]):
        libraries = [library for each in builds.values() for library in each]
        yield _finding(
            nowhere,
            "any platform" if len(builds) > 1 else next(iter(builds)),
            libraries,
            "error" if is_own else "warning",
        )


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
    offers = [(symbols, each.texts) for each in libraries if (symbols := jni_symbols(each.binary))]
    return {method for method in methods if any(is_implemented(method, *offer) for offer in offers)}


def _finding(
    methods: Sequence[NativeMethod], where: str, libraries: Sequence[Library], severity: Severity
) -> Finding:
    methods = list(dict.fromkeys(methods))
    library = max(libraries, key=lambda each: len(jni_symbols(each.binary)))
    names = listing(map(str, methods), limit=4)
    message = f"no library for {where} implements {counted(len(methods), 'native method')}: {names}"
    advice = (
        'define each with JNIEXPORT and extern "C", as `javac -h` declares it, and build the library again'
    )
    detail = listing((method.symbols[0] for method in methods), limit=20)
    return Finding(RULE, message, (Place(library.path),), advice, severity, detail)
