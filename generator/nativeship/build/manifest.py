"""What a build left in `dist/variants/<id>/`. A manifest exists only once the audit has passed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from nativeship.core.files import sha256_of, write_atomically
from nativeship.core.findings import Finding, Place
from nativeship.core.records import dump_record, is_outside, read_record
from nativeship.model.layout import MANIFEST_FILE
from nativeship.model.variant import Variant
from nativeship.plan.fingerprint import settings_digest


class BuiltFile(NamedTuple):
    """`path` is below the variant's folder. `executable` outlives CI artifacts, which lose modes."""

    path: str
    sha256: str
    size: int
    executable: bool
    library: bool


class Manifest(NamedTuple):
    """`files` has the libraries first, each after those that it needs. `code` is from `code_digests`."""

    id: str
    fingerprint: str
    settings: str
    files: tuple[BuiltFile, ...]
    code: str


def describe(folder: Path, path: str, library: bool) -> BuiltFile:
    status = (folder / path).stat()
    return BuiltFile(path, sha256_of(folder / path), status.st_size, bool(status.st_mode & 0o100), library)


def manifest_path(variant: Variant) -> str:
    return f"{variant.out_dir}/{MANIFEST_FILE}"


def write_manifest(
    root: Path, variant: Variant, fingerprint: str, files: list[BuiltFile], code: str = ""
) -> Manifest:
    manifest = Manifest(variant.id, fingerprint, settings_digest(variant), tuple(files), code)
    content = {**manifest._asdict(), "files": [file._asdict() for file in files]}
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
    for file in manifest.files:
        path = root / variant.out_dir / file.path
        if not path.is_file() or (path.stat().st_size, sha256_of(path)) != (file.size, file.sha256):
            yield changed_file(variant, file)


def changed_file(variant: Variant, file: BuiltFile) -> Finding:
    message = f"{file.path} of {variant.id} is missing or no longer has the digest that was audited"
    return Finding("changed-file", message, (Place(f"{variant.out_dir}/{file.path}"),), _rebuild(variant))


def _rebuild(variant: Variant) -> str:
    return f"run `nativeship build --only {variant.id}`"


def _from_json(record: dict[str, Any]) -> Manifest:
    files = tuple(BuiltFile(**file) for file in record.pop("files"))
    for file in files:
        if [type(field) for field in file] != list(BuiltFile.__annotations__.values()):
            raise TypeError(f"a field of {file.path} has the wrong type")
        if is_outside(file.path):
            raise ValueError(f"{file.path} is outside the variant's folder")
    return Manifest(**record, files=files)
