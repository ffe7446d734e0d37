"""Zips and tarballs whose bytes depend on their entries alone."""

import io
import stat
import struct
import tarfile
import zipfile
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from nativeship.package.compression import Compressor
from nativeship.package.entries import Entry, copied

# A month into the zip epoch, so that no time zone takes it out of range.
_DATE = (1980, 2, 1, 0, 0, 0)
_SECONDS = int(datetime(*_DATE, tzinfo=UTC).timestamp())
_UNIX = 3
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"


def write_zip(target: IO[bytes], entries: Iterable[Entry], compressor: Compressor) -> None:
    """Sizes stand in each header, since PyPI refuses data descriptors."""
    # zipfile cannot take data that is already deflated, so it writes only the headers and the directory.
    with zipfile.ZipFile(target, "w") as archive:
        for entry in entries:
            info = zipfile.ZipInfo(entry.path, _DATE)
            mode = stat.S_IFDIR | 0o755 if info.is_dir() else stat.S_IFREG | entry.mode
            info.create_system, info.external_attr = _UNIX, mode << 16
            info.header_offset, info.file_size, info.CRC = target.tell(), entry.size, 0
            deflated = compressor.deflated(entry) if entry.size else None
            if deflated:
                info.compress_type, info.compress_size = zipfile.ZIP_DEFLATED, deflated.size
                info.CRC = deflated.crc
            target.write(info.FileHeader())
            if deflated:
                deflated.write_to(target)
            archive.filelist.append(info)
        archive.start_dir = target.tell()


def write_tar_gz(target: Path, entries: Iterable[Entry], compressor: Compressor) -> None:
    plain = target.with_name(f"{target.name}.tar")
    with tarfile.open(plain, "w", format=tarfile.PAX_FORMAT, encoding="utf-8") as archive:
        for entry in entries:
            info = tarfile.TarInfo(entry.path)
            info.size, info.mode, info.mtime = entry.size, entry.mode, _SECONDS
            if entry.link:
                info.type, info.linkname = tarfile.SYMTYPE, entry.link
            content = entry.content
            with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream:
                archive.addfile(info, stream)
    tarball = copied("", plain, target.name)
    deflated = compressor.deflated(tarball)
    plain.unlink()
    with target.open("wb") as packed:
        packed.write(_GZIP_HEADER)
        deflated.write_to(packed)
        packed.write(struct.pack("<II", deflated.crc, tarball.size % 2**32))
