"""ELF, as the dynamic linker sees it. pyelftools is too slow for tables of 100,000 symbols."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from nativeship.formats.binaries.model import Binary, Code, Image, Import, Section
from nativeship.formats.binaries.view import MAX_ENTRIES, Content, Damaged, View, require

MAGIC = b"\x7fELF"

ET_EXEC, ET_DYN = 2, 3
PT_LOAD, PT_DYNAMIC, PT_INTERP, PT_NOTE, PT_GNU_EH_FRAME = 1, 2, 3, 4, 0x6474E550
SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_NOBITS, SHT_DYNSYM = 1, 2, 3, 8, 11
DT_NEEDED, DT_HASH, DT_STRTAB, DT_SYMTAB, DT_STRSZ = 1, 4, 5, 6, 10
DT_SONAME, DT_RPATH, DT_RUNPATH = 14, 15, 29
DT_GNU_HASH, DT_VERSYM, DT_VERNEED = 0x6FFFFEF5, 0x6FFFFFF0, 0x6FFFFFFE
STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_GNU_IFUNC, STB_GLOBAL = 0, 1, 2, 10, 1
PF_X, SHF_EXECINSTR, VER_FLG_WEAK = 1, 4, 2

_MACHINES = {
    (3, 32, "<"): "x86",
    (21, 64, "<"): "ppc64le",
    (21, 64, ">"): "ppc64",
    (22, 64, ">"): "s390x",
    (40, 32, "<"): "arm",
    (62, 64, "<"): "x86_64",
    (183, 64, "<"): "aarch64",
    (243, 64, "<"): "riscv64",
}
_OTHER_SYSTEMS = {2: "netbsd", 6: "solaris", 9: "freebsd", 12: "openbsd"}
_GPU_MACHINES = (190, 205, 224)
_SEARCH_TABLE_ENCODINGS = (1, 0x1B, 0x03, 0x3B)


class _Segment(NamedTuple):
    kind: int
    flags: int
    offset: int
    address: int
    size: int
    align: int


class _Section(NamedTuple):
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


def open_images(content: Content) -> list[Image]:
    elf = _Elf(content)
    return [elf] if elf.kind in (ET_EXEC, ET_DYN) and elf.machine not in _GPU_MACHINES else []


class _Elf:
    def __init__(self, content: Content) -> None:
        width, order, self.abi = View(memoryview(content)).read("4xBBxB", what="the ELF header")
        require(width in (1, 2) and order in (1, 2), "its ELF header is not valid")
        self.content, self.bits = content, 32 * width
        self.file = View(memoryview(content), "<" if order == 1 else ">")
        self.word = "Q" if self.bits == 64 else "I"
        header = self.file.read(f"16xHH4x3{self.word}8xH2xHH", what="the ELF header")
        self.kind, self.machine, _, segments_at, sections_at, segments, sections, names = header
        self.segments = list(self._read_segments(segments_at, segments))
        self.sections = list(self._read_sections(sections_at, sections))
        if self.sections:
            self._check_sections(names, sections_at + sections * (64 if self.bits == 64 else 40))

    def _read_segments(self, offset: int, count: int) -> Iterator[_Segment]:
        layout = "IIQQ8xQ8xQ" if self.bits == 64 else "III4xI4xII"
        for row in self.file.table(layout, offset, count, "the table of segments"):
            segment = _Segment._make(row if self.bits == 64 else (row[0], row[4], *row[1:4], row[5]))
            if segment.size:
                self.file.part(segment.offset, segment.size, "a segment")
            yield segment

    def _read_sections(self, offset: int, count: int) -> Iterator[_Section]:
        layout = "4xI4QI20x" if self.bits == 64 else "4x6I12x"
        for section in map(_Section._make, self.file.table(layout, offset, count, "the table of sections")):
            if section.size and section.kind != SHT_NOBITS:
                self.file.part(section.offset, section.size, "a section")
            yield section

    def _check_sections(self, names: int, table_end: int) -> None:
        """Loading needs no sections, but they lie at the far end, and so show a file of mixed parts."""
        foreign = "its table of sections does not belong to its header"
        require(names < len(self.sections) and self.sections[0].kind == 0, foreign)
        require(not names or self.sections[names].kind == SHT_STRTAB, foreign)
        for table in (part for part in self.sections if part.kind == SHT_STRTAB and part.size):
            require(self.content[table.offset] == 0, "one of its tables of names is not valid")
        stored = (part for part in self.sections if part.kind != SHT_NOBITS)
        end = max(table_end, *(part.offset + part.size for part in stored))
        is_leftover = self.content.find(b"\0.shstrtab\0", end) >= 0 and not self._first(PT_INTERP)
        require(not is_leftover, "the end of another ELF file follows its own")

    def _first(self, kind: int) -> View | None:
        found = (segment for segment in self.segments if segment.kind == kind and segment.size)
        return next((self.file.part(segment.offset, segment.size, "a segment") for segment in found), None)

    def _at(self, address: int) -> View:
        """From a loaded address to the end of its segment."""
        for segment in self.segments:
            skipped = address - segment.address
            if segment.kind == PT_LOAD and 0 <= skipped < segment.size:
                return self.file.part(segment.offset + skipped, segment.size - skipped, "its segment")
        raise Damaged(f"it refers to the address {address:#x}, which is in no segment")

    @cached_property
    def _dynamic(self) -> list[tuple[int, int]]:
        table = self._first(PT_DYNAMIC)
        if table is None:
            return []
        entries = list(islice(table.rows(self.word * 2), MAX_ENTRIES))
        tags = [tag for tag, _ in entries]
        require({0, DT_STRTAB, DT_STRSZ, DT_SYMTAB} <= set(tags), "its dynamic section is not valid")
        return entries[: tags.index(0)]

    @cached_property
    def _strings(self) -> View:
        tags = dict(self._dynamic)
        strings = self._at(tags.get(DT_STRTAB, -1)).part(0, tags.get(DT_STRSZ, 0), "the table of names")
        require(strings.read("B") == (0,), "its table of names is not valid")
        return strings

    def _texts(self, *wanted: int) -> list[str]:
        texts = [self._strings.text(value) for tag, value in self._dynamic if tag in wanted]
        require(all(map(str.isprintable, texts)), "its table of names is not valid")
        return texts

    def _symbols(self, table: View) -> Iterator[tuple[int, int, int, int, int]]:
        """Name, info, section, address and size."""
        if self.bits == 64:
            return table.rows("IBxHQQ")
        return ((name, info, owner, at, size) for name, at, size, info, owner in table.rows("IIIBxH"))

    def _needed_versions(self) -> dict[int, tuple[str, str]]:
        address = dict(self._dynamic).get(DT_VERNEED)
        if not address:
            return {}
        table, versions, offset, step = self._at(address), {}, 0, 1
        while step:
            revision, count, library, first, step = table.read("HHIII", offset)
            require(revision == 1 and count, "its table of symbol versions is not valid")
            entry = offset + first
            for _ in range(count):
                flags, index, name, following = table.read("4xHHII", entry)
                require(index not in versions, "its table of symbol versions is not valid")
                version = "" if flags & VER_FLG_WEAK else self._strings.text(name)
                versions[index] = (version, self._strings.text(library))
                entry += following
            offset += step
        return versions

    def _imports(self) -> Iterator[Import]:
        tags = dict(self._dynamic)
        if not tags:
            return
        size = 24 if self.bits == 64 else 16
        count = next((part.size // size for part in self.sections if part.kind == SHT_DYNSYM), 0)
        if not count and (hashes := tags.get(DT_HASH) or tags.get(DT_GNU_HASH)):
            # The second word of either counts the undefined symbols at least.
            (count,) = self._at(hashes).read("I", 4)
        table = self._at(tags.get(DT_SYMTAB, -1)).part(0, count * size, "the table of symbols")
        require(not any(table.content[:size]), "its table of symbols is not valid")
        versions = self._needed_versions()
        indexes = self._at(tags[DT_VERSYM]) if DT_VERSYM in tags else None
        unused = dict(versions)
        for number, (name, info, owner, _, _) in enumerate(self._symbols(table)):
            if not owner and number:
                index = indexes.read("H", 2 * number)[0] & 0x7FFF if indexes else 0
                if info >> 4 == STB_GLOBAL:
                    unused.pop(index, None)
                    yield Import(self._strings.text(name), *versions.get(index, ()))
        # glibc insists on a version even if only weak symbols use it, or none, as with GLIBC_ABI_DT_RELR.
        yield from (Import("", *version) for version in unused.values())

    def _android_api(self) -> int:
        for segment in islice((part for part in self.segments if part.kind == PT_NOTE), 16):
            notes = self.file.part(segment.offset, segment.size, "a note")
            if found := re.search(rb"\x01\0\0\0Android\0", notes.content):
                return int(notes.read("I", found.end())[0])
        return 0

    def binary(self) -> Binary:
        alignments = [segment.align for segment in self.segments if segment.kind == PT_LOAD]
        require(alignments, "it has nothing to load")
        unwinding = self._first(PT_GNU_EH_FRAME)
        require(not unwinding or unwinding.content[0] == 1, "its unwinding table is not valid")
        needed, imports = self._texts(DT_NEEDED), tuple(islice(self._imports(), MAX_ENTRIES))
        soname, api = "".join(self._texts(DT_SONAME)[:1]), self._android_api()
        interpreter = self._first(PT_INTERP)
        libc = "bionic" if api else _libc([*needed, interpreter.text(0) if interpreter else ""], imports)
        system = {"bionic": "android", "": ""}.get(libc, "linux")
        return Binary(
            format="ELF",
            arch=_MACHINES.get((self.machine, self.bits, self.file.order), f"ELF machine {self.machine}"),
            system=_OTHER_SYSTEMS.get(self.abi, system),
            is_library=self.kind == ET_DYN and bool(soname or not interpreter),
            soname=soname,
            needed=tuple(needed),
            rpaths=tuple(path for paths in self._texts(DT_RPATH, DT_RUNPATH) for path in paths.split(":")),
            imports=imports,
            libc=libc,
            api=api,
            page_size=min(alignments),
        )

    def _unwound_functions(self) -> list[int]:
        """Where functions start, by the unwinder's search table, which stripping leaves in."""
        table = self._first(PT_GNU_EH_FRAME)
        if table is None or table.read("4B") != _SEARCH_TABLE_ENCODINGS:
            return []
        base = next(segment.address for segment in self.segments if segment.kind == PT_GNU_EH_FRAME)
        (count,) = table.read("I", 8)
        return [base + start for (start,) in table.table("i4x", 12, count, "the unwinding table")]

    def _executable(self) -> dict[int, Section]:
        parts: list[tuple[int, _Section | _Segment]] = [
            (index, section)
            for index, section in enumerate(self.sections)
            if section.kind == SHT_PROGBITS and section.flags & SHF_EXECINSTR and section.size
        ]
        if not self.sections:
            parts += enumerate(part for part in self.segments if part.kind == PT_LOAD and part.flags & PF_X)
        return {
            index: Section(part.address, self.file.part(part.offset, part.size, "its code").content)
            for index, part in parts
        }

    def code(self) -> Code:
        sections, bounds = self._executable(), set(self._unwound_functions())
        tables = {part.kind: part for part in self.sections if part.link < len(self.sections)}
        table = tables.get(SHT_SYMTAB) or tables.get(SHT_DYNSYM)
        if not table:
            return Code(list(sections.values()), sorted(bounds), lambda _: "")
        strings = self.file.part(*self.sections[table.link][3:5], "the table of names")
        names, data, marks, resolvers = {}, [], [], 0
        for name, info, owner, address, size in self._symbols(self.file.part(*table[3:5], "its symbols")):
            if owner not in sections:
                continue
            resolvers += info & 15 == STT_GNU_IFUNC
            if info & 15 == STT_OBJECT:
                data.append((address, address + size))
            elif info & 15 == STT_NOTYPE and (mark := strings.text(name)).startswith("$"):
                marks.append((address, not mark.startswith("$d")))
            elif info & 15 == STT_FUNC or info >> 4 == STB_GLOBAL:
                names[address] = name
                bounds.update((address, address + size))
        # Arm's `$d` marks data, up to the next mark.
        marks += [(part.address + len(part.content), True) for part in sections.values()]
        data += [(start, end) for (start, is_code), (end, _) in pairwise(sorted(marks)) if not is_code]
        return Code(
            list(sections.values()),
            sorted(bounds),
            lambda at: strings.text(names[at]) if at in names else "",
            data,
            resolvers,
        )


def _libc(needed: list[str], imports: tuple[Import, ...]) -> str:
    """Both bionic and musl may be needed as plain `libc.so`, but musl has no other parts and no versions."""
    if any("musl" in name for name in needed):
        return "musl"
    if "libc.so.6" in needed or any(symbol.version.startswith("GLIBC_") for symbol in imports):
        return "glibc"
    if "liblog.so" in needed or any(symbol.version.partition("_")[0] == "LIBC" for symbol in imports):
        return "bionic"
    if "libc.so" in needed:
        return "bionic" if {"libm.so", "libdl.so"} & set(needed) else "musl"
    return ""
