"""Take the binaries out of zip and tar.gz files, one at a time and in bounded memory."""

import io
import mmap
import shutil
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import deflate

from nativeship.audit.formats import HEAD_SIZE
from nativeship.audit.formats.view import Content
from nativeship.core.findings import Failure, Place

MAX_MEMBERS = 200_000
MAX_RATIO = 100
ANY_RATIO_UP_TO = 64 << 20
MAX_NESTING = 2

_LARGEST_IN_MEMORY = 64 << 20
_LARGEST_TAR_HEADER = 1 << 20
_ZIP, _GZIP = b"PK", b"\x1f\x8b"
_NESTED = (".jar", ".aar", ".whl", ".zip")

Filter = Callable[[str, bytes], bool]
"""Says from a member's path and first bytes whether to take it out."""


class Member(NamedTuple):
    """The path of one in a nested archive is `classes.jar!/linux/libx.so`."""

    path: str
    content: Content


def is_archive(head: bytes) -> bool:
    return head.startswith((_ZIP, _GZIP))


def read_members(path: Path, name: str, wanted: Filter) -> Iterator[Member]:
    with path.open("rb") as stream, _refusing_damage(name):
        reader = _Reader(name, wanted, max(ANY_RATIO_UP_TO, MAX_RATIO * path.stat().st_size))
        is_zip = stream.read(2) == _ZIP
        stream.seek(0)
        yield from reader.zip(stream, "") if is_zip else reader.tar(stream)


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        deflate.DeflateError,
        struct.error,
        EOFError,
        ValueError,
        OverflowError,
        NotImplementedError,
    ) as error:
        message = f"the archive is damaged: {error or 'it ends too early'}"
        raise Failure.of("archive-damaged", message, Place(name), help="make or download it again") from None


class _Reader:
    def __init__(self, name: str, wanted: Filter, allowance: int) -> None:
        self.name, self.wanted = name, wanted
        self.bytes_left, self.members_left = allowance, MAX_MEMBERS

    def _refusal(self, message: str) -> Failure:
        return Failure.of("input-limit", message, Place(self.name), help="unpack it, and audit its libraries")

    def _spend(self, size: int, members: int) -> None:
        self.bytes_left -= size
        self.members_left -= members
        if self.bytes_left < 0:
            raise self._refusal(f"the archive expands to more than {MAX_RATIO} times its size")
        if self.members_left < 0:
            raise self._refusal(f"the archive has more than {MAX_MEMBERS:,} members")

    def zip(self, stream: IO[bytes], prefix: str) -> Iterator[Member]:
        archive = zipfile.ZipFile(stream)
        self._spend(sum(entry.file_size for entry in archive.infolist()), len(archive.infolist()))
        for entry in archive.infolist():
            path, is_link = prefix + entry.filename, entry.external_attr >> 28 == 0o12
            if entry.filename.endswith("/") or is_link:
                continue
            # zipfile puts no bound on what one read of bzip2 or LZMA yields, and Java reads neither.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or entry.flag_bits & 1:
                raise self._refusal(f"{path} is encrypted, or compressed with other than deflate")
            if entry.header_offset < 0:
                raise zipfile.BadZipFile(f"{path} lies before its start")
            with archive.open(entry) as member:
                head = member.read(HEAD_SIZE)
                if path.endswith(_NESTED) and head.startswith(_ZIP):
                    yield from self._nested(head, member, path)
                elif self.wanted(path, head):
                    is_small = (
                        entry.compress_size < entry.file_size <= _LARGEST_IN_MEMORY and entry.compress_type
                    )
                    yield Member(path, _inflate(stream, entry) if is_small else _spill(head, member))

    def _nested(self, head: bytes, rest: IO[bytes], path: str) -> Iterator[Member]:
        if path.count("!/") >= MAX_NESTING:
            raise self._refusal(f"archives are nested more than {MAX_NESTING} deep, at {path}")
        with _copied(head, rest) as copy:
            yield from self.zip(copy, f"{path}!/")

    def tar(self, stream: IO[bytes]) -> Iterator[Member]:
        import gzip
        import tarfile

        reader = self

        class Bounded(gzip.GzipFile):
            def read(self, size: int | None = -1) -> bytes:
                if size and size > _LARGEST_TAR_HEADER:
                    raise reader._refusal("a member's header is larger than 1 MiB")
                reader._spend(size or 0, 0)
                return super().read(size)

        try:
            with tarfile.open(fileobj=Bounded(fileobj=stream), mode="r:") as archive:
                for entry in archive:
                    self._spend(entry.size, 1)
                    if entry.isfile() and (member := archive.extractfile(entry)):
                        head = member.read(HEAD_SIZE)
                        if self.wanted(entry.name, head):
                            yield Member(entry.name, _spill(head, member))
        except (tarfile.TarError, gzip.BadGzipFile, RecursionError) as error:
            raise ValueError(error) from None


def _inflate(stream: IO[bytes], entry: zipfile.ZipInfo) -> Content:
    """With libdeflate, which is three times as fast as zipfile."""
    stream.seek(entry.header_offset + 26)
    stream.seek(sum(struct.unpack("<HH", stream.read(4))), io.SEEK_CUR)
    content: Content = deflate.deflate_decompress(stream.read(entry.compress_size), entry.file_size)
    if deflate.crc32(content) != entry.CRC:
        raise zipfile.BadZipFile(f"{entry.filename} differs from its checksum")
    return content


@contextmanager
def _copied(head: bytes, rest: IO[bytes]) -> Iterator[IO[bytes]]:
    with TemporaryFile() as copy:
        copy.write(head)
        shutil.copyfileobj(rest, copy)
        copy.flush()
        yield copy


def _spill(head: bytes, rest: IO[bytes]) -> Content:
    """Through a temporary file, so that the system can page it out."""
    with _copied(head, rest) as copy:
        return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) if head else b""
