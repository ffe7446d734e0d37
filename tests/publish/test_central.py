import shutil

import pytest

from tests.support.fakes.central import Deployment
from tests.support.fakes.server import DROP, Answer
from tests.support.packed import BODY, packed
from tests.support.tools import write_files

COMMIT = "POST /api/v1/publisher/deployment/.*"


def new_runner(root):
    shutil.rmtree(root / "dist/publishing")


def states(portal):
    return [deployment.state for deployment in portal.deployments.values()]


@pytest.mark.parametrize("path", ["", "/", "/api/v1/publisher", "/api/v1/publisher/"])
def test_releases_and_snapshots_take_any_form_of_address(tmp_path, portal, signing_key, publish, path):
    registries = {"portal": {"type": "central", "url": portal.origin + path}}
    packed(tmp_path, registries)
    publish(tmp_path, "release")
    packed(tmp_path, registries, commits=4)
    publish(tmp_path, "snapshot")
    assert states(portal) == ["PUBLISHED"]
    assert "com/example/demo/1.0.0-SNAPSHOT/demo-1.0.0-SNAPSHOT.pom" in portal.contents()


def test_all_coordinates_share_one_bundle_that_gpg_verifies(tmp_path, portal, keyring, publish, environment):
    environment(
        GPG_PRIVATE_KEY=keyring.new_key("pass wörd").replace("\n", "\r\n"), GPG_PASSPHRASE="pass wörd"
    )
    body = "targets: [{os: linux, arch: x86_64, backend: [cpu, vulkan]}]\n"
    packed(
        tmp_path,
        {"portal": portal.entry},
        body + 'packages: {j: {type: jar, coordinates: "a.b:{backend}"}}\n',
    )
    publish(tmp_path, "release")
    [deployment] = portal.deployments.values()
    assert len(deployment.poms) == 2
    write_files(tmp_path / "bundle", deployment.files)
    signatures = list((tmp_path / "bundle").rglob("*.asc"))
    assert len(signatures) == 10
    for signature in signatures:
        keyring.gpg("--verify", signature, signature.with_suffix(""))


@pytest.mark.parametrize("problem", ["passphrase", "damaged", "public"])
def test_a_key_that_cannot_sign_stops_the_run(tmp_path, portal, keyring, publish, environment, problem):
    key = {
        "passphrase": lambda: keyring.new_key("right"),
        "damaged": lambda: keyring.plain_key.replace("\n", " "),
        "public": lambda: keyring.gpg("--armor", "--export").stdout,
    }[problem]()
    environment(GPG_PRIVATE_KEY=key, GPG_PASSPHRASE="wrong")
    packed(tmp_path, {"portal": portal.entry})
    printed = publish(tmp_path, "release", expect=1)
    assert "error[signing]" in printed and "PGP PRIVATE" not in printed
    assert not portal.writes


def test_a_refused_bundle_leaves_nothing_public(tmp_path, everywhere, portal, index, hub, publish):
    packed(tmp_path, everywhere)
    portal.objection = "Namespace 'com.example' is not allowed"
    assert portal.objection in publish(tmp_path, "release", expect=1)
    assert not portal.deployments and not index.writes and not hub.made_public
    portal.objection = None
    packed(tmp_path, everywhere, build=1)
    publish(tmp_path, "release")


def test_nothing_is_committed_until_pypi_has_everything(tmp_path, everywhere, portal, index, hub, publish):
    packed(tmp_path, everywhere)
    index.fail_once("POST /legacy/", lambda _: Answer(400, "Project size too large"), occurrence=2)
    assert "Project size too large" in publish(tmp_path, "release", expect=1)
    assert states(portal) == ["VALIDATED"] and not hub.made_public
    new_runner(tmp_path)
    publish(tmp_path, "release")
    assert states(portal) == ["PUBLISHED"] and set(index.made_public.values()) == {1}


def test_staging_publishes_nothing_and_the_next_run_finishes(tmp_path, portal, index, signing_key, publish):
    packed(tmp_path, {"portal": portal.entry, "index": index.entry})
    assert "made nothing public" in publish(tmp_path, "release", "--stage")
    assert states(portal) == ["VALIDATED"] and not index.writes
    publish(tmp_path, "release")
    assert states(portal) == ["PUBLISHED"]


