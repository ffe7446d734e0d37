import os
import re
import signal
import subprocess
import sys
import threading
from collections import Counter
from xml.etree.ElementTree import fromstring

import pytest

from nativeship.publish.history import Commit
from nativeship.publish.maven import metadata, repository, snapshots
from tests.support.fakes.server import PASSWORD, USER, Answer
from tests.support.packed import BODY, packed
from tests.support.tools import write_files

FOLDER = "com/example/demo"
METADATA = f"{FOLDER}/maven-metadata.xml"
OTHER_CLASSIFIERS = BODY.replace("aarch64", "s390x")


def expected_snapshot(root, plan):
    return {
        f"{FOLDER}/1.0.0-SNAPSHOT/{file.name}": (root / file.path).read_bytes()
        for file in plan.files
        if file.coordinate
    }


def test_metadata_keeps_other_versions_and_names_the_highest(tmp_path, repo, publish):
    for version, commits in (("1.9", 0), ("1.10.0", 0), ("1.10.0-rc1", 0), ("2.0", 5), ("1.9.1", 0)):
        packed(tmp_path, {"repo": repo.entry}, version=version, commits=commits)
        publish(tmp_path, "snapshot" if commits else "release")
    versioning = fromstring(repo.files[f"{FOLDER}/maven-metadata.xml"]).find("versioning")
    versions = [each.text for each in versioning.find("versions")]
    assert versions == ["1.9", "1.10.0", "1.10.0-rc1", "2.0-SNAPSHOT", "1.9.1"]
    assert (versioning.findtext("release"), versioning.findtext("latest")) == ("1.10.0", "2.0-SNAPSHOT")
    assert len(repo.contents()) == 30


@pytest.mark.parametrize("content", [b"<html>Sign in</html>", b"<metadata><versioning>"])
def test_metadata_that_cannot_be_merged_is_not_overwritten(tmp_path, repo, publish, content):
    packed(tmp_path, {"repo": repo.entry})
    repo.files[f"{FOLDER}/maven-metadata.xml"] = content
    assert "is not Maven metadata" in publish(tmp_path, "release", expect=1)
    assert not repo.writes


@pytest.mark.parametrize(("mode", "commits"), [("release", 0), ("snapshot", 3)])
def test_a_second_run_sends_nothing(tmp_path, repo, signing_key, publish, mode, commits):
    packed(tmp_path, {"repo": repo.entry}, commits=commits)
    publish(tmp_path, mode)
    repo.log.clear()
    publish(tmp_path, mode)
    assert not repo.writes


def test_other_bytes_stop_a_release(tmp_path, repo, publish):
    packed(tmp_path, {"repo": repo.entry})
    repo.files[f"{FOLDER}/1.0.0/demo-1.0.0-linux-x86_64.jar"] = b"another build"
    assert "other bytes as demo-1.0.0-linux-x86_64.jar" in publish(tmp_path, "release", expect=1)
    assert not repo.writes


def test_a_release_is_signed_if_there_is_a_key(tmp_path, repo, keyring, signing_key, publish):
    packed(tmp_path, {"repo": repo.entry})
    publish(tmp_path, "release")
    pom = write_files(tmp_path / "served", repo.files) / FOLDER / "1.0.0/demo-1.0.0.pom"
    keyring.gpg("--verify", f"{pom}.asc", pom)


@pytest.mark.parametrize(
    ("served", "words"), [(Answer(200, "damaged"), "other bytes"), (Answer(404), "not serve")]
)
def test_reading_back_finds_what_a_server_spoiled(tmp_path, repo, publish, served, words):
    packed(tmp_path, {"repo": repo.entry})
    repo.interfere = lambda request, act: (
        served if request.line.startswith("GET") and request.path.endswith("0.jar") and repo.writes else act()
    )
    assert words in publish(tmp_path, "release", expect=1)


def test_a_server_that_refuses_reads_must_be_declared_write_only(tmp_path, repo, publish):
    packed(tmp_path, {"repo": repo.entry})
    repo.files[METADATA] = b"what we cannot read"
    repo.interfere = lambda request, act: Answer(405) if request.method == "GET" else act()
    assert "`write-only: true`" in publish(tmp_path, "release", expect=1) and not repo.writes
    packed(tmp_path, {"repo": {**repo.entry, "write-only": True}})
    printed = publish(tmp_path, "release")
    assert "6 accepted" in printed and "1.0.0 was not added to its list of versions" in printed
    assert repo.files[METADATA] == b"what we cannot read" and len(repo.files) == 1 + 6 * 3


