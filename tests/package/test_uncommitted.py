"""A release is a function of its commit: what the packages' manifest says about anything else."""

import os
import shutil
import threading
import zipfile

import pytest

from nativeship.checkout.state import Checkout
from nativeship.core.lock import locked_dist
from nativeship.package.manifest import read_packages_manifest
from tests.support.builds import HOST, HOST_TARGET, LIBRARY, build, call, on_x86_linux, project
from tests.support.tools import commit_all, nativeship, need, run, write_files
from tests.support.wheels import LAPTOP, SETUPTOOLS, THIS_PYTHON

pytestmark = on_x86_linux

ARCHIVE = "packages: {z: {type: archive, extra-files: {data: data}}}\n"
READS_MUCH = """
file(GLOB extra extra/*.c)
file(READ table.txt table)
add_library(demo SHARED demo.c ${extra})
"""
FILES = {
    "demo.c": '#include "../common/n.h"\nint demo(void) { return N; }\n',
    "../common/n.h": "#define N 7\n",
    "../other/unrelated.c": "",
    "extra/one.c": "int one;\n",
    "table.txt": "1",
    "data/model.bin": "weights",
    "README.md": "",
    ".gitignore": "dist/\n*.pem\n*.local.c\nversion.txt\n",
}


@pytest.fixture
def root(tmp_path):
    """A committed project in a subfolder of its repository."""
    root = project(tmp_path / "lib", HOST_TARGET + ARCHIVE, READS_MUCH, FILES)
    commit_all(tmp_path)
    return root


def packaged(root, **env):
    nativeship("package", cwd=root, env=env)
    return read_packages_manifest(root)


def packed_names(root):
    (archive,) = root.glob("dist/packages/*.zip")
    return zipfile.ZipFile(archive).namelist()


def test_only_files_that_feed_the_packages_count_as_uncommitted(root):
    read = ["../common/n.h", "extra/two.c", "extra/x.local.c", "table.txt"]
    write_files(root, dict.fromkeys(["README.md", "scratch.c", "../other/unrelated.c"], "// new"))
    build(root)
    assert packaged(root).uncommitted == ()
    write_files(root, dict.fromkeys(read, "#define N 8\n"))
    build(root)
    assert list(packaged(root).uncommitted) == read
    assert list(packaged(root, GITHUB_ACTIONS="true").uncommitted) == read
    assert packaged(root, GITHUB_ACTIONS="true", NATIVESHIP_TOOL=".").uncommitted == ()


@pytest.mark.parametrize(
    "how",
    [
        "command: [sh, -c, 'cc -shared core/*.c -o $0/libdemo.so', '{out}']",
        pytest.param(f"system: pep517, python: {THIS_PYTHON}", marks=pytest.mark.slow),
    ],
)
def test_an_untracked_file_outside_source_counts_where_reads_are_not_seen(tmp_path, how):
    spec = f"{HOST_TARGET}build: {{source: python, {how}}}\npackages: {{python: {{type: wheel}}}}"
    files = {f"python/{name}": text for name, text in SETUPTOOLS.items()}
    commit_all(project(tmp_path, spec, files=files))
    build(write_files(tmp_path, {"core/new.c": "int new;"}), env=LAPTOP)
    assert packaged(tmp_path, **LAPTOP).uncommitted == ("core/new.c",)


def test_an_edit_that_git_is_told_to_overlook_counts(root):
    run("git", "update-index", "--assume-unchanged", "table.txt", cwd=root)
    build(write_files(root, {"table.txt": "2"}))
    assert packaged(root).uncommitted == ("table.txt",)


def test_an_edit_in_a_submodule_counts(tmp_path):
    root = project(tmp_path, HOST_TARGET + "packages: {z: {type: archive}}", files={"vendor/n.h": ""})
    commit_all(root / "vendor")
    commit_all(write_files(root, {"demo.c": '#include "vendor/n.h"\nint demo;'}))
    build(write_files(root, {"vendor/lib.o": ""}))
    assert packaged(root).uncommitted == ()
    build(write_files(root, {"vendor/n.h": "int more;"}))
    assert packaged(root).uncommitted == ("vendor",)


