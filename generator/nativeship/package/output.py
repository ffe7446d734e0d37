"""Put the finished files in `dist/packages/`, without touching any that nativeship did not write."""

import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from nativeship.core.files import sha256_of
from nativeship.core.findings import Failure, Finding, Place, fail_on_errors
from nativeship.model.layout import PACKAGES_DIR
from nativeship.package.manifest import (
    MANIFEST_PATH,
    PackagesManifest,
    read_packages_manifest,
    write_packages_manifest,
)

_STAGING = ".packing-"


@contextmanager
def staging_folder(root: Path) -> Iterator[Path]:
    """A scratch folder on the disk of `dist/packages/`, so that finished files are moved and not copied."""
    folder = root / PACKAGES_DIR
    # The caller holds the lock on dist/, so these are from a run that was killed.
    for leftover in (*folder.glob(f"{_STAGING}*"), *folder.parent.glob(f"{_STAGING}*")):
        shutil.rmtree(leftover)
    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=_STAGING, dir=folder if folder.is_dir() else folder.parent
    ) as scratch:
        yield Path(scratch)


def deliver(root: Path, staged: Mapping[str, Path], manifest: PackagesManifest) -> None:
    """Replace the earlier run's files with those in `staged`. Changes nothing if any file is in the way."""
    folder = root / PACKAGES_DIR
    earlier = _written_earlier(root)
    fail_on_errors(
        _in_the_way(key)
        for key, file in manifest.files.items()
        if key not in earlier and (folder / key).exists() and sha256_of(folder / key) != file.sha256
    )
    # In this order the manifest lists every file of ours that is there, wherever the run is cut off.
    for key in earlier:
        (folder / key).unlink(missing_ok=True)
        if "/" in key:
            with suppress(OSError):
                (folder / key).parent.rmdir()
    write_packages_manifest(root, manifest)
    for key, path in staged.items():
        (folder / key).parent.mkdir(exist_ok=True)
        shutil.move(path, folder / key)


def _written_earlier(root: Path) -> Collection[str]:
    try:
        return read_packages_manifest(root).files if (root / MANIFEST_PATH).exists() else ()
    except Failure as failure:
        advice = f"it lists which files are nativeship's; empty {PACKAGES_DIR}/, then package again"
        raise Failure(*(replace(finding, help=advice) for finding in failure.findings)) from None


def _in_the_way(key: str) -> Finding:
    path = f"{PACKAGES_DIR}/{key}"
    message = f"{path} is in the way, and nativeship did not write it"
    return Finding("foreign-file", message, (Place(path),), "move or delete it, then package again")
