"""Read Mach-O files, thin or fat."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from nativeship.formats.binaries.model import Binary, Code, Image, Import, Links, Section
from nativeship.formats.binaries.view import LONGEST_NAME, MAX_ENTRIES, Content, View, release, require

MH_EXECUTE, MH_DYLIB, MH_BUNDLE = 2, 6, 8
LC_SEGMENT, LC_SYMTAB, LC_LOAD_DYLIB, LC_ID_DYLIB, LC_SEGMENT_64, LC_CODE_SIGNATURE = 1, 2, 12, 13, 25, 29
LC_VERSION_MIN_MACOSX, LC_VERSION_MIN_IPHONEOS, LC_FUNCTION_STARTS, LC_DATA_IN_CODE = 36, 37, 38, 41
LC_BUILD_VERSION, LC_RPATH, LC_REEXPORT_DYLIB, LC_LOAD_UPWARD_DYLIB = 50, 0x8000001C, 0x8000001F, 0x80000023
LC_LOAD_WEAK_DYLIB, LC_DYLD_EXPORTS_TRIE = 0x80000018, 0x80000033
LC_DYLD_INFO, LC_DYLD_INFO_ONLY, EXPORT_SYMBOL_FLAGS_WEAK_DEFINITION = 0x22, 0x80000022, 0x04
N_UNDEFINED_EXTERNAL, N_SECT, N_DEFINED_EXTERNAL, N_STAB_AND_TYPE = 0x01, 0x0E, 0x0F, 0xEE
N_INDIRECT_EXTERNAL, N_WEAK_REF, N_WEAK_DEF, DYNAMIC_LOOKUP_ORDINAL = 0x0B, 0x40, 0x80, 0xFE
S_MOD_INIT_FUNC_POINTERS, S_INIT_FUNC_OFFSETS, S_ATTR_PURE_INSTRUCTIONS = 0x09, 0x16, 0x80000000
CS_SUPERBLOB, CS_CODE_DIRECTORY = 0xFADE0CC0, 0xFADE0C02

_THIN = {
    b"\xcf\xfa\xed\xfe": "<",
    b"\xce\xfa\xed\xfe": "<",
    b"\xfe\xed\xfa\xcf": ">",
    b"\xfe\xed\xfa\xce": ">",
}
_FAT = {b"\xca\xfe\xba\xbe": "8xII4x", b"\xca\xfe\xba\xbf": "8xQQ8x"}
_FIRST_JAVA_VERSION = 45
_CPUS = {7: "x86", 0x1000007: "x86_64", 12: "arm", 0x100000C: "aarch64", 18: "ppc", 0x1000012: "ppc64"}
_PLATFORMS = {1: "macos", 2: "ios", 6: "catalyst", 7: "ios"}
_HASHES = {1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384"}
_PAGES_IN_MEMORY = 4096
_END_OF_TEXT = re.compile(b"\0")
# A chained pointer keeps its target in the low bits (dyld_chained_ptr_64_rebase in fixup-chains.h).
_POINTER_TARGET = (1 << 36) - 1


class _Segment(NamedTuple):
    """A segment's load command."""

    name: bytes
    address: int
    memory_size: int
    offset: int
    size: int
    sections: View


def starts(head: bytes) -> bool:
    """Whether a file starts as Mach-O. A Java class has the same magic as a fat file, and then a version."""
    return head[:4] in _THIN or (head[:4] in _FAT and int.from_bytes(head[4:8]) < _FIRST_JAVA_VERSION)


def open_images(content: Content) -> list[Image]:
    file = View(memoryview(content), ">")
    slices = [file]
    if layout := _FAT.get(bytes(content[:4])):
        rows = file.table(layout, 8, file.read("I", 4)[0], "the table of architectures")
        slices = [file.part(offset, size, "an architecture's slice") for offset, size in rows]
        require(0 < sum(map(len, slices)) < len(file), "its table of architectures is not valid")
    images = [_MachO(part) for part in slices if bytes(part.content[:7]) != b"!<arch>"]
    return [image for image in images if image.kind in (MH_EXECUTE, MH_DYLIB, MH_BUNDLE)]


def _names_in_trie(trie: View) -> Iterator[tuple[str, bool]]:
    """Each export, and whether it is weak. A node has the size of its record, the record, and its edges."""
    pending, seen = [("", 0)] if trie else [], set[int]()
    while pending:
        name, node = pending.pop()
        require(node not in seen, "its table of exports is not valid")
        seen.add(node)
        size, offset = trie.leb128(node)
        if size:
            yield name[1:], bool(trie.leb128(offset)[0] & EXPORT_SYMBOL_FLAGS_WEAK_DEFINITION)
        (edges,), offset = trie.read("B", offset + size), offset + size + 1
        for _ in range(edges):
            end = _END_OF_TEXT.search(trie.content, offset)
            label, (child, offset) = trie.text(offset), trie.leb128(end.end() if end else len(trie))
            pending.append(((name + label)[:LONGEST_NAME], child))


