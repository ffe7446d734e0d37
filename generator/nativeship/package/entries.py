"""The files inside a package, each with the digest that it must have there."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from nativeship.core.files import sha256_of
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile

_UNPORTABLE = re.compile(r"[\x00-\x1f\\\ud800-\udfff]")
_CLUTTER = ("__pycache__", "Thumbs.db")


class Entry(NamedTuple):
    """A file inside a package, or a folder if `path` ends in `/`. `origin` names its source in messages."""

    path: str
    content: bytes | Path
    sha256: str
    size: int
    origin: str
    executable: bool = False
    link: str = ""
    """The target, if it is a symbolic link. Only tarballs hold links; their `content` is empty."""

    @property
    def mode(self) -> int:
        return 0o755 if self.executable else 0o644

    def read(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()

    def at(self, path: str) -> "Entry":
        return self._replace(path=path)


def made(path: str, content: str | bytes, origin: str = "nativeship") -> Entry:
    """An entry with generated content."""
    data = content.encode() if isinstance(content, str) else content
    return Entry(path, data, hashlib.sha256(data).hexdigest(), len(data), origin)


def copied(path: str, source: Path, origin: str) -> Entry:
    """An entry for a file on disk."""
    status = source.stat()
    return Entry(path, source, sha256_of(source), status.st_size, origin, bool(status.st_mode & 0o100))


def copied_folder(
    folder: Path, inside: str, origin: str, admits: Callable[[Path], bool] = Path.is_file
) -> Iterator[Entry]:
    """Its files that `admits` accepts, without hidden ones and caches."""
    for source in sorted(folder.iterdir()):
        path = f"{inside}/{source.name}".lstrip("/")
        if source.name.startswith(".") or source.name in _CLUTTER:
            continue
        if source.is_file() and admits(source):
            yield copied(path, source, f"{origin}/{source.name}")
        elif source.is_dir() and not folder.resolve().is_relative_to(source.resolve()):
            yield from copied_folder(source, path, f"{origin}/{source.name}", admits)


def arranged(entries: Iterable[Entry], file: PackageFile, defaults: Iterable[Entry] = ()) -> list[Entry]:
    """The entries, sorted, one for each path.

    Two different files for one path are an error. A file in `defaults` is used only if no entry has its path.
    """
    by_path: dict[str, Entry] = {}
    for entry in entries:
        if (first := by_path.setdefault(entry.path, entry)).sha256 != entry.sha256:
            raise _clash(first, entry, file)
    by_path = {entry.path: entry for entry in defaults} | by_path
    for entry in by_path.values():
        if _UNPORTABLE.search(entry.path):
            message = f"{file.name} cannot hold a file named {entry.path!a}"
            advice = "rename it in UTF-8, without control characters and backslashes"
            raise Failure.of("file-name", message, *places_of(file.package_name), help=advice)
        for folder in folders_of(entry.path):
            if first_file := by_path.get(folder.rstrip("/")):
                raise _clash(first_file, entry, file)
    return sorted(by_path.values(), key=lambda entry: entry.path)


def folders_of(path: str) -> list[str]:
    """`a/b/c` gives `a/` and `a/b/`."""
    parts = path.rstrip("/").split("/")
    return ["/".join(parts[:end]) + "/" for end in range(1, len(parts))]


def _clash(first: Entry, second: Entry, file: PackageFile) -> Failure:
    message = f"{first.origin} and {second.origin} give one path, {first.path}, in {file.name}"
    advice = "leave one of them out, or move it with `path` or `extra-files`"
    return Failure.of("duplicate-path", message, *places_of(file.package_name), help=advice)
