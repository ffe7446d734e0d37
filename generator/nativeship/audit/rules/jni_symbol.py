"""A `native` method of a jar or an AAR has no function in one platform's libraries.

Calling it there throws `UnsatisfiedLinkError`. The usual causes are a stale library, a renamed or shaded
class, an `#ifdef`, and a C++ function without `extern "C"` or `JNIEXPORT`.

Not checked are methods that `JNI_OnLoad` registers, classes that use JNA, and classes that are mostly
implemented on other systems, as bindings to Kernel32 are. But a whole class that only one of three or more
systems lacks is a warning, unless its name says Unix or POSIX.

A package that nativeship did not make may never call a method, so it gets one warning for all. There it is
an error only if a library is out of date: it lacks a method that its own system has on another architecture
and that is tied to no CPU family, or it lacks one that all other platforms have and it alone has functions
for methods that are gone. A class that catches `UnsatisfiedLinkError` may do without its methods, and gets
only the warning.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from nativeship.audit.library import Library
from nativeship.audit.native_methods import implemented, jni_symbols
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, Severity, counted, listing
from nativeship.facts.systems import family_of
from nativeship.formats.binaries.classfile import NativeMethod

RULE = "jni-symbol"

_UNIX_CLASS = re.compile("unix|posix", re.IGNORECASE)
_MAX_ORPHAN_FUNCTIONS = 2
"""An up-to-date library may still export this many JNI functions that no class declares."""


class _JniLibrary(NamedTuple):
    """A library with its JNI functions and the methods that they implement.

    `build` is the name of the platform or variant that it is for.
    """

    build: str
    library: Library
    functions: Set[str]
    methods: Set[NativeMethod]

    def is_port_of(self, other: "_JniLibrary") -> bool:
        """Whether both are builds of one library: they have the same name, or share a JNI function."""
        has_same_name = self.library.base_name == other.library.base_name
        return has_same_name or any(name.startswith("Java_") for name in self.functions & other.functions)


def check(shipment: Shipment) -> Iterator[Finding]:
    methods = _without_jna_classes(shipment.metadata.native_methods, shipment.checked)
    if methods and not shipment.damaged:
        yield from check_methods(methods, shipment.by_platform, optional=shipment.metadata.optional_methods)


def _without_jna_classes(methods: list[NativeMethod], libraries: Sequence[Library]) -> list[NativeMethod]:
    """The methods, without the classes that JNA seems to bind to plain C functions of the same names."""
    if not methods or any(jni_symbols(each.binary) for each in libraries):
        return methods
    exports = {name for each in libraries for name in each.binary.exports}
    jna_classes = {method.owner for method in methods if method.name in exports}
    return [method for method in methods if method.owner not in jna_classes]


def check_methods(
    methods: Sequence[NativeMethod],
    builds: Mapping[str, Sequence[Library]],
    is_own: bool = False,
    optional: Set[NativeMethod] = frozenset(),
) -> Iterator[Finding]:
    """Check each build's libraries, which `builds` has by the name of their platform or variant.

    `is_own` says that nativeship makes the package, so that a missing method is an error.
    """
    libraries = [
        _JniLibrary(name, each, jni_symbols(each.binary), implemented(each.binary, each.strings, methods))
        for name, build in builds.items()
        for each in build
    ]
    if not libraries:
        return
    suspects: dict[str, set[NativeMethod]] = {}
    for name in dict.fromkeys(each.build for each in libraries):
        own = [each for each in libraries if each.build == name]
        ports = [each for each in libraries if is_own or any(mine.is_port_of(each) for mine in own)]
        system = own[0].library.system
        missing = _expected_on(system, ports) - _methods(own)
        suspect = missing | _missing_classes(system, ports)
        if missing and (is_own or _is_out_of_date(own, ports, methods, missing - optional)):
            yield _finding(suspect, name, builds[name], "error")
        elif suspect:
            suspects[name] = suspect
    found = [_suspects_warning(suspects, builds)] if suspects else []
    if nowhere := set(methods) - _methods(libraries):
        first = libraries[0].build
        where = first if libraries[-1].build == first else "any platform"
        found.append(_finding(nowhere, where, builds[first], "error" if is_own else "warning"))
    if len(found) == 2 and found[0].severity == found[1].severity:
        yield replace(found[0], detail=f"{found[0].detail}\n{found[1].message}")
    else:
        yield from found


def _methods(libraries: Iterable[_JniLibrary]) -> set[NativeMethod]:
    return {method for each in libraries for method in each.methods}


def _methods_on(system: str, libraries: Iterable[_JniLibrary]) -> set[NativeMethod]:
    return _methods(each for each in libraries if each.library.system == system)


def _outer_class(method: NativeMethod) -> str:
    return method.owner.partition("$")[0]


def _expected_on(system: str, ports: Sequence[_JniLibrary]) -> set[NativeMethod]:
    """The methods that the system's libraries implement, and the rest of each class that they half cover."""
    on_system, anywhere = _methods_on(system, ports), _methods(ports)
    if not on_system:
        return anywhere
    covered, total = Counter(map(_outer_class, on_system)), Counter(map(_outer_class, anywhere))
    return on_system | {
        each for each in anywhere if 2 * covered[_outer_class(each)] >= total[_outer_class(each)]
    }


