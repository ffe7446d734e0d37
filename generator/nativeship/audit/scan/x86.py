"""Decode x86-64 code.

The code is cut into lanes of 256 bytes, and numpy runs the state machine of `x86_states` on thousands of
lanes at once. A lane first assumes that it starts with an instruction, and is then corrected from the state
in which the lane before it ends. See `Decoder` for the interface.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nativeship.audit.scan.addresses import Addresses, bounds_in
from nativeship.audit.scan.counting import Matches
from nativeship.audit.scan.model import INVALID, ControlFlow, Instruction
from nativeship.audit.scan.x86_states import (
    FIRST_ZERO,
    INVALID_MOVE,
    START,
    ZEROS,
    Move,
    byte_values,
    moves_of,
)
from nativeship.formats.binaries.model import Section


class Form(NamedTuple):
    """A kind of instruction that holds a 32-bit distance from its own end."""

    pattern: Sequence[str]
    """For each byte before the distance, the values that it may have."""
    constant_size: int = 0
    """The size of the constant that follows the distance."""


CHUNK_SIZE = 1 << 20
RIP_RELATIVE = "05 0d 15 1d 25 2d 35 3d"
"""The ModRM bytes of an operand at `distance(%rip)`."""
CALLS = (Form(["e8 e9"]), Form(["0f", "80-8f"]))
LOADS_OF_ADDRESSES = (Form(["8d", RIP_RELATIVE]),)

_LANE = 256
_FUNCTION_START = 256
"""A flag on a byte, which resets the state machine there."""
_ROW = 2 * _FUNCTION_START
_NOP, _LONGEST_INSTRUCTION = 0x90, 15
_STUB = re.compile(rb"(?:\xf3\x0f\x1e\xfa)?[\x3e\x48\xf2]?\xff\x25(....)", re.DOTALL)
"""`jmp *distance(%rip)`, perhaps after `endbr64` and a prefix."""
_MAX_CORRECTIONS = 16
"""The most rounds of correction. Real code is in step after a few instructions; repetitive data is not."""
_BETWEEN_INSTRUCTIONS = (START, FIRST_ZERO, ZEROS)


class _Tables(NamedTuple):
    """The state machine as arrays. An index is a state's row plus a byte."""

    next_row: NDArray[np.int32]
    feature: NDArray[np.uint8]
    feature_names: list[str]


@cache
def _tables() -> _Tables:
    """Number every state and move that can be reached. `states` grows while the loop runs."""
    states, names = list(_BETWEEN_INSTRUCTIONS), ["", INVALID]
    numbers: dict[Move, int] = {INVALID_MOVE: 0}
    cells: list[int] = []
    for state in states:
        moves = moves_of(state)
        # Many bytes share one Move object, and hashing each would slow the start of every scan.
        by_identity = {id(None): 0}
        for key, move in {id(move): move for move in moves.values()}.items():
            if move not in numbers:
                if move.state not in states:
                    states.append(move.state)
                if move.feature not in names:
                    names.append(move.feature)
            by_identity[key] = numbers.setdefault(move, len(numbers))
        cells += map(by_identity.__getitem__, map(id, map(moves.get, range(256))))
    grid = np.array(cells).reshape(-1, 256)
    moves_at = np.hstack([grid, np.broadcast_to(grid[0], grid.shape)]).ravel()
    rows = np.array([states.index(move.state) * _ROW for move in numbers], np.int32)
    features = np.array([names.index(move.feature) for move in numbers], np.uint8)
    return _Tables(rows[moves_at], features[moves_at], names)


