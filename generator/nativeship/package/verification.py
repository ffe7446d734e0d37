"""Read a finished file back, and hold it against the digests that the builds recorded."""

import hashlib
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import IO

from nativeship.core.findings import Failure, listing
from nativeship.package.entries import Entry

_LOCAL_HEADER = struct.Struct("<26xHH")
_BLOCK = 1 << 20
_WORTH_SHARING = 64 << 10


class Verifier:
    """Inflates equal deflate streams only once, however many zips hold them."""

    def __init__(self, pool: Executor) -> None:
        self._pool = pool
        self._inflated: dict[str, Future[str]] = {}

    def check(self, path: Path, name: str, entries: Sequence[Entry]) -> None:
        try:
            found = dict(_tar_digests(path) if name.endswith(".tar.gz") else self._zip_digests(path))
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError) as error:
            raise _damaged(f"{name} cannot be read back: {error}") from None
        expected = {entry.path: entry.sha256 for entry in entries}
        if wrong := sorted({inside for inside, _ in found.items() ^ expected.items()}):
            raise _damaged(f"{name} does not hold {listing(wrong)} as recorded")

    def _zip_digests(self, path: Path) -> Iterator[tuple[str, str]]:
        with zipfile.ZipFile(path) as archive, path.open("rb") as raw:
            pending = {}
            for info in archive.infolist():
                if info.compress_size < _WORTH_SHARING:
                    yield info.filename, _digest(archive.open(info))
                    continue
                stream = _stream_digest(raw, info)
                if stream not in self._inflated:
                    self._inflated[stream] = self._pool.submit(_digest, archive.open(info))
                pending[info.filename] = self._inflated[stream]
            yield from ((inside, digest.result()) for inside, digest in pending.items())


def _stream_digest(raw: IO[bytes], info: zipfile.ZipInfo) -> str:
    """Of an entry as it lies in the zip, with the size and CRC that the directory claims for it."""
    raw.seek(info.header_offset)
    raw.seek(sum(_LOCAL_HEADER.unpack(raw.read(_LOCAL_HEADER.size))), 1)
    digest = hashlib.sha256(f"{info.compress_type} {info.file_size} {info.CRC}".encode())
    for start in range(0, info.compress_size, _BLOCK):
        digest.update(raw.read(min(_BLOCK, info.compress_size - start)))
    return digest.hexdigest()


def _tar_digests(path: Path) -> Iterator[tuple[str, str]]:
    with tarfile.open(path, "r:gz", encoding="utf-8") as archive:
        for member in archive:
            stream = archive.extractfile(member)
            yield member.name, _digest(stream) if stream else ""


def _digest(stream: IO[bytes]) -> str:
    digest = hashlib.sha256()
    with stream:
        while block := stream.read(_BLOCK):
            digest.update(block)
    return digest.hexdigest()


def _damaged(message: str) -> Failure:
    advice = "a file changed while it was packed, or the disk is failing; run `nativeship package` again"
    return Failure.of("changed-file", message, help=advice)
