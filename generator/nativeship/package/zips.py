"""Zips whose bytes depend on their entries alone.

zipfile cannot take data that is already deflated, and each library is deflated once for all packages.
The format: https://pkware.cachefly.net/webdocs/casestudies/APPNOTE.TXT, section 4.3.
"""

import stat
import struct
from collections.abc import Iterable
from typing import IO

from nativeship.package.compression import Compressor
from nativeship.package.entries import Entry

# A month into the zip epoch, so that no time zone takes it out of range.
DATE = (1980, 2, 1, 0, 0, 0)
_DOS_DATE = (DATE[0] - 1980) << 9 | DATE[1] << 5 | DATE[2]
_VERSION, _ZIP64_VERSION, _UNIX = 20, 45, 3
_STORED, _DEFLATED, _UTF8_NAME = 0, 8, 0x800
_IN_ZIP64_FIELD = 0xFFFFFFFF
# Some readers take the 32-bit fields to be signed.
_LARGEST_SIZE, _LARGEST_COUNT = 2**31 - 1, 2**16 - 1


def write_zip(target: IO[bytes], entries: Iterable[Entry], compressor: Compressor) -> None:
    """Sizes stand in each header, since PyPI refuses data descriptors."""
    directory = []
    for entry in entries:
        deflated = compressor.deflated(entry) if entry.size else None
        name, offset = entry.path.encode(), target.tell()
        sizes = [entry.size, deflated.size if deflated else 0]
        (size, packed), wide_sizes = _narrowed(sizes)
        (start,), wide_offset = _narrowed([offset])
        version = _ZIP64_VERSION if wide_sizes or wide_offset else _VERSION
        flags, method = 0 if name.isascii() else _UTF8_NAME, _DEFLATED if deflated else _STORED
        crc = deflated.crc if deflated else 0
        shared = struct.pack("<5H3LH", version, flags, method, 0, _DOS_DATE, crc, packed, size, len(name))

        extra = _zip64_field(wide_sizes)
        target.write(b"PK\3\4" + shared + struct.pack("<H", len(extra)) + name + extra)
        if deflated:
            deflated.write_to(target)

        extra = _zip64_field(wide_sizes + wide_offset)
        mode = stat.S_IFDIR | 0o755 if entry.path.endswith("/") else stat.S_IFREG | entry.mode
        rest = struct.pack("<4H2L", len(extra), 0, 0, 0, mode << 16, start)
        directory.append(b"PK\1\2" + bytes([version, _UNIX]) + shared + rest + name + extra)
    _write_directory(target, directory)


def _narrowed(values: list[int]) -> tuple[list[int], list[int]]:
    """The values for a header's 32-bit fields, and those that go in its Zip64 field."""
    return ([_IN_ZIP64_FIELD] * len(values), values) if max(values) > _LARGEST_SIZE else (values, [])


def _zip64_field(values: list[int]) -> bytes:
    return struct.pack(f"<2H{len(values)}Q", 1, 8 * len(values), *values) if values else b""


def _write_directory(target: IO[bytes], records: list[bytes]) -> None:
    start, count, size = target.tell(), len(records), sum(map(len, records))
    target.writelines(records)
    if count > _LARGEST_COUNT or max(start, size) > _LARGEST_SIZE:
        versions = _ZIP64_VERSION, _ZIP64_VERSION
        target.write(b"PK\6\6" + struct.pack("<Q2H2L4Q", 44, *versions, 0, 0, count, count, size, start))
        target.write(b"PK\6\7" + struct.pack("<LQL", 0, start + size, 1))
    count, size, start = min(count, _LARGEST_COUNT), min(size, _IN_ZIP64_FIELD), min(start, _IN_ZIP64_FIELD)
    target.write(b"PK\5\6" + struct.pack("<4H2LH", 0, 0, count, count, size, start, 0))
