"""Leave out what every x86-64 Windows binary holds: jump tables, and code that MSVC guards by itself.

MSVC's runtime, standard library and vectoriser put SSE4, AVX2 and AVX-512 code into every build, behind flags
such as `__isa_available`. Only the PDB file has those names. So a flag is recognised as a variable that a
function with `cpuid` writes, and guarded code as the functions that read a flag, with their private callees.
A linker without `/OPT:REF` also keeps the parts of that code which nothing refers to.
"""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from nativeship.audit.scan import x86
from nativeship.audit.scan.addresses import Addresses, chunks, function_indexes, function_starts, pointers_in
from nativeship.audit.scan.counting import Counts, Matches
from nativeship.audit.scan.model import AVX_TEST, CPU_TEST, INVALID
from nativeship.audit.scan.x86 import RIP_RELATIVE, Form
from nativeship.formats.binaries.model import Code, Image, Links, Section

_MAX_DISTANCE_TO_CASE = 1 << 17
_MAX_CALL_DEPTH = 32

# `or` and `mov`; `cmp`; `test`, `mov` and `bt`.
_WRITES = (Form(["09 89", RIP_RELATIVE]), Form(["c7", "05"], 4))
_COMPARISONS = (Form(["39 3b", RIP_RELATIVE]), Form(["83", "3d"], 1))
_OTHER_READS = (
    Form(["85 8b", RIP_RELATIVE]),
    Form(["f6", "05"], 1),
    Form(["0f", "ba", "25"], 1),
    Form(["f7", "05"], 4),
)


def mark_jump_tables(chunk: Section, matches: Matches) -> Matches:
    """Add the jump tables to the invalid instructions, so that they count as data.

    A switch's table follows its function. It holds the addresses of the cases, or distances back to them.
    """
    skipped = min(-chunk.address % 4, len(chunk.content))
    entries = np.frombuffer(chunk.content, "<i4", (len(chunk.content) - skipped) // 4, skipped)
    addresses = chunk.address + skipped + 4 * np.arange(len(entries))
    is_address = (entries > 0) & (np.abs(entries - addresses) < _MAX_DISTANCE_TO_CASE)
    is_distance = (entries < 0) & (entries > -_MAX_DISTANCE_TO_CASE)
    at = np.flatnonzero(is_address | is_distance)
    # A table has at least three such entries in a row.
    tables = addresses[at[1:-1][at[2:] - at[:-2] == 2]]
    return {**matches, INVALID: np.concatenate([matches.get(INVALID, tables[:0]), tables])}


def without_guarded_code(
    code: Code, image: Image, bounds: Addresses, counts: Mapping[str, Counts]
) -> dict[str, Counts]:
    """The counts, without the functions that MSVC's flags guard and those that are unused."""
    features = counts.keys() - {CPU_TEST, AVX_TEST}
    if CPU_TEST not in counts or not features:
        return dict(counts)
    links = image.links()
    readers = _readers_of_flags(code, links, bounds, counts[CPU_TEST].functions)
    guarded = _with_private_callees(code, links, readers, bounds)
    kept = dict(counts)
    for name in features:
        is_unguarded = ~np.isin(counts[name].functions, guarded)
        kept[name] = Counts(counts[name].functions[is_unguarded], counts[name].instructions[is_unguarded])
    return kept


def _readers_of_flags(code: Code, links: Links, bounds: Addresses, cpu_tests: Addresses) -> Addresses:
    """The functions that read a variable which a test of the CPU writes, or which nothing writes."""
    writers, written = _references(code, _WRITES, bounds)
    comparers, compared = _references(code, _COMPARISONS, bounds)
    readers, read = _references(code, _OTHER_READS, bounds)
    flags = written[np.isin(writers, cpu_tests)]
    # The Windows SDK's `wmemcmp` has a flag for AVX2 that an older runtime never sets.
    for each in links.variables:
        variables = compared[(compared >= each.start) & (compared < each.stop)]
        flags = np.append(flags, np.setdiff1d(variables, written))
    return np.append(comparers[np.isin(compared, flags)], readers[np.isin(read, flags)])


def _with_private_callees(code: Code, links: Links, guarded: Addresses, bounds: Addresses) -> Addresses:
    """The guarded functions, those that nothing refers to, and those that only such functions call."""
    callers, targets = _references(code, x86.CALLS, bounds)
    inside = (targets >= bounds[0]) & (targets <= bounds[-1])
    callers, callees = function_indexes(callers[inside], bounds), function_indexes(targets[inside], bounds)
    callers, callees = callers[callers != callees], callees[callers != callees]
    is_guarded, calls = np.isin(bounds, guarded), np.bincount(callees, minlength=len(bounds))
    is_guarded |= (calls == 0) & ~np.isin(bounds, _entered_indirectly(code, links, bounds))
    for _ in range(_MAX_CALL_DEPTH):
        guarded_calls = np.bincount(callees[is_guarded[callers]], minlength=len(bounds))
        found = np.flatnonzero((calls > 0) & (guarded_calls == calls) & ~is_guarded).tolist()
        if not (private := [index for index in found if not code.name_at(int(bounds[index]))]):
            break
        is_guarded[private] = True
    return bounds[is_guarded]


def _entered_indirectly(code: Code, links: Links, bounds: Addresses) -> Addresses:
    """The functions that are exported, or whose address is taken."""
    named = np.array([*links.exports, *links.initialisers], np.int64)
    found = chain([named, _references(code, x86.LOADS_OF_ADDRESSES, bounds)[1]], pointers_in(links))
    in_code = [each[(each >= bounds[0]) & (each < code.end)] for each in found]
    return function_starts(np.concatenate(in_code), bounds)


def _references(code: Code, forms: Sequence[Form], bounds: Addresses) -> tuple[Addresses, Addresses]:
    """The function that holds each instruction of these forms, and the address that it refers to."""
    found = [pair for chunk in chunks(code, bounds, x86.CHUNK_SIZE) for pair in x86.find_forms(chunk, forms)]
    sources, targets = map(np.concatenate, zip(*found, strict=True))
    return function_starts(sources, bounds), targets
