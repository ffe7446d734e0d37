"""Read and write a jar's manifest: https://docs.oracle.com/en/java/javase/21/docs/specs/jar/jar.html"""

import re
from collections.abc import Iterable, Iterator

from nativeship.package.entries import Entry, made

MANIFEST = "META-INF/MANIFEST.MF"
_LINE_BYTES = 72
_ABOUT_THE_MACHINE = re.compile(r"Built-By|Build-(Jdk|Date|Time\w*)|Created-By|Bnd-LastModified")


class JarManifest:
    """The manifest among a jar's entries, without the headers that tell where and when it was built."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        content = next((entry.read() for entry in entries if entry.path == MANIFEST), b"")
        main, _, self._other_sections = re.sub(rb"\r\n?", b"\n", content).partition(b"\n\n")
        lines = main.replace(b"\n ", b"").decode(errors="replace").split("\n")
        pairs = (line.partition(": ") for line in lines if line)
        own = {name: value for name, _, value in pairs if not _ABOUT_THE_MACHINE.fullmatch(name)}
        self.headers = {"Manifest-Version": "1.0", **own}

    def as_entry(self) -> Entry:
        lines = (line for name, value in self.headers.items() for line in _wrapped(f"{name}: {value}"))
        content = b"\n".join(lines) + b"\n\n" + self._other_sections
        return made(MANIFEST, content.replace(b"\n", b"\r\n"))


def _wrapped(header: str) -> Iterator[bytes]:
    line = b""
    for character in map(str.encode, header):
        if len(line + character) > _LINE_BYTES:
            yield line
            line = b" "
        line += character
    yield line
