"""Read a jar, an AAR, a wheel or another archive into a `Shipment`."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nativeship.audit.archives import TARBALLS, ArchiveEntry, read_members, read_tarballs, reopened
from nativeship.audit.claim import Claim
from nativeship.audit.labels import member_claim
from nativeship.audit.library import Library
from nativeship.audit.metadata import Metadata, is_metadata
from nativeship.audit.reader import should_be_binary
from nativeship.audit.shipment import Shipment
from nativeship.audit.wheel_contents import read_wheel
from nativeship.facts.platforms import SYSTEMS
from nativeship.facts.systems import file_name
from nativeship.formats.binaries import classfile
from nativeship.formats.binaries.view import Content

_MAX_METADATA_SIZE = 8 << 20

ReadFile = Callable[[str, Content, Claim, Sequence[classfile.NativeMethod]], list[Library]]
"""Reads the libraries in one member, as `Audit.read` does."""


class _Member(NamedTuple):
    """A library in the archive, and the claim that its path inside makes by itself."""

    library: Library
    path_claim: Claim


def read_package(path: Path, name: str, label: Claim, options: Claim, read_file: ReadFile) -> Shipment:
    """Read an archive. `label` is the claim for all of it, and `options` the part that the user stated."""
    metadata = Metadata(name)
    if metadata.is_java:
        for each in read_members(path, name, lambda _, head: head.startswith(classfile.MAGIC), ".class"):
            metadata.read_class(each.path, bytes(each.content[:_MAX_METADATA_SIZE]))

    def is_wanted(member: str, head: bytes) -> bool:
        metadata.members.add(member)
        return is_metadata(member) or should_be_binary(member, head)

    members = list(_read_entries(read_members(path, name, is_wanted), metadata, label, read_file))
    # Beside binaries, a tar file is data. Alone, it is what the package unpacks.
    if not members and metadata.is_java and any(each.endswith(TARBALLS) for each in metadata.members):
        members = list(_read_entries(read_tarballs(path, name, is_wanted), metadata, label, read_file))
    if metadata.is_wheel:
        with reopened(path, name) as archive:
            metadata.wheel = read_wheel(archive)
        metadata.dependencies += (re.split(r"[^\w.-]", each)[0] for each in metadata.wheel.requirements)
    libraries = [
        each if each.claim.minimum else each.with_minimum({"api": metadata.min_sdk})
        for each in _relabel_other_platforms(members, label, options)
    ]
    return Shipment(libraries, metadata=metadata)


def _read_entries(
    entries: Iterator[ArchiveEntry], metadata: Metadata, label: Claim, read_file: ReadFile
) -> Iterator[_Member]:
    """Yield the libraries among the entries, and add what the others say to `metadata`."""
    for member, content, mode, link in entries:
        if link:
            metadata.links[file_name(member)] = file_name(link)
        elif is_metadata(member):
            metadata.read(member, bytes(content[:_MAX_METADATA_SIZE]))
        else:
            path_claim = member_claim(member)
            claim = label.over(path_claim) if path_claim.os in ("", *SYSTEMS) else path_claim
            # Java extracts a file without its permissions.
            keeps_mode = not metadata.is_java and ".jar!/" not in member
            for library in read_file(f"{metadata.path}!/{member}", content, claim, metadata.native_methods):
                yield _Member(replace(library, mode=mode if keeps_mode else None), path_claim)


def _relabel_other_platforms(members: Sequence[_Member], label: Claim, options: Claim) -> Iterator[Library]:
    """Give binaries for other platforms the claim of their path, if the archive also holds what it says.

    Those are binaries in folders named for their platform, and helper programs for other systems.
    """
    matches_label = any(label.fits(library.binary) for library, _ in members)
    for library, path_claim in members:
        binary = library.binary
        is_same_system = label.fits_system(binary)
        is_foreign_program = not binary.is_library and not is_same_system
        is_intended = (path_claim.os or path_claim.arch or is_foreign_program) and path_claim.fits(binary)
        if matches_label and is_intended and not label.fits(binary):
            shared = replace(options, os=label.os if is_same_system else "", arch="", libc="", backend="")
            yield replace(library, claim=path_claim.over(shared))
        else:
            yield library