def test_a_staged_bundle_of_other_bytes_is_dropped(tmp_path, portal, signing_key, publish):
    packed(tmp_path, {"portal": portal.entry})
    publish(tmp_path, "release", "--stage")
    plan = packed(tmp_path, {"portal": portal.entry}, build=1)
    publish(tmp_path, "release")
    assert states(portal) == ["PUBLISHED"]
    assert (tmp_path / plan.files[0].path).read_bytes() in portal.released.values()


@pytest.mark.parametrize("stuck", [None, "PUBLISHING"])
def test_other_bytes_stop_a_new_runner(tmp_path, everywhere, portal, publish, stuck):
    portal.stuck = stuck
    packed(tmp_path, everywhere)
    publish(tmp_path, "release")
    new_runner(tmp_path)
    packed(tmp_path, everywhere, build=1)
    assert "portal already has other bytes" in publish(tmp_path, "release", expect=1)


def test_a_lost_record_is_found_through_the_refusal(tmp_path, portal, signing_key, publish):
    portal.stuck, portal.has_listing = "PUBLISHING", False
    packed(tmp_path, {"portal": portal.entry})
    assert "still being published" in publish(tmp_path, "release")
    new_runner(tmp_path)
    assert "still being published" in publish(tmp_path, "release")
    assert states(portal) == ["PUBLISHING"]


def test_a_new_runner_knows_its_bundle_by_name(tmp_path, everywhere, portal, hub, publish):
    packed(tmp_path, everywhere)
    publish(tmp_path, "release", "--to", "portal")
    new_runner(tmp_path)
    assert "6 verified" in publish(tmp_path, "release")
    assert states(portal) == ["PUBLISHED"] and hub.made_public


@pytest.mark.parametrize("has_listing", [True, False])
def test_a_lost_answer_to_the_bundle(tmp_path, portal, signing_key, publish, has_listing):
    portal.has_listing = has_listing
    portal.fail_once("POST .*/upload.*", lambda act: (act(), DROP)[1])
    packed(tmp_path, {"portal": portal.entry})
    publish(tmp_path, "release")
    assert states(portal) == (["PUBLISHED"] if has_listing else ["PENDING", "PUBLISHED"])


@pytest.mark.parametrize("has_published", [True, False])
def test_a_version_of_unknown_origin_is_not_completed_elsewhere(
    tmp_path, portal, index, signing_key, publish, has_published
):
    portal.has_listing, portal.has_published = False, has_published
    packed(tmp_path, {"portal": portal.entry, "index": index.entry})
    publish(tmp_path, "release", "--to", "portal")
    new_runner(tmp_path)
    assert "nothing shows that they are these files" in publish(tmp_path, "release", expect=1)
    assert not index.writes
    publish(tmp_path, "release", "--to", "index")
    assert "error[already-published]" in publish(tmp_path, "release", "--to", "portal", expect=1)
    assert states(portal) == ["PUBLISHED"]


def test_published_bytes_are_compared_where_they_are_served(tmp_path, portal, signing_key, publish):
    portal.has_listing = False
    registries = {"portal": {**portal.entry, "read-url": f"{portal.origin}/releases"}}
    packed(tmp_path, registries)
    publish(tmp_path, "release")
    new_runner(tmp_path)
    assert "6 verified" in publish(tmp_path, "release")
    packed(tmp_path, registries, build=1)
    assert "other bytes" in publish(tmp_path, "release", expect=1)


def test_a_record_does_not_stand_in_for_the_registry(tmp_path, portal, signing_key, publish):
    packed(tmp_path, {"portal": portal.entry})
    publish(tmp_path, "release")
    portal.reset()
    publish(tmp_path, "release")
    assert states(portal) == ["PUBLISHED"]


@pytest.mark.parametrize(
    ("line", "answer"),
    [("POST .*/status", Answer(401)), ("GET .*/published.*", Answer(404)), (COMMIT, DROP)],
)
def test_the_portals_quirks_are_survived(tmp_path, portal, signing_key, publish, line, answer):
    packed(tmp_path, {"portal": portal.entry})
    portal.fail_once(line, lambda _: answer)
    publish(tmp_path, "release")
    assert states(portal) == ["PUBLISHED"]


