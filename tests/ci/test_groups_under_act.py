"""Three variants in one job. The tests under act run in order, each on what the one before left."""

import shutil
import zipfile
from itertools import pairwise

import pytest

from tests.support.act import Act
from tests.support.plans import spec_text
from tests.support.tools import commit_all, nativeship, need, run, write_files

A, B, C = (f"{name}-linux-x86_64" for name in "abc")
SPEC = """
build:
  group: "{os}-{arch}"
  inputs: [CMakeLists.txt, "*.c"]
  defines: {CMAKE_BUILD_TYPE: RelWithDebInfo}
  after:
    - run: test "$(ls dist/variants)" = {id} && test ! -f "$STORE/reject-{backend}"
    - {if: failure(), run: 'echo {id} >> "$STORE/failed"'}
    - {if: always(), run: 'ccache --print-stats > "$STORE/ccache-{backend}"'}
backends:
  a: {defines: {WORD: word-a}}
  b: {defines: {WORD: word-b}}
  c: {defines: {WORD: word-c}}
targets: {os: linux, arch: x86_64, backend: [a, b, c]}
packages: {downloads: {type: archive, file: "{id}.zip"}}
jobs:
  unit:
    stage: after-build
    variants: {backend: [a, c]}
    steps: [run: "grep -q word-{backend} {out}/libdemo.so"]
publish: {release: {to: local}}
"""
SOURCES = {
    ".gitignore": "dist/\n",
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.20)
project(demo C)
file(WRITE ${CMAKE_BINARY_DIR}/generated/config.h "static const char *where(void) { return __FILE__; }\\n")
add_library(demo SHARED core.c backend.c)
target_include_directories(demo PRIVATE ${CMAKE_BINARY_DIR}/generated)
target_compile_definitions(demo PRIVATE WORD="${WORD}")
""",
    "core.c": '#include "config.h"\nconst char *core(void) { return where(); }\n',
    "backend.c": "const char *word(void) { return WORD; }\n",
}


@pytest.fixture(scope="module")
def github(tmp_path_factory):
    need("cmake", "ninja", "gcc", "ccache")
    act = Act(tmp_path_factory.mktemp("repository"), tmp_path_factory.mktemp("github"))
    commit(act, SPEC, SOURCES)
    return act


def commit(github, spec, files=None):
    nativeship(
        "generate", cwd=write_files(github.repository, {"matrix.yaml": spec_text(spec), **(files or {})})
    )
    commit_all(github.repository)


def shipped(result, variant):
    with zipfile.ZipFile(result.artifacts / "packages" / f"{variant}.zip") as archive:
        return archive.read(next(name for name in archive.namelist() if name.endswith("libdemo.so")))


def assert_core_was_compiled_once(folder, backends):
    """From ccache's statistics after each build: the first had no hit, and the rest missed only backend.c."""
    lines = ((folder / f"ccache-{name}").read_text().splitlines() for name in backends)
    counts = [dict(map(str.split, each)) for each in lines]
    assert counts[0]["direct_cache_hit"] == counts[0]["preprocessed_cache_hit"] == "0"
    assert {int(b["cache_miss"]) - int(a["cache_miss"]) for a, b in pairwise(counts)} == {1}


@pytest.mark.slow
def test_variants_that_fail_to_build_or_fail_their_steps_hide_no_other(github):
    commit(github, SPEC.replace("{WORD: word-a}", "{WORD: word-a}, cflags: [-no-such-flag]"))
    write_files(github.folder, {"store/reject-b": ""})
    result = github.push().expect(package=None, gate="failure")
    assert result.results["build-linux-x86_64"] == "failure"
    assert sorted(path.name for path in result.artifacts.iterdir()) == [f"symbols-{C}", f"variant-{C}"]
    assert (result.results.get(f"unit-{A}"), result.results[f"unit-{C}"]) == (None, "success")
    assert (github.folder / "store" / "failed").read_text().split() == [A, B]


@pytest.mark.slow
def test_the_next_run_reuses_the_variant_that_passed(github):
    (github.folder / "store/reject-b").unlink()
    commit(github, SPEC)
    result = github.push().expect(gate="success")
    assert result.built == {A, B}
    assert [path.name for path in (result.artifacts / f"variant-{B}").iterdir()] == [B]
    assert [result.results[f"unit-{id}"] for id in (A, C)] == ["success"] * 2
    assert all(f"word-{id[0]}".encode() in shipped(result, id) for id in (A, B, C))


@pytest.mark.slow
def test_a_job_whose_variants_are_all_reused_does_not_start(github):
    result = github.push().expect(gate="success")
    assert "build-linux-x86_64" not in result.results
    assert result.results[f"unit-{A}"] == "success"


@pytest.mark.slow
def test_a_release_compiles_the_core_once_and_gives_the_bytes_of_separate_builds(github, tmp_path):
    run("git", "tag", "v1.0.0", cwd=github.repository)
    result = github.push("refs/tags/v1.0.0").expect(publish_release="success", gate="success")
    assert_core_was_compiled_once(github.folder / "store", "abc")
    assert not any(github.cache.glob("*tags*"))
    separate = shutil.copytree(github.repository, tmp_path / "separate")
    nativeship("build", "--only", C, cwd=separate, env={"CCACHE_DISABLE": 1})
    assert shipped(result, C) == (separate / "dist/variants" / C / "libdemo.so").read_bytes()


def test_a_local_build_shares_a_cache_that_starts_empty(tmp_path, monkeypatch):
    need("cmake", "ninja", "gcc", "ccache")
    monkeypatch.delenv("CCACHE_DIR", raising=False)
    test = "  test: [sh, -c, 'ccache --print-stats > dist/ccache-{backend}']\n  after:"
    root = write_files(tmp_path, {"matrix.yaml": spec_text(SPEC.replace("  after:", test)), **SOURCES})
    commit_all(root)
    nativeship("build", "--only", A, "--only", B, cwd=root)
    assert_core_was_compiled_once(root / "dist", "ab")
    assert not list((root / "dist/build").glob(".ccache-*"))
