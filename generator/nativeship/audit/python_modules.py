"""Recognise CPython extension modules."""

from nativeship.formats.binaries.model import Binary


def is_extension_module(binary: Binary) -> bool:
    return binary.is_library and any(name.startswith(("PyInit_", "PyModExport_")) for name in binary.exports)
