"""What `package` left in `dist/packages/`. With matrix.yaml, it is all that publishing needs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from nativeship.core.files import write_atomically
from nativeship.core.records import dump_record, is_outside, read_record
from nativeship.model.layout import PACKAGES_DIR
from nativeship.model.plan import Plan
from nativeship.model.version import Version
from nativeship.plan.files import narrowed
from nativeship.plan.make import make_plan
from nativeship.spec.model import Spec

MANIFEST_PATH = f"{PACKAGES_DIR}/manifest.json"


class PackedFile(NamedTuple):
    sha256: str
    size: int


class PackagesManifest(NamedTuple):
    """`files` is by `PackageFile.key`.

    With variants `left_out` or built `of_other_code`, or `without` some packages, they go to `local` only.
    `commit` is empty outside a repository; `commit_count` is 0 there and in a shallow clone. `uncommitted`
    names the code that differed from `commit`.
    """

    version: Version
    commit: str
    commit_count: int
    left_out: tuple[str, ...]
    files: Mapping[str, PackedFile]
    without: tuple[str, ...] = ()
    of_other_code: tuple[str, ...] = ()
    uncommitted: tuple[str, ...] = ()

    @property
    def is_partial(self) -> bool:
        return bool(self.left_out or self.without)


def packaged_plan(spec: Spec, manifest: PackagesManifest) -> Plan:
    """The plan whose files are exactly those that the manifest stands for."""
    return narrowed(make_plan(spec, manifest.version), manifest.left_out, manifest.without)


def write_packages_manifest(root: Path, manifest: PackagesManifest) -> None:
    files = {key: file._asdict() for key, file in manifest.files.items()}
    content = {**manifest._asdict(), "version": manifest.version._asdict(), "files": files}
    write_atomically(root / MANIFEST_PATH, dump_record(content))


def read_packages_manifest(root: Path) -> PackagesManifest:
    return read_record(
        root, MANIFEST_PATH, _from_json, f"run `nativeship package`, with {PACKAGES_DIR}/ empty"
    )


def _from_json(record: dict[str, Any]) -> PackagesManifest:
    files = {key: PackedFile(**file) for key, file in record["files"].items()}
    version, left_out = Version(**record["version"]), tuple(record["left_out"])
    for key in files:
        if is_outside(key):
            raise ValueError(f"{key} is outside {PACKAGES_DIR}")
    flaws = tuple(record["without"]), tuple(record["of_other_code"]), tuple(record.get("uncommitted", ()))
    return PackagesManifest(version, record["commit"], record["commit_count"], left_out, files, *flaws)