def test_a_release_beyond_the_allowance_gets_a_warning(tmp_path, portal, signing_key, publish):
    packed(tmp_path, {"portal": portal.entry}, BODY.replace("  wheels: {type: wheel}\n", ""), size=17_000_000)
    assert "warning[central-allowance]" in publish(tmp_path, "release", "--dry-run")
    shutil.rmtree(tmp_path / "dist")


def test_signing_works_under_a_long_temporary_folder(tmp_path, portal, signing_key, publish, monkeypatch):
    (tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / ("long" * 30)))
    packed(tmp_path, {"portal": portal.entry})
    publish(tmp_path, "release")
    assert states(portal) == ["PUBLISHED"]


def test_a_new_runner_knows_another_build_by_its_name(tmp_path, portal, signing_key, publish):
    packed(tmp_path, {"portal": portal.entry})
    publish(tmp_path, "release")
    new_runner(tmp_path)
    packed(tmp_path, {"portal": portal.entry}, build=1)
    assert "portal already has other bytes" in publish(tmp_path, "release", expect=1)


def test_a_new_runner_drops_another_builds_staged_bundle(tmp_path, portal, signing_key, publish):
    packed(tmp_path, {"portal": portal.entry})
    publish(tmp_path, "release", "--stage")
    new_runner(tmp_path)
    packed(tmp_path, {"portal": portal.entry}, build=1)
    assert "dropping deployment" in publish(tmp_path, "release")
    assert states(portal) == ["PUBLISHED"]


@pytest.mark.parametrize(
    "other", [{"body": BODY.replace("com.example:", "org.example:")}, {"version": "1.0.0-rc1"}]
)
def test_a_bundle_with_a_like_name_is_left_alone(tmp_path, portal, signing_key, publish, other):
    packed(tmp_path / "other", {"portal": portal.entry}, **other)
    publish(tmp_path / "other", "release", "--stage")
    packed(tmp_path, {"portal": portal.entry})
    publish(tmp_path, "release")
    assert states(portal) == ["VALIDATED", "PUBLISHED"]


def test_equal_wheels_say_nothing_about_the_jars(tmp_path, everywhere, portal, hub, publish):
    portal.has_listing = False
    packed(tmp_path, everywhere)
    publish(tmp_path, "release", "--to", "portal", "--to", "index")
    new_runner(tmp_path)
    packed(tmp_path, everywhere, edit=lambda file, content: content + b"!" * (file.kind == "jar"))
    assert "nothing shows that they are these files" in publish(tmp_path, "release", expect=1)
    assert not hub.writes


@pytest.mark.parametrize("state", ["VALIDATING", "PUBLISHED"])
def test_a_bundle_that_names_no_artifacts_is_left_alone(tmp_path, portal, signing_key, publish, state):
    portal.deployments["theirs"] = Deployment(f"demo-1.0.0-{'0' * 16}", {}, state)
    packed(tmp_path, {"portal": portal.entry})
    publish(tmp_path, "release")
    assert "theirs" in portal.deployments and len(portal.released) == 6 * 4


def test_the_portals_warnings_are_reported(tmp_path, portal, signing_key, publish):
    packed(tmp_path, {"portal": portal.entry})
    assert "warning" not in publish(tmp_path, "release", "--stage")
    portal.warnings = ["Your organization is near its publishing limit"]
    assert portal.warnings[0] in publish(tmp_path, "release", "--stage")
    assert f"warning[central]: portal warns: {portal.warnings[0]}" in publish(tmp_path, "release")


def test_a_refused_snapshot_says_to_enable_snapshots(tmp_path, portal, publish):
    packed(tmp_path, {"portal": portal.entry}, commits=3)
    portal.snapshots_enabled = False
    assert "enable snapshots for the namespace" in publish(tmp_path, "snapshot", expect=1)
    portal.snapshots_enabled = True
    publish(tmp_path, "snapshot")
