"""The code of a 64-bit little-endian ELF file. Its tables can have millions of rows, so numpy reads them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nativeship.formats.binaries.elf import (
    DT_RELA,
    DT_RELASZ,
    PF_W,
    PF_X,
    PT_GNU_EH_FRAME,
    PT_LOAD,
    SHT_DYNSYM,
    SHT_SYMTAB,
    STB_GLOBAL,
    Elf,
)
from nativeship.formats.binaries.model import Code, Links, Section
from nativeship.formats.binaries.view import View

SHT_PROGBITS, SHF_EXECINSTR = 1, 4
STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_GNU_IFUNC = 0, 1, 2, 10
DT_PLTRELSZ, DT_JMPREL, DT_INIT_ARRAY, DT_INIT_ARRAYSZ = 2, 23, 25, 27

_SEARCH_TABLE_ENCODINGS = (1, 0x1B, 0x03, 0x3B)
_SYMBOL = np.dtype(
    [
        ("name", "<u4"),
        ("info", "u1"),
        ("other", "u1"),
        ("section", "<u2"),
        ("address", "<i8"),
        ("size", "<i8"),
    ]
)
_RELOCATION = np.dtype([("address", "<i8"), ("kind", "<u4"), ("symbol", "<u4"), ("addend", "<i8")])


def _rows(table: View, layout: np.dtype[Any]) -> NDArray[Any]:
    return np.frombuffer(table.content, layout, len(table) // layout.itemsize)


def read_code(elf: Elf) -> Code:
    sections, unwound = dict(_executable(elf)), _unwound_functions(elf)
    tables = {part.kind: part for part in elf.sections if part.link < len(elf.sections)}
    table = tables.get(SHT_SYMTAB) or tables.get(SHT_DYNSYM)
    if not table:
        return Code(list(sections.values()), unwound, lambda _: "")
    names = elf.sections[table.link]
    strings = elf.file.part(names.offset, names.size, "the table of names")
    symbols = _rows(elf.file.part(table.offset, table.size, "its symbols"), _SYMBOL)
    symbols = symbols[np.isin(symbols["section"], list(sections))]
    kinds = symbols["info"] & 15
    functions = symbols[(kinds == STT_FUNC) | ((symbols["info"] >> 4 == STB_GLOBAL) & (kinds != STT_OBJECT))]
    functions = functions[np.argsort(functions["address"], kind="stable")]
    starts = functions["address"].copy()

    def name_at(address: int) -> str:
        index = np.searchsorted(starts, address, side="right") - 1
        return strings.text(int(functions["name"][index])) if index >= 0 and starts[index] == address else ""

    objects = symbols[kinds == STT_OBJECT][["address", "size"]].tolist()
    data = [(address, address + size) for address, size in objects]
    data += _marked_data(symbols[kinds == STT_NOTYPE], strings, list(sections.values()))
    bounds = np.concatenate([unwound, starts, starts + functions["size"]])
    return Code(list(sections.values()), bounds, name_at, data, int(np.sum(kinds == STT_GNU_IFUNC)))


def _executable(elf: Elf) -> Iterator[tuple[int, Section]]:
    """The sections with code, by their index. In a file without sections, the segments with code."""
    for index, section in enumerate(elf.sections):
        if section.kind == SHT_PROGBITS and section.flags & SHF_EXECINSTR and section.size:
            yield (
                index,
                Section(section.address, elf.file.part(section.offset, section.size, "its code").content),
            )
    for index, segment in enumerate([] if elf.sections else elf.segments):
        if segment.kind == PT_LOAD and segment.flags & PF_X and segment.size:
            yield (
                index,
                Section(segment.address, elf.file.part(segment.offset, segment.size, "its code").content),
            )


def _unwound_functions(elf: Elf) -> NDArray[np.int64]:
    """Where functions start, by the unwinder's search table, which stripping leaves in."""
    table = elf.first(PT_GNU_EH_FRAME)
    if table is None or table.read("4B") != _SEARCH_TABLE_ENCODINGS:
        return np.empty(0, np.int64)
    base = next(segment.address for segment in elf.segments if segment.kind == PT_GNU_EH_FRAME)
    (count,) = table.read("I", 8)
    entries = _rows(table.part(12, 8 * count, "the unwinding table"), np.dtype("<i4"))
    starts: NDArray[np.int64] = entries[::2] + np.uint64(base).astype(np.int64)
    return starts


def _marked_data(labels: NDArray[Any], strings: View, sections: list[Section]) -> list[tuple[int, int]]:
    """The ranges of data among the code. On Arm, a symbol `$d` marks data up to the next `$x`."""
    names = {name: strings.text(name) for name in np.unique(labels["name"]).tolist()}
    marks = [
        (address, not names[name].startswith("$d"))
        for name, address in labels[["name", "address"]].tolist()
        if names[name].startswith("$")
    ]
    marks += [(part.end, True) for part in sections]
    return [(start, end) for (start, is_code), (end, _) in pairwise(sorted(marks)) if not is_code]


def read_links(elf: Elf) -> Links:
    symbols = _rows(elf.symbol_table, _SYMBOL)
    is_function = (symbols["section"] != 0) & (symbols["info"] & 15 == STT_FUNC)
    tables = [_table(elf, DT_RELA, DT_RELASZ), _table(elf, DT_JMPREL, DT_PLTRELSZ)]
    relocations = [_rows(table, _RELOCATION) for table in tables]
    slots: dict[int, int] = {}
    for rows in relocations:
        own = rows[np.isin(rows["symbol"], np.flatnonzero(is_function))]
        slots.update(zip(own["address"].tolist(), symbols["address"][own["symbol"]].tolist(), strict=True))
    exports = symbols[is_function][["address", "name"]].tolist()
    stubs = relocations[1][np.isin(relocations[1]["symbol"], np.flatnonzero(symbols["section"] == 0))]
    imports = zip(stubs["address"].tolist(), symbols["name"][stubs["symbol"]].tolist(), strict=True)
    writable = [part for part in elf.segments if part.kind == PT_LOAD and part.flags & PF_W]

    def pointer_at(address: int) -> int:
        addends = relocations[0]["addend"][relocations[0]["address"] == address]
        return slots.get(address) or (int(addends[0]) if len(addends) else 0)

    return Links(
        _initialisers(elf, relocations[0], slots),
        {address: elf.strings.text(name) for address, name in exports},
        [range(part.address, part.address + part.memory_size) for part in writable],
        [tables[0].content, *(elf.file.content[part.offset :][: part.size] for part in writable)],
        slots,
        imports={address: elf.strings.text(name) for address, name in imports},
        pointer_at=pointer_at,
    )


def _table(elf: Elf, address_tag: int, size_tag: int) -> View:
    size = elf.tags.get(size_tag, 0) if address_tag in elf.tags else 0
    return (elf.at(elf.tags[address_tag]) if size else elf.file).part(0, size, "a table")


def _initialisers(elf: Elf, relocations: NDArray[Any], slots: dict[int, int]) -> list[int]:
    """The functions in DT_INIT_ARRAY. LLVM's linker leaves zeros there, and the addresses in relocations."""
    array, start = _table(elf, DT_INIT_ARRAY, DT_INIT_ARRAYSZ), elf.tags.get(DT_INIT_ARRAY, 0)
    if not array:
        return []
    inside = relocations[(relocations["address"] >= start) & (relocations["address"] < start + len(array))]
    addends = dict(inside[["address", "addend"]].tolist())
    stored = {start + 8 * index: address for index, (address,) in enumerate(array.rows("q"))}
    return [slots.get(slot) or addends.get(slot) or address for slot, address in stored.items()]
