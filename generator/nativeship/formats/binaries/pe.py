"""Read PE files: Windows' libraries and programs."""

import re
import weakref
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import pefile

from nativeship.formats.binaries.model import Binary, Code, Image, Import, Links, Section
from nativeship.formats.binaries.view import Content, Damaged, View, require

EXPORTS, IMPORTS, FUNCTIONS, CERTIFICATES, RELOCATIONS, DOTNET = 0, 1, 3, 4, 5, 14
IMAGE_SCN_MEM_EXECUTE, COMIMAGE_FLAGS_ILONLY, UNW_FLAG_CHAININFO = 0x20000000, 1, 4
IMAGE_SCN_MEM_WRITE, IMAGE_SIZEOF_SYMBOL = 0x80000000, 18

_MACHINES = {0x14C: "x86", 0x8664: "x86_64", 0x1C0: "arm", 0x1C2: "arm", 0x1C4: "arm", 0xAA64: "aarch64"}
_ALIGNMENT, _PADDING = 16, re.compile(rb"[\xc3\xcc]\xcc+")


def open_images(content: Content) -> list[Image]:
    image = _Pe(content)
    return [] if image.is_managed() else [image]


class _Pe:
    """An open PE file."""

    def __init__(self, content: Content) -> None:
        self.file = View(memoryview(content))
        try:
            data = bytes(content) if isinstance(content, bytearray) else content
            self.pe = pefile.PE(data=data, fast_load=True)
        except pefile.PEFormatError as error:
            raise Damaged(f"its PE header is not valid ({error.value})") from None
        # Its cycles would keep the file mapped, and Windows cannot move or delete a mapped file.
        weakref.finalize(self, vars(self.pe).clear)
        # pefile is made for malware, and forgives what Windows does not.
        require(
            len(self.pe.sections) == self.pe.FILE_HEADER.NumberOfSections, "it lacks some of its sections"
        )
        for section in self.pe.sections:
            self.file.part(section.PointerToRawData, section.SizeOfRawData, "a section")
        self.file.part(*self._directory(CERTIFICATES), "the signature")
        self._check_symbols()

    def _check_symbols(self) -> None:
        """Detect a cut in the symbols that MinGW puts at the end. Stripping may leave the pointer."""
        start, count = self.pe.FILE_HEADER.PointerToSymbolTable, self.pe.FILE_HEADER.NumberOfSymbols
        ends = [section.PointerToRawData + section.SizeOfRawData for section in self.pe.sections]
        if count and start == max(ends, default=0) < len(self.file):
            names = start + count * IMAGE_SIZEOF_SYMBOL
            (size,) = self.file.read("I", names, "the table of symbols")
            self.file.part(names, size, "the table of names")

    def _directory(self, index: int) -> tuple[int, int]:
        found = self.pe.OPTIONAL_HEADER.DATA_DIRECTORY[index : index + 1]
        return (found[0].VirtualAddress, found[0].Size) if found else (0, 0)

    def _table(self, index: int) -> View:
        return self._at(*self._directory(index))

    def _at(self, address: int, size: int) -> View:
        if not address:
            return self.file.part(0, 0, "a table")
        section = self.pe.get_section_by_rva(address)
        require(section, f"it refers to the address {address:#x}, which is in no section")
        return self.file.part(section.get_offset_from_rva(address), size, "a table")

    def is_managed(self) -> bool:
        """Whether it is a .NET assembly without machine code."""
        header = self._table(DOTNET)
        return bool(header and header.read("I", 16)[0] & COMIMAGE_FLAGS_ILONLY)

    @cached_property
    def _exports(self) -> dict[str, int]:
        """The address of each exported name. pefile is slow at this, and stops after 8,192."""
        if not (table := self._table(EXPORTS)):
            return {}
        own_name, count, named, functions_at, names_at, ordinals_at = table.read("12xI4x5I")
        require(self._at(own_name, 1), "its table of exports is not valid")
        functions = self._at(functions_at, 4 * count)
        if not named:
            return {}
        start = self.pe.get_offset_from_rva(own_name) - own_name
        rows = zip(
            self._at(names_at, 4 * named).rows("I"), self._at(ordinals_at, 2 * named).rows("H"), strict=False
        )
        return {self.file.text(start + name): functions.read("I", 4 * index)[0] for (name,), (index,) in rows}

    def _check_relocations(self) -> None:
        """Detect a file that is mixed from two builds, where the header points at other bytes."""
        relocations, offset = self._table(RELOCATIONS), 0
        while offset < len(relocations):
            page, size = relocations.read("II", offset)
            require(size >= 8 and page < self.pe.OPTIONAL_HEADER.SizeOfImage, "its relocations are not valid")
            offset += size

    def binary(self) -> Binary:
        self._check_relocations()
        self.pe.parse_data_directories([IMPORTS])
        libraries = getattr(self.pe, "DIRECTORY_ENTRY_IMPORT", [])
        require(libraries or not any(self._table(IMPORTS).content), "its table of imports is not valid")
        machine = self.pe.FILE_HEADER.Machine
        return Binary(
            format="PE",
            arch=_MACHINES.get(machine, f"PE machine {machine:#x}"),
            system="windows",
            is_library=self.pe.is_dll(),
            needed=tuple(_text(library.dll) for library in libraries),
            imports=tuple(
                Import(_text(symbol.name), library=_text(library.dll))
                for library in libraries
                for symbol in library.imports
            ),
            exports=frozenset(self._exports),
        )

    def _is_chained(self, unwind_info: int) -> bool:
        return any(byte >> 3 & UNW_FLAG_CHAININFO for byte in self._at(unwind_info, 1).content)

    def _function_bounds(self) -> set[int]:
        """Where functions start and end. On x86-64 one may come in parts, each chained to the one before."""
        table = self._table(FUNCTIONS)
        if _MACHINES.get(self.pe.FILE_HEADER.Machine) != "x86_64":
            return {start for (start,) in table.rows("I4x")}
        parts = list(table.rows("III"))
        chained = {info for info in {info for _, _, info in parts} if self._is_chained(info)}
        continued = {start for start, _, info in parts if info in chained}
        gaps = ((end, start) for (_, end, _), (start, _, _) in pairwise(parts) if start > end + _ALIGNMENT)
        leaves = {address for gap in gaps for address in self._leaf_functions(*gap)}
        return ({address for start, end, _ in parts for address in (start, end)} - continued) | leaves

    def _leaf_functions(self, start: int, end: int) -> Iterator[int]:
        """The functions in a gap of the function table. MSVC aligns each, and pads with `int3`."""
        section = self.pe.get_section_by_rva(start)
        code = self.file.content[section.get_offset_from_rva(start) :][: end - start] if section else b""
        padded = (start + found.end() for found in _PADDING.finditer(code))
        return (address for address in padded if address % _ALIGNMENT == 0)

    def code(self) -> Code:
        names = {address: name for name, address in self._exports.items()}
        sections = [
            Section(part.VirtualAddress, self.file.content[part.PointerToRawData :][: part.Misc_VirtualSize])
            for part in self.pe.sections
            if part.Characteristics & IMAGE_SCN_MEM_EXECUTE and part.SizeOfRawData
        ]
        return Code(sections, [*self._function_bounds(), *names], lambda address: names.get(address, ""))

    def links(self) -> Links:
        # The only initialiser is the entry point: the others are in a table that no header points at.
        data = [part for part in self.pe.sections if not part.Characteristics & IMAGE_SCN_MEM_EXECUTE]
        writable = [part for part in data if part.Characteristics & IMAGE_SCN_MEM_WRITE]
        return Links(
            [self.pe.OPTIONAL_HEADER.AddressOfEntryPoint],
            {address: name for name, address in self._exports.items()},
            [range(part.VirtualAddress, part.VirtualAddress + part.Misc_VirtualSize) for part in writable],
            [self.file.content[part.PointerToRawData :][: part.SizeOfRawData] for part in data],
            {},
            self.pe.OPTIONAL_HEADER.ImageBase,
        )


def _text(name: bytes | None) -> str:
    return (name or b"").decode(errors="replace")
