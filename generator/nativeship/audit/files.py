"""Audit loose files, folders and archives, taking the claim from options and from their names."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from nativeship.audit.archives import is_archive
from nativeship.audit.claim import Claim
from nativeship.audit.labels import loose_claim
from nativeship.audit.library import Library
from nativeship.audit.reader import should_be_binary
from nativeship.audit.rules import missing_module, wheel_metadata
from nativeship.audit.run import Audit, no_binary
from nativeship.audit.shipment import Shipment, ShippedBinary
from nativeship.core.findings import Failure
from nativeship.facts.platforms import SYSTEMS
from nativeship.facts.systems import file_name, system_facts
from nativeship.formats.binaries import HEAD_SIZE, read_binaries
from nativeship.formats.binaries.view import mapped

_ARCHIVE_SUFFIXES = (".jar", ".aar", ".apk", ".whl", ".zip", ".tar.gz", ".tgz")
_RULES_WITHOUT_BINARIES = {missing_module.RULE, wheel_metadata.RULE}
"""Their findings do not explain why no binary was found."""


def audit_files(
    paths: Sequence[Path], options: Claim, with_scan: bool = True, minimums: Mapping[str, str] | None = None
) -> Audit:
    """Check each archive by itself, and loose files together with those that make the same claim."""
    audit, loose = Audit(with_scan, minimums or {}), defaultdict(list)
    implied = _implied_system(options.libc, audit.minimums)
    for path in dict.fromkeys(_files_in(paths)):
        with path.open("rb") as stream:
            head = stream.read(HEAD_SIZE)
        if is_archive(head) or path.name.endswith(_ARCHIVE_SUFFIXES):
            audit.check_archive(path, path.as_posix(), options)
        elif should_be_binary(path.name, head):
            loose[options.over(loose_claim(path.absolute())).over(implied)].append(path)
    for claim, files in loose.items():
        libraries = [each for path in files for each in audit.read(path.as_posix(), mapped(path), claim)]
        audit.check(Shipment(libraries, neighbours=list(_neighbours(libraries))))
    if not audit.libraries and all(each.rule in _RULES_WITHOUT_BINARIES for each in audit.findings):
        audit.findings.append(no_binary([path.as_posix() for path in paths], options, audit.shipments))
    return audit


def _implied_system(libc: str, options: Collection[str]) -> Claim:
    """The system that the options are about, if there is only one: `--api` is about Android."""
    if not libc and not options:
        return Claim()
    facts = {system: system_facts(system, libc) for system in SYSTEMS}
    claims = [
        Claim(os=system, libc=each.libc)
        for system, each in facts.items()
        if each.minimum.option in options or libc in each.libcs
    ]
    return claims[0] if len(claims) == 1 else Claim()


def _files_in(paths: Sequence[Path]) -> Iterator[Path]:
    """The paths, with each folder replaced by its files. Links and single gzipped files are left out."""
    for path in paths:
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.is_file() and not file.is_symlink())
            yield from sorted(file for file in found if file.suffix != ".gz" or file.name.endswith(".tar.gz"))
        else:
            yield path


def _neighbours(libraries: Sequence[Library]) -> Iterator[ShippedBinary]:
    """The binaries that loose files need, and that lie in the same folder."""
    wanted = {Path(each.path).parent / file_name(name) for each in libraries for name in each.binary.needed}
    for path in wanted:
        with suppress(Failure, OSError):
            yield from (ShippedBinary(path.as_posix(), binary) for binary in read_binaries(path))