def serve_stale_metadata(repo, reads):
    """Each metadata file is served as it is now for that many reads, as by a cache."""
    cached, counts = dict(repo.files), Counter()

    def interfere(request, act):
        path = request.path.removeprefix("/repository/")
        if request.method != "GET" or not path.endswith("maven-metadata.xml"):
            return act()
        counts[path] += 1
        return Answer(200, cached[path]) if counts[path] <= reads else act()

    repo.interfere = interfere


def test_a_cache_does_not_spoil_the_metadatas_checksums(tmp_path, repo, publish):
    packed(tmp_path, {"repo": repo.entry}, commits=3)
    publish(tmp_path, "snapshot")
    serve_stale_metadata(repo, reads=9)
    plan = packed(tmp_path, {"repo": repo.entry}, commits=4, build=1)
    assert "read-back" not in publish(tmp_path, "snapshot")
    assert repo.contents() == expected_snapshot(tmp_path, plan)


@pytest.mark.parametrize(
    ("mode", "first", "second", "severity"),
    [("snapshot", {"commits": 3}, {"commits": 4}, "error"), ("release", {}, {"version": "1.1"}, "warning")],
)
def test_metadata_that_is_never_served_is_reported(tmp_path, repo, publish, mode, first, second, severity):
    packed(tmp_path, {"repo": repo.entry}, **first)
    publish(tmp_path, mode)
    serve_stale_metadata(repo, reads=1000)
    packed(tmp_path, {"repo": repo.entry}, build=1, **second)
    printed = publish(tmp_path, mode, expect=int(severity == "error"))
    assert f"{severity}[read-back]" in printed and "maven-metadata.xml, and does not serve it" in printed


def test_a_new_snapshot_replaces_all_classifiers(tmp_path, repo, publish):
    packed(tmp_path, {"repo": repo.entry}, commits=3)
    publish(tmp_path, "snapshot")
    plan = packed(tmp_path, {"repo": repo.entry}, OTHER_CLASSIFIERS, commits=4)
    publish(tmp_path, "snapshot")
    assert repo.contents() == expected_snapshot(tmp_path, plan)
    assert b"<buildNumber>2<" in repo.files[f"{FOLDER}/1.0.0-SNAPSHOT/maven-metadata.xml"]


@pytest.mark.parametrize("name", ["repo", "index", "hub"])
def test_a_superseded_snapshot_is_refused(tmp_path, request, publish, name):
    fake = request.getfixturevalue(name)
    packed(tmp_path, {name: fake.entry}, commits=10)
    publish(tmp_path, "snapshot")
    fake.log.clear()
    packed(tmp_path, {name: fake.entry}, commits=9, build=1)
    assert "error[superseded]" in publish(tmp_path, "snapshot", expect=1)
    assert not fake.writes
    packed(tmp_path, {name: fake.entry}, version="0.9.1", commits=9)
    publish(tmp_path, "snapshot")


