"""The clean copy that a backend builds in."""

import shutil

import pytest

from nativeship.checkout.shippable import Shippable
from nativeship.workspace.project_copy import copy_project, project_files
from tests.support.tools import commit_all, run, write_files

LOCAL = {"GIT_ALLOW_PROTOCOL": "file"}


def git(folder, *arguments):
    return run("git", *arguments, cwd=folder, env=LOCAL).stdout.strip()


@pytest.mark.parametrize("is_linked", [False, True], ids=["clone", "worktree"])
def test_git_works_in_the_copy_and_leaves_the_checkout_alone(tmp_path, is_linked):
    commit_all(write_files(tmp_path / "library", {"core.c": ""}))
    files = {"setup.py": "", "vendor/nativeship-0.2.0-py3-none-any.whl": "is not copied"}
    commit_all(root := write_files(tmp_path / "project", files))
    git(root, "submodule", "add", tmp_path / "library", "vendor/library")
    commit_all(root)
    git(root, "tag", "v1.0")
    if is_linked:
        git(root, "worktree", "add", root := tmp_path / "linked")
        git(root, "submodule", "update", "--init")
    first = copy_project(root, project_files(Shippable(root)), tmp_path / "first")
    copy = shutil.move(first, tmp_path / "moved")
    git(copy, "submodule", "update", "--init")
    assert git(copy, "describe", "--tags", "--dirty") == "v1.0"
    assert "vendor/library/core.c" in git(copy, "ls-files", "--recurse-submodules")
    git(copy, "rm", "setup.py")
    shutil.rmtree(copy)
    assert git(root / "vendor/library", "rev-parse", "--show-toplevel") == str(root / "vendor/library")
    assert not git(root, "status", "--short")