def _missing_classes(system: str, ports: Sequence[_JniLibrary]) -> set[NativeMethod]:
    """The methods of the classes that `system` lacks entirely, though two or more others all have them."""
    other_systems = {each.library.system for each in ports} - {system}
    if len(other_systems) < 2:
        return set()
    present = set(map(_outer_class, _methods_on(system, ports)))
    common = set.intersection(*(_methods_on(each, ports) for each in other_systems))
    return {
        each for each in common if _outer_class(each) not in present and not _UNIX_CLASS.search(each.owner)
    }


def _is_out_of_date(
    own: Sequence[_JniLibrary],
    ports: Sequence[_JniLibrary],
    methods: Sequence[NativeMethod],
    missing: Set[NativeMethod],
) -> bool:
    """Whether the files prove that one build's libraries lack methods by mistake."""
    if not missing:
        return False
    others = [each for each in ports if each.build != own[0].build]
    lacks_portable_method = missing & _methods_on(own[0].library.system, ports) & _portable_methods(others)
    return bool(lacks_portable_method) or len(_orphan_functions(own, others, methods)) > _MAX_ORPHAN_FUNCTIONS


def _portable_methods(libraries: Sequence[_JniLibrary]) -> set[NativeMethod]:
    """The methods that are implemented for more than one family of CPUs."""
    pairs = {(method, family_of(each.library.binary.arch)) for each in libraries for method in each.methods}
    return {method for method, count in Counter(method for method, _ in pairs).items() if count > 1}


def _orphan_functions(
    own: Sequence[_JniLibrary], others: Sequence[_JniLibrary], methods: Sequence[NativeMethod]
) -> set[str]:
    """The JNI functions that only this build has and that no method declares: the sign of older sources.

    They count only in classes where this build also lacks a method that all the other builds have.
    """
    missing = set(methods) - _methods(own)
    for build in {each.build for each in others}:
        missing &= _methods(each for each in others if each.build == build)
    known = {symbol for each in others for symbol in each.functions}
    known |= {symbol for method in methods for symbol in method.symbols}
    prefixes = tuple({method.class_prefix for method in missing})
    return {symbol for each in own for symbol in each.functions - known if symbol.startswith(prefixes)}


def _suspects_warning(
    suspects: Mapping[str, Set[NativeMethod]], builds: Mapping[str, Sequence[Library]]
) -> Finding:
    """One warning for the methods that any of these builds lack."""
    names = listing(suspects, limit=3)
    where = f"one or more of {names}" if len(suspects) > 1 else names
    missing = {method for each in suspects.values() for method in each}
    return _finding(missing, where, builds[next(iter(suspects))], "warning")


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
