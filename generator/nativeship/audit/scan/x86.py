"""Decode x86-64 code.

numpy runs the state machine on thousands of lanes of the code at once. A lane first assumes that it starts
with an instruction, and is then corrected from the state in which the lane before it ends.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nativeship.audit.scan.model import INVALID, ControlFlow, Instruction
from nativeship.audit.scan.tally import Addresses, Sightings, bounds_in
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

PIECE_SIZE = 1 << 20
RIP_RELATIVE = "05 0d 15 1d 25 2d 35 3d"
CALLS = ((["e8 e9"], 0), (["0f", "80-8f"], 0))
LOADS_OF_ADDRESSES = ((["8d", RIP_RELATIVE], 0),)

_LANE = 256
_FUNCTION_START = 256
"""Added to a byte, it makes the machine start afresh there."""
_ROW = 2 * _FUNCTION_START
_NOP, _LONGEST_INSTRUCTION = 0x90, 15
_STUB = re.compile(rb"(?:\xf3\x0f\x1e\xfa)?[\x3e\x48\xf2]?\xff\x25(....)", re.DOTALL)
"""`jmp *distance(%rip)`, perhaps after `endbr64` and a prefix."""
_CORRECTIONS = 16
"""Real code falls into step within a few instructions. Only repetitive data takes more rounds."""
_BETWEEN_INSTRUCTIONS = (START, FIRST_ZERO, ZEROS)


class _Tables(NamedTuple):
    """The state machine as arrays. An index is a state's row plus a byte."""

    next_row: NDArray[np.int32]
    feature: NDArray[np.uint8]
    feature_names: list[str]


@cache
def _tables() -> _Tables:
    states, names = list(_BETWEEN_INSTRUCTIONS), ["", INVALID]
    numbers: dict[Move, int] = {INVALID_MOVE: 0}
    cells: list[int] = []
    for state in states:
        moves = moves_of(state)
        by_identity = {id(None): 0}
        for key, move in {id(move): move for move in moves.values()}.items():
            if move not in numbers:
                states += [] if move.state in states else [move.state]
                names += [] if move.feature in names else [move.feature]
            by_identity[key] = numbers.setdefault(move, len(numbers))
        cells += map(by_identity.__getitem__, map(id, map(moves.get, range(256))))
    grid = np.array(cells).reshape(-1, 256)
    moves_at = np.hstack([grid, np.broadcast_to(grid[0], grid.shape)]).ravel()
    rows = np.array([states.index(move.state) * _ROW for move in numbers], np.int32)
    features = np.array([names.index(move.feature) for move in numbers], np.uint8)
    return _Tables(rows[moves_at], features[moves_at], names)


def decode(piece: Section, bounds: Addresses, data: Addresses) -> Sightings:
    """Each address is that of a byte within the instruction. `data` has rows of a start and an end."""
    tables, size, starts = _tables(), len(piece.content), bounds_in(piece, bounds)
    symbols = np.full(size + -size % _LANE, _FUNCTION_START + _NOP, np.uint16)
    symbols[:size] = np.frombuffer(piece.content, np.uint8)
    symbols[starts] |= _FUNCTION_START
    for start, end in np.clip(data - piece.address, 0, size).tolist():
        symbols[start:end] = _FUNCTION_START + _NOP
        symbols[end : end + 1] |= _FUNCTION_START
    indexes = _run(np.ascontiguousarray(symbols.reshape(-1, _LANE).T), tables.next_row)
    features = tables.feature.take(indexes, mode="wrap")
    # An instruction that runs into the next function is data, and so may be what follows a cut inside one.
    ends = starts[starts > 0] - 1
    ends = ends[tables.next_row[indexes[ends % _LANE, ends // _LANE]] >= len(_BETWEEN_INSTRUCTIONS) * _ROW]
    ends = ends if 0 in starts[:1] else np.append(ends, 0)
    features[ends % _LANE, ends // _LANE] = tables.feature_names.index(INVALID)
    found = np.flatnonzero(features.ravel() != 0)
    steps, lanes = np.divmod(found, indexes.shape[1])
    addresses, numbers = piece.address + lanes * _LANE + steps, features.ravel()[found]
    present = np.flatnonzero(np.bincount(numbers))
    return {tables.feature_names[number]: np.sort(addresses[numbers == number]) for number in present}


def _run(symbols: NDArray[np.uint16], next_row: NDArray[np.int32]) -> NDArray[np.intp]:
    """The index into the tables for each symbol. Both have a row for each step and a column per lane."""
    indexes, rows = np.empty(symbols.shape, np.intp), np.zeros(symbols.shape[1], np.int32)
    for step, column in enumerate(symbols):
        next_row.take(np.add(rows, column, out=indexes[step]), out=rows, mode="wrap")
    for _ in range(_CORRECTIONS):
        lanes, rows = np.arange(1, symbols.shape[1]), next_row[indexes[-1, :-1]]
        for step, column in enumerate(symbols):
            corrected = rows + column[lanes]
            differs = corrected != indexes[step, lanes]
            lanes, corrected = lanes[differs], corrected[differs]
            if not len(lanes):
                break
            indexes[step, lanes], rows = corrected, next_row[corrected]
        else:
            continue
        break
    return indexes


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
    """The pointer that a stub of the procedure linkage table jumps through."""
    if stub := _STUB.match(section.content, address - section.address):
        return section.address + stub.end() + int.from_bytes(stub[1], "little", signed=True)
    return None


def references(piece: Section) -> Iterator[Addresses]:
    """The addresses that the code may call, jump to or load with `lea`."""
    return (targets for _, targets in relative_operands(piece, CALLS + LOADS_OF_ADDRESSES))


def relative_operands(
    piece: Section, forms: Sequence[tuple[Sequence[str], int]]
) -> Iterator[tuple[Addresses, Addresses]]:
    """Where each form occurs, and what it refers to. Bytes inside other instructions may match too.

    A form is the bytes that precede a 32-bit distance, and the size of the constant that follows it.
    """
    code = np.frombuffer(piece.content, np.uint8)
    for pattern, constant in forms:
        room = code[: max(0, len(code) - len(pattern) - 3)]
        at = np.flatnonzero(np.logical_or.reduce([room == value for value in byte_values(pattern[0])]))
        for index, ranges in enumerate(pattern[1:], 1):
            at = at[np.isin(code[at + index], byte_values(ranges))]
        distances = code[at[:, None] + len(pattern) + np.arange(4)].view("<i4").ravel()
        yield piece.address + at, piece.address + at + len(pattern) + 4 + constant + distances


def calls(piece: Section) -> tuple[Addresses, Addresses]:
    """The address of each call or jump, and its target. Bytes inside other instructions may match too."""
    sites, targets = zip(*relative_operands(piece, CALLS), strict=True)
    return np.concatenate(sites), np.concatenate(targets)


def data_references(piece: Section) -> tuple[Addresses, Addresses]:
    """Where the code may refer to memory, and to which address, give or take the size of a constant."""
    return next(relative_operands(piece, [([RIP_RELATIVE], 0)]))
