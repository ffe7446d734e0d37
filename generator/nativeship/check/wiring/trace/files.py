"""The files on one runner, as far as its steps show them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nativeship.formats.holes import HOLE, is_literal
from nativeship.formats.maven.build import ModuleJar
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
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Copy, Effect, Opaque


class TrackedFile(NamedTuple):
    """The files at a path on a runner, and where they came from.

    `origin` is the upload of the job that built them, and `download` brought them to this runner. If they
    are `uncertain` they only may be there, and after an opaque step they may be `anywhere`. In a `jar` they
    lie at `inside`. `staged_by` is the step that put files there which this job built itself.
    """

    path: Glob
    origin: ArtifactUpload | None = None
    download: ArtifactDownload | None = None
    uncertain: bool = False
    anywhere: bool = False
    jar: ModuleJar | None = None
    inside: Glob = ()
    staged_by: Effect | None = None

    def at(self, path: Glob) -> "TrackedFile":
        return self if path == self.path else TrackedFile(path, *self[1:])

    def carried(
        self, path: Glob, download: ArtifactDownload | None = None, *, uncertain: bool = False
    ) -> "TrackedFile":
        """The same files inside an artifact, or after the `download` of one."""
        return TrackedFile(
            path, self.origin, download, self.uncertain or uncertain, False, self.jar, self.inside
        )

    def moved_anywhere(self) -> "TrackedFile":
        return TrackedFile(
            (ANYTHING,), self.origin, self.download, uncertain=True, anywhere=True, jar=self.jar
        )


class RunnerFiles:
    """The files in one runner's workspace.

    After an opaque step it is `open`: any folder may hold files that no step shows.
    """

    def __init__(self) -> None:
        # The value is the literal start of the file's path, which rules out most files quickly.
        self.files: dict[TrackedFile, str] = {}
        self.opaque_steps: list[Opaque] = []
        self._in_sight: list[TrackedFile] = []

    @property
    def open(self) -> bool:
        return bool(self.opaque_steps)

    def add(self, files: Iterable[TrackedFile]) -> None:
        for file in files:
            self.files[file] = literal_start(file.path)
            if file.download or file.jar:
                self._in_sight.append(file)

    def lose_track(self, step: Opaque) -> None:
        self.opaque_steps.append(step)
        self.add(file.moved_anywhere() for file in [*self._in_sight] if file in self.files)
        self._in_sight.clear()

    def moved_anywhere(self) -> list[TrackedFile]:
        """What came from other jobs or from Maven, as it is after a step that may have moved it."""
        return [*dict.fromkeys(each.moved_anywhere() for each in self.files if each.download or each.jar)]

    def remove(self, glob: Glob) -> None:
        """Delete the files that the glob covers. The empty glob is the whole workspace."""
        for file in [each for each in self.files if not each.uncertain and covers(glob, each.path)]:
            if glob or not is_outside(file.path):
                del self.files[file]

    def take(self, glob: Glob, *, folders: bool = True) -> Iterator[tuple[TrackedFile, int]]:
        """The files that the glob may match, each with the number of segments that it matched."""
        if not self.files:
            return
        wanted = literal_start(glob)
        near = [
            each for each, start in self.files.items() if start.startswith(wanted) or wanted.startswith(start)
        ]
        is_sure = is_known(glob)
        for file in near:
            if found := select(glob, file.path, folders):
                yield (file if is_sure else file._replace(uncertain=True)).at(found.path), found.depth

    def copy(self, copy: Copy, *, source_exists: bool) -> list[TrackedFile]:
        """Apply a copy, and return the files that it reads."""
        read = list(self.take(copy.source, folders=copy.takes_folders))
        # A source that only a run can tell would fit every file. Its command also counts as opaque.
        taken = [] if copy.source[:1] == (HOLE,) else read
        is_placed = any(not file.uncertain for file, _ in taken)
        # What may be anywhere already need not be followed.
        taken = [(file, depth) for file, depth in taken if not file.anywhere]
        if not is_placed and (self.open or source_exists):
            taken.append((TrackedFile(contents(copy.source), staged_by=copy), len(copy.source)))
        for file, depth in taken:
            moved = file._replace(staged_by=copy) if file.staged_by else file
            self.add([moved.at(path) for path in _destinations(copy, file.path, depth)])
        return [file for file, _ in read]


def _destinations(copy: Copy, path: Glob, depth: int) -> list[Glob]:
    target = copy.target
    if copy.how == "pack" or (copy.how == "as-cp" and _is_to_a_file(copy)):
        return [target]
    if copy.how == "unpack":
        return [(*target, ANYTHING)]
    by_name, by_contents = (*target, *path[max(depth - 1, 0) :]), (*target, *path[depth:])
    if copy.how == "contents" or not depth:
        return [by_contents if path[depth:] else by_name]
    return [by_name, by_contents] if path[depth:] and is_literal(copy.source[-1]) else [by_name]


def _is_to_a_file(copy: Copy) -> bool:
    """Whether one file gets a new name, which may go on after its extension, as `tone.dylib.arm64` does."""
    if not is_file(copy.source):
        return False
    extension = re.escape(copy.source[-1].rpartition(".")[2])
    return is_file(copy.target) or bool(re.search(rf"\.{extension}[._-]", "".join(copy.target[-1:])))
