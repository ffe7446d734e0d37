"""A snapshot is superseded by a later commit, and not by a longer branch."""

import pytest

from tests.support.packed import packed
from tests.support.tools import commit_all, run


@pytest.fixture
def repository(tmp_path, environment):
    """`long` has four commits. `main` has three, of which two were made after those."""
    root = tmp_path / "whole"
    root.mkdir()
    for minute, branch in enumerate(["main", "long", "long", "long", "main", "main"]):
        environment(GIT_COMMITTER_DATE=f"2026-01-01T12:0{minute}:00Z")
        if minute in (1, 4):
            run("git", "switch", *(["-c"] if branch == "long" else []), branch, cwd=root)
        commit_all(root, f"Change {minute}")
    run("git", "branch", "old", "main~", cwd=root)
    return root


@pytest.fixture
def snapshot(repository, tmp_path, publish):
    def publish_branch(branch, fake, is_shallow=False, expect=0):
        sha, count = (
            run("git", *ask, branch, cwd=repository).stdout.strip()
            for ask in (["rev-parse"], ["rev-list", "--count"])
        )
        depth = ["--depth=1"] if is_shallow else []
        run("git", "clone", *depth, "--branch", branch, repository.as_uri(), tmp_path / branch)
        name = {"maven": "repo", "pypi": "index", "github": "hub"}[fake.type]
        packed(tmp_path / branch, {name: fake.entry}, commits=int(count), build=count, commit=sha)
        return publish(tmp_path / branch, "snapshot", expect=expect)

    return publish_branch


CASES = [("repo", False), ("repo", True), ("index", False), ("hub", False)]


@pytest.mark.parametrize(("name", "is_shallow"), [*CASES, ("index", True)])
def test_a_longer_branch_does_not_block_main(request, snapshot, name, is_shallow):
    fake = request.getfixturevalue(name)
    snapshot("long", fake)
    assert "verified" in snapshot("main", fake, is_shallow)


@pytest.mark.parametrize(("name", "is_shallow"), CASES)
def test_a_later_commit_blocks_an_earlier_one(request, snapshot, name, is_shallow):
    fake = request.getfixturevalue(name)
    snapshot("main", fake)
    assert "error[superseded]" in snapshot("old", fake, is_shallow, expect=1)
