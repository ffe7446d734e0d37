"""What the audit knows of a binary, whatever its format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol


class Import(NamedTuple):
    """A symbol that must be there at load time. ELF may name the `version` and the library that has it."""

    name: str
    version: str = ""
    library: str = ""


@dataclass(frozen=True, kw_only=True)
class Binary:
    """One architecture's part of a file. Fields are empty where the file does not say."""

    format: str
    arch: str
    system: str
    is_library: bool
    soname: str = ""
    needed: tuple[str, ...] = ()
    rpaths: tuple[str, ...] = ()
    imports: tuple[Import, ...] = ()
    libc: str = ""
    api: int = 0
    macos: str = ""
    page_size: int = 0


class Section(NamedTuple):
    address: int
    content: memoryview


class Code(NamedTuple):
    """`bounds` are the sorted addresses where a function is known to start or end.

    `data` holds the ranges within the sections that the file itself marks as no code.
    `resolvers` counts the functions that the loader calls to choose an implementation for the CPU.
    """

    sections: Sequence[Section]
    bounds: Sequence[int]
    name_at: Callable[[int], str]
    data: Sequence[tuple[int, int]] = ()
    resolvers: int = 0


class Image(Protocol):
    """An open binary. Its code is read only when it is to be scanned."""

    def binary(self) -> Binary: ...

    def code(self) -> Code: ...
