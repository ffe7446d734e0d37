"""What `package` left in `dist/packages/`. With matrix.yaml, it is all that publishing needs."""

from collections.abc import Mapping, Sequence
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
from nativeship.spec.shapes import EMPTY

MANIFEST_PATH = f"{PACKAGES_DIR}/manifest.json"
_LISTS = ("without", "of_other_code", "uncommitted", "untracked", "local_only")


class PackedFile(NamedTuple):
    """A finished file. `variants` are the sorted ids of those inside; None if the manifest does not say."""

    sha256: str
    size: int
    variants: Sequence[str] | None = None


class PackagesManifest(NamedTuple):
    """The record of a `package` run. `files` is by `PackageFile.key`.

    With variants `left_out` or built `of_other_code`, or `without` some packages, they go to `local` only.
    `commit` is empty outside a repository; `commit_count` is 0 there and in a shallow clone. `uncommitted`
    names the files that were read or packed and differed from `commit`; `untracked`, those among them that
    were packed and that git does not know. `local_only` has further reasons why they must not leave this
    machine.
    """

    version: Version
    commit: str
    commit_count: int
    left_out: tuple[str, ...]
    files: Mapping[str, PackedFile]
    without: tuple[str, ...] = ()
    of_other_code: tuple[str, ...] = ()
    uncommitted: tuple[str, ...] = ()
    untracked: tuple[str, ...] = ()
    local_only: tuple[str, ...] = ()
    deviations: Mapping[str, str] = EMPTY
    """By planned key, the files that this machine's builds gave another name, or none."""

    @property
    def is_partial(self) -> bool:
        return bool(self.left_out or self.without)


def packaged_plan(spec: Spec, manifest: PackagesManifest) -> Plan:
    """The plan whose files are exactly those that the manifest stands for."""
    return narrowed(
        make_plan(spec, manifest.version), manifest.left_out, manifest.without, manifest.deviations
    )


def write_packages_manifest(root: Path, manifest: PackagesManifest) -> None:
    files = {key: file._asdict() for key, file in manifest.files.items()}
    content = {
        **manifest._asdict(),
        "version": manifest.version._asdict(),
        "files": files,
        "deviations": dict(manifest.deviations),
    }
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
    flaws = {name: tuple(record.get(name, ())) for name in _LISTS}
    commit, count, deviations = record["commit"], record["commit_count"], dict(record.get("deviations", {}))
    return PackagesManifest(version, commit, count, left_out, files, **flaws, deviations=deviations)
