"""The values that a publishing run passes around."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from nativeship.core.findings import Finding, Place
from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.package.manifest import PackagesManifest

MEBIBYTE = 1 << 20
ATTESTATION_SUFFIX = ".publish.attestation"


@dataclass(frozen=True, eq=False)
class Upload:
    """A file to publish, with its digest."""

    file: PackageFile
    path: Path
    sha256: str
    size: int

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def place(self) -> Place:
        return Place(self.file.path)


class State(Enum):
    """What a registry has under a file's name."""

    ABSENT = auto()
    SAME = auto()
    DIFFERENT = auto()
    PUBLISHING = auto()
    """It has accepted the file irrevocably, and does not serve it yet."""
    UNCOMPARED = auto()
    """It has a file of that name, and gives no way to compare the bytes."""
    UNKNOWN = auto()
    """The spec says that it is write-only, so it was not asked."""

    @classmethod
    def of(cls, upload: Upload, served_sha256: str | None) -> "State":
        if served_sha256 is None:
            return cls.ABSENT
        return cls.SAME if served_sha256 == upload.sha256 else cls.DIFFERENT

    @property
    def needs_sending(self) -> bool:
        return self in (State.ABSENT, State.UNKNOWN)


Survey = Mapping[Upload, State]
"""What a registry has of each file."""


class Progress:
    """Receives a run's progress, from any thread. This base class prints nothing."""

    def expect(self, destination: str, size: int) -> None:
        """That many bytes are about to be sent."""

    def advance(self, destination: str, size: int) -> None:
        """That many were sent. Negative when an attempt has to be repeated."""

    def note(self, destination: str, message: str) -> None:
        """Something happened that belongs in a log."""


@dataclass(frozen=True)
class Run:
    """What all destinations of a run share.

    `tag` is empty for a snapshot. `wait` is how many seconds a registry gets to serve what it accepted.
    `scratch` is a folder that is deleted when the run ends.
    """

    root: Path
    plan: Plan
    manifest: PackagesManifest
    tag: str
    wait: float
    progress: Progress
    scratch: Path


class Delivery(NamedTuple):
    """What a destination had before the run and, unless the run stopped short, what it serves now."""

    destination: str
    address: str
    uploads: tuple[Upload, ...]
    before: Survey
    after: Survey
    remark: str

    @property
    def missing(self) -> list[Upload]:
        return [upload for upload, state in self.before.items() if state.needs_sending]


class Receipt(NamedTuple):
    """The result of a run."""

    deliveries: tuple[Delivery, ...]
    findings: tuple[Finding, ...]


def digest_of_all(uploads: Iterable[Upload]) -> str:
    """One digest for a set of files, by their names and bytes."""
    lines = sorted(f"{upload.sha256} {upload.name}\n" for upload in uploads)
    return hashlib.sha256("".join(lines).encode()).hexdigest()
