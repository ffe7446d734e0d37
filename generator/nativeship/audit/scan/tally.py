"""Tell instructions from data that looks like them, and count them by function."""

from collections.abc import Mapping
from itertools import islice
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nativeship.audit.scan.model import CPU_TEST, NONSENSE, Scan, Use
from nativeship.formats.binaries.model import Code

Addresses: TypeAlias = NDArray[np.int64]
Sightings: TypeAlias = Mapping[str, Addresses]
"""Where a decoder saw each feature, nonsense and tests of the CPU."""

_REACH = 128
"""Data hardly ever goes this many bytes without something that is no instruction."""

_NAMED_FUNCTIONS = 3


def function_bounds(code: Code) -> Addresses:
    """With the starts of the sections, so that every address lies behind one."""
    return np.unique(np.array([*code.bounds, *(part.address for part in code.sections)], np.int64))


def functions_of(addresses: Addresses, bounds: Addresses) -> Addresses:
    return bounds[np.searchsorted(bounds, addresses, side="right") - 1]


def tally(code: Code, sightings: Sightings) -> Scan:
    bounds = function_bounds(code)
    nonsense = np.sort(sightings.get(NONSENSE, bounds[:0]))
    uses, doubtful = {}, 0
    for feature, addresses in sightings.items():
        if feature != NONSENSE:
            sure = addresses[~_beside(addresses, nonsense, bounds)]
            doubtful += len(addresses) - len(sure)
            if len(sure):
                uses[feature] = _use(code, sure, bounds)
    tests = uses.pop(CPU_TEST, None)
    return Scan(uses, code.resolvers + (tests.functions if tests else 0), doubtful)


def _beside(addresses: Addresses, nonsense: Addresses, bounds: Addresses) -> NDArray[np.bool_]:
    """Which addresses have nonsense within reach, in their own function."""
    following = np.searchsorted(bounds, addresses, side="right")
    ends = np.append(bounds, np.iinfo(np.int64).max)[following]
    first = np.searchsorted(nonsense, np.maximum(addresses - _REACH, bounds[following - 1]))
    last: Addresses = np.searchsorted(nonsense, np.minimum(addresses + _REACH, ends))
    return first < last


def _use(code: Code, addresses: Addresses, bounds: Addresses) -> Use:
    functions, counts = np.unique(functions_of(addresses, bounds), return_counts=True)
    names = filter(None, map(code.name_at, functions[np.argsort(-counts, kind="stable")].tolist()))
    named = tuple(islice(names, _NAMED_FUNCTIONS))
    return Use(len(addresses), len(functions), named, int(addresses.min()))
