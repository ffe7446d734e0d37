"""Add files to packed projects, for testing `publish` apart from the package types that make such files."""

from dataclasses import replace

from nativeship.core.files import sha256_of
from nativeship.package.manifest import (
    PackedFile,
    packaged_plan,
    read_packages_manifest,
    write_packages_manifest,
)
from nativeship.publish import run
from nativeship.spec.load import load_spec
from tests.support.tools import write_files


def with_files(root, monkeypatch, make_files):
    """`make_files(plan)` gives pairs of a `PackageFile` and its content."""
    manifest = read_packages_manifest(root)
    plan = packaged_plan(load_spec(root), manifest)
    files, packed = {file.key: file for file in plan.files}, dict(manifest.files)
    for file, content in make_files(plan):
        write_files(root, {file.path: content})
        files[file.key], packed[file.key] = file, PackedFile(sha256_of(root / file.path), len(content))
    write_packages_manifest(root, manifest._replace(files=packed))
    monkeypatch.setattr(run, "packaged_plan", lambda *_: replace(plan, files=tuple(files.values())))
