"""The repository's files, each read once. One that cannot be parsed becomes a finding."""

import json
import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar
from xml.etree.ElementTree import Element

from nativeship.check.wiring.holes import is_literal
from nativeship.check.wiring.paths import ANYTHING, Glob
from nativeship.core.findings import Failure, Finding, Place
from nativeship.core.xmlfile import read_xml
from nativeship.core.yamlfile import MAX_BYTES, Node, Table, read_yaml

T = TypeVar("T")
MOST_STEPS = 200_000

_MOST_LISTED = 200
_PLACEHOLDERS = (".gitkeep", ".gitignore", ".keep", "readme", "readme.md", "readme.txt")


class Sources:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.findings: list[Finding] = []
        self._yaml: dict[str, Node] = {}
        self._xml: dict[str, Element | None] = {}
        self._lines: dict[str, list[str]] = {}
        self._listings: dict[Glob, list[Glob]] = {}
        self._located: dict[Glob, Path | None] = {}
        self._steps = 0

    @property
    def files(self) -> list[str]:
        return sorted([*self._yaml, *self._xml])

    def spend(self, place: Place, steps: int = 1) -> None:
        """Count work in steps: matrices, calls and composite actions multiply them."""
        self._steps += steps
        if self._steps > MOST_STEPS:
            message = f"following the matrices, calls, `needs` and copies takes over {MOST_STEPS:,} steps"
            raise Failure.of(
                "input-limit", message, place, help="make them smaller; nativeship reads no more"
            )

    def names(self, pattern: str) -> list[str]:
        found = (path for path in self.root.glob(pattern) if path.is_file())
        return sorted(path.relative_to(self.root).as_posix() for path in found)

    def locate(self, path: Glob) -> Path | None:
        """The file or folder of the repository that a path in it names, if there is one."""
        if path not in self._located:
            is_inside = path[:1] not in (("",), ("..",)) and all(map(is_literal, path))
            self._located[path] = _existing(self.root / "/".join(path)) if is_inside else None
        return self._located[path]

    def file(self, path: Glob) -> str | None:
        located = self.locate(path)
        return "/".join(path) if located and located.is_file() else None

    def files_at(self, path: Glob) -> list[Glob]:
        """The file itself, or those in the folder but for placeholders. Too many to list are one `**`."""
        if path not in self._listings:
            located = self.locate(path)
            names = list(islice(_files_in(located), _MOST_LISTED)) if located else []
            self._listings[path] = (
                [path + name for name in names] if len(names) < _MOST_LISTED else [(*path, ANYTHING)]
            )
        return self._listings[path]

    def yaml(self, name: str) -> Table | None:
        if name not in self._yaml:
            self._yaml[name] = self._read(read_yaml, name)
        document = self._yaml[name]
        return document if isinstance(document, Table) else None

    def xml(self, name: str) -> Element | None:
        if name not in self._xml:
            self._xml[name] = self._read(read_xml, name)
        return self._xml[name]

    def lines(self, name: str) -> list[str]:
        if name not in self._lines:
            self._lines[name] = self._read(_read_lines, name) or []
        return self._lines[name]

    def _read(self, reader: Callable[[Path, str], T], name: str) -> T | None:
        try:
            return reader(self.root / name, name)
        except Failure as failure:
            self.findings += failure.findings
        except OSError as error:
            self.findings.append(Finding("system", error.strerror or str(error), (Place(name),)))
        return None


def _existing(path: Path) -> Path | None:
    try:
        return path if path.exists() else None
    except OSError:
        return None


def _files_in(located: Path) -> Iterator[Glob]:
    if located.is_file():
        yield ()
    for base, _, names in os.walk(located):
        folder = Path(base).relative_to(located).parts if names else ()
        yield from ((*folder, name) for name in names if name.lower() not in _PLACEHOLDERS)


def _read_lines(path: Path, _: str) -> list[str]:
    with path.open("rb") as stream:
        content = stream.read(4 * MAX_BYTES)
    text = content.decode(json.detect_encoding(content), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
