import pytest

from nativeship.package.builds import uncommitted_code
from nativeship.package.manifest import read_packages_manifest
from tests.support.builds import HOST_TARGET, build, project
from tests.support.tools import commit_all, nativeship, run, write_files


@pytest.fixture(autouse=True)
def on_a_laptop(monkeypatch):
    monkeypatch.setenv("CI", "")
    monkeypatch.setenv("GITHUB_ACTIONS", "")


@pytest.mark.parametrize(("ci", "uncommitted"), [("", ("demo.c",)), ("true", ())])
def test_packages_record_code_that_was_built_and_not_committed(tmp_path, ci, uncommitted):
    commit_all(project(tmp_path, HOST_TARGET + "packages: {z: {type: archive}}"))
    write_files(tmp_path, {"demo.c": (tmp_path / "demo.c").read_text() + "int more;\n"})
    build(tmp_path)
    nativeship("package", cwd=tmp_path, env={"CI": ci})
    assert read_packages_manifest(tmp_path).uncommitted == uncommitted


def test_only_tracked_code_counts_whether_staged_or_not(tmp_path):
    tracked = ["README.md", "matrix.yaml", "Démo.java", "demo.py", "lib/demo.c"]
    write_files(tmp_path, dict.fromkeys(tracked, "old"))
    commit_all(tmp_path)
    (tmp_path / "demo.py").write_text("old")
    assert uncommitted_code(tmp_path) == ()
    write_files(tmp_path, dict.fromkeys([*tracked, "scratch.c"], "new"))
    run("git", "add", "demo.py", cwd=tmp_path)
    assert uncommitted_code(tmp_path) == ("Démo.java", "demo.py", "lib/demo.c")


def test_an_edit_in_a_submodule_counts(tmp_path):
    write_files(tmp_path, {"vendor/lib.c": "old"})
    commit_all(tmp_path / "vendor")
    commit_all(tmp_path)
    write_files(tmp_path, {"vendor/lib.o": ""})
    assert uncommitted_code(tmp_path) == ()
    write_files(tmp_path, {"vendor/lib.c": "new"})
    assert uncommitted_code(tmp_path) == ("vendor",)


def test_outside_a_repository_nothing_is_uncommitted(tmp_path):
    write_files(tmp_path, {"demo.c": ""})
    assert uncommitted_code(tmp_path) == ()
