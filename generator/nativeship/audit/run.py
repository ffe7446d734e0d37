"""One run of the audit: read files, and run the rules on them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from nativeship.audit.claim import Claim
from nativeship.audit.labels import archive_claim
from nativeship.audit.library import Library
from nativeship.audit.packages import read_package
from nativeship.audit.reader import read_libraries, require_binary_if_named_so
from nativeship.audit.rules import check_shipment
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Failure, Finding, Place, listing
from nativeship.facts.platforms import SYSTEMS
from nativeship.facts.systems import file_name
from nativeship.formats.binaries import HEAD_SIZE
from nativeship.formats.binaries.classfile import NativeMethod
from nativeship.formats.binaries.view import Content

# Static libraries, and files that the package unpacks by itself.
_NOT_OPENED = re.compile(r"\.(a|lib|7z|br|t?bz2?|t?gz|lz4|lzma|tar|t?xz|zst)$")


@dataclass
class Audit:
    """What one run has read and found. A damaged file gives a finding, and never an exception."""

    with_scan: bool = True
    minimums: Mapping[str, str] = field(default_factory=dict)
    """The oldest system versions that the options claim, by the name of the option."""
    shipments: list[Shipment] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    _damaged: list[str] = field(default_factory=list)

    @property
    def libraries(self) -> list[Library]:
        return [library for shipment in self.shipments for library in shipment.libraries]

    def read(
        self, path: str, content: Content, claim: Claim, methods: Sequence[NativeMethod] = ()
    ) -> list[Library]:
        """The libraries in one file. There are none if it is damaged, or is no binary."""
        try:
            require_binary_if_named_so(path, bytes(content[:HEAD_SIZE]), claim)
            return read_libraries(path, content, claim, self.with_scan, methods)
        except Failure as failure:
            self.findings += failure.findings
            self._damaged.append(path)
            return []

    def check(self, shipment: Shipment) -> None:
        """Run the rules on a shipment, whose files were read since the last check."""
        libraries = [library.with_minimum(self.minimums) for library in shipment.libraries]
        self.shipments.append(replace(shipment, libraries=libraries, damaged=self._damaged))
        self._damaged = []
        self.findings += check_shipment(self.shipments[-1])

    def check_archive(self, path: Path, name: str, options: Claim) -> None:
        """Read and check an archive. Findings call it `name`, whose last part also makes its claim."""
        label = options.over(archive_claim(file_name(name)))
        try:
            self.check(read_package(path, name, label, options, self.read))
        except Failure as failure:
            self.findings += failure.findings
            self._damaged = []
            return
        shipment = self.shipments[-1]
        promises_binaries = label.arch and label.os in ("", *SYSTEMS)
        if promises_binaries and not shipment.libraries and not shipment.damaged:
            self.findings.append(no_binary([name], label, [shipment]))


def no_binary(paths: Sequence[str], claim: Claim, shipments: Sequence[Shipment] = ()) -> Finding:
    """The finding for files without any binary. It also says what their archives hold instead."""
    message, advice = (
        "there is no ELF, Mach-O or PE binary here",
        "check that the build put its libraries there",
    )
    finding = Finding("no-binary", message, tuple(map(Place, paths)), advice)
    if unread := sorted(
        name for each in shipments for name in each.metadata.members if _NOT_OPENED.search(name)
    ):
        return replace(finding, severity=claim.severity(False), detail=f"not looked into: {listing(unread)}")
    if methods := [str(method) for each in shipments for method in each.metadata.native_methods]:
        return replace(finding, detail=f"native methods: {listing(methods, limit=4)}")
    return finding
