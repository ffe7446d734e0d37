"""Audit loose files, folders and archives, taking the claim from options and from their names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from nativeship.audit.archives import is_archive, read_members
from nativeship.audit.claim import Claim
from nativeship.audit.labels import archive_claim, loose_claim, member_claim
from nativeship.audit.library import Library, Neighbour, Shipment, read_libraries
from nativeship.audit.rules import check_shipment
from nativeship.core.findings import Failure, Finding, Place
from nativeship.facts.platforms import SYSTEMS
from nativeship.facts.systems import file_name, is_library_name
from nativeship.formats.binaries import HEAD_SIZE, is_binary, read_binaries
from nativeship.formats.binaries.view import Content, mapped

_LINKER_SCRIPT = re.compile(rb"\s*(/\*|INPUT|GROUP|OUTPUT_FORMAT)")
_ARCHIVE_SUFFIXES = (".jar", ".aar", ".whl", ".apk", ".zip", ".tar.gz", ".tgz")
_REQUIREMENT = re.compile(rb"^Requires-Dist: *([\w.-]+)(?!.*extra)", re.MULTILINE)
_AAR_MANIFEST, _WHEEL_METADATA = "AndroidManifest.xml", ".dist-info/METADATA"


@dataclass
class Audit:
    """Reads files and gathers what it finds. Nothing that a file holds makes it raise."""

    with_scan: bool = True
    libraries: list[Library] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def read(self, path: str, content: Content, claim: Claim) -> list[Library]:
        """Nothing for a file that neither is a binary nor is named like one."""
        head = bytes(content[:HEAD_SIZE])
        if not is_binary(head) and _poses_as_library(path, head) and claim.os in ("", *SYSTEMS):
            message = f"{file_name(path)} is {'no ELF, Mach-O or PE file' if head else 'empty'}"
            advice = "ship the library itself, not a symbolic link or a Git LFS pointer to it"
            self.findings.append(Finding("binary-damaged", message, (Place(path),), advice))
        try:
            return read_libraries(path, content, claim, self.with_scan)
        except Failure as failure:
            self.findings += failure.findings
            return []

    def judge(self, shipment: Shipment) -> None:
        self.libraries += shipment.libraries
        self.findings += check_shipment(shipment)


def audit_files(paths: Sequence[Path], options: Claim, with_scan: bool = True) -> Audit:
    """Each archive is judged by itself. Loose files that make the same claim are judged together."""
    options = replace(options, dispatch_is_complete=bool(options.march))
    audit, loose = Audit(with_scan), defaultdict(list)
    for path in dict.fromkeys(_files(paths)):
        with path.open("rb") as stream:
            head = stream.read(HEAD_SIZE)
        if is_archive(head) or path.name.endswith(_ARCHIVE_SUFFIXES):
            try:
                _audit_archive(audit, path, options)
            except Failure as failure:
                audit.findings += failure.findings
        elif is_binary(head) or _poses_as_library(path.name, head):
            loose[options.over(loose_claim(path.absolute())).over(options.implied())].append(path)
    for claim, files in loose.items():
        libraries = [each for path in files for each in audit.read(path.as_posix(), mapped(path), claim)]
        audit.judge(Shipment(libraries, list(_neighbours(libraries))))
    if not audit.libraries and not audit.findings:
        audit.findings.append(no_binary(*map(Path.as_posix, paths)))
    return audit


def no_binary(*paths: str) -> Finding:
    advice = "check that the build put its libraries there"
    return Finding("no-binary", "there is no ELF, Mach-O or PE binary here", tuple(map(Place, paths)), advice)


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.is_file() and not file.is_symlink())
            yield from sorted(file for file in found if file.suffix != ".gz" or file.name.endswith(".tar.gz"))
        else:
            yield path


def _poses_as_library(path: str, head: bytes) -> bool:
    is_resource_fork = file_name(path).startswith("._")
    return is_library_name(path) and not _LINKER_SCRIPT.match(head) and not is_resource_fork


def _neighbours(libraries: Sequence[Library]) -> Iterator[Neighbour]:
    """What loose files need and have beside them."""
    wanted = {Path(each.path).parent / file_name(name) for each in libraries for name in each.binary.needed}
    for path in wanted:
        with suppress(Failure, OSError):
            yield from (Neighbour(path.name, binary) for binary in read_binaries(path))


def _is_worth_reading(path: str, head: bytes) -> bool:
    is_metadata = path == _AAR_MANIFEST or path.endswith(_WHEEL_METADATA)
    return is_metadata or is_binary(head) or _poses_as_library(path, head)


def _audit_archive(audit: Audit, path: Path, options: Claim) -> None:
    name, label = path.as_posix(), options.over(archive_claim(path.name))
    found: list[tuple[Library, Claim]] = []
    dependencies: list[str] = []
    min_sdk, findings_before = 0, len(audit.findings)
    for member, content in read_members(path, name, _is_worth_reading):
        if member == _AAR_MANIFEST:
            stated = re.search(rb"""minSdkVersion\s*=\s*["'](\d{1,4})["']""", content)
            min_sdk = int(stated[1]) if stated else 0
        elif member.endswith(_WHEEL_METADATA):
            dependencies += map(bytes.decode, _REQUIREMENT.findall(content))
        else:
            own = member_claim(member)
            is_foreign = own.os not in ("", *SYSTEMS)
            libraries = audit.read(f"{name}!/{member}", content, own if is_foreign else label.over(own))
            found += [(library, own) for library in libraries]
    if not found and label.arch and len(audit.findings) == findings_before:
        audit.findings.append(no_binary(name))
    settled = _settled(found, label, options)
    libraries = [replace(each, claim=each.claim.over(Claim(api=min_sdk))) for each in settled]
    audit.judge(Shipment(libraries, dependencies=dependencies))


def _settled(found: Sequence[tuple[Library, Claim]], label: Claim, options: Claim) -> Iterator[Library]:
    """An archive that has what its label says may also carry guests.

    Those are binaries in folders named for their own platform, and helper programs for other systems.
    """
    keeps_its_word = any(label.fits(library.binary) for library, _ in found)
    for library, own in found:
        binary, is_same_system = library.binary, label.fits_system(library.binary)
        is_announced = own.os or own.arch or not (binary.is_library or is_same_system)
        if keeps_its_word and is_announced and own.fits(binary) and not label.fits(binary):
            shared = replace(options, os=label.os if is_same_system else "", arch="", libc="", backend="")
            yield replace(library, claim=own.over(shared))
        else:
            yield library
