"""Take the binaries out of zip and tar.gz files, one at a time and in bounded memory."""

import io
import mmap
import shutil
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import deflate

from nativeship.core.findings import Failure, Place
from nativeship.formats.binaries import HEAD_SIZE
from nativeship.formats.binaries.view import Content

MAX_MEMBERS = 200_000
MAX_RATIO = 100
ANY_RATIO_UP_TO = 64 << 20
MAX_NESTING = 2
TARBALLS = (".tar.gz", ".tgz", ".tar.xz", ".txz")

_MAX_SIZE_IN_MEMORY = 64 << 20
_MAX_LISTING_SIZE = 24 << 20
_ZIP, _GZIP = b"PK", b"\x1f\x8b"
_NAME_LENGTH_OFFSET = 26
_DAMAGE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    deflate.DeflateError,
    struct.error,
    EOFError,
    ValueError,
    OverflowError,
    NotImplementedError,
    RecursionError,
)
_NESTED = (".jar", ".aar", ".whl", ".zip")

Filter = Callable[[str, bytes], bool]
"""Says from a member's path and first bytes whether to take it out."""


class ArchiveEntry(NamedTuple):
    """A file in an archive. In a nested one its path is like `classes.jar!/linux/libx.so`.

    `mode` has its permissions, or is None where the archive has none that count. A link in a tar file has
    no content, and `link` is the path that it leads to.
    """

    path: str
    content: Content
    mode: int | None
    link: str = ""


