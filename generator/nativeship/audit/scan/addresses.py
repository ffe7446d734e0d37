"""Arrays of addresses in a binary's code, and the chunks in which the code is read."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nativeship.formats.binaries.model import Code, Links, Section
from nativeship.formats.binaries.view import release

Addresses: TypeAlias = NDArray[np.int64]

_TABLE_CHUNK_SIZE = 4 << 20


def function_bounds(code: Code) -> Addresses:
    """The sorted addresses at which a function or a section starts, or a function ends.

    Every address of the code lies at or after one of them, and the scan takes that as its function.
    """
    starts = np.array([part.address for part in code.sections], np.int64)
    bounds = np.sort(np.concatenate([np.asarray(code.bounds, np.int64), starts]))
    distinct: Addresses = bounds[np.diff(bounds, prepend=bounds[:1] - 1) != 0]
    return distinct


def function_indexes(addresses: Addresses, bounds: Addresses) -> Addresses:
    """For each address, the index in `bounds` of the function that holds it."""
    return np.searchsorted(bounds, addresses, side="right") - 1


def function_starts(addresses: Addresses, bounds: Addresses) -> Addresses:
    """For each address, the start of the function that holds it."""
    return bounds[function_indexes(addresses, bounds)]


def bounds_in(chunk: Section, bounds: Addresses) -> Addresses:
    """The bounds that lie in a chunk, as offsets from its start."""
    first, last = np.searchsorted(bounds, [chunk.address, chunk.end])
    return bounds[first:last] - chunk.address


def chunks(code: Code, bounds: Addresses, size: int) -> Iterator[Section]:
    """The code in parts of at most `size` bytes, cut between functions where possible."""
    for address, content in code.sections:
        start = 0
        while start < len(content):
            end = start + size
            if end < len(content):
                second_half = Section(address + start + size // 2, content[: size // 2])
                if len(cuts := bounds_in(second_half, bounds)):
                    end = start + size // 2 + int(cuts[-1])
            yield Section(address + start, content[start:end])
            release(content)
            start = end


def pointers_in(links: Links) -> Iterator[Addresses]:
    """The addresses that a binary's data may point at."""
    yield np.array(list(links.slots.values()), np.int64)
    for table in links.tables:
        for start in range(0, len(table), _TABLE_CHUNK_SIZE):
            part = table[start : start + _TABLE_CHUNK_SIZE]
            low_halves = np.frombuffer(part, "<u4", len(part) // 8 * 2)[::2]
            yield (low_halves - np.uint32(links.base & 0xFFFFFFFF)).astype(np.int64)
            release(table)