def decode(chunk: Section, bounds: Addresses, data: Addresses) -> Matches:
    """Find the instructions of each feature. An address is that of some byte within the instruction."""
    tables, starts = _tables(), bounds_in(chunk, bounds)
    indexes = _run(_lanes(chunk, starts, data), tables.next_row)
    features = tables.feature.take(indexes, mode="wrap")
    # An instruction that runs into the next function is data, and so may be what follows a cut inside one.
    ends = starts[starts > 0] - 1
    ends = ends[tables.next_row[indexes[ends % _LANE, ends // _LANE]] >= len(_BETWEEN_INSTRUCTIONS) * _ROW]
    ends = ends if 0 in starts[:1] else np.append(ends, 0)
    features[ends % _LANE, ends // _LANE] = tables.feature_names.index(INVALID)
    found = np.flatnonzero(features.ravel() != 0)
    steps, lanes = np.divmod(found, indexes.shape[1])
    addresses, numbers = chunk.address + lanes * _LANE + steps, features.ravel()[found]
    present = np.flatnonzero(np.bincount(numbers))
    return {tables.feature_names[number]: np.sort(addresses[numbers == number]) for number in present}


def _lanes(chunk: Section, starts: Addresses, data: Addresses) -> NDArray[np.uint16]:
    """The machine's input, with one column for each lane. Functions are flagged, and data becomes `nop`."""
    size = len(chunk.content)
    symbols = np.full(size + -size % _LANE, _FUNCTION_START + _NOP, np.uint16)
    symbols[:size] = np.frombuffer(chunk.content, np.uint8)
    symbols[starts] |= _FUNCTION_START
    for start, end in np.clip(data - chunk.address, 0, size).tolist():
        symbols[start:end] = _FUNCTION_START + _NOP
        symbols[end : end + 1] |= _FUNCTION_START
    return np.ascontiguousarray(symbols.reshape(-1, _LANE).T)


def _run(symbols: NDArray[np.uint16], next_row: NDArray[np.int32]) -> NDArray[np.intp]:
    """Run the state machine. For each symbol, the result has the index of its move in the tables."""
    indexes, rows = np.empty(symbols.shape, np.intp), np.zeros(symbols.shape[1], np.int32)
    for step, column in enumerate(symbols):
        next_row.take(np.add(rows, column, out=indexes[step]), out=rows, mode="wrap")
    for _ in range(_MAX_CORRECTIONS):
        if _correct(indexes, symbols, next_row):
            break
    return indexes


def _correct(indexes: NDArray[np.intp], symbols: NDArray[np.uint16], next_row: NDArray[np.int32]) -> bool:
    """Run each lane again from the state in which the one before ends. True if no lane's end has changed."""
    lanes, rows = np.arange(1, symbols.shape[1]), next_row[indexes[-1, :-1]]
    for step, column in enumerate(symbols):
        corrected = rows + column[lanes]
        differs = corrected != indexes[step, lanes]
        lanes, corrected = lanes[differs], corrected[differs]
        if not len(lanes):
            return True
        indexes[step, lanes], rows = corrected, next_row[corrected]
    return False


def instruction_at(section: Section, address: int) -> Instruction:
    offset = address - section.address
    code = section.content[offset : offset + _LONGEST_INSTRUCTION]
    state, feature, flow, distance_at = START, "", ControlFlow.NEXT, 0
    for size, byte in enumerate(code, 1):
        move = moves_of(state).get(byte, INVALID_MOVE)
        state, feature = move.state, move.feature or feature
        flow = flow if move.flow is ControlFlow.NEXT else move.flow
        distance_at = size if move.is_relative else distance_at
        if state is START:
            break
    if not code or state is not START or feature == INVALID:
        return Instruction(1, flow=ControlFlow.TRAP)
    if not distance_at:
        return Instruction(size, feature, flow)
    target = address + size + int.from_bytes(code[distance_at:size][:4], "little", signed=True)
    # A ModRM byte before the distance makes it an operand in memory, and an opcode a place to jump to.
    if code[distance_at - 1] in byte_values(RIP_RELATIVE):
        return Instruction(size, feature, flow, memory=range(target, target + 1))
    return Instruction(size, feature, flow, target)


def slot_of_stub(section: Section, address: int) -> int | None:
    if stub := _STUB.match(section.content, address - section.address):
        return section.address + stub.end() + int.from_bytes(stub[1], "little", signed=True)
    return None


def references(chunk: Section) -> Iterator[Addresses]:
    """The addresses that the code may call, jump to or load with `lea`."""
    return (targets for _, targets in find_forms(chunk, CALLS + LOADS_OF_ADDRESSES))


def find_forms(chunk: Section, forms: Sequence[Form]) -> Iterator[tuple[Addresses, Addresses]]:
    """For each form, where it occurs and what it refers to. Bytes inside other instructions may match too."""
    code = np.frombuffer(chunk.content, np.uint8)
    for pattern, constant in forms:
        room = code[: max(0, len(code) - len(pattern) - 3)]
        at = np.flatnonzero(np.logical_or.reduce([room == value for value in byte_values(pattern[0])]))
        for index, ranges in enumerate(pattern[1:], 1):
            at = at[np.isin(code[at + index], byte_values(ranges))]
        distances = code[at[:, None] + len(pattern) + np.arange(4)].view("<i4").ravel()
        yield chunk.address + at, chunk.address + at + len(pattern) + 4 + constant + distances


def calls(chunk: Section) -> tuple[Addresses, Addresses]:
    """The address of each call or jump, and its target. Bytes inside other instructions may match too."""
    sites, targets = zip(*find_forms(chunk, CALLS), strict=True)
    return np.concatenate(sites), np.concatenate(targets)


def data_references(chunk: Section) -> tuple[Addresses, Addresses]:
    """Where the code may refer to memory, and to which address, give or take the size of a constant."""
    return next(find_forms(chunk, [Form([RIP_RELATIVE])]))
