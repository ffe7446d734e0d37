import sys

import pytest

from tests.support.fakes.github import REPOSITORY, FakeGitHub
from tests.support.fakes.server import Answer
from tests.support.packed import packed
from tests.support.tools import run

JAR = "demo-1.0.0.jar"
CHANNELS = """\
targets: [{os: linux, arch: x86_64, backend: [cpu, vulkan]}]
packages: {wheels: {type: wheel, channel: "{backend}"}}
"""


@pytest.fixture
def project(tmp_path, hub):
    packed(tmp_path, {"hub": hub.entry}, commit="c0ffee" * 6)
    return tmp_path


def test_a_release_has_every_file_and_the_table_of_variants(project, hub, publish, environment):
    environment(GITHUB_REF="refs/tags/demo-v1.0.0")
    publish(project, "release")
    [release] = hub.contents()
    files = {path.name: path.read_bytes() for path in (project / "dist/packages").iterdir()}
    assert release["assets"] == {name: content for name, content in files.items() if name != "manifest.json"}
    assert (release["tag_name"], release["draft"], release["prerelease"]) == ("demo-v1.0.0", False, False)
    assert "| `cpu-linux-aarch64` |" in release["body"]
    hub.log.clear()
    publish(project, "release")
    assert not hub.writes


@pytest.mark.parametrize(
    "path", ["", "/", f"/repos/{REPOSITORY}/releases", f"/{REPOSITORY}", f"/{REPOSITORY}.git"]
)
def test_any_form_of_address(tmp_path, hub, publish, environment, path):
    environment(GITHUB_API_URL=hub.origin, HUB_USERNAME="")
    packed(tmp_path, {"hub": {"type": "github", "url": hub.origin + path}})
    publish(tmp_path, "release")
    assert hub.made_public == {"v1.0.0": 1}


def test_assets_go_where_the_api_says_if_that_is_safe(project, hub, publish):
    with FakeGitHub() as uploads:
        uploads.interfere = lambda request, _: hub.answer(request)
        hub.upload_origin = uploads.origin.replace("127.0.0.1", "127.1")
        assert "unencrypted" in publish(project, "release", expect=1)
        assert not uploads.log
        hub.upload_origin = uploads.origin
        publish(project, "release")
    assert len(uploads.writes) == len(hub.assets)


def test_a_maintainers_draft_is_found_on_a_later_page_and_keeps_its_text(project, hub, publish):
    hub.page_size = 2
    draft = hub.add_release("v1.0.0", draft=True, body="Faster than ever.")
    for number in range(5):
        hub.add_release(f"v0.{number}")
    publish(project, "release")
    assert len(hub.releases) == 6 and not hub.releases[draft]["draft"]
    assert hub.releases[draft]["body"].startswith("Faster than ever.\n\n| Variant")


def test_a_published_release_gets_its_files_unless_it_is_immutable(project, hub, publish):
    hub.add_release("v1.0.0")
    assert "is immutable" in publish(project, "release", expect=1)
    hub.locks = False
    publish(project, "release", "--stage")
    assert not hub.writes
    assert "10 verified" in publish(project, "release")


def test_what_a_failed_upload_left_is_replaced(project, hub, publish):
    draft = hub.add_release("v1.0.0", draft=True)
    hub.add_asset(draft, "SHA256SUMS", b"", "starter")
    hub.fail_once(f"POST .*={JAR}", lambda _: (hub.add_asset(draft, JAR, b"", "starter"), Answer(502))[1])
    assert "10 verified" in publish(project, "release")


@pytest.mark.parametrize("has_digests", [True, False])
def test_other_bytes_in_a_draft_stop_the_run(project, hub, publish, has_digests):
    hub.has_digests = has_digests
    content = (project / "dist/packages" / JAR).read_bytes()
    asset = hub.add_asset(hub.add_release("v1.0.0", draft=True), JAR, content[::-1])
    assert "delete it from the draft `v1.0.0`" in publish(project, "release", expect=1)
    asset["content"] = content
    assert "10 verified" in publish(project, "release")


def test_names_that_github_rewrites_are_recognised(tmp_path, hub, publish):
    packed(tmp_path, {"hub": hub.entry}, version="1.0.0+gpu")
    publish(tmp_path, "release", "--stage")
    for asset in hub.assets.values():
        asset["name"] = asset["name"].replace("+", ".")
    assert "10 verified" in publish(tmp_path, "release") and len(hub.assets) == 10


def test_each_snapshot_is_a_pre_release_of_its_own(tmp_path, hub, publish):
    for commits in (3, 4):
        packed(tmp_path, {"hub": hub.entry}, commits=commits, build=commits)
        publish(tmp_path, "snapshot")
    found = [(each["tag_name"], each["prerelease"], each["draft"]) for each in hub.contents()]
    assert found == [("snapshot-1.0.0.dev3", True, False), ("snapshot-1.0.0.dev4", True, False)]


