"""The files on one runner, as far as its steps show them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nativeship.formats.holes import is_literal
from nativeship.formats.maven.build import Jar
from nativeship.formats.paths import (
    ANYTHING,
    Glob,
    contents,
    covers,
    is_file,
    is_known,
    is_outside,
    literal_start,
    select,
)
from nativeship.formats.workflows.model import Copy, Download, Effect, Opaque, Upload


class Parcel(NamedTuple):
    """Files at a path, with their history.

    `origin` is the upload of the job that made them, and `download` is what brought them to this runner.
    They only may be there if it is `loose`, and may be `anywhere` after an opaque step. In a `jar` they lie
    at `inside`. `staged_by` is the step that put files of this job's own making there.
    """

    path: Glob
    origin: Upload | None = None
    download: Download | None = None
    loose: bool = False
    anywhere: bool = False
    jar: Jar | None = None
    inside: Glob = ()
    staged_by: Effect | None = None

    def at(self, path: Glob) -> "Parcel":
        return self if path == self.path else Parcel(path, *self[1:])

    def carried(self, path: Glob, download: Download | None = None, *, loose: bool = False) -> "Parcel":
        """As it is in an artifact, or after the `download` of one."""
        return Parcel(path, self.origin, download, self.loose or loose, False, self.jar, self.inside)

    def blurred(self) -> "Parcel":
        return Parcel((ANYTHING,), self.origin, self.download, loose=True, anywhere=True, jar=self.jar)


class Workspace:
    """After an opaque step it is `open`: any folder may hold files that no step shows."""

    def __init__(self) -> None:
        # Each with its path's literal start, which rules out most of them quickly.
        self.parcels: dict[Parcel, str] = {}
        self.opaque_steps: list[Opaque] = []
        self._unblurred: list[Parcel] = []

    @property
    def open(self) -> bool:
        return bool(self.opaque_steps)

    def add(self, parcels: Iterable[Parcel]) -> None:
        for parcel in parcels:
            self.parcels[parcel] = literal_start(parcel.path)
            if parcel.download or parcel.jar:
                self._unblurred.append(parcel)

    def blur(self, step: Opaque) -> None:
        self.opaque_steps.append(step)
        self.add(parcel.blurred() for parcel in [*self._unblurred] if parcel in self.parcels)
        self._unblurred.clear()

    def blurred(self) -> list[Parcel]:
        """What came from other jobs or from Maven, as it is after a step that may have moved it."""
        return [*dict.fromkeys(each.blurred() for each in self.parcels if each.download or each.jar)]

    def remove(self, glob: Glob) -> None:
        """The empty glob is the whole workspace."""
        for parcel in [each for each in self.parcels if not each.loose and covers(glob, each.path)]:
            if glob or not is_outside(parcel.path):
                del self.parcels[parcel]

    def take(self, glob: Glob, *, folders: bool = True) -> Iterator[tuple[Parcel, int]]:
        """What the glob may take, each with the number of segments that the glob matched."""
        wanted = literal_start(glob)
        near = [
            each
            for each, start in self.parcels.items()
            if start.startswith(wanted) or wanted.startswith(start)
        ]
        is_sure = is_known(glob)
        for parcel in near:
            if found := select(glob, parcel.path, folders):
                yield (parcel if is_sure else parcel._replace(loose=True)).at(found.path), found.depth

    def copy(self, copy: Copy, *, source_exists: bool) -> None:
        taken = list(self.take(copy.source))
        is_placed = any(not parcel.loose for parcel, _ in taken)
        # What may be anywhere already need not be followed.
        taken = [(parcel, depth) for parcel, depth in taken if not parcel.anywhere]
        if not is_placed and (self.open or source_exists):
            taken.append((Parcel(contents(copy.source), staged_by=copy), len(copy.source)))
        for parcel, depth in taken:
            moved = parcel._replace(staged_by=copy) if parcel.staged_by else parcel
            self.add([moved.at(path) for path in _destinations(copy, parcel.path, depth)])


def _destinations(copy: Copy, path: Glob, depth: int) -> list[Glob]:
    target = copy.target
    if copy.how == "pack" or (copy.how == "as-cp" and is_file(target) and is_file(copy.source)):
        return [target]
    if copy.how == "unpack":
        return [(*target, ANYTHING)]
    by_name, by_contents = (*target, *path[max(depth - 1, 0) :]), (*target, *path[depth:])
    if copy.how == "contents" or not depth:
        return [by_contents if path[depth:] else by_name]
    return [by_name, by_contents] if path[depth:] and is_literal(copy.source[-1]) else [by_name]
