"""Find AArch64 instructions by their bits, in all words at once."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nativeship.audit.scan.model import NO_FEATURE
from nativeship.audit.scan.tally import Sightings, function_bounds
from nativeship.facts.load import load
from nativeship.formats.binaries.model import Code

Words: TypeAlias = NDArray[np.uint32]
Indexes: TypeAlias = NDArray[np.int64]
Ranges: TypeAlias = NDArray[np.int64]
"""Rows of a first index and the one past the last."""

_INDEX_SHIFT = 10
_BATCH = 1 << 18
_LOOK_AHEAD = 8
_RET, _PADDING = 0xD65F03C0, 0


class _Pattern(NamedTuple):
    mask: int
    value: int

    @classmethod
    def of(cls, text: str) -> "_Pattern":
        bits = text.replace(" ", "").ljust(32, "x")
        return cls(int(bits.replace("0", "1").replace("x", "0"), 2), int(bits.replace("x", "0"), 2))

    def matches(self, words: Words) -> NDArray[np.bool_]:
        matching: NDArray[np.bool_] = words & self.mask == self.value
        return matching


_LOAD_LITERAL = _Pattern.of("xx011x00")
_LOAD_INDEXED = _Pattern.of("xx111000 xx1xxxxx xxxx10")
_ADR = _Pattern.of("0xx10000")
_BR = _Pattern.of("11010110 00011111 000000")
_BRANCH_ON_SCRATCH_REGISTER = _Pattern.of("x01101xx xxxxxxxx xxxxxxxx xxx1000x")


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
    """By a word's high bits, whether any encoding could match. It rules out nearly all words in one pass."""
    width = 32 - _INDEX_SHIFT
    table = np.zeros((2,) * width, bool)
    for mask, value in (*(pattern for _, pattern in _encodings()), _LOAD_LITERAL, _ADR):
        bits = range(31, _INDEX_SHIFT - 1, -1)
        table[tuple(value >> bit & 1 if mask >> bit & 1 else slice(None) for bit in bits)] = True
    return table.ravel()


def classify(words: Words) -> Iterator[tuple[str, Indexes]]:
    """Features, and the indexes of the words that need them."""
    unclaimed = np.ones(len(words), bool)
    for feature, pattern in _encodings():
        found = np.flatnonzero(pattern.matches(words) & unclaimed)
        unclaimed[found] = False
        if feature != NO_FEATURE and len(found):
            yield feature, found


def decode(code: Code) -> Sightings:
    sightings = defaultdict(list)
    marked, bounds = np.array(code.data, np.int64).reshape(-1, 2), function_bounds(code)
    for base, content in code.sections:
        words = np.frombuffer(content, "<u4", len(content) // 4)
        at = _outside(_candidates_in(words), (marked - base) // 4)
        at = _outside(at, _literals(words, at))
        at = _outside(at, _tables(words, at, (bounds - base) // 4))
        for feature, found in classify(words[at]):
            kept = _outside_outline_atomics(words, at[found]) if feature == "lse" else at[found]
            sightings[feature].append(base + 4 * kept)
    return {feature: np.concatenate(parts) for feature, parts in sightings.items()}


def _candidates_in(words: Words) -> Indexes:
    batches = np.array_split(words, len(words) // _BATCH + 1)
    marks = [_candidates()[batch >> _INDEX_SHIFT] & (batch != _PADDING) for batch in batches]
    return np.flatnonzero(np.concatenate(marks))


def _outside(at: Indexes, ranges: Ranges) -> Indexes:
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


def _tables(words: Words, at: Indexes, bounds: Indexes) -> Ranges:
    """What the code takes the address of, up to the next function or return.

    It may be a function, or the first case of a switch: that is jumped to and never indexed.
    """
    adrs = at[_ADR.matches(words[at])]
    following = words.take(adrs[:, None] + np.arange(1, _LOOK_AHEAD), mode="clip")
    is_indexed = _LOAD_INDEXED.matches(following) & (following >> 5 & 31 == words[adrs, None] & 31)
    starts = _targets(words, adrs[is_indexed.any(axis=1) | ~_BR.matches(following).any(axis=1)])
    starts = starts[(starts >= 0) & (starts < len(words)) & ~np.isin(starts, bounds)]
    stops = np.sort(np.concatenate([bounds, np.flatnonzero(words == _RET), [len(words)]]))
    return np.column_stack([starts, stops[np.searchsorted(stops, starts)]])


def _outside_outline_atomics(words: Words, at: Indexes) -> Indexes:
    """The compilers' helpers load a flag into w16, and jump over the LSE instruction if it is clear."""
    return at[~_BRANCH_ON_SCRATCH_REGISTER.matches(words[at - 1])]
