"""Read a finished file back, and check it against the digests that the builds recorded."""

import hashlib
import io
import os
import struct
import tarfile
import threading
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from functools import partial
from pathlib import Path
from typing import IO

import deflate

from nativeship.core.findings import Failure, listing
from nativeship.package.compression import CORES
from nativeship.package.entries import Entry

_LOCAL_HEADER = struct.Struct("<26xHH")
_BLOCK = 1 << 20
_INFLATED_AT_ONCE = 48 << 20
READERS = min(CORES, 4)
"""Each may hold a whole library in memory."""
_UNREADABLE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, deflate.DeflateError, EOFError)


class Verifier:
    """A checker of finished files. It inflates equal streams only once, however many zips hold them."""

    def __init__(self, readers: Executor) -> None:
        self._readers = readers
        self._inflated: dict[tuple[int, int, int], Future[str]] = {}
        self._lock = threading.Lock()

    def check(self, path: Path, name: str, entries: Sequence[Entry]) -> None:
        try:
            found = dict(_tar_digests(path)) if name.endswith(".tar.gz") else self._zip_digests(path)
        except _UNREADABLE as error:
            raise _damaged(f"{name} cannot be read back: {error}") from None
        expected = {entry.path: entry.sha256 for entry in entries}
        if wrong := sorted({inside for inside, _ in found.items() ^ expected.items()}):
            raise _damaged(f"{name} does not hold {listing(wrong)} as recorded")

    def _zip_digests(self, path: Path) -> dict[str, str]:
        pending = {}
        with zipfile.ZipFile(path) as archive:
            for info in archive.infolist():
                stream = info.file_size, info.CRC, _crc(_raw_blocks(path, info))
                with self._lock:
                    if stream not in self._inflated:
                        self._inflated[stream] = self._readers.submit(_inflated_digest, path, archive, info)
                pending[info.filename] = self._inflated[stream]
            return {inside: digest.result() for inside, digest in pending.items()}


def _raw_blocks(path: Path, info: zipfile.ZipInfo) -> Iterator[bytes]:
    """An entry's compressed bytes."""
    with path.open("rb") as raw:
        raw.seek(info.header_offset)
        raw.seek(sum(_LOCAL_HEADER.unpack(raw.read(_LOCAL_HEADER.size))), os.SEEK_CUR)
        for start in range(0, info.compress_size, _BLOCK):
            yield raw.read(min(_BLOCK, info.compress_size - start))


def _inflated_digest(path: Path, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> str:
    """libdeflate is twice as fast as zipfile, but takes only whole buffers."""
    if not 0 < info.file_size <= _INFLATED_AT_ONCE:
        return _digest(_blocks(archive.open(info)))
    content = deflate.deflate_decompress(b"".join(_raw_blocks(path, info)), info.file_size)
    return _digest([content]) if deflate.crc32(content) == info.CRC else ""


def _tar_digests(path: Path) -> Iterator[tuple[str, str]]:
    with tarfile.open(path, "r:gz", encoding="utf-8") as archive:
        for member in archive:
            stream = io.BytesIO() if member.issym() else archive.extractfile(member)
            yield member.name, _digest(_blocks(stream)) if stream else ""


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    with stream:
        yield from iter(partial(stream.read, _BLOCK), b"")


def _crc(blocks: Iterable[bytes]) -> int:
    crc = 0
    for block in blocks:
        crc = deflate.crc32(block, crc)
    return crc


def _digest(blocks: Iterable[bytes | bytearray]) -> str:
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block)
    return digest.hexdigest()


def _damaged(message: str) -> Failure:
    advice = "a file changed while it was packed, or the disk is failing; run `nativeship package` again"
    return Failure.of("changed-file", message, help=advice)
