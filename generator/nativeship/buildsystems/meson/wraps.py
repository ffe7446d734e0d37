"""Meson keeps a subproject that it fetched, even after its wrap has changed. A release must not use that one.

The format of wraps: https://mesonbuild.com/Wrap-dependency-system-manual.html
"""

import hashlib
from collections.abc import Iterator
from configparser import ConfigParser, Error
from pathlib import Path
from typing import NamedTuple

from nativeship.core.files import named_from, sha256_of
from nativeship.core.findings import Failure, Place

_HASH_OF_WRAP = ".meson-subproject-wrap-hash.txt"
_HASH_OF_PATCHES = ".nativeship-patches-hash.txt"


class _Fetched(NamedTuple):
    """A subproject that Meson has fetched, and the digests of its wrap and patches as they are now."""

    wrap: Path
    folder: Path
    hashes: dict[str, str]


def refuse_outdated(root: Path, source: Path) -> None:
    """It is not deleted, since people work in these folders."""
    for wrap, folder, hashes in _fetched(source):
        stamps = {folder / name: digest for name, digest in hashes.items()}
        if any(path.is_file() and path.read_text("ascii").strip() != stamps[path] for path in stamps):
            message = f"{named_from(root, folder)} was fetched before {wrap.name} or its patches changed"
            advice = "delete that folder, and Meson fetches it again"
            raise Failure.of("outdated-subproject", message, Place(named_from(root, wrap)), help=advice)


def record_patches(source: Path) -> None:
    for _, folder, hashes in _fetched(source):
        if _HASH_OF_PATCHES in hashes and not (folder / _HASH_OF_PATCHES).exists():
            (folder / _HASH_OF_PATCHES).write_text(hashes[_HASH_OF_PATCHES], "ascii")


def _fetched(source: Path) -> Iterator[_Fetched]:
    for wrap in sorted(source.glob("subprojects/*.wrap")):
        parser = ConfigParser(interpolation=None)
        try:
            parser.read_string(text := wrap.read_text("utf-8"))
            keys = parser[parser.sections()[0]]
        except (Error, IndexError, UnicodeError):
            continue  # Meson reports it.
        folder = wrap.parent / keys.get("directory", wrap.stem)
        if (folder / _HASH_OF_WRAP).is_file():
            hashes = {_HASH_OF_WRAP: hashlib.sha256(text.encode()).hexdigest()}
            named = ",".join(keys.get(key, "") for key in ("patch_directory", "patch_filename", "diff_files"))
            patches = [
                wrap.parent / "packagefiles" / each for each in map(str.strip, named.split(",")) if each
            ]
            if files := sorted(
                file for each in patches for file in (each, *each.rglob("*")) if file.is_file()
            ):
                digests = [(file.relative_to(source).as_posix(), sha256_of(file)) for file in files]
                hashes[_HASH_OF_PATCHES] = hashlib.sha256(repr(digests).encode()).hexdigest()
            yield _Fetched(wrap, folder, hashes)
