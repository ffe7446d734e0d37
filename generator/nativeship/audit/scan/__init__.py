"""Find the CPU features that a binary's instructions need."""

from nativeship.audit.scan.model import Scan
from nativeship.formats.binaries.model import Binary, Image
from nativeship.formats.binaries.view import require

SCANNED_ARCHITECTURES = ("aarch64", "x86_64")

_ADDRESS_LIMIT = 1 << 62


def scan(image: Image, binary: Binary, file_size: int) -> Scan:
    # numpy takes longer to import than an audit without the scan takes in all.
    from nativeship.audit.scan.tally import tally

    code = image.code()
    addresses = (*code.bounds[-1:], *(section.address for section in code.sections))
    require(max(addresses, default=0) < _ADDRESS_LIMIT, "its code has addresses that cannot be")
    require(sum(len(section.content) for section in code.sections) <= file_size, "its sections overlap")
    if binary.arch == "aarch64":
        from nativeship.audit.scan import aarch64

        return tally(code, aarch64.decode(code))
    from nativeship.audit.scan import windows, x86

    sightings = x86.decode(code)
    if binary.format == "PE":
        sightings = windows.without_guarded(code, windows.with_jump_tables(code, sightings))
    return tally(code, sightings)
