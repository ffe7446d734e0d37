"""Read ELF files as the dynamic linker does. pyelftools is too slow for tables of 100,000 symbols."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from nativeship.formats.binaries.model import Binary, Code, Image, Import, Links
from nativeship.formats.binaries.view import MAX_ENTRIES, Content, Damaged, View, require, texts_in

MAGIC = b"\x7fELF"

ET_EXEC, ET_DYN = 2, 3
PT_LOAD, PT_DYNAMIC, PT_INTERP, PT_NOTE, PT_GNU_EH_FRAME, PT_GNU_STACK = 1, 2, 3, 4, 0x6474E550, 0x6474E551
SHT_SYMTAB, SHT_STRTAB, SHT_NOBITS, SHT_DYNSYM, SHT_ARM_ATTRIBUTES = 2, 3, 8, 11, 0x70000003
DT_NEEDED, DT_HASH, DT_STRTAB, DT_SYMTAB, DT_STRSZ = 1, 4, 5, 6, 10
DT_SONAME, DT_RPATH, DT_TEXTREL, DT_RUNPATH, DT_FLAGS = 14, 15, 22, 29, 30
DT_GNU_HASH, DT_VERSYM, DT_FLAGS_1, DT_VERNEED = 0x6FFFFEF5, 0x6FFFFFF0, 0x6FFFFFFB, 0x6FFFFFFE
DT_RELA, DT_RELASZ, DT_RELACOUNT, PT_TLS = 7, 8, 0x6FFFFFF9, 7
STB_GLOBAL, PF_X, PF_W, VER_FLG_WEAK, DF_TEXTREL, DF_1_PIE = 1, 1, 2, 2, 4, 0x08000000

_MACHINES = {
    (3, 32, "<"): "x86",
    (8, 32, "<"): "mipsel",
    (8, 32, ">"): "mips",
    (8, 64, "<"): "mips64el",
    (8, 64, ">"): "mips64",
    (20, 32, ">"): "ppc",
    (21, 64, "<"): "ppc64le",
    (21, 64, ">"): "ppc64",
    (22, 64, ">"): "s390x",
    (40, 32, "<"): "arm",
    (50, 64, "<"): "ia64",
    (62, 64, "<"): "x86_64",
    (183, 64, "<"): "aarch64",
    (243, 64, "<"): "riscv64",
    (258, 64, "<"): "loongarch64",
}
_SYSTEMS = {2: "netbsd", 6: "solaris", 9: "freebsd", 12: "openbsd"}
_GPU_MACHINES = (190, 205, 224)
_SYSTEM_OF_LIBC = {"": "", "bionic": "android", "glibc": "linux", "musl": "linux"}
_SYSTEM_NOTE = re.compile(rb"(?:\x01\0\0\0|\0\0\0\x01)(Android|FreeBSD|NetBSD|OpenBSD)\0")
_ARM_ARCHITECTURE = re.compile(rb"aeabi\0\x01....(?:[\x04\x05\x43][^\0]*\0)*\x06(.)", re.DOTALL)
_ARM_VERSIONS = {0: 4, 1: 4, 2: 4, 3: 5, 4: 5, 5: 5, 6: 6, 7: 6, 8: 6, 9: 6, 10: 7, 11: 6, 12: 6, 13: 7}
_ARM_FLOAT_ABIS = {0x200: "soft", 0x400: "hard"}
_SMALLEST_PAGE = 4096
_ENCODINGS = {
    36: "DT_RELR",
    0x6000000F: "DT_ANDROID_REL",
    0x60000011: "DT_ANDROID_RELA",
    0x6FFFE000: "DT_ANDROID_RELR",
}
# R_X86_64_TPOFF64 and R_AARCH64_TLS_TPREL. Not every linker sets DF_STATIC_TLS for them.
_INITIAL_EXEC = {"x86_64": 18, "aarch64": 1030}


class _Segment(NamedTuple):
    """A program header."""

    kind: int
    flags: int
    offset: int
    address: int
    size: int
    memory_size: int
    align: int


class _Section(NamedTuple):
    """A section header."""

    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


def open_images(content: Content) -> list[Image]:
    elf = Elf(content)
    return [elf] if elf.kind in (ET_EXEC, ET_DYN) and elf.machine not in _GPU_MACHINES else []


class Elf:
    """An open ELF file."""

    def __init__(self, content: Content) -> None:
        width, order, self.abi = View(memoryview(content)).read("4xBBxB", what="the ELF header")
        require(width in (1, 2) and order in (1, 2), "its ELF header is not valid")
        self.content, self.bits = content, 32 * width
        self.file = View(memoryview(content), "<" if order == 1 else ">")
        self.word = "Q" if self.bits == 64 else "I"
        header = self.file.read(f"16xHH4x3{self.word}I4xH2xHH", what="the ELF header")
        self.kind, self.machine, _, segments_at, sections_at, self.flags, segments, sections, names = header
        self.segments = list(self._read_segments(segments_at, segments))
        self.sections = list(self._read_sections(sections_at, sections))
        self._section_names = names
        if self.sections:
            self._check_sections(names, sections_at + sections * (64 if self.bits == 64 else 40))

    def _read_segments(self, offset: int, count: int) -> Iterator[_Segment]:
        layout = "IIQQ8xQQQ" if self.bits == 64 else "III4xIIII"
        for row in self.file.table(layout, offset, count, "the table of segments"):
            segment = _Segment._make(row if self.bits == 64 else (row[0], row[5], *row[1:5], row[6]))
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
        """Detect a file that is mixed from two builds, by the sections' table, which lies at its end."""
        foreign = "its table of sections does not belong to its header"
        require(names < len(self.sections) and self.sections[0].kind == 0, foreign)
        require(not names or self.sections[names].kind == SHT_STRTAB, foreign)
        for table in (part for part in self.sections if part.kind == SHT_STRTAB and part.size):
            require(self.content[table.offset] == 0, "one of its tables of names is not valid")
        stored = (part for part in self.sections if part.kind != SHT_NOBITS)
        end = max(table_end, *(part.offset + part.size for part in stored))
        is_leftover = not self.first(PT_INTERP) and texts_in(self.content, ["\0.shstrtab\0"], end)
        require(not is_leftover, "the end of another ELF file follows its own")

    def first(self, kind: int) -> View | None:
        """The content of the first segment of this kind."""
        found = (segment for segment in self.segments if segment.kind == kind and segment.size)
        return next((self.file.part(segment.offset, segment.size, "a segment") for segment in found), None)

    def at(self, address: int) -> View:
        """The bytes from an address to the end of its segment's last page: the loader maps whole pages."""
        for segment in self.segments:
            skipped = address - segment.address
            if segment.kind == PT_LOAD and 0 <= skipped < segment.size:
                start, end = segment.offset + skipped, segment.offset + segment.size
                return self.file.part(
                    start, min(end + -end % _SMALLEST_PAGE, len(self.file)) - start, "its segment"
                )
        raise Damaged(f"it refers to the address {address:#x}, which is in no segment")

    @cached_property
    def _dynamic(self) -> list[tuple[int, int]]:
        table = self.first(PT_DYNAMIC)
        if table is None:
            return []
        entries = list(islice(table.rows(self.word * 2), MAX_ENTRIES))
        tags = [tag for tag, _ in entries]
        end = tags.index(0) if 0 in tags else 0
        require({DT_STRTAB, DT_STRSZ, DT_SYMTAB} <= set(tags[:end]), "its dynamic section is not valid")
        return entries[:end]

    @cached_property
    def tags(self) -> dict[int, int]:
        return dict(self._dynamic)

    @cached_property
    def strings(self) -> View:
        """The dynamic string table. Loaders read past DT_STRSZ, which some tools leave too small."""
        rest = self.at(self.tags[DT_STRTAB])
        first = rest.part(0, self.tags[DT_STRSZ], "the table of names").read("B")
        require(first == (0,), "its table of names is not valid")
        return rest.part(0, len(rest), "the table of names")

    def _texts(self, *wanted: int) -> list[str]:
        texts = [self.strings.text(value) for tag, value in self._dynamic if tag in wanted]
        require(all(map(str.isprintable, texts)), "its table of names is not valid")
        return texts

    def symbols(self) -> Iterator[tuple[int, int, int, int]]:
        """The name, info, section and address of each dynamic symbol."""
        if self.bits == 64:
            return self.symbol_table.rows("IBxHQ8x")
        return ((name, info, owner, at) for name, at, info, owner in self.symbol_table.rows("II4xBxH"))

    def _needed_versions(self) -> dict[int, tuple[str, str]]:
        """Each symbol version that it needs and the library that has it, by the version's index."""
        address = self.tags.get(DT_VERNEED)
        if not address:
            return {}
        table, versions, offset, step = self.at(address), {}, 0, 1
        while step:
            revision, count, library, first, step = table.read("HHIII", offset)
            require(revision == 1 and count, "its table of symbol versions is not valid")
            entry = offset + first
            for _ in range(count):
                flags, index, name, following = table.read("4xHHII", entry)
                require(index not in versions, "its table of symbol versions is not valid")
                version = "" if flags & VER_FLG_WEAK else self.strings.text(name)
                versions[index] = (version, self.strings.text(library))
                entry += following
            offset += step
        return versions

    @cached_property
    def symbol_table(self) -> View:
        """The dynamic symbols."""
        if not self.tags:
            return self.file.part(0, 0, "the table of symbols")
        size = 24 if self.bits == 64 else 16
        count = next((part.size // size for part in self.sections if part.kind == SHT_DYNSYM), 0)
        table = self.at(self.tags[DT_SYMTAB]).part(
            0, (count or self._symbol_count_from_hash()) * size, "the table of symbols"
        )
        require(not any(table.content[:size]), "its table of symbols is not valid")
        return table

    def _symbol_count_from_hash(self) -> int:
        """The number of dynamic symbols by the hash table, for a file without sections."""
        if DT_HASH in self.tags:
            return int(self.at(self.tags[DT_HASH]).read("I", 4)[0])
        if DT_GNU_HASH not in self.tags:
            return 0
        table = self.at(self.tags[DT_GNU_HASH])
        buckets, first, filters = table.read("III")
        start = 16 + filters * self.bits // 8
        last: int = max(table.table("I", start, buckets, "the hash table"), default=(0,))[0]
        while last >= first and not table.read("I", start + 4 * (buckets + last - first))[0] & 1:
            last += 1
        return max(last + 1, int(first))

    def _imports(self) -> Iterator[Import]:
        versions = self._needed_versions()
        indexes = self.at(self.tags[DT_VERSYM]) if DT_VERSYM in self.tags else None
        unused = dict(versions)
        for number, (name, info, owner, _) in enumerate(self.symbols()):
            if not owner and info >> 4 == STB_GLOBAL:
                index = indexes.read("H", 2 * number)[0] & 0x7FFF if indexes else 0
                unused.pop(index, None)
                yield Import(self.strings.text(name), *versions.get(index, ()))
        # glibc insists on a version even if only weak symbols use it, or none, as with GLIBC_ABI_DT_RELR.
        yield from (Import("", *version) for version in unused.values())

    def _system_note(self) -> tuple[str, str]:
        """The system and its version, by the note that its C library's start-up files leave."""
        for segment in islice((part for part in self.segments if part.kind == PT_NOTE), 16):
            notes = self.file.part(segment.offset, segment.size, "a note")
            if found := _SYSTEM_NOTE.search(notes.content):
                system, (version,) = found[1].decode().lower(), notes.read("I", found.start(1) + 8)
                # FreeBSD's is `__FreeBSD_version`: 1400097 for 14.0.
                return system, {"android": str(version), "freebsd": str(version // 100_000)}.get(system, "")
        return "", ""

    def _arm_version(self) -> int:
        """The Arm version in Tag_CPU_arch (Addenda to the ABI for the Arm Architecture), or 0."""
        for section in (part for part in self.sections if part.kind == SHT_ARM_ATTRIBUTES):
            attributes = self.file.part(section.offset, section.size, "its attributes").content
            if found := _ARM_ARCHITECTURE.search(attributes[:256]):
                return _ARM_VERSIONS.get(found[1][0], 8)
        return 0

    def _has_executable_stack(self, arch: str) -> bool:
        """What PT_GNU_STACK asks for. Without it, glibc's default applies, which is executable on x86."""
        flags = [segment.flags for segment in self.segments if segment.kind == PT_GNU_STACK]
        return bool(flags[0] & PF_X) if flags else arch in ("x86", "x86_64")

    def _static_tls(self, arch: str) -> int:
        """The size of its thread-local variables if any of them uses the initial-exec model, or else 0."""
        size = sum(segment.memory_size for segment in self.segments if segment.kind == PT_TLS)
        if not size or arch not in _INITIAL_EXEC or not self.tags.get(DT_RELA):
            return 0
        table = self.at(self.tags[DT_RELA]).part(0, self.tags.get(DT_RELASZ, 0), "the table of relocations")
        rows = islice(table.rows("8xII8x"), min(self.tags.get(DT_RELACOUNT, 0), len(table)), None)
        symbols = {symbol for kind, symbol in rows if kind == _INITIAL_EXEC[arch]}
        # A relocation without a symbol is for one of the library's private variables.
        is_own = any(not each or self.symbol_table.read("6xH", 24 * each)[0] for each in symbols)
        return size if is_own else 0

    def _encodings(self) -> Iterator[str]:
        yield from (name for tag, name in _ENCODINGS.items() if tag in self.tags)
        if DT_GNU_HASH in self.tags and DT_HASH not in self.tags:
            yield "DT_GNU_HASH"

    def _check_segments(self, loaded: list[_Segment]) -> None:
        require(loaded, "it has nothing to load")
        # `strip` may leave this after `patchelf` (glibc: "ELF load command address/offset not page-aligned").
        is_shifted = any(
            (each.address - each.offset) % min(each.align or 1, _SMALLEST_PAGE) for each in loaded
        )
        require(not is_shifted, "a segment's address and its place in the file are not aligned alike")
        unwinding = self.first(PT_GNU_EH_FRAME)
        require(not unwinding or unwinding.content[0] == 1, "its unwinding table is not valid")

    def binary(self) -> Binary:
        loaded = [segment for segment in self.segments if segment.kind == PT_LOAD]
        self._check_segments(loaded)
        needed, imports = self._texts(DT_NEEDED), tuple(islice(self._imports(), MAX_ENTRIES))
        soname, interpreter = "".join(self._texts(DT_SONAME)[:1]), self.first(PT_INTERP)
        system, minimum = self._system_note()
        system = system or _SYSTEMS.get(self.abi, "")
        libc = "" if system else _libc([*needed, interpreter.text(0) if interpreter else ""], imports)
        arch = _MACHINES.get((self.machine, self.bits, self.file.order), f"ELF machine {self.machine}")
        defined = {
            self.strings.text(name): info >> 4
            for name, info, owner, _ in self.symbols()
            if owner and info >> 4
        }
        return Binary(
            format="ELF",
            arch=arch,
            system=system or _SYSTEM_OF_LIBC[libc],
            is_library=self.kind == ET_DYN and bool(soname or not (interpreter or self._is_pie())),
            soname=soname,
            needed=tuple(needed),
            rpaths=tuple(path for paths in self._texts(DT_RPATH, DT_RUNPATH) for path in paths.split(":")),
            has_runpath=DT_RUNPATH in self.tags,
            imports=imports,
            exports=frozenset(defined),
            weak_exports=frozenset(name for name, binding in defined.items() if binding != STB_GLOBAL),
            libc="bionic" if system == "android" else libc,
            minimum=minimum,
            page_size=min(segment.align for segment in loaded),
            has_executable_stack=self._has_executable_stack(arch),
            has_text_relocations=DT_TEXTREL in self.tags or bool(self.tags.get(DT_FLAGS, 0) & DF_TEXTREL),
            has_writable_code=any(segment.flags & PF_W and segment.flags & PF_X for segment in loaded),
            lacks_sections=not self.sections,
            static_tls=self._static_tls(arch),
            encodings=tuple(self._encodings()),
            is_stripped=self._is_stripped(),
            arm_version=self._arm_version() if arch == "arm" else 0,
            float_abi=_ARM_FLOAT_ABIS.get(self.flags & 0x600, "") if arch == "arm" else "",
        )

    def _is_stripped(self) -> bool:
        if not self.sections or any(part.kind == SHT_SYMTAB for part in self.sections):
            return not self.sections
        names = self.sections[self._section_names]
        return self.content.find(b"debug_", names.offset, names.offset + names.size) < 0

    def _is_pie(self) -> bool:
        return bool(self.tags.get(DT_FLAGS_1, 0) & DF_1_PIE)

    def code(self) -> Code:
        from nativeship.formats.binaries.elf_code import read_code

        return read_code(self)

    def links(self) -> Links:
        from nativeship.formats.binaries.elf_code import read_links

        return read_links(self)


def _libc(needed: list[str], imports: tuple[Import, ...]) -> str:
    """The C library that a binary was linked with, or an empty string.

    Both bionic and musl may be needed as plain `libc.so`, but musl has no other parts and no versions.
    """
    if any("musl" in name for name in needed):
        return "musl"
    # With musl too, libgcc has a few symbols of the version GLIBC_2.0.
    versions = (symbol.version for symbol in imports if not symbol.library.startswith("libgcc_s"))
    if "libc.so.6" in needed or any(version.startswith("GLIBC_") for version in versions):
        return "glibc"
    if "liblog.so" in needed or any(symbol.version.partition("_")[0] == "LIBC" for symbol in imports):
        return "bionic"
    if "libc.so" in needed:
        return "bionic" if {"libm.so", "libdl.so"} & set(needed) else "musl"
    return ""
