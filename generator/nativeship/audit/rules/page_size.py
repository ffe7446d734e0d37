"""A 64-bit Android binary is aligned to pages of less than 16 KB.

It does not load on devices with 16 KB pages, and Google Play refuses apps that hold it. Link it with
`-Wl,-z,max-page-size=16384`, which NDK r28 and later do unasked. A prebuilt library, such as the
`libc++_shared.so` of an old NDK, has to be replaced by a newer one.
"""

from collections.abc import Iterator

from nativeship.audit.library import Shipment
from nativeship.core.findings import Finding

RULE = "page-size"

_PAGE = 16384


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in shipment.judged:
        binary = library.binary
        if library.system == "android" and binary.arch in ("aarch64", "x86_64") and binary.page_size < _PAGE:
            problem = f"is aligned to {binary.page_size // 1024} KB pages, and 64-bit Android needs 16 KB"
            advice = f"link it with -Wl,-z,max-page-size={_PAGE}, or take it from NDK r28 or later"
            yield library.finding(RULE, problem, advice)
