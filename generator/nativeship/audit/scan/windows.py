"""What x86-64 Windows binaries hold whatever their CPU: jump tables, and code that MSVC guards by itself.

MSVC's runtime, standard library and vectoriser put SSE4, AVX2 and AVX-512 code into every
build, behind flags such as `__isa_available`. The names are in the PDB alone, so this finds the flags
as what a function with `cpuid` writes, and the guarded code as whatever reads them and what only that calls.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from nativeship.audit.scan.model import CPU_TEST, NONSENSE
from nativeship.audit.scan.tally import Addresses, Sightings, function_bounds, functions_of
from nativeship.formats.binaries.model import Code, Section

_FARTHEST_CASE = 1 << 17
_RIP = rb"[\x05\x0d\x15\x1d\x25\x2d\x35\x3d]"

# What precedes a 32-bit distance, and the size of the constant that follows it.
_WRITES = ((rb"[\x09\x89]" + _RIP, 0), (rb"\xc7\x05", 4))
_READS = ((rb"[\x39\x3b\x85\x8b]" + _RIP, 0), (rb"\x83\x3d|\xf6\x05|\x0f\xba\x25", 1), (rb"\xf7\x05", 4))
_CALLS = ((rb"[\xe8\xe9]|\x0f[\x80-\x8f]", 0),)


def with_jump_tables(code: Code, sightings: Sightings) -> Sightings:
    known = sightings.get(NONSENSE, np.empty(0, np.int64))
    return {**sightings, NONSENSE: np.concatenate([known, *map(_jump_tables, code.sections)])}


def _jump_tables(section: Section) -> Addresses:
    """A switch's table follows its function: addresses of cases, or distances back to them."""
    entries = np.frombuffer(section.content, "<i4", len(section.content) // 4)
    is_address = (entries >= max(section.address, 1)) & (entries < section.address + len(section.content))
    at = np.flatnonzero(is_address | ((entries < 0) & (entries > -_FARTHEST_CASE)))
    at = at[(entries[at] < 0) | (np.abs(entries[at] - (section.address + 4 * at)) < _FARTHEST_CASE)]
    three_in_a_row = at[2:] - at[:-2] == 2
    tables: Addresses = section.address + 4 * at[1:-1][three_in_a_row]
    return tables


def without_guarded(code: Code, sightings: Sightings) -> Sightings:
    if CPU_TEST not in sightings:
        return sightings
    bounds = function_bounds(code)
    writers, written = _references(code, _WRITES, bounds)
    flags = written[np.isin(writers, functions_of(sightings[CPU_TEST], bounds))]
    readers, read = _references(code, _READS, bounds)
    guarded = _with_private_callees(code, set(readers[np.isin(read, flags)].tolist()), bounds)
    return {
        name: found if name in (CPU_TEST, NONSENSE) else found[~np.isin(functions_of(found, bounds), guarded)]
        for name, found in sightings.items()
    }


def _with_private_callees(code: Code, guarded: set[int], bounds: Addresses) -> list[int]:
    sources, targets = _references(code, _CALLS, bounds)
    inside = (targets >= bounds[0]) & (targets <= bounds[-1])
    callees, open_callers = defaultdict(set), defaultdict(set)
    for caller, callee in zip(
        sources[inside].tolist(), functions_of(targets[inside], bounds).tolist(), strict=True
    ):
        if caller != callee and not code.name_at(callee):
            callees[caller].add(callee)
            open_callers[callee].add(caller)
    pending = list(guarded)
    while pending:
        caller = pending.pop()
        for callee in callees[caller] - guarded:
            open_callers[callee].remove(caller)
            if not open_callers[callee]:
                guarded.add(callee)
                pending.append(callee)
    return list(guarded)


def _references(
    code: Code, forms: tuple[tuple[bytes, int], ...], bounds: Addresses
) -> tuple[Addresses, Addresses]:
    """The functions that hold such an instruction, and the address that each refers to."""
    found = np.fromiter(chain.from_iterable(_each_reference(code, forms)), np.int64).reshape(-1, 2)
    return functions_of(found[:, 0], bounds), found[:, 1]


def _each_reference(code: Code, forms: tuple[tuple[bytes, int], ...]) -> Iterator[tuple[int, int]]:
    for base, content in code.sections:
        for opcode, constant in forms:
            for found in re.finditer(b"(?:" + opcode + b")(?=(....))", content, re.DOTALL):
                following = base + found.end(1) + constant
                yield base + found.start(), following + int.from_bytes(found[1], "little", signed=True)
