"""The files of a repository, each read once."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from itertools import count, islice, takewhile
from pathlib import Path
from stat import S_ISREG
from typing import Any, TypeVar
from xml.etree.ElementTree import Element

from nativeship.core.findings import Failure, Finding, Place
from nativeship.core.xmlfile import read_xml
from nativeship.core.yamlfile import MAX_BYTES, Node, Table, decoded, parse_yaml
from nativeship.facts.wiring import listed
from nativeship.formats.holes import is_literal
from nativeship.formats.paths import ANYTHING, Glob, glob_of, select

T = TypeVar("T")
MAX_STEPS = 200_000

_MAX_LISTED = 200
_MODULE_DEPTH = 2
_MAX_SEARCHED = 256 * 1024
# A larger one is a bundle or a library, and no build script.
_MAX_JAVASCRIPT = 64 * 1024
_GENERATED = ("-lock.json", "-lock.yaml", ".min.js")
# The sources of a build's own plugins are build files too.
_GRADLE_PLUGIN = re.compile("(?:buildSrc|build-logic)/")
_PLACEHOLDERS = (".gitkeep", ".gitignore", ".keep", "readme", "readme.md", "readme.txt")
# libyaml refuses a backspace or an escape character in a script, but workflows that have one are in use.
_WITHOUT_CONTROLS = bytes.maketrans(b"\x08\x1b", b"??")


class Sources:
    """A repository on disk. A file that cannot be read or parsed is added to `findings`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.findings: list[Finding] = []
        self._parsed: dict[tuple[object, str], Any] = {}
        self._listings: dict[Glob, list[Glob]] = {}
        self._located: dict[Glob, Path | None] = {}
        self._texts: dict[str, str] = {}
        self._kinds: dict[str, list[str]] = {}
        self._lines: dict[str, list[str]] = {}
        self._files: dict[Glob, str | None] = {}
        self._steps = 0

    @property
    def files(self) -> list[str]:
        """The files that were parsed."""
        return sorted({name for reader, name in self._parsed if reader is not _read_text})

    @contextmanager
    def limited_work(self) -> Iterator[None]:
        """Leave the block with a warning if it spends too much. GitHub may well run such a workflow."""
        self._steps = 0
        try:
            yield
        except Failure as past_the_limit:
            self.findings += (replace(each, severity="warning") for each in past_the_limit.findings)

    def spend(self, place: Place, steps: int = 1) -> None:
        """Count work against a limit, because matrices, calls and composite actions multiply it."""
        self._steps += steps
        if self._steps > MAX_STEPS:
            message = f"this workflow was not checked: following it takes over {MAX_STEPS:,} steps"
            raise Failure.of(
                "input-limit", message, place, help="make its matrices, calls, `needs` and copies smaller"
            )

    def names(self, pattern: str) -> list[str]:
        found = (path for path in self.root.glob(pattern) if path.is_file())
        return sorted(path.relative_to(self.root).as_posix() for path in found)

    def locate(self, path: Glob) -> Path | None:
        """The file or folder at a path of the repository, if there is one."""
        if path not in self._located:
            is_inside = path[:1] not in (("",), ("..",)) and all(map(is_literal, path))
            name = "/".join((str(self.root), *path))
            self._located[path] = Path(name) if is_inside and os.access(name, os.F_OK) else None
        return self._located[path]

    def depth_of(self, path: Glob) -> int:
        """How many of the path's first segments the repository has."""
        return next((at for at in range(len(path)) if not self.locate(path[: at + 1])), len(path))

    def folders_in(self, path: Glob) -> list[str]:
        """The names of the folders right inside a path, sorted."""
        entries = self._entries("/".join(path)) if self.locate(path) else []
        return sorted(each.name for each in entries if each.is_dir())

    def file(self, path: Glob) -> str | None:
        if path not in self._files:
            located = self.locate(path)
            self._files[path] = "/".join(path) if located and located.is_file() else None
        return self._files[path]

    def submodule_at(self, path: Glob) -> str | None:
        """The submodule that holds the path, or lies below it. Its files may not be on disk."""
        text = self.text(".gitmodules") if self.file((".gitmodules",)) else ""
        folders = re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", text)
        return next((each for each in folders if select(path, (*glob_of(each), ANYTHING))), None)

    def files_at(self, path: Glob) -> list[Glob]:
        """The file itself, or the folder's files without placeholders. Too many to list are one `**`."""
        if path not in self._listings:
            located = self.locate(path)
            names = list(islice(_files_in(located), _MAX_LISTED)) if located else []
            self._listings[path] = (
                [path + name for name in names] if len(names) < _MAX_LISTED else [(*path, ANYTHING)]
            )
        return self._listings[path]

    def texts(self, kind: str) -> Iterator[tuple[str, str]]:
        """The name and text of each file of a kind in `facts/data/wiring.yaml`, the shallowest first."""
        names = self.names_of(kind)
        return zip(names, map(self.searchable_text, names), strict=True)

    def names_of(self, kind: str) -> list[str]:
        if kind not in self._kinds:
            ends = tuple(listed("files", kind))
            names = (name for name in self.all_names if name.endswith(ends))
            self._kinds[kind] = [name for name in names if not name.endswith(_GENERATED)]
            if ".gradle" in ends:
                self._kinds[kind] += filter(_GRADLE_PLUGIN.search, self.names_of("jvm"))
        return self._kinds[kind]

    @cached_property
    def all_names(self) -> list[str]:
        """Every file but the workflows, the shallowest first."""
        return self._walk(None)

    @cached_property
    def top_names(self) -> list[str]:
        """Those at the top of the repository and its modules, which are far quicker to list."""
        if "all_names" in vars(self):
            return [*takewhile(lambda name: name.count("/") <= _MODULE_DEPTH, self.all_names)]
        return self._walk(_MODULE_DEPTH)

    def _walk(self, depth: int | None) -> list[str]:
        """Level by level. That is twice as fast as `os.walk`, which asks again about each folder."""
        found: list[str] = []
        skipped, folders = listed("files", "not-searched"), [""]
        for _ in count() if depth is None else range(depth + 1):
            entries = [(folder + each.name, each) for folder in folders for each in self._entries(folder)]
            found += sorted(name for name, each in entries if not each.is_dir())
            folders = [
                f"{name}/"
                for name, each in entries
                if each.is_dir(follow_symlinks=False) and each.name not in skipped
            ]
            if not folders:
                break
        return found

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        with suppress(OSError):
            return list(os.scandir(f"{self.root}/{folder}"))
        return []

    def searchable_text(self, name: str) -> str:
        if name not in self._texts:
            path, self._texts[name] = f"{self.root}/{name}", ""
            limit = _MAX_JAVASCRIPT if name.endswith("js") else _MAX_SEARCHED
            with suppress(OSError):
                status = os.stat(path)  # noqa: PTH116
                if S_ISREG(status.st_mode) and status.st_size <= limit:
                    with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
                        self._texts[name] = stream.read().decode("utf-8", "replace")
        return self._texts[name]

    def yaml(self, name: str) -> Table | None:
        document = self.parsed(_read_yaml, name)
        return document if isinstance(document, Table) else None

    def xml(self, name: str) -> Element | None:
        return self.parsed(read_xml, name)

    def text(self, name: str) -> str:
        return self.parsed(_read_text, name) or ""

    def lines(self, name: str) -> list[str]:
        if name not in self._lines:
            self._lines[name] = self.text(name).split("\n")
        return self._lines[name]

    def parsed(self, reader: Callable[[Path, str], T], name: str) -> T | None:
        """What the reader makes of a file, or None if it fails."""
        if (reader, name) not in self._parsed:
            self._parsed[reader, name] = None
            try:
                self._parsed[reader, name] = reader(self.root / name, name)
            except Failure as failure:
                self.findings += failure.findings
            except OSError as error:
                self.findings.append(Finding("system", error.strerror or str(error), (Place(name),)))
        result: T | None = self._parsed[reader, name]
        return result


def place_of_match(file: str, found: re.Match[str]) -> Place:
    """The line of a match in the file's text."""
    return Place(file, found.string.count("\n", 0, found.start()) + 1)


def _files_in(located: Path) -> Iterator[Glob]:
    if located.is_file():
        yield ()
    for base, _, names in os.walk(located):
        folder = Path(base).relative_to(located).parts if names else ()
        yield from ((*folder, name) for name in names if name.lower() not in _PLACEHOLDERS)


def _content(path: Path) -> bytes:
    with path.open("rb") as stream:
        size = min(os.fstat(stream.fileno()).st_size, 4 * MAX_BYTES)
        return stream.read(size).translate(_WITHOUT_CONTROLS)


def _read_yaml(path: Path, name: str) -> Node:
    return parse_yaml(_content(path), name)


def _read_text(path: Path, name: str) -> str:
    content = _content(path)
    if name.endswith((".yml", ".yaml")):
        return decoded(content, name)
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
