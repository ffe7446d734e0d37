"""What the package types make their files from."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from nativeship.build.manifest import BuiltFile, Manifest
from nativeship.checkout.shippable import Shippable
from nativeship.core.findings import Finding
from nativeship.model.files import Member
from nativeship.model.packages import HELPER_PREFIX
from nativeship.model.plan import Plan
from nativeship.package.compression import Compressor
from nativeship.package.entries import Entry, copied, copied_folder

T = TypeVar("T")
_LICENCE_FILE = re.compile(
    r"(?i)((un)?licen[cs]e|copying|notice)(-[\w.-]+|\.(md|txt|rst|lesser|lib|\w*(gpl|mit|bsd|apache)\w*))?"
)


@dataclass
class Materials:
    """The builds and project files of one run. `packaged` is the part of `plan` that this run makes."""

    root: Path
    plan: Plan
    packaged: Plan
    manifests: Mapping[str, Manifest]
    compressor: Compressor
    progress: Callable[[str], None]
    shippable: Shippable
    scratch: Path
    """A folder that lasts until the files are delivered."""
    warnings: list[Finding] = field(default_factory=list)
    _results: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """The result of `make`, shared by all files that ask with the same key."""
        if key not in self._results:
            self._results[key] = make()
        result: T = self._results[key]
        return result

    def built_files(self, member: Member) -> tuple[BuiltFile, ...]:
        """Without the helper libraries, which only the packages that asked for them take."""
        files = self.manifests[member.variant.id].files_for(member)[1]
        return tuple(each for each in files if not each.path.removeprefix("lib").startswith(HELPER_PREFIX))

    def built(self, member: Member, file: BuiltFile, path: str) -> Entry:
        source = self.root / self.manifests[member.variant.id].files_for(member)[0] / file.path
        return Entry(path, source, file.sha256, file.size, member.variant.id, file.executable)

    def natives(self, members: Iterable[Member]) -> Iterator[Entry]:
        for member in members:
            for file in self.built_files(member):
                yield self.built(member, file, member.path_of(file.path, file.library))

    def index(self, member: Member) -> str:
        """For the loaders: each file's kind, name and path, with the libraries in the order of loading."""
        rows = (
            ("library" if file.library else "file", file.path, member.path_of(file.path, file.library))
            for file in self.built_files(member)
        )
        return "".join("\t".join(row) + "\n" for row in rows)

    @cached_property
    def licences(self) -> list[Entry]:
        files = (path for path in sorted(self.root.iterdir()) if _LICENCE_FILE.fullmatch(path.name))
        return [
            copied(path.name, path, path.name)
            for path in files
            if path.is_file() and self.shippable.admits(path)
        ]

    def project_folder(self, folder: Path, inside: str, origin: str) -> list[Entry]:
        """The files of one of the project's folders that may ship, placed below `inside`."""
        return list(copied_folder(folder, inside, origin, self.shippable.admits))
