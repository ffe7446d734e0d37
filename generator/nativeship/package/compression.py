"""Deflate each content once, on all cores, for every file that ships it."""

import os
import shutil
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import IO, NamedTuple

import deflate

from nativeship.package.entries import Entry

CORES = os.cpu_count() or 1
_LIBDEFLATE_LEVEL, _ZLIB_LEVEL = 5, 6
_IN_MEMORY = 128 << 20
"""The most input that is held at once. libdeflate takes only whole buffers, so zlib gets what is larger."""
_KEPT_IN_MEMORY = 64 << 10
_CHUNK = 4 << 20
_FINAL_BLOCK = b"\x03\x00"


class Deflated(NamedTuple):
    """A raw deflate stream of `size` bytes, and the CRC of what it holds."""

    stream: bytes | Path
    size: int
    crc: int

    def write_to(self, target: IO[bytes]) -> None:
        if isinstance(self.stream, bytes):
            target.write(self.stream)
        else:
            with self.stream.open("rb") as source:
                shutil.copyfileobj(source, target, 1 << 20)


class Compressor:
    """Keeps what it has compressed in `scratch`, by digest."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._done: dict[str, Deflated] = {}

    def prepare(self, entries: Iterable[Entry]) -> None:
        distinct = {entry.sha256: entry for entry in entries}.values()
        largest_first = sorted(distinct, key=lambda entry: -entry.size)
        for workers, similar in groupby(largest_first, _fit_side_by_side):
            with ThreadPoolExecutor(workers) as pool:
                list(pool.map(self.deflated, similar))

    def deflated(self, entry: Entry) -> Deflated:
        if entry.sha256 not in self._done:
            self._done[entry.sha256] = self._compress(entry)
        return self._done[entry.sha256]

    def _compress(self, entry: Entry) -> Deflated:
        spool = self._scratch / f"{entry.sha256}.deflate"
        if isinstance(entry.content, Path) and entry.size > _IN_MEMORY:
            return _compress_in_chunks(entry.content, spool)
        data = entry.read()
        stream, crc = deflate.deflate_compress(data, _LIBDEFLATE_LEVEL), deflate.crc32(data)
        if len(stream) <= _KEPT_IN_MEMORY:
            return Deflated(bytes(stream), len(stream), crc)
        spool.write_bytes(stream)
        return Deflated(spool, len(stream), crc)


def _fit_side_by_side(entry: Entry) -> int:
    return max(1, min(CORES, _IN_MEMORY // max(1, entry.size)))


def _compress_in_chunks(source: Path, spool: Path) -> Deflated:
    """Each chunk ends on a byte without a final block, so that together they are one stream."""

    def compress(chunk: bytes) -> bytes:
        compressor = zlib.compressobj(_ZLIB_LEVEL, wbits=-zlib.MAX_WBITS)
        return compressor.compress(chunk) + compressor.flush(zlib.Z_SYNC_FLUSH)

    crc = 0
    with source.open("rb") as plain, spool.open("wb") as packed, ThreadPoolExecutor(CORES) as pool:
        chunks = iter(partial(plain.read, _CHUNK), b"")
        while batch := list(islice(chunks, _IN_MEMORY // _CHUNK // 2)):
            for chunk, stream in zip(batch, pool.map(compress, batch), strict=True):
                crc = deflate.crc32(chunk, crc)
                packed.write(stream)
        packed.write(_FINAL_BLOCK)
    return Deflated(spool, spool.stat().st_size, crc)