def test_a_build_is_outdated_by_what_it_read_and_by_nothing_else(root):
    build(root)
    commit_all(write_files(root, {"README.md": "new", "../other/unrelated.c": "new"}).parent)
    assert packaged(root).of_other_code == ()
    commit_all(write_files(root, {"../common/n.h": "#define N 8\n"}).parent)
    assert packaged(root).of_other_code == (HOST,)


def test_ignored_files_are_left_out_and_listed_and_untracked_ones_stop_a_release(root):
    build(write_files(root, {"data/key.pem": "secret", "data/new.bin": ""}))
    assert "data/key.pem, which git ignores" in nativeship("package", cwd=root).stdout
    assert "data/key.pem" not in packed_names(root)
    manifest = read_packages_manifest(root)
    assert manifest.untracked == manifest.uncommitted == ("data/new.bin",)


def test_an_ignored_file_that_the_build_made_is_packed(root):
    made = "configure_file(table.txt ${CMAKE_SOURCE_DIR}/data/version.txt)"
    commit_all(project(root, HOST_TARGET + ARCHIVE, READS_MUCH + made, FILES).parent)
    for _ in ("written", "found unchanged"):
        build(root)
        assert packaged(root).uncommitted == ()
        assert "data/version.txt" in packed_names(root)
        shutil.rmtree(root / "dist")


def test_an_lfs_pointer_never_ships(root):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{1:064}\nsize 12345\n"
    build(write_files(root, {"data/model.bin": pointer}))
    assert "error[lfs-pointer]: data/model.bin" in nativeship("package", cwd=root, expect=1).stderr


def test_a_repository_that_git_refuses_stops_the_run(root):
    build(root)
    refused = nativeship("package", cwd=root, env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}, expect=1)
    assert "dubious ownership" in refused.stderr


def test_packages_may_be_on_another_disk_and_leftovers_are_removed(root, request):
    elsewhere = f"/dev/shm/nativeship-{os.urandom(8).hex()}"
    os.makedirs(f"{elsewhere}/.packing-killed")  # noqa: PTH103
    request.addfinalizer(lambda: shutil.rmtree(elsewhere))
    build(root)
    (root / "dist/packages").symlink_to(elsewhere)
    assert packaged(root).files.keys() == packaged(root).files.keys()
    assert {path.name for path in root.glob("dist/packages/*")} == {*packaged(root).files, "manifest.json"}


def test_a_second_command_waits_for_the_first(tmp_path):
    root, printed = project(tmp_path, HOST_TARGET, LIBRARY), []
    second = threading.Thread(target=lambda: printed.append(build(root, env={"NATIVESHIP_LOCK": ""}).stderr))
    with locked_dist(root, print):
        second.start()
        second.join(2)
        assert not (root / "dist/build").exists()
    second.join()
    assert call(root / f"dist/variants/{HOST}/libdemo.so", "lib.demo()") == "7"


def test_a_file_that_someone_else_saves_during_a_build_is_not_made_by_it(tmp_path):
    need("strace")
    waits = "build: {test: [sh, -c, 'echo > ../started; read line < ../saved']}\n"
    commit_all(root := project(tmp_path / "lib", HOST_TARGET + ARCHIVE + waits, READS_MUCH, FILES))
    for name in ("started", "saved"):
        os.mkfifo(tmp_path / name)

    def save():
        (tmp_path / "started").read_text()
        write_files(root, {"data/key.pem": "secret", "extra/draft.c": "int draft;\n", "../saved": "\n"})

    threading.Thread(target=save, daemon=True).start()
    build(write_files(root, {"extra/draft.c": "int draft;\n"}))
    assert packaged(root).uncommitted == ("extra/draft.c",)
    assert not any("key.pem" in name for name in packed_names(root))


def test_an_ignored_file_that_only_the_test_reads_does_not_stop_a_release(tmp_path):
    spec = HOST_TARGET + ARCHIVE + "build: {test: [cat, test.pem]}\n"
    commit_all(root := project(tmp_path / "lib", spec, READS_MUCH, FILES))
    build(write_files(root, {"test.pem": ""}))
    assert packaged(root).uncommitted == ()


def test_paths_are_spelled_as_git_does_where_case_does_not_count(root):
    run("git", "config", "core.ignoreCase", "true", cwd=root)
    names = [Checkout.of(root).name_of(root.parent / path) for path in ("LIB/DEMO.C", "LIB/DIST/X.H")]
    assert names == ["demo.c", "dist/X.H"]
