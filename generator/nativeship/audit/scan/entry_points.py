"""Find a binary's entry points, and those among them that use a feature before any test of the CPU.

A kernel is a function that is written for one kind of CPU, and that a dispatcher chooses at run time.
A module is a library that Python or the JVM loads.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from itertools import takewhile

import numpy as np

from nativeship.audit.scan import x86
from nativeship.audit.scan.addresses import Addresses, pointers_in
from nativeship.audit.scan.model import Unguarded
from nativeship.audit.scan.paths import Walker
from nativeship.facts.cpu_names import symbol_names_a_cpu
from nativeship.formats.binaries.model import Section

_START_UP_PREFIXES = ("PyInit_", "PyModExport_", "JNI_OnLoad")
_AVAILABILITY_SUFFIX = re.compile(r"_(is_)?(available|supported)$")
_TEST_NAME = re.compile(r"support|compat|availab|(^|_)(has|can)_", re.IGNORECASE)
_WIDE_VECTORS = ("avx2", "avx512f", "sve", "sme")
# The offset of `m_slots` in CPython's PyModuleDef, with and without the GIL, and the size of one slot.
_M_SLOTS_OFFSETS, _SLOT_SIZE = (72, 88), 16
_MAX_SLOTS, _MAX_PYINIT_SIZE = 4, 64
_SAMPLE_SIZE = 200
_MIN_SHARE_OF_EXPORTS = 0.1
"""Fewer unguarded exports prove nothing: libraries such as OpenSSL export kernels that nothing calls."""


def start_up_functions(walker: Walker) -> dict[int, str]:
    """The names of the functions that the loader, Python or the JVM runs at load time, by address."""
    found = {at: name for at, name in walker.links.exports.items() if name.startswith(_START_UP_PREFIXES)}
    inits = [at for at, name in found.items() if name.startswith("PyInit_")]
    slots = [each for init in inits for each in _module_slots(walker, init)]
    for at in (*walker.links.initialisers, *slots):
        found[at] = walker.code.name_at(at) or f"the initialiser at {at:#x}"
    return {at: name for at, name in found.items() if walker.section_of(at)}


def _module_slots(walker: Walker, init: int) -> Iterator[int]:
    """The functions in the `m_slots` of the module definition that a `PyInit_` function returns.

    With multi-phase initialisation (PEP 489), as in Cython, they do the work.
    """
    pointer_at, section = walker.links.pointer_at, walker.section_of(init)
    # AArch64 code names only the page that holds the definition.
    if not section or walker.decoder is not x86 or "PyModuleDef_Init" not in walker.links.imports.values():
        return
    code = section.content[
        init - section.address : walker.function_range(section, init).stop - section.address
    ]
    _, definitions = x86.data_references(Section(init, code[:_MAX_PYINIT_SIZE]))
    fields = (at + offset for at in definitions.tolist() for offset in _M_SLOTS_OFFSETS)
    for slots in filter(None, map(pointer_at, fields)):
        # Each slot is a number and a value. The functions come first in what Cython and pybind11 write.
        values = range(slots + _SLOT_SIZE // 2, slots + _MAX_SLOTS * _SLOT_SIZE, _SLOT_SIZE)
        yield from takewhile(walker.section_of, map(pointer_at, values))


def all_entry_points(walker: Walker, weak: Set[str]) -> Addresses:
    """The initialisers and the exports, without the `weak` ones that C++ templates leave.

    Of a module's exports, only those count that Python or the JVM calls.
    """
    exports = {at: name for at, name in _required_exports(walker).items() if name not in weak}
    callbacks = [at for at, name in exports.items() if name.startswith((*_START_UP_PREFIXES, "Java_"))]
    found = filter(walker.section_of, [*walker.links.initialisers, *(callbacks or exports)])
    return np.fromiter(found, np.int64)


def unguarded_features(
    walker: Walker, start_up: Mapping[int, str], cpu_tests: Addresses, tests_and_callers: Addresses
) -> dict[str, Unguarded]:
    """By feature, the entry points that use it before any test of the CPU."""
    exports = {at: name for at, name in _required_exports(walker).items() if walker.section_of(at)}
    methods = _sample({at: name for at, name in exports.items() if name.startswith("Java_")})
    others = {at: name for at, name in exports.items() if at not in start_up and not name.startswith("Java_")}
    callbacks = _names_by_feature(walker, {**start_up, **methods})
    # AVX in a start-up function comes from the compiler's flags, unless that function tests the CPU first.
    for at, name in start_up.items():
        if not walker.uses(at, "avx") or at in cpu_tests:
            continue
        if not walker.calls_before(at, tests_and_callers, "avx"):
            callbacks["avx"].append(name)
    is_module = bool(methods) or any(name.startswith(_START_UP_PREFIXES) for name in start_up.values())
    exported = _unguarded_exports(walker, _sample(others), is_module)
    return {
        feature: Unguarded(_distinct(callbacks.get(feature, [])), _distinct(exported.get(feature, [])))
        for feature in walker.users
        if callbacks.get(feature) or exported.get(feature)
    }


def _distinct(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _unguarded_exports(walker: Walker, exports: Mapping[int, str], is_module: bool) -> dict[str, list[str]]:
    """By feature, the exports that use it before any test and that do not seem to be kernels."""
    found = _names_by_feature(walker, exports)
    unguarded = {name for names in found.values() for name in names}
    if is_module:
        # Its other exports come from its static libraries, and those with wide vectors are their kernels.
        unguarded -= {name for feature in _WIDE_VECTORS for name in found[feature]}
    if not unguarded:
        return {}
    # An export that the library refers to itself may be a kernel that its own dispatcher chooses.
    public = {exports[at] for at in _unreferenced(walker, np.array(list(exports), np.int64)).tolist()}
    unguarded &= public
    if len(unguarded) < _MIN_SHARE_OF_EXPORTS * len(public):
        return {}
    return {feature: [name for name in names if name in unguarded] for feature, names in found.items()}


def _required_exports(walker: Walker) -> Mapping[int, str]:
    """The exports that must work on every CPU.

    `gcm_encrypt` need not, if there is a `gcm_is_available` for callers to ask first.
    """
    exports = walker.links.exports
    # `endswith` spares most names the slower regular expression.
    suffixes = (
        _AVAILABILITY_SUFFIX.search(name) for name in exports.values() if name.endswith(("able", "ted"))
    )
    optional_prefixes = tuple(each.string[: each.start() + 1] for each in suffixes if each)
    return {at: name for at, name in exports.items() if not name.startswith(optional_prefixes)}


def optional_features(walker: Walker) -> frozenset[str]:
    """The features in the exports whose availability callers have to ask about first."""
    optional = walker.links.exports.keys() - _required_exports(walker).keys()
    return frozenset(name for name in walker.users if any(walker.uses(at, name) for at in optional))


def exported_test(walker: Walker, tests_and_callers: Addresses) -> str:
    """The name of an export that tests the CPU and is named like a test, as `cpu_supported` is."""
    names = (walker.links.exports.get(at, "") for at in tests_and_callers.tolist())
    return next(filter(_TEST_NAME.search, names), "")


def exports_using(walker: Walker, feature: str) -> tuple[str, ...]:
    """A sample of the exported functions that hold the feature's instructions, guarded or not."""
    exports, users = walker.links.exports, walker.users.get(feature, walker.bounds[:0]).tolist()
    return tuple(_sample({at: exports[at] for at in users if at in exports}).values())


def _sample(functions: Mapping[int, str]) -> dict[int, str]:
    """An even sample of the functions, without those that are named for a CPU and so are kernels."""
    spread = sorted(functions)[:: len(functions) // _SAMPLE_SIZE + 1]
    return {at: functions[at] for at in spread if not symbol_names_a_cpu(functions[at])}


def _names_by_feature(walker: Walker, entries: Mapping[int, str]) -> dict[str, list[str]]:
    """By feature, the names of the entry points that use it before any test."""
    found = defaultdict(list)
    for address, name in entries.items():
        for feature in walker.features_before_any_test(address):
            found[feature].append(name)
    return found


def _unreferenced(walker: Walker, functions: Addresses) -> Addresses:
    """Those of the functions that neither the binary's code nor its data refers to."""
    for addresses in _references(walker):
        functions = functions[~np.isin(functions, addresses[np.isin(addresses, functions, kind="sort")])]
    return functions


def _references(walker: Walker) -> Iterator[Addresses]:
    yield from pointers_in(walker.links)
    for chunk in walker.chunks():
        yield from walker.decoder.references(chunk)
