"""Decode AArch64 code, by matching the bits of all its words at once. See `Decoder` for the interface."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nativeship.audit.scan.addresses import Addresses, bounds_in
from nativeship.audit.scan.counting import Matches
from nativeship.audit.scan.model import INVALID, NO_FEATURE, ControlFlow, Instruction
from nativeship.facts.load import load
from nativeship.formats.binaries.model import Section

Words: TypeAlias = NDArray[np.uint32]
Indexes: TypeAlias = NDArray[np.int64]
Ranges: TypeAlias = NDArray[np.int64]
"""Ranges of words. Each row has a first index, and the one past the last."""

CHUNK_SIZE = 16 << 20

_PAGE = 4096
_INDEX_SHIFT = 10
_BATCH = 1 << 18
_LOOK_AHEAD = 8
_RET, _PADDING = 0xD65F03C0, 0


class _Pattern(NamedTuple):
    """The fixed bits of a group of instructions. As text, the highest bit is first and `x` is any value."""

    mask: int
    value: int

    @classmethod
    def of(cls, text: str) -> "_Pattern":
        bits = text.replace(" ", "").ljust(32, "x")
        return cls(int(bits.replace("0", "1").replace("x", "0"), 2), int(bits.replace("x", "0"), 2))

    def matches(self, words: Words) -> NDArray[np.bool_]:
        matching: NDArray[np.bool_] = words & self.mask == self.value
        return matching

    def matches_word(self, word: int) -> bool:
        return word & self.mask == self.value


_LOAD_LITERAL = _Pattern.of("xx011x00")
_LOAD_AT_OFFSET = _Pattern.of("xx111x01 x1")
_LOAD_INDEXED = _Pattern.of("xx111000 xx1xxxxx xxxx10")
_ADR = _Pattern.of("0xx10000")
_BR = _Pattern.of("11010110 00011111 000000")
_BRANCH_ON_SCRATCH_REGISTER = _Pattern.of("x01101xx xxxxxxxx xxxxxxxx xxx1000x")
_LOAD_BYTE, _BRANCH_ON_ZERO = _Pattern.of("00111001 01"), _Pattern.of("0011010")
_ADRP = _Pattern.of("1xx10000")
_ADD_CONSTANT = _Pattern.of("10010001 00")
_LOAD_POINTER = _Pattern.of("11111001 01")
_B_OR_BL = _Pattern.of("x00101")
_BTI = _Pattern.of("11010101 00000011 00100100 xx011111")

# How execution goes on, and the lowest bit and the width of the distance, in words.
_FLOWS = (
    (_Pattern.of("000101"), ControlFlow.JUMP, 0, 26),
    (_Pattern.of("100101"), ControlFlow.CALL, 0, 26),
    (_Pattern.of("01010100"), ControlFlow.BRANCH, 5, 19),
    (_Pattern.of("x011010"), ControlFlow.BRANCH, 5, 19),
    (_Pattern.of("x011011"), ControlFlow.BRANCH, 5, 14),
    (_Pattern.of("1101011x 000"), ControlFlow.JUMP, 0, 0),
    (_Pattern.of("1101011x 001"), ControlFlow.CALL, 0, 0),
    (_Pattern.of("11010110 010"), ControlFlow.RETURN, 0, 0),
    (_Pattern.of("11010100 001"), ControlFlow.TRAP, 0, 0),
)


@cache
def _encodings() -> list[tuple[str, _Pattern]]:
    return [
        (feature, _Pattern.of(text))
        for entry in load("aarch64")["features"]
        for feature, texts in entry.items()
        for text in texts
    ]


@cache
def _candidates() -> NDArray[np.bool_]:
    """A table that says from a word's high bits whether any encoding can match. It rules out most words."""
    width = 32 - _INDEX_SHIFT
    table = np.zeros((2,) * width, bool)
    for mask, value in (*(pattern for _, pattern in _encodings()), _LOAD_LITERAL, _ADR):
        bits = range(31, _INDEX_SHIFT - 1, -1)
        table[tuple(value >> bit & 1 if mask >> bit & 1 else slice(None) for bit in bits)] = True
    return table.ravel()


