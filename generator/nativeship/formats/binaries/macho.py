"""Mach-O, thin or fat."""

import hashlib
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from nativeship.formats.binaries.model import Binary, Code, Image, Import, Section
from nativeship.formats.binaries.view import MAX_ENTRIES, Content, View, require

MH_EXECUTE, MH_DYLIB, MH_BUNDLE = 2, 6, 8
LC_SEGMENT, LC_SYMTAB, LC_LOAD_DYLIB, LC_ID_DYLIB, LC_SEGMENT_64, LC_CODE_SIGNATURE = 1, 2, 12, 13, 25, 29
LC_VERSION_MIN_MACOSX, LC_VERSION_MIN_IPHONEOS, LC_FUNCTION_STARTS, LC_DATA_IN_CODE = 36, 37, 38, 41
LC_BUILD_VERSION, LC_RPATH, LC_REEXPORT_DYLIB, LC_LOAD_UPWARD_DYLIB = 50, 0x8000001C, 0x8000001F, 0x80000023
N_UNDEFINED_EXTERNAL, N_SECT, N_STAB_AND_TYPE = 0x01, 0x0E, 0xEE
S_ATTR_PURE_INSTRUCTIONS = 0x80000000
CS_SUPERBLOB, CS_CODE_DIRECTORY = 0xFADE0CC0, 0xFADE0C02

_THIN = {
    b"\xcf\xfa\xed\xfe": "<",
    b"\xce\xfa\xed\xfe": "<",
    b"\xfe\xed\xfa\xcf": ">",
    b"\xfe\xed\xfa\xce": ">",
}
_FAT = {b"\xca\xfe\xba\xbe": "8xII4x", b"\xca\xfe\xba\xbf": "8xQQ8x"}
_FIRST_JAVA_VERSION = 45
_CPUS = {7: "x86", 0x1000007: "x86_64", 12: "arm", 0x100000C: "aarch64", 18: "ppc"}
_PLATFORMS = {1: "macos", 2: "ios", 6: "catalyst", 7: "ios"}
_HASHES = {1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384"}


class _Segment(NamedTuple):
    name: bytes
    address: int
    offset: int
    size: int
    sections: View


def starts(head: bytes) -> bool:
    """A class file has the fat magic too, and then a version where this has a count."""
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


class _MachO:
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
        layout, length = ("8x16sQ8xQQ", 72) if self.is_64 else ("8x16sI4xII", 56)
        for command in self._all(LC_SEGMENT, LC_SEGMENT_64):
            name, address, offset, size = command.read(layout)
            self.file.part(offset, size, "a segment")
            sections = command.part(length, len(command) - length, "a segment's sections")
            yield _Segment(name.rstrip(b"\0"), address, offset, size, sections)

    def _symbols(self) -> tuple[Iterator[tuple[int, int, int]], View]:
        """Each one's name, type and address, and the names."""
        place = next((command.read("4I", 8) for command in self._all(LC_SYMTAB)), (0, 0, 0, 0))
        rows = self.file.table("IB3xQ" if self.is_64 else "IB3xI", place[0], place[1], "the table of symbols")
        return rows, self.file.part(place[2], place[3], "the table of names")

    def _platform(self) -> tuple[str, str]:
        builds = [command.read("II", 8) for command in self._all(LC_BUILD_VERSION)]
        builds += [(1, *command.read("I", 8)) for command in self._all(LC_VERSION_MIN_MACOSX)]
        builds += [(2, 0) for _ in self._all(LC_VERSION_MIN_IPHONEOS)]
        platform, version = min(builds, default=(1, 0))
        oldest = f"{version >> 16}.{version >> 8 & 255}" if version else ""
        return _PLATFORMS.get(platform, f"Apple platform {platform}"), oldest

    def _check_signature(self) -> None:
        """macOS kills a process that loads a page whose hash differs, and every arm64 binary is signed."""
        signature = View(self._linked_data(LC_CODE_SIGNATURE, "the code signature").content, ">")
        if not signature:
            return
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

    def binary(self) -> Binary:
        end = max((segment.offset + segment.size for segment in self._segments()), default=0)
        require(end, "it has nothing to load")
        self._check_signature()
        is_library = self.kind != MH_EXECUTE
        is_leftover = is_library and bytes(self.file.content[end:]).strip(b"\0")
        require(not is_leftover, f"{len(self.file) - end:,} foreign bytes follow its end")
        symbols, names = self._symbols()
        imports = (Import(names.text(name)[1:]) for name, kind, _ in symbols if kind == N_UNDEFINED_EXTERNAL)
        system, oldest = self._platform()
        return Binary(
            format="Mach-O",
            arch=_CPUS.get(self.cpu, f"Mach-O CPU {self.cpu}"),
            system=system,
            is_library=is_library,
            soname="".join(self._texts(LC_ID_DYLIB)[:1]),
            needed=self._texts(LC_LOAD_DYLIB, LC_REEXPORT_DYLIB, LC_LOAD_UPWARD_DYLIB),
            rpaths=self._texts(LC_RPATH),
            imports=tuple(islice(imports, MAX_ENTRIES)),
            macos=oldest if system == "macos" else "",
        )

    def _function_starts(self, address: int) -> Iterator[int]:
        """They are stored as distances, in LEB128."""
        shift = 0
        for byte in self._linked_data(LC_FUNCTION_STARTS, "the table of functions").content:
            require(shift < 35, "its table of functions is not valid")
            address += (byte & 127) << shift
            shift = shift + 7 if byte & 128 else 0
            if not shift:
                yield address

    def code(self) -> Code:
        segments = list(self._segments())
        base = next((segment.address for segment in segments if segment.name == b"__TEXT"), 0)
        sections = [
            Section(address, self.file.part(offset, size, "its code").content)
            for segment in segments
            for address, size, offset, flags in segment.sections.rows(
                "32xQQI12xI12x" if self.is_64 else "32xIII12xI8x"
            )
            if flags & S_ATTR_PURE_INSTRUCTIONS
        ]
        symbols, strings = self._symbols()
        names = {address: name for name, kind, address in symbols if kind & N_STAB_AND_TYPE == N_SECT}
        marked = self._linked_data(LC_DATA_IN_CODE, "the table of data in code").rows("IH2x")
        return Code(
            sections,
            sorted({*names, *self._function_starts(base)}),
            lambda address: strings.text(names[address]).removeprefix("_") if address in names else "",
            [(base + offset, base + offset + length) for offset, length in marked],
        )
