"""Count each feature's instructions by function, and leave out data that only looks like instructions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nativeship.audit.scan.addresses import Addresses, function_starts
from nativeship.audit.scan.model import INVALID, Use
from nativeship.facts.cpu_names import symbol_names_a_cpu
from nativeship.formats.binaries.model import Code

Matches: TypeAlias = Mapping[str, Addresses]
"""The addresses at which a decoder found each feature, `INVALID`, `CPU_TEST` and `AVX_TEST`."""

_DATA_DISTANCE = 128
"""Data that is decoded as code almost always yields an invalid instruction within this many bytes."""

_MAX_NAMES_SHOWN, _MAX_NAMES_LOOKED_UP = 3, 1000


class Counts(NamedTuple):
    """The functions that use one feature, sorted by address, and how many such instructions each holds."""

    functions: Addresses
    instructions: Addresses


def count_by_function(decoded: Iterable[Matches], bounds: Addresses) -> tuple[dict[str, Counts], int]:
    """The counts by feature, and the number of matches that are left out because they lie near data."""
    parts: dict[str, list[Counts]] = defaultdict(list)
    left_out = 0
    for matches in decoded:
        invalid = np.sort(matches.get(INVALID, bounds[:0]))
        for feature, addresses in matches.items():
            if feature != INVALID:
                kept = addresses[~_is_near_data(addresses, invalid, bounds)] if len(invalid) else addresses
                left_out += len(addresses) - len(kept)
                parts[feature].append(Counts(*np.unique(function_starts(kept, bounds), return_counts=True)))
    return {feature: _summed(counts) for feature, counts in parts.items()}, left_out


def _summed(parts: list[Counts]) -> Counts:
    functions, index = np.unique(np.concatenate([part.functions for part in parts]), return_inverse=True)
    totals = np.bincount(index, np.concatenate([part.instructions for part in parts]))
    return Counts(functions, totals.astype(np.int64))


def _is_near_data(addresses: Addresses, invalid: Addresses, bounds: Addresses) -> NDArray[np.bool_]:
    """For each address, whether its function has an invalid instruction within `_DATA_DISTANCE`."""
    before, after = addresses - _DATA_DISTANCE, addresses + _DATA_DISTANCE
    following = np.searchsorted(bounds, addresses, side="right")
    function_ends = np.where(following < len(bounds), bounds.take(following, mode="clip"), after)
    first = np.searchsorted(invalid, np.maximum(before, bounds[following - 1]))
    last: Addresses = np.searchsorted(invalid, np.minimum(after, function_ends))
    return first < last


def summarise(code: Code, counts: Counts) -> Use:
    """The totals for one feature, with the names of the functions that use it most."""
    most_first = counts.functions[np.argsort(-counts.instructions, kind="stable")]
    functions = most_first[:_MAX_NAMES_LOOKED_UP].tolist()
    return Use(
        instructions=int(counts.instructions.sum()),
        functions=len(counts.functions),
        top_functions=tuple(islice(filter(None, map(code.name_at, functions)), _MAX_NAMES_SHOWN)),
        first_function=int(counts.functions[0]),
        is_named_for_cpus=all(map(symbol_names_a_cpu, map(code.name_at, functions))),
    )