def is_zip(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04")


def is_archive(head: bytes) -> bool:
    return head.startswith((_ZIP, _GZIP))


def read_members(path: Path, name: str, wanted: Filter, suffix: str = "") -> Iterator[ArchiveEntry]:
    """The wanted members of a zip or tar.gz file, which findings call `name`.

    With a `suffix`, a zip file's other members are not even opened.
    """
    budget = _Budget(name, path)
    with path.open("rb") as stream, _reporting_damage(name):
        is_gzip = stream.peek(2).startswith(_GZIP)
        yield from (
            _tar_entries(stream, wanted, budget, "")
            if is_gzip
            else _zip_entries(stream, wanted, budget, "", suffix)
        )


def read_tarballs(path: Path, name: str, wanted: Filter) -> Iterator[ArchiveEntry]:
    """The members of the tar.gz and tar.xz files in an archive."""
    budget = _Budget(name, path)
    for tarball in read_members(path, name, lambda member, _: member.endswith(TARBALLS)):
        with _reporting_damage(f"{name}!/{tarball.path}"):
            yield from _tar_entries(io.BytesIO(tarball.content), wanted, budget, f"{tarball.path}!/")


@contextmanager
def reopened(path: Path, name: str) -> Iterator[zipfile.ZipFile]:
    """Open a zip file with no limits. `read_members` must have checked it first."""
    with _reporting_damage(name), zipfile.ZipFile(path) as archive:
        yield archive


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE_ERRORS as error:
        message = f"the archive is damaged: {str(error) or 'it ends too early'}"
        raise Failure.of("archive-damaged", message, Place(name), help="make or download it again") from None


class _Budget:
    """The bytes and members that an archive, with those inside it, may still expand to."""

    def __init__(self, name: str, path: Path) -> None:
        self.name, self.members_left = name, MAX_MEMBERS
        self.bytes_left = max(ANY_RATIO_UP_TO, MAX_RATIO * path.stat().st_size)

    def limit_error(self, message: str) -> Failure:
        return Failure.of("input-limit", message, Place(self.name), help="unpack it, and audit its libraries")

    def spend(self, size: int, members: int = 0) -> None:
        self.bytes_left -= size
        self.members_left -= members
        if self.bytes_left < 0:
            raise self.limit_error(f"the archive expands to more than {MAX_RATIO} times its size")
        if self.members_left < 0:
            raise self.limit_error(f"the archive has more than {MAX_MEMBERS:,} members")


class _BudgetedStream(io.BufferedReader):
    """A stream whose reads count against a budget. zipfile and tarfile would read a header of any size."""

    def __init__(self, stream: Any, budget: _Budget) -> None:
        super().__init__(stream)
        self.budget = budget

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _MAX_LISTING_SIZE:
            raise self.budget.limit_error(
                f"the archive's listing is larger than {_MAX_LISTING_SIZE >> 20} MiB"
            )
        content = super().read(size)
        self.budget.spend(len(content))
        return content


def _zip_entries(
    file: IO[bytes], wanted: Filter, budget: _Budget, prefix: str, suffix: str
) -> Iterator[ArchiveEntry]:
    with _BudgetedStream(file, budget) as stream, zipfile.ZipFile(stream) as archive:
        entries = archive.infolist()
        budget.spend(sum(entry.file_size for entry in entries), len(entries))
        for entry in filter(is_file, entries):
            if not (path := prefix + entry.filename).endswith((suffix, *_NESTED)):
                continue
            # zipfile puts no bound on what one read of bzip2 or LZMA yields, and Java reads neither.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or entry.flag_bits & 1:
                raise budget.limit_error(f"{path} is encrypted, or compressed with other than deflate")
            with archive.open(entry) as member:
                head = member.read(HEAD_SIZE)
                if path.endswith(_NESTED) and head.startswith(_ZIP):
                    if prefix.count("!/") >= MAX_NESTING:
                        raise budget.limit_error(
                            f"archives are nested more than {MAX_NESTING} deep, at {path}"
                        )
                    with _temporary_copy(head, member) as copy:
                        yield from _zip_entries(copy, wanted, budget, f"{path}!/", suffix)
                elif wanted(path, head):
                    content = (
                        _inflate(stream, entry) if _is_small_deflated(entry) else _mapped_copy(head, member)
                    )
                    yield ArchiveEntry(path, content, entry.external_attr >> 16 & 0o777 or None)


def _is_small_deflated(entry: zipfile.ZipInfo) -> bool:
    is_deflated = entry.compress_type == zipfile.ZIP_DEFLATED
    return is_deflated and entry.compress_size < entry.file_size <= _MAX_SIZE_IN_MEMORY


def is_file(entry: zipfile.ZipInfo) -> bool:
    if entry.header_offset < 0:
        raise zipfile.BadZipFile(f"{entry.filename} lies before its start")
    return not entry.filename.endswith("/") and not stat.S_ISLNK(entry.external_attr >> 16)


def _tar_entries(file: IO[bytes], wanted: Filter, budget: _Budget, prefix: str) -> Iterator[ArchiveEntry]:
    import gzip
    import lzma
    import tarfile

    decompress: Callable[[IO[bytes]], Any] = lzma.open if prefix.endswith("xz!/") else gzip.open
    stream = _BudgetedStream(decompress(file), budget)
    try:
        with tarfile.open(fileobj=stream, mode="r:", errors="replace") as archive:
            for entry in archive:
                budget.spend(entry.size, 1)
                if entry.linkname:
                    yield ArchiveEntry(prefix + entry.name, b"", None, entry.linkname)
                member = archive.extractfile(entry) if entry.isfile() else None
                if member and wanted(prefix + entry.name, head := member.read(HEAD_SIZE)):
                    # Reading it counts its bytes again.
                    budget.spend(-entry.size)
                    yield ArchiveEntry(prefix + entry.name, _mapped_copy(head, member), entry.mode)
    except (gzip.BadGzipFile, lzma.LZMAError, tarfile.TarError) as error:
        raise ValueError(error) from None


def _inflate(stream: io.BufferedReader, entry: zipfile.ZipInfo) -> Content:
    """Decompress with libdeflate, which is three times as fast as zipfile."""
    stream.seek(entry.header_offset + _NAME_LENGTH_OFFSET)
    stream.seek(sum(struct.unpack("<HH", stream.read(4))), io.SEEK_CUR)
    compressed = bytearray(entry.compress_size)
    stream.readinto(compressed)
    content: Content = deflate.deflate_decompress(compressed, entry.file_size)
    if deflate.crc32(content) != entry.CRC:
        raise zipfile.BadZipFile(f"{entry.filename} differs from its checksum")
    return content


@contextmanager
def _temporary_copy(head: bytes, rest: IO[bytes]) -> Iterator[IO[bytes]]:
    """A temporary file with a member's content, of which `head` has been read already."""
    from tempfile import TemporaryFile

    with TemporaryFile() as copy:
        copy.write(head)
        shutil.copyfileobj(rest, copy)
        copy.seek(0)
        yield copy


def _mapped_copy(head: bytes, rest: IO[bytes]) -> Content:
    """A member's content, mapped from a temporary file so that the system can page it out."""
    with _temporary_copy(head, rest) as copy:
        return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) if head else b""
