"""Find x86-64 instructions by decoding each function from its start."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from nativeship.audit.scan.model import NO_FEATURE, NONSENSE
from nativeship.audit.scan.tally import Sightings
from nativeship.audit.scan.x86_syntax import TOKEN, byte_values
from nativeship.facts.load import load
from nativeship.formats.binaries.model import Code, Section

_VEX2, _VEX3, _EVEX = 0xC5, 0xC4, 0x62
_PREFIXES = ("", "66", "f3", "f2")
_MAPS = {1: "0f", 2: "0f38", 3: "0f3a", 5: "map5", 6: "map6"}


@cache
def _features() -> dict[tuple[str, int], str]:
    return {
        (form, opcode): feature
        for feature, forms in load("x86_64").items()
        for form, opcodes in forms.items()
        for opcode in byte_values(opcodes)
    }


def _fields(instruction: bytes) -> tuple[list[str], str, str, int]:
    """Its encodings, the more exact first; its mandatory prefix; its opcode map; its opcode."""
    if instruction[0] == _EVEX:
        return ["evex"], _PREFIXES[instruction[2] & 3], _MAPS[instruction[1] & 7], instruction[4]
    if instruction[0] in (_VEX2, _VEX3):
        last, number = (1, 1) if instruction[0] == _VEX2 else (2, instruction[1] & 7)
        encodings = ["vex256", "vex"] if instruction[last] & 4 else ["vex"]
        return encodings, _PREFIXES[instruction[last] & 3], _MAPS[number], instruction[last + 1]
    prefixes, _, rest = instruction.partition(b"\x0f")
    prefix = next((f"{byte:x}" for byte in b"\xf2\xf3\x66" if byte in prefixes), "")
    if rest[0] in b"\x38\x3a":
        return ["legacy"], prefix, f"0f{rest[0]:x}", rest[1]
    return ["legacy"], prefix, "0f", rest[0]


@lru_cache(maxsize=1 << 16)
def _classify(instruction: bytes) -> str:
    encodings, prefix, opcode_map, opcode = _fields(instruction)
    for encoding in encodings:
        for form in (f"{encoding} {prefix} {opcode_map}", f"{encoding} {opcode_map}"):
            if feature := _features().get((form, opcode)):
                return feature
    return NONSENSE


def notable(content: memoryview, start: int, end: int) -> Iterator[tuple[int, str]]:
    """The offset of all that is not an instruction of every x86-64, and what it is."""
    for token in TOKEN.finditer(content, start, end):
        if token.lastindex:
            yield token.start(), _classify(token[1]) if token[1] else NONSENSE


def decode(code: Code) -> Sightings:
    sightings: dict[str, array[int]] = defaultdict(lambda: array("q"))
    for section in code.sections:
        for start, end in _stretches(code, section):
            for offset, name in notable(section.content, start, end):
                sightings[name].append(section.address + offset)
    return {name: np.array(found, np.int64) for name, found in sightings.items() if name != NO_FEATURE}


def _stretches(code: Code, section: Section) -> Iterator[tuple[int, int]]:
    """The offsets between which to decode: from bound to bound, around what is marked as data."""
    first, last = section.address, section.address + len(section.content)
    data = {start: end for start, end in code.data if first <= start < last}
    inside = code.bounds[bisect_right(code.bounds, first) : bisect_left(code.bounds, last)]
    data_end = first
    for start, end in pairwise(sorted({first, last, *inside, *data})):
        data_end = max(data_end, data.get(start, first))
        if data_end < end:
            yield max(start, data_end) - first, end - first