class _MachO:
    """An open Mach-O file, or one slice of a fat one."""

    def __init__(self, part: View) -> None:
        magic = bytes(part.content[:4])
        require(magic in _THIN, "a slice does not start with a Mach-O header")
        self.file = View(part.content, _THIN[magic])
        self.cpu, self.kind, count, size = self.file.read("4xI4xIII", what="the Mach-O header")
        self.is_64 = b"\xcf" in magic
        table = self.file.part(32 if self.is_64 else 28, size, "the load commands")
        self.commands: list[tuple[int, View]] = []
        offset = 0
        for _ in range(min(count, MAX_ENTRIES)):
            kind, length = table.read("II", offset, "a load command")
            require(length >= 8, "its load commands are not valid")
            self.commands.append((kind, table.part(offset, length, "a load command")))
            offset += length

    def _all(self, *kinds: int) -> list[View]:
        return [command for kind, command in self.commands if kind in kinds]

    def _texts(self, *kinds: int) -> tuple[str, ...]:
        return tuple(command.text(*command.read("I", 8)) for command in self._all(*kinds))

    def _linked_data(self, kind: int, what: str) -> View:
        offset, size = next((command.read("II", 8) for command in self._all(kind)), (0, 0))
        return self.file.part(offset, size, what)

    def _segments(self) -> Iterator[_Segment]:
        layout, length = ("8x16s4Q", 72) if self.is_64 else ("8x16s4I", 56)
        for command in self._all(LC_SEGMENT, LC_SEGMENT_64):
            name, address, memory_size, offset, size = command.read(layout)
            self.file.part(offset, size, "a segment")
            sections = command.part(length, len(command) - length, "a segment's sections")
            yield _Segment(name.rstrip(b"\0"), address, memory_size, offset, size, sections)

    def _sections(self) -> Iterator[tuple[int, int, int, int]]:
        """Each one's address, size, offset and flags."""
        for segment in self._segments():
            yield from segment.sections.rows("32xQQI12xI12x" if self.is_64 else "32xIII12xI8x")

    def _base(self) -> int:
        return next((segment.address for segment in self._segments() if segment.name == b"__TEXT"), 0)

    def _exports(self) -> dict[str, bool]:
        """Each export, and whether it is weak.

        The trie is slow to read, so that is done only if stripping has left no strong symbol.
        """
        symbols, names = self._symbols()
        exports = {
            names.text(name)[1:]: bool(flags & N_WEAK_DEF)
            for name, kind, flags, _ in symbols
            if kind in (N_DEFINED_EXTERNAL, N_INDIRECT_EXTERNAL)
        }
        if not all(exports.values()):
            return exports
        places = [command.read("II", 40) for command in self._all(LC_DYLD_INFO, LC_DYLD_INFO_ONLY)]
        places += [command.read("II", 8) for command in self._all(LC_DYLD_EXPORTS_TRIE)]
        offset, size = max(places, default=(0, 0))
        trie = self.file.part(offset, size, "the table of exports")
        return exports | dict(islice(_names_in_trie(trie), MAX_ENTRIES))

    def _imports(self) -> Iterator[Import]:
        """The undefined symbols. Each names its library by its place among the linked ones, from 1."""
        linked = self._texts(LC_LOAD_DYLIB, LC_LOAD_WEAK_DYLIB, LC_REEXPORT_DYLIB, LC_LOAD_UPWARD_DYLIB)
        libraries, (symbols, names) = dict(enumerate(linked, 1)), self._symbols()
        for name, kind, flags, _ in symbols:
            if kind == N_UNDEFINED_EXTERNAL:
                library = "" if flags & N_WEAK_REF else libraries.get(flags >> 8, "")
                yield Import(names.text(name)[1:], library=library)

    def _unlinked(self) -> Iterator[str]:
        symbols, names = self._symbols()
        for name, kind, flags, _ in symbols:
            is_unlinked = kind == N_UNDEFINED_EXTERNAL and flags >> 8 == DYNAMIC_LOOKUP_ORDINAL
            # A name without the underscore is the loader's own, as `dyld_stub_binder` is.
            if is_unlinked and not flags & N_WEAK_REF and (text := names.text(name)).startswith("_"):
                yield text[1:]

    def _symbols(self) -> tuple[Iterator[tuple[int, int, int, int]], View]:
        """Each one's name, type, flags and address, and the names."""
        place = next((command.read("4I", 8) for command in self._all(LC_SYMTAB)), (0, 0, 0, 0))
        rows = self.file.table("IBxHQ" if self.is_64 else "IBxHI", place[0], place[1], "the table of symbols")
        return rows, self.file.part(place[2], place[3], "the table of names")

    def _platform(self) -> tuple[str, str]:
        builds = [command.read("II", 8) for command in self._all(LC_BUILD_VERSION)]
        builds += [(1, *command.read("I", 8)) for command in self._all(LC_VERSION_MIN_MACOSX)]
        builds += [(2, 0) for _ in self._all(LC_VERSION_MIN_IPHONEOS)]
        platform, version = min(builds, default=(1, 0))
        oldest = f"{version >> 16}.{version >> 8 & 255}" if version else ""
        return _PLATFORMS.get(platform, f"Apple platform {platform}"), oldest

    def _check_signature(self) -> None:
        """Compare each page with its hash in the signature. macOS kills a process if one differs."""
        signature = View(self._linked_data(LC_CODE_SIGNATURE, "the code signature").content, ">")
        if not signature:
            return
        import hashlib

        magic, count = signature.read("I4xI")
        require(magic == CS_SUPERBLOB, "its code signature is not valid")
        start = dict(signature.table("II", 12, count, "the code signature")).get(0, 0)
        magic, hashes, pages, limit, width, kind, shift = signature.read("I12xI8xIIBBxB", start)
        require(magic == CS_CODE_DIRECTORY and kind in _HASHES and width, "its code signature is not valid")
        signed, size = self.file.part(0, limit, "the signed code").content, 1 << shift if shift else limit
        require(pages * size < limit + size, "its code signature is not valid")
        for page, (digest,) in enumerate(
            signature.table(f"{width}s", start + hashes, pages, "the signature")
        ):
            found = hashlib.new(_HASHES[kind], signed[page * size : (page + 1) * size]).digest()
            require(found.startswith(digest), f"the page at byte {page * size:,} differs from its signature")
            if page % _PAGES_IN_MEMORY == 0:
                release(signed)

    def binary(self) -> Binary:
        end = max((segment.offset + segment.size for segment in self._segments()), default=0)
        require(end, "it has nothing to load")
        self._check_signature()
        is_library = self.kind != MH_EXECUTE
        is_leftover = is_library and bytes(self.file.content[end:]).strip(b"\0")
        require(not is_leftover, f"{len(self.file) - end:,} foreign bytes follow its end")
        (system, oldest), exports = self._platform(), self._exports()
        return Binary(
            format="Mach-O",
            arch=_CPUS.get(self.cpu, f"Mach-O CPU {self.cpu}"),
            system=system,
            is_library=is_library,
            soname="".join(self._texts(LC_ID_DYLIB)[:1]),
            needed=self._texts(LC_LOAD_DYLIB, LC_REEXPORT_DYLIB, LC_LOAD_UPWARD_DYLIB),
            rpaths=self._texts(LC_RPATH),
            imports=tuple(islice(self._imports(), MAX_ENTRIES)),
            unlinked=tuple(islice(self._unlinked(), MAX_ENTRIES)),
            exports=frozenset(exports),
            weak_exports=frozenset(name for name, is_weak in exports.items() if is_weak),
            minimum=oldest,
            is_signed=bool(self._all(LC_CODE_SIGNATURE)),
        )

    def _function_starts(self, address: int) -> Iterator[int]:
        """The addresses in LC_FUNCTION_STARTS, which stores the distances between them in LEB128."""
        shift = 0
        for byte in self._linked_data(LC_FUNCTION_STARTS, "the table of functions").content:
            require(shift < 35, "its table of functions is not valid")
            address += (byte & 127) << shift
            shift = shift + 7 if byte & 128 else 0
            if not shift:
                yield address

    def code(self) -> Code:
        base = self._base()
        sections = [
            Section(address, self.file.part(offset, size, "its code").content)
            for address, size, offset, flags in self._sections()
            if flags & S_ATTR_PURE_INSTRUCTIONS
        ]
        symbols, strings = self._symbols()
        names = {address: name for name, kind, _, address in symbols if kind & N_STAB_AND_TYPE == N_SECT}
        marked = self._linked_data(LC_DATA_IN_CODE, "the table of data in code").rows("IH2x")
        return Code(
            sections,
            [*names, *self._function_starts(base)],
            lambda address: strings.text(names[address]).removeprefix("_") if address in names else "",
            [(base + offset, base + offset + length) for offset, length in marked],
        )

    def _initialisers(self) -> Iterator[int]:
        base, layouts = self._base(), {S_MOD_INIT_FUNC_POINTERS: "Q", S_INIT_FUNC_OFFSETS: "I"}
        for _, size, offset, flags in self._sections():
            if layout := layouts.get(flags & 0xFF):
                for (pointer,) in self.file.part(offset, size, "its initialisers").rows(layout):
                    target = pointer & _POINTER_TARGET
                    yield target if target >= base else base + target

    def links(self) -> Links:
        data = [segment for segment in self._segments() if segment.name.startswith(b"__DATA")]
        symbols, names = self._symbols()
        return Links(
            list(self._initialisers()),
            {at: names.text(name)[1:] for name, kind, _, at in symbols if kind == N_DEFINED_EXTERNAL},
            [range(segment.address, segment.address + segment.memory_size) for segment in data],
            [self.file.part(segment.offset, segment.size, "a segment").content for segment in data],
            {},
        )
