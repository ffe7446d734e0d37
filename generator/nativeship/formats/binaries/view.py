"""Reads that stay inside the file."""

import mmap
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from nativeship.core.findings import Failure, Place

Content: TypeAlias = bytes | bytearray | mmap.mmap

LONGEST_NAME = 1024
MAX_ENTRIES = 100_000
"""Of imports, load commands and the like. Real libraries have a few thousand at most."""


class Damaged(Exception):
    pass


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except Damaged as damage:
        advice = "build or download it again; a copy was cut short, or two files were written to one path"
        raise Failure.of(
            "binary-damaged", f"the file is damaged: {damage}", Place(name), help=advice
        ) from None


def mapped(path: Path) -> Content:
    """The file's bytes, without reading them. The map closes with the last reference to it."""
    with path.open("rb") as stream:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b""


class View:
    """A part of a file. `what` names it in the message when a read falls outside."""

    def __init__(self, content: memoryview, order: str = "<", what: str = "the file") -> None:
        self.content, self.order, self.what = content, order, what

    def __len__(self) -> int:
        return len(self.content)

    def part(self, offset: int, size: int, what: str) -> "View":
        if offset < 0 or size < 0 or offset + size > len(self):
            raise Damaged(f"{what} should end at byte {offset + size:,}, but {self.what} has {len(self):,}")
        return View(self.content[offset : offset + size], self.order, what)

    def read(self, layout: str, offset: int = 0, what: str = "a record") -> tuple[Any, ...]:
        size = struct.calcsize(self.order + layout)
        return struct.unpack(self.order + layout, self.part(offset, size, what).content)

    def rows(self, layout: str) -> Iterator[tuple[Any, ...]]:
        size = struct.calcsize(self.order + layout)
        return struct.iter_unpack(self.order + layout, self.content[: len(self) - len(self) % size])

    def table(self, layout: str, offset: int, count: int, what: str) -> Iterator[tuple[Any, ...]]:
        return self.part(offset, count * struct.calcsize(self.order + layout), what).rows(layout)

    def text(self, offset: int) -> str:
        if offset >= len(self):
            raise Damaged(f"a name lies outside {self.what}")
        return (
            bytes(self.content[offset : offset + LONGEST_NAME]).partition(b"\0")[0].decode(errors="replace")
        )


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Damaged(otherwise)
