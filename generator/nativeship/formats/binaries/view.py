"""Read parts of a file, with bounds checks and in bounded memory."""

import mmap
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from nativeship.core.findings import Failure, Place

Content: TypeAlias = bytes | bytearray | mmap.mmap

LONGEST_NAME = 1024
MAX_ENTRIES = 100_000
"""Of imports, load commands and the like. Real libraries have a few thousand at most."""

_WINDOW = 16 << 20


class Damaged(Exception):
    """The file is not what its own headers say."""


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Turn `Damaged` into a failure that names the file."""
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


def release(content: Content | memoryview) -> None:
    """Drop the pages of a mapped file that were read so far, which count as this process's memory."""
    source = content.obj if isinstance(content, memoryview) else content
    if isinstance(source, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        source.madvise(mmap.MADV_DONTNEED)


def texts_in(content: Content, texts: Iterable[str], start: int = 0) -> set[str]:
    """Those of `texts` that occur in the file."""
    sought, found = {text: text.encode() for text in texts}, set[str]()
    for offset in range(start, len(content) if sought else 0, _WINDOW):
        for text in sought.keys() - found:
            if content.find(sought[text], offset, offset + _WINDOW + len(sought[text])) >= 0:
                found.add(text)
        release(content)
    return found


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
        if not (start := self.content[offset : offset + LONGEST_NAME].tobytes()):
            raise Damaged(f"a name lies outside {self.what}")
        return start.partition(b"\0")[0].decode(errors="replace")

    def leb128(self, offset: int) -> tuple[int, int]:
        """An unsigned number of variable length, and the offset that follows it."""
        value = 0
        for index, byte in enumerate(self.content[offset : offset + 10]):
            value |= (byte & 127) << 7 * index
            if byte < 128:
                return value, offset + index + 1
        raise Damaged(f"a number in {self.what} does not end")


def require(condition: object, otherwise: str) -> None:
    """Raise `Damaged`, with the message `otherwise`, unless the condition holds."""
    if not condition:
        raise Damaged(otherwise)
