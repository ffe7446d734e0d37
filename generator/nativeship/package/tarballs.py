"""Tarballs whose bytes depend on their entries alone."""

import io
import struct
import tarfile
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from nativeship.package.compression import Compressor
from nativeship.package.entries import Entry, copied
from nativeship.package.zips import DATE

_SECONDS = int(datetime(*DATE, tzinfo=UTC).timestamp())
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"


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
