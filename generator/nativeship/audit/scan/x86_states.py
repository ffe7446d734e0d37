"""The syntax of x86-64 instructions, as a state machine that reads one byte at a time.

The decoders on PyPI either take a Python call for each instruction or have no wheel for Arm hosts.
Source: the opcode maps in volume 2 of Intel's manual. Privileged instructions count as invalid: in a
library they can only be data.
"""

from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple, TypeAlias

from nativeship.audit.scan.model import AVX_TEST, INVALID, NO_FEATURE, ControlFlow
from nativeship.facts.load import load

State: TypeAlias = tuple[Hashable, ...]
"""A state, as the function that lists its moves followed by that function's arguments."""


class Move(NamedTuple):
    """The transition for one byte. `is_relative` says that a distance from the instruction's end is next."""

    state: State
    feature: str = ""
    flow: ControlFlow = ControlFlow.NEXT
    is_relative: bool = False


Moves: TypeAlias = dict[int, Move]
"""A state's transitions, by byte. Any other byte is invalid."""

_PREFIXES = ("", "66", "f3", "f2")
_MAPS = {1: "0f", 2: "0f38", 3: "0f3a", 5: "map5", 6: "map6"}
_OPCODES_WITH_IMM8 = "70-73 c2 c4-c6"
_ANY = "00-ff"


@cache
def byte_values(ranges: str) -> list[int]:
    """The values that a text such as `00-03 0f` lists."""
    ends = (part.split("-") for part in ranges.split())
    return [value for pair in ends for value in range(int(pair[0], 16), int(pair[-1], 16) + 1)]


def _on(ranges: str, state: State, flow: ControlFlow = ControlFlow.NEXT, is_relative: bool = False) -> Moves:
    """The same move for each of these bytes."""
    return dict.fromkeys(byte_values(ranges), Move(state, "", flow, is_relative))


def _skip(count: int) -> State:
    """The state in which the instruction ends after `count` more bytes."""
    return (_constant, count) if count else START


def _constant(count: int) -> Moves:
    return _on(_ANY, _skip(count - 1))


@cache
def _operands(constant: int) -> Moves:
    """The ModRM byte, in an instruction that ends with a constant of this size."""
    moves: Moves = {}
    for mod, rm in ((mod, rm) for mod in range(4) for rm in range(8)):
        is_relative, has_sib = (mod, rm) == (0, 5), rm == 4 and mod != 3
        rest = constant + has_sib + (4 if is_relative else (0, 1, 4, 0)[mod])
        move = Move((_sib, constant) if has_sib and not mod else _skip(rest), is_relative=is_relative)
        moves |= dict.fromkeys(range(mod << 6 | rm, mod + 1 << 6, 8), move)
    return moves


def _sib(constant: int) -> Moves:
    return _on(_ANY, _skip(constant)) | dict.fromkeys(range(5, 256, 8), Move(_skip(constant + 4)))


def _group(*constants: int | None) -> Moves:
    """A ModRM byte whose reg field extends the opcode. By reg, `constants` has the constant's size."""
    sizes = {field: size for field, size in enumerate(constants) if size is not None}
    return {byte: _operands(sizes[byte >> 3 & 7])[byte] for byte in range(256) if byte >> 3 & 7 in sizes}


def _move_constant(constant: int) -> Moves:
    """After C6 or C7, which also start xabort and xbegin."""
    return _group(constant) | _on("f8", _skip(constant))


def _indirect() -> Moves:
    """After FF."""
    flows, moves = {2: ControlFlow.CALL, 4: ControlFlow.JUMP}, _group(0, 0, 0, None, 0, None, 0)
    return {
        byte: move._replace(flow=flows.get(byte >> 3 & 7, ControlFlow.NEXT)) for byte, move in moves.items()
    }


def _wide_exchange() -> Moves:
    """After REX.W 0F C7, where one opcode is cmpxchg16b."""
    moves = _operands(0)
    return moves | {byte: move._replace(feature="cx16") for byte, move in moves.items() if byte >> 3 & 7 == 1}


def _system_group() -> Moves:
    """After 0F 01, where one opcode is xgetbv."""
    return _operands(0) | {0xD0: Move(START, AVX_TEST)}


def _first_zero() -> Moves:
    return _operands(0) | _on("00", ZEROS)


def _zeros() -> Moves:
    """Zeros are padding if they reach the next function, and data otherwise."""
    return {byte: move._replace(feature=INVALID) for byte, move in _start().items()} | _on("00", ZEROS)


def _start() -> Moves:
    return _opcode("", False, 0) | _on("00", FIRST_ZERO) | _vector_prefixes()


def _vector_prefixes() -> Moves:
    return (
        _on("c5", (_vex_last, 1))
        | _on("c4", (_map_number, 32, _vex_last))
        | _on("62", (_map_number, 16, _evex))
    )


