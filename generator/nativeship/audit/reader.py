"""Read the content of one file into `Library` values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nativeship.audit.claim import Claim
from nativeship.audit.library import CPU_TEST_STRINGS, GO_BUILD_INFO, NUMPY_1, NUMPY_2, NUMPY_API, Library
from nativeship.audit.native_methods import class_names_in, registration_strings
from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.scan import SCANNED_ARCHITECTURES
from nativeship.core.findings import Failure, Finding, Place
from nativeship.facts.backends import builtin_backends
from nativeship.facts.libraries import is_library_name
from nativeship.facts.platforms import SYSTEMS
from nativeship.facts.systems import file_name, is_audited
from nativeship.formats.binaries import HEAD_SIZE, is_binary, open_images
from nativeship.formats.binaries.classfile import NativeMethod
from nativeship.formats.binaries.model import Image
from nativeship.formats.binaries.view import Content, release, reporting_damage, texts_in

_LINKER_SCRIPT = re.compile(rb"\s*(/\*|INPUT|GROUP|OUTPUT_FORMAT)")


def should_be_binary(path: str, head: bytes) -> bool:
    """Whether a file that starts with `head` is a binary, or has the name of a library."""
    is_resource_fork = file_name(path).startswith("._")
    return is_binary(head) or (
        is_library_name(path) and not is_resource_fork and not _LINKER_SCRIPT.match(head)
    )


def require_binary_if_named_so(path: str, head: bytes, claim: Claim) -> None:
    """Raise a `Failure` for a file that has the name of a library and is none."""
    # A system that we do not know may have a format that we do not know.
    may_be_unknown_format = head and claim.os not in ("", *SYSTEMS)
    if is_binary(head) or not should_be_binary(path, head) or may_be_unknown_format:
        return
    message = f"{file_name(path)} is {'no ELF, Mach-O or PE file' if head else 'empty'}"
    advice = "ship the library itself, not a symbolic link or a Git LFS pointer to it"
    # A link or a pointer is text. Other bytes may be a library that its loader unpacks first.
    is_text = head.isascii() and b"\0" not in head
    severity = claim.severity(is_text or len(head) < HEAD_SIZE or not any(head))
    raise Failure(Finding("binary-damaged", message, (Place(path),), advice, severity))


def read_libraries(
    path: str, content: Content, claim: Claim, with_scan: bool, methods: Sequence[NativeMethod] = ()
) -> list[Library]:
    """Read all that the rules need, so that the content need not be kept.

    `methods` are the native methods of the Java package that holds the file.
    """
    with reporting_damage(path):
        images = open_images(content)
        binaries = [image.binary() for image in images]
        release(content)
        slices = tuple(binary.arch for binary in binaries)
        libraries = []
        for image, binary in zip(images, binaries, strict=True):
            library = Library(path=path, binary=binary, claim=claim, slices=slices)
            if with_scan and binary.arch in SCANNED_ARCHITECTURES and is_audited(library.system):
                library = _with_scan(library, image, len(content))
            classes = frozenset(class_names_in(content, binary, methods))
            strings = texts_in(content, [*_strings_to_find(library), *registration_strings(binary, methods)])
            libraries.append(replace(library, strings=frozenset(strings), classes=classes))
    return libraries


def _with_scan(library: Library, image: Image, file_size: int) -> Library:
    from nativeship.audit.scan.run import scan

    allowed = library.cpu_claim.allowed_features(library.binary.arch)
    return replace(library, scan=scan(image, library.binary, file_size, allowed))


def _strings_to_find(library: Library) -> Iterator[str]:
    """The strings that a rule may ask about for this library. Each costs one pass over the file."""
    if library.scan and library.scan.uses and not library.tests_for_avx:
        yield from CPU_TEST_STRINGS[library.binary.arch]
    if library.scan and "lse" in library.scan.uses:
        yield GO_BUILD_INFO
    if is_extension_module(library.binary):
        yield from (NUMPY_API, NUMPY_1, NUMPY_2)
    if library.claim.backend:
        yield from builtin_backends()[library.claim.backend].traces
    if library.facts.installs_libraries_from_apps:
        for backend in builtin_backends().values():
            yield from filter(None, [backend.vendor_library, *backend.loader_traces])
            yield from [f"\0{backend.entry_point}\0"] if backend.entry_point else []
