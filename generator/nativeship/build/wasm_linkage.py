"""Rename the libraries that a WebAssembly side module needs. No tool that runners have does this.

The format: https://github.com/WebAssembly/tool-conventions/blob/main/DynamicLinking.md
"""

from collections.abc import Mapping
from pathlib import Path

from nativeship.formats.binaries import read_binaries
from nativeship.formats.binaries.view import View
from nativeship.formats.binaries.wasm import CUSTOM, MAGIC, WASM_DYLINK_NEEDED


def rename_needed(file: Path, names: Mapping[str, str]) -> None:
    """Rewrite its first section, `dylink.0`. Nothing in a module refers to a position in the file."""
    content, needed = file.read_bytes(), read_binaries(file)[0].needed
    view = View(memoryview(content))
    size, start = view.leb128(len(MAGIC) + 1)
    name_size, name_start = view.leb128(start)
    offset, end = name_start + name_size, start + size
    section = content[start:offset]
    while offset < end:
        kind, (size, start) = content[offset], view.leb128(offset + 1)
        offset = start + size
        body = content[start:offset]
        if kind == WASM_DYLINK_NEEDED:
            body = _leb128(len(needed)) + b"".join(_sized(names.get(name, name).encode()) for name in needed)
        section += bytes([kind]) + _sized(body)
    file.write_bytes(MAGIC + bytes([CUSTOM]) + _sized(section) + content[end:])


def _sized(content: bytes) -> bytes:
    return _leb128(len(content)) + content


def _leb128(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _leb128(number >> 7)