@pytest.mark.parametrize("held", ["older", "newer"])
@pytest.mark.parametrize(
    "at",
    ["x86_64.jar", ".pom", "SNAPSHOT/maven-metadata.xml", "SNAPSHOT/maven-metadata.xml.sha1", ".nativeship"],
)
def test_of_overlapping_snapshots_the_newer_wins(tmp_path, repo, publish, held, at):
    """One run is held at an upload while the other runs from start to end."""
    plans = {
        "older": packed(tmp_path / "older", {"repo": repo.entry}, commits=3),
        "newer": packed(tmp_path / "newer", {"repo": repo.entry}, OTHER_CLASSIFIERS, commits=4, build=1),
    }
    [other] = plans.keys() - {held}
    reached, resume = threading.Event(), threading.Event()
    repo.fail_once(f"PUT .*{at}", lambda act: (reached.set(), resume.wait(120), act())[-1])
    command = [sys.executable, "-m", "nativeship", "publish", "snapshot"]
    with subprocess.Popen(command, cwd=tmp_path / held, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        assert reached.wait(120)
        publish(tmp_path / other, "snapshot", expect=None)
        resume.set()
    assert repo.contents() == expected_snapshot(tmp_path / "newer", plans["newer"])


@pytest.fixture
def one_timestamp(monkeypatch):
    """Runs choose the same timestamp, as those that start together do once in 60 times."""

    def same(*arguments):
        return metadata.next_deploy(*arguments)._replace(timestamp="20270101.120000")

    monkeypatch.setattr(snapshots, "next_deploy", same)


def test_a_timestamp_that_another_run_has_taken_is_passed_over(tmp_path, repo, publish, one_timestamp):
    packed(tmp_path, {"repo": repo.entry}, commits=3)
    repo.fail_once("PUT .*pom", lambda _: Answer(400))
    publish(tmp_path, "snapshot", expect=1)
    plan = packed(tmp_path, {"repo": repo.entry}, OTHER_CLASSIFIERS, commits=4, build=1)
    publish(tmp_path, "snapshot")
    assert repo.contents() == expected_snapshot(tmp_path, plan)


def test_files_that_another_run_wrote_over_are_not_announced(tmp_path, repo, publish, one_timestamp):
    packed(tmp_path, {"repo": repo.entry}, commits=3)
    theirs = {f"{FOLDER}/1.0.0-SNAPSHOT/demo-1.0.0-20270101.120000-1.jar.sha1": b"0" * 40}
    repo.fail_once("PUT .*pom", lambda act: (repo.files.update(theirs), act())[1])
    assert "another run is deploying" in publish(tmp_path, "snapshot", expect=1)
    assert not repo.contents()


def test_a_snapshots_timestamp_follows_the_last_even_if_that_clock_was_ahead():
    last = metadata.Deploy("29990101.120000", 4, Commit(0), frozenset())
    assert last.timestamp < metadata.next_deploy(last, [], Commit(0)).timestamp <= "29990101.120100"


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_ends_a_pause(tmp_path, repo):
    packed(tmp_path, {"repo": repo.entry})
    repo.fail_once("GET .*", lambda _: Answer(429, headers={"Retry-After": "600"}))
    process = subprocess.Popen(
        [sys.executable, "-m", "nativeship", "publish", "release"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        assert b"retrying in 600 s" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].strip() == b"Aborted!"
    finally:
        process.kill()


def test_github_packages_uses_the_workflows_token(tmp_path, repo, publish, environment, monkeypatch):
    monkeypatch.setattr(repository, "_GITHUB_PACKAGES", repo.url)
    environment(GITHUB_REPOSITORY="Example/Demo", GITHUB_ACTOR=USER, GITHUB_TOKEN=PASSWORD)
    packed(tmp_path, {"github-packages": None}, BODY.replace(":demo", ":Demo"))
    assert "capital letters" in publish(tmp_path, "release", expect=1)
    packed(tmp_path, {"github-packages": None})
    publish(tmp_path, "release")
    assert f"example/Demo/{FOLDER}/1.0.0/demo-1.0.0.pom" in repo.contents()


def test_a_server_that_refuses_to_serve_checksums_still_lists_the_version(tmp_path, repo, publish):
    packed(tmp_path, {"repo": repo.entry})
    repo.interfere = lambda request, act: Answer(405) if re.fullmatch(r"GET .*\.md5", request.line) else act()
    publish(tmp_path, "release")
    assert len(repo.contents()) == 6


def test_a_server_that_rewrites_the_metadata_still_refuses_an_older_snapshot(tmp_path, repo, publish):
    packed(tmp_path, {"repo": repo.entry}, commits=4)
    publish(tmp_path, "snapshot")
    path = f"{FOLDER}/1.0.0-SNAPSHOT/maven-metadata.xml"
    repo.files[path] = re.sub(rb"<!--.*-->", b"", repo.files[path])
    packed(tmp_path, {"repo": repo.entry}, commits=3, build=1)
    assert "error[superseded]" in publish(tmp_path, "snapshot", expect=1)


def test_a_server_may_refuse_the_backup_of_the_metadata(tmp_path, repo, publish):
    plan = packed(tmp_path, {"repo": repo.entry}, commits=4)
    repo.interfere = lambda request, act: Answer(400) if request.path.endswith(".nativeship") else act()
    publish(tmp_path, "snapshot")
    assert repo.contents() == expected_snapshot(tmp_path, plan)
