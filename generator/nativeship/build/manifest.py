"""What a build left in `dist/variants/<id>/`. A manifest exists only once the audit has passed."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from nativeship.build.sources import BuildSources
from nativeship.core.files import sha256_of, write_atomically
from nativeship.core.findings import Finding, Place
from nativeship.core.records import dump_record, is_outside, read_record
from nativeship.model.files import Member
from nativeship.model.layout import MANIFEST_FILE
from nativeship.model.variant import Variant
from nativeship.plan.fingerprint import settings_digest

PRIVATE_FOLDER = "privately-named"


class BuiltFile(NamedTuple):
    """A file below the variant's folder. `executable` outlives CI artifacts, which lose modes."""

    path: str
    sha256: str
    size: int
    executable: bool
    library: bool


class Manifest(NamedTuple):
    """The record of a build. `files` has the libraries first, each after those that it needs.

    If some of its packages want private library names and others do not, `files` has the original names and
    `private_files` the whole other set, below `PRIVATE_FOLDER`. `local_only` has the reasons, if any, why it
    must not leave this machine. Format 1 has a digest, `code`, in place of `sources`.
    """

    id: str
    fingerprint: str
    settings: str
    files: tuple[BuiltFile, ...]
    private_files: tuple[BuiltFile, ...] = ()
    sources: BuildSources | None = None
    local_only: tuple[str, ...] = ()
    code: str = ""

    def files_for(self, member: Member) -> tuple[str, tuple[BuiltFile, ...]]:
        """The folder and the files that this package takes."""
        if member.private_names and self.private_files:
            return f"{member.variant.out_dir}/{PRIVATE_FOLDER}", self.private_files
        return member.variant.out_dir, self.files


def describe(folder: Path, path: str, library: bool) -> BuiltFile:
    status = (folder / path).stat()
    return BuiltFile(path, sha256_of(folder / path), status.st_size, bool(status.st_mode & 0o100), library)


def manifest_path(variant: Variant) -> str:
    return f"{variant.out_dir}/{MANIFEST_FILE}"


def write_manifest(
    root: Path, variant: Variant, fingerprint: str, files: list[BuiltFile], **fields: Any
) -> Manifest:
    manifest = Manifest(variant.id, fingerprint, settings_digest(variant), tuple(files), **fields)
    content = manifest._asdict() | {
        "files": [file._asdict() for file in files],
        "private_files": [file._asdict() for file in manifest.private_files],
        "sources": manifest.sources and manifest.sources._asdict(),
    }
    write_atomically(root / manifest_path(variant), dump_record(content))
    return manifest


def read_manifest(root: Path, variant: Variant) -> Manifest:
    return read_record(root, manifest_path(variant), _from_json, _rebuild(variant))


def check_claim(variant: Variant, manifest: Manifest) -> Iterator[Finding]:
    """Whether this is a build of the variant as the spec now describes it."""
    if (manifest.id, manifest.settings) != (variant.id, settings_digest(variant)):
        message = f"{variant.id} was built with other settings than matrix.yaml now gives it"
        yield Finding("stale-build", message, (Place(manifest_path(variant)),), _rebuild(variant))


def check_digests(root: Path, variant: Variant, manifest: Manifest) -> Iterator[Finding]:
    private = (file._replace(path=f"{PRIVATE_FOLDER}/{file.path}") for file in manifest.private_files)
    for file in (*manifest.files, *private):
        path = root / variant.out_dir / file.path
        if not path.is_file() or (path.stat().st_size, sha256_of(path)) != (file.size, file.sha256):
            yield changed_file(variant, file)


def changed_file(variant: Variant, file: BuiltFile) -> Finding:
    message = f"{file.path} of {variant.id} is missing or no longer has the digest that was audited"
    return Finding("changed-file", message, (Place(f"{variant.out_dir}/{file.path}"),), _rebuild(variant))


def _rebuild(variant: Variant) -> str:
    return f"run `nativeship build --only {variant.id}`"


def _from_json(record: dict[str, Any]) -> Manifest:
    record["files"] = _files(record["files"])
    record["private_files"] = _files(record.get("private_files", ()))
    record["local_only"] = tuple(record.get("local_only", ()))
    if sources := record.get("sources"):
        mappings = {name: dict(sources[name]) for name in ("tracked", "untracked", "folders")}
        record["sources"] = BuildSources(
            **sources | mappings | {name: tuple(sources[name]) for name in ("made", "unpinned")}
        )
    return Manifest(**record)


def _files(entries: Iterable[dict[str, Any]]) -> tuple[BuiltFile, ...]:
    files = tuple(BuiltFile(**file) for file in entries)
    for file in files:
        if [type(field) for field in file] != list(BuiltFile.__annotations__.values()):
            raise TypeError(f"a field of {file.path} has the wrong type")
        if is_outside(file.path):
            raise ValueError(f"{file.path} is outside the variant's folder")
    return files
