"""The table of binaries that `audit` prints."""

from collections.abc import Sequence

from nativeship.audit.floors import floor_of
from nativeship.audit.library import Library
from nativeship.audit.rules.cpu_feature import beyond_claim, required_features
from nativeship.audit.scan import SCANNED_ARCHITECTURES
from nativeship.audit.shipment import Shipment
from nativeship.core.tables import table
from nativeship.facts.cpus import feature_names
from nativeship.facts.systems import is_audited


def binaries_table(shipments: Sequence[Shipment], report_format: str) -> str:
    found = [(library, shipment) for shipment in shipments for library in shipment.libraries]
    has_one_source = len({library.path.partition("!/")[0] for library, _ in found}) == 1
    rows = (
        (
            _name(library, has_one_source),
            _claim(library),
            _floor(library, shipment),
            _instructions(library, shipment),
        )
        for library, shipment in found
    )
    return table(("Binary", "Claim", "Needs", "Instructions"), rows, report_format)


def _name(library: Library, has_one_source: bool) -> str:
    path = library.path.split("!/", 1)[-1] if has_one_source else library.path
    return f"{path} ({library.binary.arch})" if len(library.slices) > 1 else path


def _claim(library: Library) -> str:
    claim = library.claim
    minimum = f"{library.facts.minimum.title} {claim.minimum}" if claim.minimum else ""
    return ", ".join(filter(None, [claim.platform, minimum, claim.march, claim.backend])) or "none"


def _floor(library: Library, shipment: Shipment) -> str:
    floor = floor_of(library, shipment) if library.claim.fits(library.binary) else ""
    return f"{library.facts.minimum.title} {floor}" if floor else "-"


def _instructions(library: Library, shipment: Shipment) -> str:
    """What the scan saw, and what it could not judge."""
    arch, scan = library.binary.arch, library.scan
    if not is_audited(library.system):
        return f"not judged: a {library.system} binary"
    if not scan and arch in SCANNED_ARCHITECTURES:
        return "not scanned"
    if not scan:
        recorded = f"Armv{library.binary.arm_version}; " if library.binary.arm_version else ""
        return f"{recorded}not judged: no scan for {arch}"
    guarded = beyond_claim(library) - required_features(library, shipment)
    seen = [name for name in feature_names(arch) if name in scan.uses]
    parts = [" ".join(name for name in seen if name not in guarded) or "baseline"]
    if guarded:
        parts.append(f"chosen at run time: {' '.join(name for name in seen if name in guarded)}")
    if scan.doubtful:
        parts.append(f"{scan.doubtful} more not judged, being beside data")
    return "; ".join(parts)