def _opcode(prefix: str, is_short: bool, rex: int) -> Moves:
    """The first opcode byte, or another prefix.

    `prefix` is the mandatory prefix so far, and `is_short` says that 66 has made constants 16 bits wide.
    `rex` is 0 without a REX prefix, 8 for one with W, and else 1.
    """
    size = 2 if is_short and rex != 8 else 4
    moves = (
        _on("00-03 08-0b 10-13 18-1b 20-23 28-2b 30-33 38-3b 63 84-8b 8d d0-d3 d8-df", (_operands, 0))
        | _on("6b 80 83 c0 c1", (_operands, 1))
        | _on("69 81", (_operands, size))
        | _on("50-5f 90-99 9b-9f a4-a7 aa-af c9 f5 f8 f9 fc fd", START)
        | _on("04 0c 14 1c 24 2c 34 3c 6a a8 b0-b7", _skip(1))
        | _on("05 0d 15 1d 25 2d 35 3d 68 a9", _skip(size))
        | _on("b8-bf", _skip(8 if rex == 8 else size))
        | _on("a0-a3", _skip(8))
        | _on("70-7f e2 e3", _skip(1), ControlFlow.BRANCH, True)
        | _on("eb", _skip(1), ControlFlow.JUMP, True)
        | _on("e9", _skip(4), ControlFlow.JUMP, True)
        | _on("e8", _skip(4), ControlFlow.CALL, True)
        | _on("c3", START, ControlFlow.RETURN)
        | _on("c2", _skip(2), ControlFlow.RETURN)
        | _on("cc f4", START, ControlFlow.TRAP)
        | _on("cd", _skip(1), ControlFlow.TRAP)
        | _on("c6", (_move_constant, 1))
        | _on("c7", (_move_constant, size))
        | _on("f6", (_group, 1, None, 0, 0, 0, 0, 0, 0))
        | _on("f7", (_group, size, None, 0, 0, 0, 0, 0, 0))
        | _on("8f", (_group, 0))
        | _on("fe", (_group, 0, 0))
        | _on("ff", (_indirect,))
        | _on("0f", (_escaped, prefix, rex == 8))
    )
    if not rex:
        moves |= _on("26 2e 36 3e 64 65 67 f0", (_opcode, prefix, is_short, 0))
        moves |= _on("66", (_opcode, prefix or "66", True, 0))
        moves |= _on("f2", (_opcode, "f2", is_short, 0)) | _on("f3", (_opcode, "f3", is_short, 0))
        moves |= _on("40-47", (_opcode, prefix, is_short, 1)) | _on("48-4f", (_opcode, prefix, is_short, 8))
    # Assemblers pad with segment prefixes, which may precede VEX too.
    return moves if rex or prefix else moves | _vector_prefixes()


def _escaped(prefix: str, is_wide: bool) -> Moves:
    """After 0F."""
    return (
        _on(
            "0d 10-1f 28-2f 40-6f 74-76 7e 7f 90-9f a3 a5 ab ad-b1 b3 b6 b7 b9 bb-c1 c3 d1-ef f1-fe",
            (_operands, 0),
        )
        | _on(f"{_OPCODES_WITH_IMM8} a4 ac ba", (_operands, 1))
        | _on("80-8f", _skip(4), ControlFlow.BRANCH, True)
        | _on("05 31 77 c8-cf", START)
        | _on("01", (_system_group,))
        | _on("0b", START, ControlFlow.TRAP)
        | _on("38", (_feature_opcodes, ("legacy",), prefix, "0f38"))
        | _on("3a", (_feature_opcodes, ("legacy",), prefix, "0f3a"))
        | _feature_opcodes(("legacy",), prefix, "0f")
        | _on("c7", (_wide_exchange,) if is_wide else (_operands, 0))
    )


def _map_number(period: int, following: Callable[[int], Moves]) -> Moves:
    return {byte: Move((following, number)) for number in _MAPS for byte in range(number, 256, period)}


def _vex_last(number: int) -> Moves:
    encodings = {0: ("vex",), 4: ("vex", "vex256")}
    moves = [
        Move((_feature_opcodes, encodings[low & 4], _PREFIXES[low & 3], _MAPS[number])) for low in range(8)
    ]
    return {byte: moves[byte & 7] for byte in range(256)}


def _evex(number: int) -> Moves:
    moves = [Move((_evex_last, prefix, number)) for prefix in _PREFIXES]
    return {byte: moves[byte & 3] for byte in range(256) if byte & 4}


def _evex_last(prefix: str, number: int) -> Moves:
    return _on(_ANY, (_feature_opcodes, ("evex",), prefix, _MAPS[number]))


def _feature_opcodes(encodings: tuple[str, ...], prefix: str, opcode_map: str) -> Moves:
    """The opcodes that `x86_64.yaml` lists. A later encoding, or an entry with the prefix, wins."""
    endings: dict[int, State] = {}
    if opcode_map == "0f":
        endings = dict.fromkeys(byte_values(_OPCODES_WITH_IMM8), (_operands, 1)) | {0x77: START, 0xA2: START}
        endings |= {0x78: _skip(3)} if encodings == ("legacy",) else {}
    usual = (_operands, int(opcode_map == "0f3a"))
    moves: Moves = {}
    for form in (f"{name} {rest}" for name in encodings for rest in (opcode_map, f"{prefix} {opcode_map}")):
        for feature, forms in load("x86_64").items():
            if opcodes := byte_values(forms.get(form, "")):
                move = Move(usual, "" if feature == NO_FEATURE else feature)
                moves |= {
                    byte: move._replace(state=endings[byte]) if byte in endings else move for byte in opcodes
                }
    return moves


START: State = (_start,)
FIRST_ZERO: State = (_first_zero,)
ZEROS: State = (_zeros,)
INVALID_MOVE = Move(START, INVALID)


@cache
def moves_of(state: State) -> Moves:
    function, *arguments = state
    assert callable(function)
    moves: Moves = function(*arguments)
    return moves
