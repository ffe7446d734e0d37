"""Binaries beside their claims: what the rules look at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from nativeship.audit.claim import Claim
from nativeship.audit.compile_commands import CompileCommand
from nativeship.audit.scan import SCANNED_ARCHITECTURES, scan
from nativeship.audit.scan.model import Scan
from nativeship.core.findings import Finding, Place, Severity
from nativeship.facts.backends import builtin_backends
from nativeship.facts.platforms import SYSTEMS
from nativeship.facts.systems import file_name
from nativeship.formats.binaries import open_images
from nativeship.formats.binaries.model import Binary
from nativeship.formats.binaries.view import Content, refusing_damage

_CPU_TESTS = {"getauxval", "elf_aux_info", "sysctlbyname", "IsProcessorFeaturePresent"}
_LIBGCC_CPU_TESTS = {"__cpu_model", "__cpu_features2"}


@dataclass(frozen=True, kw_only=True)
class Library:
    """One architecture's part of a file, be it a library or a program.

    `slices` are all the architectures in its file. `scan` is None if its code was not scanned.
    `has_backend` says that it shows a trace of the claimed backend. `is_go` matters since Go's compiler
    guards each newer instruction in place.
    """

    path: str
    binary: Binary
    claim: Claim
    slices: tuple[str, ...]
    scan: Scan | None
    tests_cpu: bool
    is_go: bool
    has_backend: bool
    driver_loaders: frozenset[str]

    @property
    def name(self) -> str:
        return file_name(self.path)

    @property
    def system(self) -> str:
        """Whose rules apply. An ELF file that shows no system and has no label may well be Linux's."""
        return self.claim.os or self.binary.system or "linux"

    def finding(
        self, rule: str, problem: str, help: str, detail: str = "", severity: Severity = "error"
    ) -> Finding:
        """`problem` goes on from its name: "needs libomp.so"."""
        name = f"{self.name} ({self.binary.arch})" if len(self.slices) > 1 else self.name
        return Finding(rule, f"{name} {problem}", (Place(self.path),), help, severity, detail)


class Neighbour(NamedTuple):
    """A file that is there to be loaded, under `name`."""

    name: str
    binary: Binary


@dataclass(frozen=True)
class Shipment:
    """What ships together: an archive, a build's files, or loose files.

    `neighbours` lie beside loose files. `dependencies` are the distributions that pip installs with it.
    """

    libraries: Sequence[Library]
    neighbours: Sequence[Neighbour] = ()
    dependencies: Sequence[str] = ()
    commands: Sequence[CompileCommand] = ()

    @cached_property
    def judged(self) -> list[Library]:
        """Those that are for the platform that they claim, and for a system that the rules know."""
        return [each for each in self.libraries if each.system in SYSTEMS and each.claim.fits(each.binary)]


def read_libraries(path: str, content: Content, claim: Claim, with_scan: bool) -> list[Library]:
    """Takes all that the rules need, so that the content need not be kept."""
    with refusing_damage(path):
        images = open_images(content)
        binaries = [image.binary() for image in images]
        scans = [
            scan(image, binary, len(content)) if with_scan and binary.arch in SCANNED_ARCHITECTURES else None
            for image, binary in zip(images, binaries, strict=True)
        ]
    return [
        Library(
            path=path,
            binary=binary,
            claim=claim,
            slices=tuple(each.arch for each in binaries),
            scan=scanned,
            tests_cpu=scanned is not None and _tests_cpu(scanned, binary, content),
            is_go=scanned is not None and "lse" in scanned.uses and _holds(content, ["Go buildinf:"]),
            has_backend=bool(claim.backend) and _holds(content, builtin_backends()[claim.backend].traces),
            driver_loaders=frozenset(
                _driver_loaders(content, binary) if "android" in (claim.os, binary.system) else ()
            ),
        )
        for binary, scanned in zip(binaries, scans, strict=True)
    ]


def _tests_cpu(scanned: Scan, binary: Binary, content: Content) -> bool:
    imported = {symbol.name for symbol in binary.imports}
    if binary.arch == "x86_64":
        in_start_up_code = int(any(name.lower().startswith("vcruntime") for name in binary.needed))
        return scanned.cpu_tests > in_start_up_code or bool(imported & _LIBGCC_CPU_TESTS)
    return bool(scanned.cpu_tests or imported & _CPU_TESTS) or _holds(content, ["/proc/cpuinfo"])


def _holds(content: Content, texts: Sequence[str]) -> bool:
    return any(content.find(text.encode(), 0) >= 0 for text in texts)


def _driver_loaders(content: Content, binary: Binary) -> Iterator[str]:
    """A loader shows by its own texts, or by defining the entry point and never opening the driver."""
    imported = {symbol.name for symbol in binary.imports}
    for backend in builtin_backends().values():
        if entry := backend.entry_point:
            defines_entry = entry not in imported and _holds(content, [f"\0{entry}\0"])
            stands_in = defines_entry and not _holds(content, [backend.vendor_library])
            if stands_in or _holds(content, backend.loader_traces):
                yield backend.name
