"""Snapshots in a Maven repository: all files under one new timestamp, then one switch of the metadata."""

from collections.abc import Sequence

from nativeship.core.findings import Failure
from nativeship.facts.registries import Registry
from nativeship.model.files import Coordinate
from nativeship.publish.body import Body
from nativeship.publish.client import NOT_FOUND, NOT_OFFERED
from nativeship.publish.history import History
from nativeship.publish.maven.layout import by_coordinate, checksums_of, metadata_path, path_of
from nativeship.publish.maven.metadata import Deploy, files_of, next_deploy, read_deploy, snapshot_metadata
from nativeship.publish.maven.repository import MavenRepository
from nativeship.publish.model import Run, Survey, Upload
from nativeship.publish.pacing import in_parallel

_BACKUP_SUFFIX = ".nativeship"
_BACKUP_REFUSED = frozenset({400, 403, 409, 415, 422, *NOT_FOUND, *NOT_OFFERED})
"""A server that takes only Maven's own file names, or each name once, goes without the backup."""


class MavenSnapshots(MavenRepository):
    """A repository for snapshots.

    The metadata names the commit in a comment. A backup of it is kept beside it, because a server may
    rewrite the metadata and an overlapping run of an older commit may overwrite it.
    """

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run) -> None:
        super().__init__(registry, uploads, run)
        self._history = History(run)
        self._deploys: dict[Coordinate | None, Deploy] = {}

    def survey(self) -> Survey:
        for coordinate, uploads in by_coordinate(self.uploads).items():
            if coordinate not in self._deploys:
                self._deploys[coordinate] = self._deploy_of(coordinate, uploads)
        return super().survey()

    def path_of(self, upload: Upload) -> str:
        return path_of(upload, self.version, self._deploys[upload.file.coordinate].file_version(self.version))

    def update_metadata(self, coordinate: Coordinate) -> None:
        ours, uploads = self._deploys[coordinate], by_coordinate(self.uploads)[coordinate]
        if self._holds(ours, uploads) is False:
            raise Failure(self.conflict(uploads))
        served, current = self._current(coordinate)
        wanted = snapshot_metadata(coordinate, self.version, ours)
        if served and current and current.lists(ours):
            wanted = served
        self._switch(metadata_path(coordinate, self.version), served, wanted)
        super().update_metadata(coordinate)

    @property
    def conflict_remedy(self) -> str:
        return "another run is deploying this snapshot; run this again in a minute"

    def _deploy_of(self, coordinate: Coordinate, uploads: Sequence[Upload]) -> Deploy:
        """The current deploy if it has these very files, or else a new one."""
        _, current = self._current(coordinate)
        if current and current.files == files_of(uploads) and self._holds(current, uploads):
            return current
        deploy = next_deploy(current, uploads, self._history.ours)
        is_taken = self._holds(deploy, uploads) is False
        return deploy.a_second_later() if is_taken else deploy

    def _current(self, coordinate: Coordinate) -> tuple[bytes | None, Deploy | None]:
        """The metadata and its deploy. Raises `Failure` if the repository has a later commit."""
        path = metadata_path(coordinate, self.version)
        served = self.read(path)
        deploys = [read_deploy(each, self.url_of(path)) for each in (served, self._read_backup(path))]
        self._history.refuse_if_superseded(self.name, (each.commit for each in deploys if each))
        return served, deploys[0]

    def _switch(self, path: str, before: bytes | None, wanted: bytes) -> None:
        """Writes the metadata so that, of two overlapping runs, the one of the later commit wins.

        Each run writes the metadata, reads the backup, writes the backup and reads the metadata. If the
        older run writes last, then either it sees the newer run's backup, or the newer run sees its write.
        """
        self.put_metadata(path, before, wanted)
        if self.registry.write_only or not self._history.ours.number:
            return
        backup = self._read_backup(path)
        theirs = read_deploy(backup, self.url_of(path))
        if backup and theirs and self._history.is_later(theirs.commit):
            self.put_metadata(path, wanted, backup)
            self._history.refuse_if_superseded(self.name, [theirs.commit])
        if backup != wanted:
            url = self.url_of(path + _BACKUP_SUFFIX)
            self.client.request("PUT", url, lambda: Body(wanted), expect=_BACKUP_REFUSED)
        served = self.read(path)
        now = read_deploy(served, self.url_of(path))
        if served != before and now and 0 < now.commit.number < self._history.ours.number:
            self.put_metadata(path, served, wanted)

    def _read_backup(self, path: str) -> bytes | None:
        if self.registry.write_only:
            return None
        reply = self.client.get(self.url_of(path + _BACKUP_SUFFIX), expect=_BACKUP_REFUSED)
        return reply.content if reply.ok else None

    def _holds(self, deploy: Deploy, uploads: Sequence[Upload]) -> bool | None:
        """Whether that deploy has these files, by their checksums. None if some are not served."""

        def matches(upload: Upload) -> bool | None:
            path = path_of(upload, self.version, deploy.file_version(self.version))
            name = f"{path}.sha1"
            served = self.read(name)
            return None if served is None else served.startswith(checksums_of(path, upload.path)[name])

        answers = in_parallel(matches, uploads, self.registry.parallel)
        return False if False in answers else None if None in answers else True
