"""Where x86-64 instructions end, as one regular expression.

The decoders on PyPI either take a Python call for each instruction or have no wheel for Arm hosts.
This skips whole runs of instructions that every CPU has, inside the regular expression engine.
"""

import re
from collections.abc import Callable, Iterable


def byte_values(ranges: str) -> list[int]:
    """The bytes of `00-03 0f`."""
    ends = (part.split("-") for part in ranges.split())
    return [value for pair in ends for value in range(int(pair[0], 16), int(pair[-1], 16) + 1)]


def _among(values: Iterable[int]) -> str:
    return "[" + "".join(f"\\x{value:02x}" for value in values) + "]"


def _of(ranges: str) -> str:
    return _among(byte_values(ranges))


def _where(test: Callable[[int, int, int], bool]) -> str:
    """ModRM or SIB bytes, by their three fields."""
    return _among(byte for byte in range(256) if test(byte >> 6, byte >> 3 & 7, byte & 7))


def _either(*choices: str) -> str:
    return f"(?:{'|'.join(choices)})"


def _extended(*wanted: int) -> str:
    """Looks ahead at a ModRM byte whose middle field is part of the opcode."""
    return f"(?={_where(lambda mod, reg, rm: reg in wanted)})"


_OPERANDS = _either(
    _where(lambda mod, reg, rm: mod == 3 or (mod == 0 and rm not in (4, 5))),
    _where(lambda mod, reg, rm: mod == 1 and rm != 4) + ".",
    _where(lambda mod, reg, rm: mod == 1 and rm == 4) + "..",
    _where(lambda mod, reg, rm: (mod == 2 and rm != 4) or (mod == 0 and rm == 5)) + "....",
    _where(lambda mod, reg, rm: mod == 2 and rm == 4) + ".....",
    _where(lambda mod, reg, rm: mod == 0 and rm == 4)
    + _either(_where(lambda *sib: sib[2] == 5) + "....", "."),
)
_PREFIX = _of("26 2e 36 3e 64-67 f0 f2 f3")
_REX, _REX_W = _of("40-4f"), _of("48-4f")
_TAKE_A_BYTE = _of("70-73 c2 c4-c6")
_NEWER_WITH_A_PREFIX = _of("12 16 2b 78 79 7c 7d b8 bd d0 f0")
_CMPXCHG16B = rf"{_REX_W}\x0f\xc7{_extended(1)}"


def _with_immediate(immediate: str) -> str:
    """The instructions whose constant has four bytes, or two after the prefix 66."""
    extended = rf"{_of('69 81')}|{_of('c7 f7')}{_extended(0)}"
    return f"(?:{extended}){_OPERANDS}{immediate}|{_of('05 0d 15 1d 25 2d 35 3d 68 a9 b8-bf')}{immediate}"


# The most frequent come first. A prefix that changes no length counts as an instruction of its own.
# What only kernels run is left out, so that it shows data.
_PLAIN = _either(
    rf"{_REX}(?!{_of('26 2e 36 3e 40-4f 64-67 b8-bf f0 f2 f3')}|\x0f\xc7)",
    _of("01-03 08-0b 10-13 18-1b 20-23 28-2b 30-33 38-3b 63 84-8b 8d d0-d3 d8-df") + _OPERANDS,
    _of("04 0c 14 1c 24 2c 34 3c 6a 70-7f a8 b0-b7 cd e2 e3 eb") + ".",
    r"\x0f"
    + _either(
        _of("80-8f") + "....",
        _of("01 0d 10-1f 28-2f 40-6f 74-76 7e 7f 90-9f a3 a5 ab ad-b1 b3 b6 b7 b9 bb-c1 c3 c7 d1-ef f1-fe")
        + _OPERANDS,
        _of("70-73 a4 ac ba c2 c4-c6") + _OPERANDS + ".",
        _of("05 0b 31 77 c8-cf"),
    ),
    _of("50-5f 90-99 9b-9f a4-a7 aa-af c3 c9 cc f4 f5 f8 f9 fc fd"),
    _of("e8 e9") + "....",
    _of("6b 80 83 c0 c1") + _OPERANDS + ".",
    rf"\xff{_extended(0, 1, 2, 4, 6)}{_OPERANDS}",
    _with_immediate("...."),
    f"{_of('c6 f6')}{_extended(0)}{_OPERANDS}.",
    rf"{_of('f6 f7')}{_extended(2, 3, 4, 5, 6, 7)}{_OPERANDS}",
    rf"\x66{_PREFIX}{{0,3}}{_of('40-47')}?(?:{_with_immediate('..')})",
    rf"(?!{_of('66 f2 f3')}{_PREFIX}{{0,3}}{_REX}?\x0f(?:[\x38\x3a]|{_NEWER_WITH_A_PREFIX})){_PREFIX}",
    f"{_REX_W}{_of('b8-bf')}.{{8}}|{_of('40-47')}(?={_of('b8-bf')})",
    rf"(?!{_CMPXCHG16B}){_REX}(?=\x0f)",
    rf"(?:\x8f{_extended(0)}|\xfe{_extended(0, 1)}|\x00(?!\x00)){_OPERANDS}",
    rf"{_of('a0-a3')}.{{8}}|\xc2..|\xc6\xf8.|\xc7\xf8....|\x00{{1,64}}\Z",
)


def _vector(map_byte: Callable[[int], str], further: str) -> str:
    """After C4 or 62: the byte that names the opcode map, `further` bytes of the prefix, and the rest."""
    return _either(
        f"{map_byte(1)}{further}{_FIRST_MAP}",
        f"{map_byte(3)}{further}.{_OPERANDS}.",
        f"{_either(*map(map_byte, (2, 5, 6)))}{further}.{_OPERANDS}",
    )


_FIRST_MAP = _either(r"\x77", f"{_TAKE_A_BYTE}{_OPERANDS}.", f".{_OPERANDS}")
_NEWER = _either(
    rf"\xc5.{_FIRST_MAP}",
    r"\xc4" + _vector(lambda number: _among(range(number, 256, 32)), "."),
    r"\x62" + _vector(lambda number: _among(range(number, 256, 16)), _where(lambda *byte: byte[2] > 3) + "."),
    rf"{_PREFIX}{{0,4}}{_REX}?\x0f(?:\x38.{_OPERANDS}|\x3a.{_OPERANDS}.|\xa2|\x78...)",
    rf"{_PREFIX}{{1,4}}{_REX}?\x0f{_NEWER_WITH_A_PREFIX}{_OPERANDS}",
    _CMPXCHG16B + _OPERANDS,
)

TOKEN = re.compile(rf"{_PLAIN}{{1,500}}|({_NEWER})|(.)\2{{0,255}}".encode(), re.DOTALL)
"""A run of instructions that every x86-64 has; in group 1 a newer one; in group 2 a stray byte."""
