"""A small project's life under act. The tests run in order, each on what the one before left."""

import shutil
import zipfile

import pytest

from tests.support.act import Act
from tests.support.plans import spec_text
from tests.support.tools import commit_all, nativeship, need, run, write_files

CPU, FAST = "cpu-linux-x86_64", "fast-linux-x86_64"
SPEC = """
build: {source: native, inputs: [native/**]}
backends:
  fast: {defines: {WORD: first-flags}}
targets: {os: linux, arch: x86_64, backend: [cpu, fast]}
packages: {downloads: {type: archive, file: "{id}.zip"}}
publish:
  snapshot: {to: local}
  release: {to: local}
"""
SOURCES = {
    ".gitignore": "dist/\n",
    "native/CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.20)
project(demo C)
add_library(demo SHARED demo.c)
target_compile_definitions(demo PRIVATE WORD="${WORD}")
""",
    "java/Demo.java": "",
    "native/demo.c": 'const char *word(void) { return "first-source " WORD; }\n',
}


@pytest.fixture(scope="module")
def github(tmp_path_factory):
    need("cmake", "ninja", "gcc", "ccache")
    act = Act(tmp_path_factory.mktemp("repository"), tmp_path_factory.mktemp("github"))
    commit(act, {"matrix.yaml": spec_text(SPEC), **SOURCES})
    return act


def commit(github, files):
    write_files(github.repository, files)
    nativeship("generate", cwd=github.repository)
    commit_all(github.repository)


def edit(github, path, old, new):
    commit(github, {path: (github.repository / path).read_text().replace(old, new)})


def shipped(result, variant):
    with zipfile.ZipFile(result.artifacts / "packages" / f"{variant}.zip") as archive:
        return archive.read(next(name for name in archive.namelist() if name.endswith("libdemo.so")))


def cached(github, variant):
    return list(github.cache.glob(f"*/*/nativeship-{variant}-*"))


def test_the_first_push_builds_everything_and_publishes_a_snapshot(github):
    result = github.push().expect(publish_snapshot="success", publish_release=None, gate="success")
    assert result.built == {CPU, FAST}
    assert any(github.cache.glob(f"*/*/nativeship-ccache-{CPU}.*/*"))
    assert any((result.artifacts / f"symbols-{CPU}").rglob("libdemo*"))


def test_a_change_to_docs_and_java_starts_no_build_and_still_ships_the_binaries(github):
    commit(github, {"README.md": "Words.\n", "java/Demo.java": "class Demo {}\n"})
    result = github.push().expect(publish_snapshot="success", gate="success")
    assert result.built == set()
    assert b"first-source first-flags" in shipped(result, FAST)


def test_a_pull_request_for_one_backends_flags_builds_only_that_backend(github):
    base = run("git", "rev-parse", "HEAD", cwd=github.repository).stdout.strip()
    edit(github, "matrix.yaml", "first-flags", "second-flags")
    result = github.pull_request(base).expect(package="success", publish_snapshot=None, gate="success")
    assert result.built == {FAST}
    assert b"second-flags" in shipped(result, FAST)
    assert b"first-source" in shipped(result, CPU)
    assert "No change to variants" in result.summary
    assert f"| {CPU} | reused |" in result.summary


def test_a_corrupt_entry_and_an_evicted_one_are_both_built_again(github):
    (entry,) = cached(github, CPU)
    (entry / "libdemo.so").write_bytes(b"corrupt")
    for entry in cached(github, FAST):
        shutil.rmtree(entry)
    result = github.push().expect(gate="success")
    assert result.built == {CPU, FAST}
    assert shipped(result, CPU).startswith(b"\x7fELF")


def test_the_new_entry_hides_the_corrupt_one_and_a_fork_publishes_nothing(github):
    result = github.push(fork=True).expect(publish_snapshot=None, gate="success")
    assert result.built == set()


def test_a_release_builds_everything_and_leaves_the_cache_alone(github):
    run("git", "tag", "v1.0.0", cwd=github.repository)
    result = github.push("refs/tags/v1.0.0")
    result.expect(publish_release="success", publish_snapshot=None, gate="success")
    assert result.built == {CPU, FAST}
    assert not any(github.cache.glob("*tags*"))
    assert f"{CPU}.zip" in (github.folder / "store" / "attested.txt").read_text()


def test_a_failed_build_stops_publishing_and_turns_the_gate_red(github):
    edit(github, "matrix.yaml", "{WORD: second-flags}", "{WORD: second-flags}, cflags: [-no-such-flag]")
    result = github.push().expect(package=None, publish_snapshot=None, gate="failure")
    assert result.results[f"build-{FAST}"] == "failure"
