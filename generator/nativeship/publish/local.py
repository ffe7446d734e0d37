"""`dist/local/`: a Maven repository, a Python index and downloads, for trying packages on this machine."""

import shutil
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from nativeship.core.files import replacing, sha256_of, write_atomically
from nativeship.core.records import dump_record, read_record
from nativeship.facts.registries import Registry
from nativeship.model.files import Coordinate
from nativeship.model.layout import LOCAL_DIR
from nativeship.publish.destination import Destination
from nativeship.publish.history import Commit
from nativeship.publish.maven.layout import by_coordinate, checksums_of, metadata_path, path_of
from nativeship.publish.maven.metadata import next_deploy, read_deploy, snapshot_metadata, with_version
from nativeship.publish.model import Run, State, Survey, Upload
from nativeship.publish.pacing import in_parallel
from nativeship.publish.python.simple import PAGE, Link, index_pages, project_of
from nativeship.publish.python.variants import VARIANTS_SUFFIX

_LEDGER = "written.json"


class Local(Destination):
    """The folder of one channel. Publishing a version again replaces it."""

    replaces = True

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run) -> None:
        super().__init__(registry, uploads, run)
        self._channel, self._version = uploads[0].file.channel, run.plan.version.maven
        self._folder = run.root / self.address
        self._paths: dict[Upload, str] = {}
        self._written: list[str] = []

    @property
    def address(self) -> str:
        return str(PurePosixPath(LOCAL_DIR, self._channel))

    def commit(self, missing: Sequence[Upload]) -> None:
        ledger = self._read_ledger()
        for coordinate, uploads in by_coordinate(self.uploads).items():
            self._add_artifact(coordinate, uploads)
        in_parallel(self._add_download, [each for each in self.uploads if each.file.ecosystem != "maven"])
        for stale in set(ledger.get(self._version, ())) - set(self._written):
            (self._folder / stale).unlink(missing_ok=True)
        ledger[self._version] = sorted(self._written)
        write_atomically(self._folder / _LEDGER, dump_record({"versions": ledger}))
        self._write_index()

    def survey(self) -> Survey:
        digests = in_parallel(sha256_of, (self._folder / self._paths[each] for each in self.uploads))
        return {each: State.of(each, digest) for each, digest in zip(self.uploads, digests, strict=True)}

    def _add_download(self, upload: Upload) -> None:
        is_python = upload.file.ecosystem == "python"
        folder = f"simple/{project_of(upload.name)}" if is_python else f"downloads/{self._version}"
        self._copy(upload, f"{folder}/{upload.name}")

    def _add_artifact(self, coordinate: Coordinate, uploads: Sequence[Upload]) -> None:
        file_version = self._version
        if self.run.plan.version.snapshot:
            path = f"maven/{metadata_path(coordinate, self._version)}"
            deploy = next_deploy(
                read_deploy(self._read(path), path), uploads, Commit(self.run.manifest.commit_count)
            )
            file_version = deploy.file_version(self._version)
            self._written += self._write(path, snapshot_metadata(coordinate, self._version, deploy))

        def add(upload: Upload) -> None:
            path = f"maven/{path_of(upload, self._version, file_version)}"
            self._copy(upload, path)
            self._written.extend(self._write_checksums(path, upload.path))

        in_parallel(add, uploads)
        path = f"maven/{metadata_path(coordinate)}"
        self._write(path, with_version(self._read(path), f"{self.address}/{path}", coordinate, self._version))

    def _write_index(self) -> None:
        index = self._folder / "simple"
        old_pages = list(index.glob(f"*/{PAGE}"))
        digests = {upload.name: upload.sha256 for upload in self.uploads}
        files = [*index.glob("*/*.whl"), *index.glob("*/*.tar.gz"), *index.glob(f"*/*{VARIANTS_SUFFIX}")]
        links = [
            Link(path.name, quote(path.name), digests.get(path.name) or sha256_of(path)) for path in files
        ]
        pages = {index / name: page for name, page in index_pages(links).items()}
        for path, page in pages.items():
            write_atomically(path, page)
        for path in set(old_pages) - pages.keys():
            path.unlink()

    def _copy(self, upload: Upload, path: str) -> None:
        with replacing(self._folder / path) as scratch:
            shutil.copyfile(upload.path, scratch)
        self._paths[upload] = path
        self._written.append(path)

    def _write(self, path: str, content: bytes) -> list[str]:
        write_atomically(self._folder / path, content)
        return [path, *self._write_checksums(path, content)]

    def _write_checksums(self, path: str, content: bytes | Path) -> list[str]:
        checksums = checksums_of(path, content)
        for name, checksum in checksums.items():
            write_atomically(self._folder / name, checksum)
        return list(checksums)

    def _read(self, path: str) -> bytes | None:
        return (self._folder / path).read_bytes() if (self._folder / path).exists() else None

    def _read_ledger(self) -> dict[str, list[str]]:
        """What we wrote for each version: the only files that we ever remove."""
        if not (self._folder / _LEDGER).exists():
            return {}
        return read_record(self.run.root, f"{self.address}/{_LEDGER}", self._inside, f"delete {LOCAL_DIR}")

    def _inside(self, record: dict[str, Any]) -> dict[str, list[str]]:
        folder = self._folder.resolve()
        return {
            version: [path for path in paths if (folder / path).resolve().is_relative_to(folder)]
            for version, paths in record["versions"].items()
        }
