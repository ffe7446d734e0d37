"""What an earlier staged run left in a draft must not go public, and the maintainer's files must stay."""

import pytest

from tests.support.packed import BODY, packed

ONE_VARIANT = BODY.replace("[x86_64, aarch64]", "x86_64")
REMOVED = "demo-1.0.0-linux-aarch64.jar"


@pytest.fixture
def draft(tmp_path, hub, publish):
    """The id of a draft with two variants. The packages have since been rebuilt with one."""
    id = hub.add_release("v1.0.0", draft=True, body="Faster than ever.")
    hub.add_asset(id, "demo-1.0.0-manual.jar", b"added before")
    packed(tmp_path, {"hub": hub.entry})
    publish(tmp_path, "release", "--stage")
    hub.add_asset(id, "notes.pdf", b"added after")
    packed(tmp_path, {"hub": hub.entry}, ONE_VARIANT, build=1)
    return id


def expected_assets(root):
    ours = {path.name: path.read_bytes() for path in (root / "dist/packages").iterdir()}
    del ours["manifest.json"]
    return {**ours, "demo-1.0.0-manual.jar": b"added before", "notes.pdf": b"added after"}


@pytest.mark.parametrize("has_digests", [True, False])
def test_leftovers_are_replaced_and_the_maintainers_files_stay(tmp_path, hub, publish, draft, has_digests):
    hub.has_digests = has_digests
    hub.releases[draft]["body"] = hub.releases[draft]["body"].replace("\n", "\r\n") + "\r\nThanks!"
    assert f"deleted {REMOVED}" in publish(tmp_path, "release")
    [release] = hub.contents()
    assert release["assets"] == expected_assets(tmp_path)
    assert release["body"].startswith("Faster than ever.") and release["body"].endswith("Thanks!")
    assert "aarch64" not in release["body"] and release["body"].count("| `cpu-linux-x86_64` |") == 1


def test_a_dry_run_deletes_nothing(tmp_path, hub, publish, draft):
    hub.log.clear()
    publish(tmp_path, "release", "--dry-run")
    assert not hub.writes


def test_a_file_or_table_that_the_maintainer_replaced_stays(tmp_path, hub, publish, draft):
    next(asset for asset in hub.assets.values() if asset["name"] == REMOVED)["content"] = b"built by hand"
    hub.releases[draft]["body"] = hub.releases[draft]["body"].replace("## Gradle", "## With Gradle")
    publish(tmp_path, "release")
    [release] = hub.contents()
    assert release["assets"] == {**expected_assets(tmp_path), REMOVED: b"built by hand"}
    assert "## With Gradle" in release["body"]


def test_without_the_comment_nothing_is_deleted_or_published(tmp_path, hub, publish, draft):
    hub.releases[draft]["body"] = "Rewritten"
    hub.log.clear()
    printed = publish(tmp_path, "release", expect=1)
    assert "error[leftover]" in printed and REMOVED in printed and not hub.writes
    hub.assets = {id: asset for id, asset in hub.assets.items() if asset["content"].startswith(b"added")}
    publish(tmp_path, "release")
    assert hub.contents()[0]["assets"] == expected_assets(tmp_path)


def test_a_published_release_loses_nothing(tmp_path, hub, publish, draft):
    hub.releases[draft]["draft"], hub.locks = False, False
    hub.log.clear()
    assert "other bytes" in publish(tmp_path, "release", expect=1) and not hub.writes
