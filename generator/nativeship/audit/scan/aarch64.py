"""Find AArch64 instructions by their bits, in all words at once."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nativeship.audit.formats.model import Code
from nativeship.audit.scan.model import NO_FEATURE, NONSENSE
from nativeship.audit.scan.tally import Addresses, Sightings
from nativeship.facts.load import load

Words: TypeAlias = NDArray[np.uint32]

_INDEX_SHIFT = 10
_BATCH = 1 << 20


class _Pattern(NamedTuple):
    mask: int
    value: int

    @classmethod
    def of(cls, text: str) -> "_Pattern":
        bits = text.replace(" ", "").ljust(32, "x")
        return cls(int(bits.replace("0", "1").replace("x", "0"), 2), int(bits.replace("x", "0"), 2))

    def matches(self, words: Words) -> NDArray[np.bool_]:
        return np.equal(words & self.mask, self.value)


_LOAD_LITERAL = _Pattern.of("xx011x00")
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


def classify(words: Words) -> Iterator[tuple[str, NDArray[np.intp]]]:
    """Features, and the indexes of the words that need them."""
    unclaimed = np.ones(len(words), bool)
    for feature, pattern in _encodings():
        found = np.flatnonzero(pattern.matches(words) & unclaimed)
        unclaimed[found] = False
        if feature != NO_FEATURE and len(found):
            yield feature, found


def decode(code: Code) -> Sightings:
    sightings = defaultdict(list)
    for base, content in code.sections:
        words = np.frombuffer(content, "<u4", len(content) // 4)
        batches = (words[start : start + _BATCH] for start in range(0, len(words), _BATCH))
        at = np.flatnonzero(
            np.concatenate([_candidates()[batch >> _INDEX_SHIFT] for batch in batches] or [[]])
        )
        is_data = np.zeros(len(words), bool)
        for start, end in code.data:
            is_data[max(start - base, 0) // 4 : max(end - base + 3, 0) // 4] = True
        is_data[_literals(words, at[~is_data[at]])] = True
        at = at[~is_data[at]]
        for feature, found in classify(words[at]):
            kept = _outside_outline_atomics(words, at[found]) if feature == "lse" else at[found]
            sightings[feature].append(base + 4 * kept)
        tables = _tables(words, at)
        sightings[NONSENSE].append(np.setdiff1d(base + 4 * tables[~is_data[tables]], code.bounds))
    return {feature: np.concatenate(parts) for feature, parts in sightings.items()}


def _targets(words: Words, at: Addresses) -> Addresses:
    """The words that these loads or ADRs point to."""
    return at + ((words[at] << 8).astype(np.int32) >> 13)


def _literals(words: Words, at: Addresses) -> Addresses:
    """The words of constants that the code loads from among its instructions."""
    loads = at[_LOAD_LITERAL.matches(words[at])]
    size, is_vector = words[loads] >> 30, (words[loads] >> 26 & 1).astype(bool)
    length = np.where(is_vector, 1 << size, np.where(size == 1, 2, 1))
    found = np.concatenate([_targets(words, loads[length > word]) + word for word in range(4)])
    return found[(found >= 0) & (found < len(words))]


def _tables(words: Words, at: Addresses) -> Addresses:
    """Where assembly takes the address of something among its code. A switch does so too, but then jumps."""
    adrs = at[_ADR.matches(words[at])]
    next_few = words.take(adrs[:, None] + np.arange(1, 9), mode="clip")
    found = _targets(words, adrs[~_BR.matches(next_few).any(axis=1)])
    return found[(found >= 0) & (found < len(words))]


def _outside_outline_atomics(words: Words, at: Addresses) -> Addresses:
    """The compilers' helpers load a flag into w16, and jump over the LSE instruction if it is clear."""
    return at[~_BRANCH_ON_SCRATCH_REGISTER.matches(words[at - 1])]
