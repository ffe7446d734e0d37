"""Keep extension modules out of `py3-none` wheels, whose tag promises that any Python can use them."""

import re
from collections.abc import Iterable
from pathlib import Path

from nativeship.audit.python_modules import is_extension_module
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.facts.libraries import is_library_name
from nativeship.formats.binaries import read_binaries
from nativeship.formats.python.wheel import EXTENSION_SUFFIX
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry


def refuse_extension_modules(entries: Iterable[Entry], file: PackageFile) -> None:
    if found := next(filter(_is_extension_module, entries), None):
        message = f"{found.path} is a CPython extension module, and {file.name} is tagged for any Python"
        advice = (
            "set `system: pep517`, so that the project's build backend makes a wheel for each `python`."
            " For a CMake project, that backend is scikit-build-core"
        )
        raise Failure.of("wheel-tag", message, *places_of(file.package_name), help=advice)


def _is_extension_module(entry: Entry) -> bool:
    if re.search(rf"({EXTENSION_SUFFIX})$", entry.path):
        return True
    if not (isinstance(entry.content, Path) and is_library_name(entry.path)):
        return False
    return any(map(is_extension_module, read_binaries(entry.content)))
