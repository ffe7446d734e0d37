"""Find the entry points that use a feature before any test of the CPU."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set

import numpy as np

from nativeship.audit.scan.model import Unguarded
from nativeship.audit.scan.paths import Walker
from nativeship.audit.scan.tally import Addresses, pieces, pointers_in
from nativeship.facts.cpu_names import symbol_names_a_cpu

_START_UP_FUNCTIONS = ("PyInit_", "PyModExport_", "JNI_OnLoad")
_WIDE_VECTORS = ("avx2", "avx512f", "sve", "sme")
_SAMPLE_SIZE = 200
_SMALLEST_SHARE = 0.1
"""Of the exports. Libraries such as OpenSSL export a few kernels that nothing calls."""


def unguarded_features(walker: Walker, testers: Addresses) -> dict[str, Unguarded]:
    """`testers` are the functions that ask the CPU what it has."""
    links = walker.links
    exports = {at: name for at, name in links.exports.items() if walker.section_of(at)}
    start_up = {at: name for at, name in exports.items() if name.startswith(_START_UP_FUNCTIONS)}
    for at in filter(walker.section_of, links.initialisers):
        start_up[at] = walker.code.name_at(at) or f"the initialiser at {at:#x}"
    methods = _sample({at: name for at, name in exports.items() if name.startswith("Java_")})
    others = _sample(
        {at: name for at, name in exports.items() if at not in start_up and not name.startswith("Java_")}
    )

    callbacks = _by_feature(walker, start_up | methods)
    # Nobody writes vector code in a start-up function, so AVX in one comes from the compiler's flags.
    compiled = [name for at, name in start_up.items() if walker.uses(at, "avx") and at not in testers]
    callbacks["avx"] |= dict.fromkeys(compiled)
    exported = _by_feature(walker, others)
    if methods or any(name.startswith(_START_UP_FUNCTIONS) for name in start_up.values()):
        # A module's other exports leak from its static libraries. Only ordinary code among them is evidence.
        kernels = {name for feature in _WIDE_VECTORS for name in exported[feature]}
        exported = _without(exported, kernels)
    if any(exported.values()):
        # An export that the library refers to itself may be a kernel that its own dispatcher chooses.
        entries = {others[at] for at in _unreferenced(walker, np.array(list(others), np.int64)).tolist()}
        exported = _without(exported, {*others.values()} - entries)
        if len({name for names in exported.values() for name in names}) < _SMALLEST_SHARE * len(entries):
            exported = {}
    found = {name: Unguarded(tuple(callbacks[name]), tuple(exported.get(name, ()))) for name in walker.users}
    return {feature: entries for feature, entries in found.items() if any(entries)}


def entry_points(walker: Walker) -> Addresses:
    """The initialisers and the exports. Of a module's exports, only those that Python or the JVM calls."""
    exports = walker.links.exports
    callbacks = [at for at, name in exports.items() if name.startswith((*_START_UP_FUNCTIONS, "Java_"))]
    found = filter(walker.section_of, [*walker.links.initialisers, *(callbacks or exports)])
    return np.fromiter(found, np.int64)


def exports_using(walker: Walker, feature: str) -> tuple[str, ...]:
    """A sample of the exported functions that hold the feature's instructions, guarded or not."""
    exports, users = walker.links.exports, walker.users.get(feature, walker.bounds[:0]).tolist()
    return tuple(_sample({at: exports[at] for at in users if at in exports}).values())


def _sample(functions: Mapping[int, str]) -> dict[int, str]:
    """Evenly spread, and without those that are named for a CPU, which their callers choose."""
    spread = sorted(functions)[:: len(functions) // _SAMPLE_SIZE + 1]
    return {at: functions[at] for at in spread if not symbol_names_a_cpu(functions[at])}


def _by_feature(walker: Walker, entries: Mapping[int, str]) -> dict[str, dict[str, None]]:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for address, name in entries.items():
        for feature in walker.features_from(address):
            found[feature][name] = None
    return found


def _without(entries: Mapping[str, Mapping[str, None]], unwanted: Set[str]) -> dict[str, dict[str, None]]:
    return {
        feature: {name: None for name in names if name not in unwanted} for feature, names in entries.items()
    }


def _unreferenced(walker: Walker, functions: Addresses) -> Addresses:
    for addresses in _references(walker):
        functions = functions[~np.isin(functions, addresses[np.isin(addresses, functions, kind="sort")])]
    return functions


def _references(walker: Walker) -> Iterator[Addresses]:
    yield from pointers_in(walker.links)
    for piece in pieces(walker.code, walker.bounds, walker.decoder.PIECE_SIZE):
        yield from walker.decoder.references(piece)
