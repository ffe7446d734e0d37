"""WebAssembly side modules, as Emscripten builds them for Pyodide.

Sources: the WebAssembly core specification, and DynamicLinking.md in WebAssembly/tool-conventions.
"""

from collections.abc import Iterator

from nativeship.formats.binaries.model import Binary, Code, Image, Links
from nativeship.formats.binaries.view import MAX_ENTRIES, Content, View, require

MAGIC = b"\0asm\x01\0\0\0"

CUSTOM, FUNCTIONS, EXPORTS, CODE, WASM_DYLINK_NEEDED = 0, 3, 7, 10, 2


def open_images(content: Content) -> list[Image]:
    """The module, if it is a side module. Packages carry other modules as data, on any platform."""
    module = _Module(View(memoryview(content)))
    return [] if module.linking is None else [module]


def _sections(view: View, offset: int) -> Iterator[tuple[int, View]]:
    for _ in range(MAX_ENTRIES):
        if offset >= len(view):
            return
        size, start = view.leb128(offset + 1)
        yield view.content[offset], view.part(start, size, "a section")
        offset = start + size


def _name(view: View, offset: int) -> tuple[str, int]:
    size, start = view.leb128(offset)
    return str(view.part(start, size, "a name").content, errors="replace"), start + size


class _Module:
    """An open WebAssembly module."""

    def __init__(self, file: View) -> None:
        self.file, self.linking = file, None
        kind, first = next(_sections(file, len(MAGIC)), (None, file))
        name, start = _name(first, 0) if kind == CUSTOM else ("", 0)
        if name == "dylink.0":
            self.linking = dict(_sections(first, start))
        elif name == "dylink":
            self.linking = {}

    def _needed(self) -> Iterator[str]:
        if table := (self.linking or {}).get(WASM_DYLINK_NEEDED):
            count, offset = table.leb128(0)
            for _ in range(count):
                name, offset = _name(table, offset)
                yield name

    def _exports(self, table: View | None) -> Iterator[str]:
        if table:
            count, offset = table.leb128(0)
            for _ in range(count):
                name, offset = _name(table, offset)
                _, offset = table.leb128(offset + 1)
                yield name

    def binary(self) -> Binary:
        sections = dict(_sections(self.file, len(MAGIC)))
        require(FUNCTIONS not in sections or CODE in sections, "it ends before its code")
        return Binary(
            format="WebAssembly",
            arch="wasm32",
            system="",
            is_library=True,
            needed=tuple(self._needed()),
            exports=frozenset(self._exports(sections.get(EXPORTS))),
        )

    def code(self) -> Code:
        return Code([], [], lambda _: "")

    def links(self) -> Links:
        return Links([], {}, [], [], {})