def test_pages_has_an_index_for_each_channel_that_keeps_earlier_releases(tmp_path, hub, publish, environment):
    environment(**hub.environment)
    hub.add_asset(hub.add_release("channel/vulkan/v9", draft=True), "demo-9-py3-none-any.whl", b"a draft")
    for version in ("1.0.0", "1.1.0"):
        packed(tmp_path / version, {"pages": None}, CHANNELS, version)
        publish(tmp_path / version, "release")
    assert "channel/vulkan/v1.1.0" in hub.made_public
    site = tmp_path / "1.1.0/dist/pages"
    assert "demo-9" not in (site / "vulkan/simple/demo/index.html").read_text()
    options = ["--isolated", "--platform=manylinux_2_28_x86_64", "--no-deps", "--disable-pip-version-check"]
    index = (site / "vulkan/simple").as_uri()
    run(sys.executable, "-m", "pip", "download", *options, "-i", index, "-d", tmp_path / "got", "demo==1.0.0")
    [wheel] = (tmp_path / "got").iterdir()
    assert wheel.read_bytes() == (tmp_path / "1.0.0/dist/packages/vulkan" / wheel.name).read_bytes()


def test_pages_alone_does_not_lock_a_release_that_lacks_files(tmp_path, hub, publish, environment):
    environment(**hub.environment)
    packed(tmp_path, {"github": None, "pages": None})
    publish(tmp_path, "release", "--to", "pages")
    assert JAR in hub.contents()[0]["assets"]


@pytest.mark.parametrize(
    ("other", "make_latest"),
    [("v1.1.0", "false"), ("v0.9.0", None), ("v2.0.0-rc1", None), ("tools-v3.0", None), ("nightly", None)],
)
def test_a_fix_to_an_older_series_does_not_become_the_latest(project, hub, publish, other, make_latest):
    hub.add_release(other)
    publish(project, "release")
    assert hub.contents()[-1].get("make_latest") == make_latest


@pytest.mark.parametrize("during", ["POST /legacy/", "POST .*/status"])
def test_notes_that_are_edited_during_a_run_are_kept(
    tmp_path, everywhere, portal, index, hub, publish, during
):
    packed(tmp_path, everywhere)
    release = hub.releases[hub.add_release("v1.0.0", draft=True, body="First thoughts")]

    def edit(act):
        release["body"] = release["body"].replace("First", "Second")
        return act()

    for fake in (portal, index):
        fake.fail_once(during, edit)
    publish(tmp_path, "release")
    assert release["body"].startswith("Second thoughts") and "<!-- nativeship" in release["body"]


def test_a_tag_that_exists_needs_no_target(project, hub, publish):
    hub.other_workflows = {"c0ffee" * 6, "1.x"}
    hub.tags.add("v1.0.0")
    hub.add_release("v1.0.0", draft=True, target_commitish="1.x")
    publish(project, "release")
    assert hub.made_public == {"v1.0.0": 1}


def test_the_tag_that_started_the_workflow_needs_no_target(project, hub, publish, environment):
    environment(GITHUB_REF="refs/tags/v1.0.0")
    hub.other_workflows = {"c0ffee" * 6}
    publish(project, "release")
    assert hub.made_public == {"v1.0.0": 1}


@pytest.mark.parametrize("is_staged", [False, True])
def test_a_refused_target_is_found_before_anything_is_public(
    tmp_path, everywhere, portal, index, hub, publish, is_staged
):
    packed(tmp_path, everywhere, commit="c0ffee" * 6)
    if is_staged:
        publish(tmp_path, "release", "--stage")
    hub.other_workflows = {"c0ffee" * 6}
    assert "push the release's tag yourself" in publish(tmp_path, "release", expect=1)
    assert not portal.made_public and not index.made_public
    hub.tags.add("v1.0.0")
    publish(tmp_path, "release")


def test_a_new_tag_goes_on_the_packaged_commit(project, hub, publish):
    publish(project, "release", "--stage")
    packed(project, {"hub": hub.entry}, commit="decade" * 6)
    publish(project, "release")
    assert hub.contents()[0]["target_commitish"] == "decade" * 6


def test_a_long_list_of_releases_is_not_read(project, hub, publish):
    hub.add_release("v2.0.0")
    for number in range(250):
        hub.add_release(f"snapshot-2.1.dev{number}", prerelease=True)
    publish(project, "release")
    assert not [request for request in hub.log if "page" in request.query]
    assert hub.contents()[-1]["make_latest"] == "false"