def classify(words: Words) -> Iterator[tuple[str, Indexes]]:
    """Each feature that occurs, with the indexes of its words. The first encoding that matches counts."""
    unclaimed = np.ones(len(words), bool)
    for feature, pattern in _encodings():
        found = np.flatnonzero(pattern.matches(words) & unclaimed)
        unclaimed[found] = False
        if feature != NO_FEATURE and len(found):
            yield feature, found


def decode(chunk: Section, bounds: Addresses, data: Addresses) -> Matches:
    """Find the instructions of each feature, outside the data and constants among the code."""
    matches, words = defaultdict(list), _words(chunk)
    at = _outside(_candidates_in(words), (data - chunk.address) // 4)
    at = _outside(at, _literals(words, at))
    at = _outside(at, _tables(words, at, bounds_in(chunk, bounds) // 4))
    paged = _paged_literals(chunk)
    for feature, found in classify(words[at]):
        # A load may lie far from its ADRP, so a constant that is no instruction still marks its neighbours.
        kept = at[found] if feature == INVALID else _outside(at[found], paged)
        kept = _outside_outline_atomics(words, kept) if feature == "lse" else kept
        matches[feature].append(chunk.address + 4 * kept)
    return {feature: np.concatenate(parts) for feature, parts in matches.items()}


def _words(chunk: Section) -> Words:
    return np.frombuffer(chunk.content, "<u4", len(chunk.content) // 4)


def _candidates_in(words: Words) -> Indexes:
    batches = np.array_split(words, len(words) // _BATCH + 1)
    marks = [_candidates()[batch >> _INDEX_SHIFT] & (batch != _PADDING) for batch in batches]
    return np.flatnonzero(np.concatenate(marks))


def _outside(at: Indexes, ranges: Ranges) -> Indexes:
    """The indexes that lie in none of the ranges."""
    starts, ends = ranges[np.argsort(ranges[:, 0])].T
    covered_up_to = np.maximum.accumulate(np.append(0, ends))
    kept: Indexes = at[at >= covered_up_to[np.searchsorted(starts, at, side="right")]]
    return kept


def _targets(words: Words, at: Indexes) -> Indexes:
    """The words that these loads or ADRs point to."""
    return at + ((words[at] << 8).astype(np.int32) >> 13)


def _literals(words: Words, at: Indexes) -> Ranges:
    """The constants that the code loads from among its instructions."""
    loads = at[_LOAD_LITERAL.matches(words[at])]
    size, is_vector = words[loads] >> 30, (words[loads] >> 26 & 1).astype(bool)
    starts = _targets(words, loads)
    return np.column_stack([starts, starts + np.where(is_vector, 1 << size, np.where(size == 1, 2, 1))])


def _paged_literals(chunk: Section) -> Ranges:
    """The constants that the code loads with ADRP, as older GCC does with those that follow a function."""
    sites, pages = data_references(chunk)
    is_own = (pages > chunk.address - _PAGE) & (pages < chunk.end)
    pages, loads = _page_uses(chunk, _LOAD_AT_OFFSET, sites[is_own], pages[is_own])
    is_whole_vector = loads >> 26 & loads >> 23 & 1
    size = 1 << np.where(is_whole_vector, 4, loads >> 30).astype(np.int64)
    starts = pages + size * (loads >> 10 & 0xFFF) - chunk.address
    return np.column_stack([starts // 4, (starts + size + 3) // 4])


def _tables(words: Words, at: Indexes, bounds: Indexes) -> Ranges:
    """The tables among the code: from an address that an ADR takes, up to the next function or return.

    Not tables are a function, and the first case of a switch, which is jumped to and never indexed.
    """
    adrs = at[_ADR.matches(words[at])]
    following = words.take(adrs[:, None] + np.arange(1, _LOOK_AHEAD), mode="clip")
    is_indexed = _LOAD_INDEXED.matches(following) & (following >> 5 & 31 == words[adrs, None] & 31)
    starts = _targets(words, adrs[is_indexed.any(axis=1) | ~_BR.matches(following).any(axis=1)])
    starts = starts[(starts >= 0) & (starts < len(words)) & ~np.isin(starts, bounds)]
    stops = np.sort(np.concatenate([bounds, np.flatnonzero(words == _RET), [len(words)]]))
    return np.column_stack([starts, stops[np.searchsorted(stops, starts)]])


def _outside_outline_atomics(words: Words, at: Indexes) -> Indexes:
    """The LSE instructions that are not in a compiler's helper for atomics.

    A helper loads a flag, and jumps over the instruction if that is clear. All but Zig's keep it in w16.
    """
    page, load, branch = (words.take(at - back, mode="clip") for back in (3, 2, 1))
    tests_flag = _ADRP.matches(page) & _LOAD_BYTE.matches(load) & _BRANCH_ON_ZERO.matches(branch)
    return at[~(tests_flag | _BRANCH_ON_SCRATCH_REGISTER.matches(branch))]


def _signed(value: int, width: int) -> int:
    return (value & (1 << width) - 1) - ((value >> width - 1 & 1) << width)


def _word_at(section: Section, address: int) -> int:
    return int.from_bytes(section.content[address - section.address :][:4], "little")


def _page_of(word: int, address: int) -> int:
    """The page that an ADRP points to."""
    return address - address % _PAGE + (_signed(word >> 5, 19) << 2 | word >> 29 & 3) * _PAGE


def instruction_at(section: Section, address: int) -> Instruction:
    word, feature = _word_at(section, address), ""
    if _candidates()[word >> _INDEX_SHIFT]:
        feature = next((name for name, pattern in _encodings() if pattern.matches_word(word)), "")
    if feature == INVALID:
        return Instruction(4, flow=ControlFlow.TRAP)
    if _ADRP.matches_word(word):
        page = _page_of(word, address)
        return Instruction(4, memory=range(page, page + _PAGE))
    if _ADR.matches_word(word) or _LOAD_LITERAL.matches_word(word):
        target = address + 4 * _signed(word >> 5, 19)
        return Instruction(4, memory=range(target, target + 4))
    for pattern, flow, shift, width in _FLOWS if word >> 26 & 7 == 5 else ():
        if pattern.matches_word(word):
            return Instruction(
                4, feature, flow, address + 4 * _signed(word >> shift, width) if width else None
            )
    return Instruction(4, feature)


def slot_of_stub(section: Section, address: int) -> int | None:
    """The address of the pointer that a PLT stub loads into x17 and jumps through."""
    address += 4 * _BTI.matches_word(_word_at(section, address))
    first, second = _word_at(section, address), _word_at(section, address + 4)
    if _ADRP.matches_word(first) and _LOAD_POINTER.matches_word(second) and second & 31 == 17:
        return _page_of(first, address) + 8 * (second >> 10 & 0xFFF)
    return None


def calls(chunk: Section) -> tuple[Addresses, Addresses]:
    """The address of each call or jump, and its target."""
    words = _words(chunk)
    at = np.flatnonzero(_B_OR_BL.matches(words))
    return chunk.address + 4 * at, chunk.address + 4 * (at + ((words[at] << 6).astype(np.int32) >> 6))


def references(chunk: Section) -> Iterator[Addresses]:
    """The addresses that the code may call, jump to, or load with ADR, or with ADRP and ADD."""
    words = _words(chunk)
    yield calls(chunk)[1]
    yield chunk.address + 4 * _targets(words, np.flatnonzero(_ADR.matches(words)))
    pages, adds = _page_uses(chunk, _ADD_CONSTANT, *data_references(chunk))
    yield pages + (adds >> 10 & 0xFFF)


def _page_uses(
    chunk: Section, pattern: _Pattern, sites: Addresses, pages: Addresses
) -> tuple[Addresses, Words]:
    """The instructions that follow the ADRPs at `sites` and add an offset, each with its page."""
    words, at = _words(chunk), (sites[:, None] - chunk.address) // 4
    following = words.take(at + np.arange(1, 2 * _LOOK_AHEAD), mode="clip")
    is_use = pattern.matches(following) & (following >> 5 & 31 == words[at] & 31)
    return pages[is_use.nonzero()[0]], following[is_use]


def data_references(chunk: Section) -> tuple[Addresses, Addresses]:
    """The address of each ADRP, and of the page that it points to."""
    words = _words(chunk)
    at = np.flatnonzero(_ADRP.matches(words))
    pages = (chunk.address + 4 * at) // _PAGE + ((_targets(words, at) - at) << 2 | words[at] >> 29 & 3)
    return chunk.address + 4 * at, pages * _PAGE
