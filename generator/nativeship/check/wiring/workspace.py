"""The files on one runner, as far as its steps show them."""

from collections.abc import Iterator
from typing import NamedTuple

from nativeship.check.wiring.holes import is_literal
from nativeship.check.wiring.maven.build import Jar
from nativeship.check.wiring.model import Copy, Download, Effect, Opaque, Upload
from nativeship.check.wiring.paths import ANYTHING, Glob, contents, covers, is_file, is_known, select


class Parcel(NamedTuple):
    """Files at a path, with their history.

    `origin` is the upload of the job that made them, and `download` is what brought them to this runner.
    A `loose` parcel has met a step that may have moved it anywhere. One in a `jar` lies at `inside` there.
    `staged_by` is the step of this job that put files of its own making there.
    """

    path: Glob
    origin: Upload | None = None
    download: Download | None = None
    loose: bool = False
    jar: Jar | None = None
    inside: Glob = ()
    staged_by: Effect | None = None


class Workspace:
    """After an opaque step it is `open`: any folder may hold files that no step shows."""

    def __init__(self) -> None:
        self.parcels: list[Parcel] = []
        self.opaque_steps: list[Opaque] = []

    @property
    def open(self) -> bool:
        return bool(self.opaque_steps)

    def add(self, parcels: list[Parcel]) -> None:
        self.parcels = list(dict.fromkeys(self.parcels + parcels))

    def blur(self, step: Opaque) -> None:
        self.opaque_steps.append(step)
        self.add(
            [
                parcel._replace(path=(ANYTHING,), loose=True)
                for parcel in self.parcels
                if parcel.download or parcel.jar
            ]
        )

    def remove(self, glob: Glob) -> None:
        """The empty glob is the whole workspace, but not what lies outside it."""
        outside = (("",), ("..",), ("~",))
        self.parcels = [
            parcel
            for parcel in self.parcels
            if parcel.loose
            or not covers(glob, parcel.path)
            or (not glob and (parcel.path[:1] in outside or not is_known(parcel.path)))
        ]

    def take(self, glob: Glob, *, folders: bool = True) -> Iterator[tuple[Parcel, int]]:
        """What the glob may take, each with the number of segments that the glob matched."""
        for parcel in self.parcels:
            if found := select(glob, parcel.path, folders=folders):
                yield parcel._replace(path=found.path, loose=parcel.loose or not is_known(glob)), found.depth

    def copy(self, copy: Copy, source_exists: bool) -> None:
        taken = list(self.take(copy.source))
        if all(parcel.loose for parcel, _ in taken) and (self.open or source_exists):
            taken.append((Parcel(contents(copy.source), staged_by=copy), len(copy.source)))
        moved = [
            parcel._replace(path=path, staged_by=parcel.staged_by and copy)
            for parcel, depth in taken
            if parcel._replace(path=(ANYTHING,)) not in self.parcels or not parcel.loose
            for path in _destinations(copy, parcel.path, depth)
        ]
        self.add(moved)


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
