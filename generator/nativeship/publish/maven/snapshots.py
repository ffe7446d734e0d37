"""Snapshots in a Maven repository: all files under one new timestamp, then one switch of the metadata."""

from collections.abc import Sequence

from nativeship.core.findings import Failure
from nativeship.facts.registries import Registry
from nativeship.model.files import Coordinate
from nativeship.publish.maven.layout import by_coordinate, checksums_of, metadata_path, path_of
from nativeship.publish.maven.metadata import Deploy, files_of, next_deploy, read_deploy, snapshot_metadata
from nativeship.publish.maven.repository import MavenRepository
from nativeship.publish.model import Run, Survey, Upload
from nativeship.publish.pacing import in_parallel


class MavenSnapshots(MavenRepository):
    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run) -> None:
        super().__init__(registry, uploads, run)
        self._deploys: dict[Coordinate | None, Deploy] = {}

    def survey(self) -> Survey:
        for coordinate, uploads in by_coordinate(self.uploads).items():
            if coordinate not in self._deploys:
                self._deploys[coordinate] = self._deploy_of(coordinate, uploads)
        return super().survey()

    def path_of(self, upload: Upload) -> str:
        return path_of(upload, self.version, self._deploys[upload.file.coordinate].file_version(self.version))

    def announce(self, coordinate: Coordinate) -> None:
        ours, uploads = self._deploys[coordinate], by_coordinate(self.uploads)[coordinate]
        if self._holds(ours, uploads) is False:
            raise Failure(self.conflict(uploads))
        served, current = self._current(coordinate)
        wanted = snapshot_metadata(coordinate, self.version, ours)
        if served and current and current.lists(ours):
            wanted = served
        self.put_metadata(metadata_path(coordinate, self.version), served, wanted)
        super().announce(coordinate)

    @property
    def conflict_remedy(self) -> str:
        return "another run is deploying this snapshot; run this again in a minute"

    def _deploy_of(self, coordinate: Coordinate, uploads: Sequence[Upload]) -> Deploy:
        """The current deploy if it has these very files, or else a new one."""
        _, current = self._current(coordinate)
        if current and current.files == files_of(uploads) and self._holds(current, uploads):
            return current
        deploy = next_deploy(current, uploads, self.run.manifest.commit_count)
        is_taken = self._holds(deploy, uploads) is False
        return deploy.a_second_later() if is_taken else deploy

    def _current(self, coordinate: Coordinate) -> tuple[bytes | None, Deploy | None]:
        path = metadata_path(coordinate, self.version)
        served = self.read(path)
        deploy = read_deploy(served, self.url_of(path))
        self.refuse_if_superseded([deploy.commit_count] if deploy else [])
        return served, deploy

    def _holds(self, deploy: Deploy, uploads: Sequence[Upload]) -> bool | None:
        """Judged by the checksums that it serves; None if some are not served."""

        def matches(upload: Upload) -> bool | None:
            path = path_of(upload, self.version, deploy.file_version(self.version))
            name = f"{path}.sha1"
            served = self.read(name)
            return None if served is None else served.startswith(checksums_of(path, upload.path)[name])

        answers = in_parallel(matches, uploads, self.registry.parallel)
        return False if False in answers else None if None in answers else True
