"""Check a package's classes against each variant's libraries, before they are packed."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from nativeship.audit.claim import Claim
from nativeship.audit.native_methods import jni_methods
from nativeship.audit.reader import read_libraries
from nativeship.audit.rules.jni_symbol import check_methods
from nativeship.core.findings import Finding
from nativeship.facts.systems import symbol_matches
from nativeship.formats.binaries.view import mapped


def check_native_methods(
    classes: Iterable[bytes], variants: Mapping[str, Iterable[Path]], optional: Collection[str] = ()
) -> list[Finding]:
    """Report the native methods that a variant does not implement.

    `classes` has the content of each class file, and `variants` the files of each variant, by its id.
    `optional` has globs of the methods that may be missing, such as `org.example.Demo.unused*`.
    """
    if not (methods := [each for each in jni_methods(classes) if not symbol_matches(str(each), optional)]):
        return []
    libraries = {
        name: [
            each
            for path in files
            for each in read_libraries(path.as_posix(), mapped(path), Claim(), False, methods)
        ]
        for name, files in variants.items()
    }
    return list(check_methods(methods, libraries, is_own=True))
