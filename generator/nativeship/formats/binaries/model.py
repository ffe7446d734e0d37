"""What the readers return, whatever the binary's format."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple, Protocol


class Import(NamedTuple):
    """A symbol that must be there at load time. The file may name its `version`, and its `library`."""

    name: str
    version: str = ""
    library: str = ""


@dataclass(frozen=True, kw_only=True)
class Binary:
    """One architecture's part of a library or a program. Fields are empty where the file does not say."""

    format: str
    arch: str
    system: str
    is_library: bool
    soname: str = ""
    needed: tuple[str, ...] = ()
    rpaths: tuple[str, ...] = ()
    has_runpath: bool = False
    """For ELF: its `rpaths` are a `RUNPATH`, which glibc does not pass on to the libraries that it loads."""
    imports: tuple[Import, ...] = ()
    unlinked: tuple[str, ...] = ()
    """For Mach-O: the imports that the linker found nowhere, and left to `-undefined dynamic_lookup`."""
    exports: frozenset[str] = frozenset()
    weak_exports: frozenset[str] = frozenset()
    libc: str = ""
    minimum: str = ""
    """The system version that it was built for: an Android API level, or a version of macOS or FreeBSD."""
    page_size: int = 0
    has_executable_stack: bool = False
    has_text_relocations: bool = False
    has_writable_code: bool = False
    lacks_sections: bool = False
    static_tls: int = 0
    """For ELF: the bytes of its thread-local variables, if it uses the initial-exec model for any of them."""
    encodings: tuple[str, ...] = ()
    """For ELF: the newer kinds of table that a loader must understand, such as `DT_RELR`."""
    is_signed: bool = False
    """For Mach-O: it has a code signature."""
    is_stripped: bool = False
    """For ELF: it has no table of symbols, and no debug information."""
    arm_version: int = 0
    """For 32-bit Arm: 7 for Armv7."""
    float_abi: str = ""
    """For 32-bit Arm: `hard` or `soft`."""


class Section(NamedTuple):
    """A range of machine code, and the address that it is loaded at."""

    address: int
    content: memoryview

    @property
    def end(self) -> int:
        return self.address + len(self.content)


class Code(NamedTuple):
    """A binary's machine code."""

    sections: Sequence[Section]
    bounds: Collection[int]
    """The addresses where a function is known to start or end."""
    name_at: Callable[[int], str]
    """The name of the function that starts at an address, or an empty string."""
    data: Sequence[tuple[int, int]] = ()
    """The ranges within the sections that the file marks as data."""
    resolvers: int = 0
    """The number of IFUNC resolvers, which the loader calls to choose an implementation for the CPU."""

    @property
    def end(self) -> int:
        return max(each.end for each in self.sections)


class Links(NamedTuple):
    """How a binary's code is entered, and how it refers to its own functions.

    Only ELF files give `slots`, `imports` and `pointer_at`.
    """

    initialisers: Sequence[int]
    """The functions that run when it is loaded."""
    exports: Mapping[int, str]
    """The names of the exported functions, by address."""
    variables: Sequence[range]
    """The ranges of writable memory."""
    tables: Sequence[memoryview]
    """The data that may hold pointers to functions, each stored as `base` plus the function's address."""
    slots: Mapping[int, int]
    """By the address of a pointer, such as a GOT entry, the own function that the loader puts there."""
    base: int = 0
    imports: Mapping[int, str] = MappingProxyType({})
    """By the address of a pointer, the name of the imported function that the loader puts there."""
    pointer_at: Callable[[int], int] = lambda _: 0
    """The address that the loader writes at an address, or 0."""


class Image(Protocol):
    """An open binary. Its code and links are read only when it is scanned."""

    def binary(self) -> Binary: ...

    def code(self) -> Code: ...

    def links(self) -> Links: ...
