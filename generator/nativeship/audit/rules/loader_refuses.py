"""A library has a property that its system's loader refuses.

Android refuses text relocations, code that is writable, and a file without section headers. macOS loads no
arm64 code without a signature, and recent versions refuse a repeated `LC_RPATH`. Thread-local variables in
the initial-exec model, as jemalloc and Go have, cannot be loaded with `dlopen` on musl or Android. glibc has
under 2 KB for them, and then fails with "cannot allocate memory in static TLS block".
"""

from collections.abc import Iterator

from nativeship.audit.library import Library
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding

RULE = "loader-refuses"


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in shipment.checked:
        for problem, advice in _refusals(library):
            severity = library.claim.severity(shipment.always_loads([library]))
            yield library.finding(RULE, problem, advice, severity=severity)
        yield from _static_tls(library, shipment)
        yield from _repeated_rpath(library)


def _repeated_rpath(library: Library) -> Iterator[Finding]:
    paths, when = library.binary.rpaths, library.facts.refuses.get("duplicate-rpath")
    if when and len(set(paths)) < len(paths):
        problem = f"repeats the search path {max(paths, key=paths.count)}, which is refused {when}"
        advice = "pass each -rpath once, or use `install_name_tool -delete_rpath`"
        # Later versions of the loader accept it in a library that was built with an older SDK.
        yield library.finding(RULE, problem, advice, severity="warning")


def _static_tls(library: Library, shipment: Shipment) -> Iterator[Finding]:
    """A finding for more static TLS than `dlopen` has room for.

    A library that a shipped program is linked with passes, since the loader makes room for it at start-up.
    """
    size, limit = library.binary.static_tls, library.facts.static_tls_limit
    if not limit or size <= int(limit):
        return
    users = [
        each
        for each in shipment.by_platform[library.platform]
        if any(loaded.path == library.path for loaded in shipment.loaded_with(each))
    ]
    is_opened = any(each.module_id for each in users)
    if is_opened or all(each.binary.is_library for each in users):
        room = f"only {limit}" if int(limit) else "none"
        problem = f"needs {size} bytes of static TLS, and dlopen has {room} on {library.platform}"
        advice = "compile it without -ftls-model=initial-exec; jemalloc has --disable-initial-exec-tls"
        severity = library.claim.severity(shipment.always_loads([library])) if is_opened else "warning"
        yield library.finding(RULE, problem, advice, severity=severity)


def _refusals(library: Library) -> Iterator[tuple[str, str]]:
    """Each property of the library that its system refuses, with the advice for it."""
    binary, facts = library.binary, library.facts
    if binary.has_text_relocations and (when := facts.refuses.get("text-relocations")):
        advice = "compile all of it with -fPIC, and link with -Wl,-z,text"
        yield f"has text relocations, which are refused {when}", advice
    if binary.is_library and binary.lacks_sections and (when := facts.refuses.get("no-sections")):
        yield f"has no section headers, which is refused {when}", "strip it with the NDK's llvm-strip only"
    if binary.is_library and binary.has_writable_code and (when := facts.refuses.get("writable-code")):
        advice = "keep code out of writable sections, and do not link with -N"
        yield f"has a segment that is writable and executable, which is refused {when}", advice
    if not binary.is_signed and binary.arch in facts.needs_signature and not library.claim.is_signed_later:
        problem = f"has no code signature, and {library.platform} loads nothing without one"
        yield problem, "sign it, as `codesign --sign -` does"
