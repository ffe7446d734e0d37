"""The paths of files in a Maven repository."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from nativeship.model.files import Coordinate
from nativeship.publish.body import Body
from nativeship.publish.model import Upload

METADATA = "maven-metadata.xml"
CHECKSUMS = ("md5", "sha1")


def by_coordinate(uploads: Iterable[Upload]) -> dict[Coordinate, list[Upload]]:
    groups: dict[Coordinate, list[Upload]] = {}
    for upload in uploads:
        if upload.file.coordinate:
            groups.setdefault(upload.file.coordinate, []).append(upload)
    return groups


def extension_of(upload: Upload) -> str:
    """Such as `jar`, `module` or `tar.gz`."""
    stem, _, last = upload.name.rpartition(".")
    return f"tar.{last}" if stem.endswith(".tar") else last


def folder_of(coordinate: Coordinate) -> str:
    return f"{coordinate.group.replace('.', '/')}/{coordinate.artifact}"


def metadata_path(coordinate: Coordinate, snapshot: str = "") -> str:
    """The metadata that lists an artifact's versions or, given `snapshot`, the files of that version."""
    return "/".join(filter(None, [folder_of(coordinate), snapshot, METADATA]))


def path_of(upload: Upload, version: str, file_version: str = "") -> str:
    """A snapshot's files carry a timestamp in their `file_version`; their folder does not."""
    coordinate = upload.file.coordinate
    assert coordinate
    stem = "-".join(filter(None, [coordinate.artifact, file_version or version, upload.file.classifier]))
    return f"{folder_of(coordinate)}/{version}/{stem}.{extension_of(upload)}"


def checksums_of(path: str, content: bytes | Path) -> dict[str, bytes]:
    """The checksum files that accompany `path`."""
    digests = [hashlib.new(algorithm, usedforsecurity=False) for algorithm in CHECKSUMS]
    for chunk in Body(content):
        for digest in digests:
            digest.update(chunk)
    return {f"{path}.{digest.name}": digest.hexdigest().encode() for digest in digests}
