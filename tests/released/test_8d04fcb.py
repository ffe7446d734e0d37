"""Files exactly as release 8d04fcb wrote them must open with nothing lost. Never edit those files."""

import json
from pathlib import Path

import pytest

from nativeship.build.manifest import read_manifest
from nativeship.package.manifest import packaged_plan, read_packages_manifest
from nativeship.plan.make import load_plan
from nativeship.publish.github.notes import read_comment
from nativeship.publish.maven.metadata import read_deploy
from nativeship.publish.record import RecordFile
from nativeship.spec.load import load_spec
from tests.support.tools import write_files

FROZEN = Path(__file__).parent / "8d04fcb"
PLACES = {
    "matrix.yaml": "matrix.yaml",
    "variant-manifest.json": "dist/variants/cpu-linux-x86_64/manifest.json",
    "packages-manifest.json": "dist/packages/manifest.json",
    "publish-record.json": "dist/publishing/1.0.0.json",
}


@pytest.fixture
def root(tmp_path):
    return write_files(tmp_path, {path: (FROZEN / name).read_bytes() for name, path in PLACES.items()})


def frozen(name):
    content = json.loads((FROZEN / name).read_bytes())
    assert content.pop("format") == 1
    return content


def assert_has(value, written):
    """Everything that was written is in the value, which may have more fields."""
    if isinstance(written, dict):
        for key, item in written.items():
            assert_has(value[key] if isinstance(value, dict) else getattr(value, key), item)
    elif isinstance(written, list):
        for each, item in zip(value, written, strict=True):
            assert_has(each, item)
    else:
        assert value == written


def test_the_spec_plans_the_same_files_and_destinations(root):
    plan = load_plan(root)
    assert {file.key for file in plan.files} == frozen("packages-manifest.json")["files"].keys()
    assert [variant.id for variant in plan.variants] == ["cpu-linux-x86_64"]
    assert plan.variants[0].settings.defines["DEMO_FAST"] == "ON"
    index = {"url": "${INDEX_URL}", "read_url": "${INDEX_READ_URL}", "pypi_rules": True, "size_limit": 250}
    release = {"tags": ["v*"], "registries": [{"type": "central"}, index, {"type": "github"}]}
    assert_has(plan.publications["release"], release)
    assert_has(plan.publications["snapshot"], {"branches": ["main"], "registries": [{"name": "portal"}]})


def test_the_variants_manifest(root):
    [variant] = load_plan(root).variants
    assert_has(read_manifest(root, variant), frozen("variant-manifest.json"))


def test_the_packages_manifest(root):
    manifest = read_packages_manifest(root)
    assert_has(manifest, frozen("packages-manifest.json"))
    assert {file.key for file in packaged_plan(load_spec(root), manifest).files} == manifest.files.keys()


def test_the_publish_record_in_its_file_and_in_a_release(root):
    written = frozen("publish-record.json")["registries"]
    assert_has(RecordFile(root, "1.0.0").load(), written)
    assert_has(read_comment((FROZEN / "release-text.md").read_text()).entries, written)


def test_a_snapshots_metadata():
    deploy = read_deploy((FROZEN / "snapshot-metadata.xml").read_bytes(), "maven-metadata.xml")
    assert (deploy.number, deploy.commit.number, len(deploy.files)) == (1, 1, 5)
