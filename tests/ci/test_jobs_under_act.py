"""Custom jobs at every stage, and custom steps around a build."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.act import Act
from tests.support.plans import spec_text
from tests.support.tools import CACHE, REPOSITORY, commit_all, nativeship, need, run, write_files

VARIANT = "cpu-linux-x86_64"
AWKWARD = 'it\'s "quoted"; $(touch injected) `id` $HOME %PATH% # 100% é\nand: a second line'
SPEC = f"""
build:
  inputs: [CMakeLists.txt, demo.c]
  env: &awkward {{AWKWARD: {json.dumps(AWKWARD)}}}
  prepare: prepare.sh
  setup:
    - {{run: 'printf %s "$AWKWARD" > "$STORE/in-setup"', env: *awkward}}
  test: [sh, -c, 'printf %s "$AWKWARD" > "$STORE/in-test" && test "$PREPARED" = yes']
  after:
    - run: echo {{id}} {{version}} "$(ls {{out}}/*.so)" > "$STORE/in-after"
targets: {{os: linux, arch: x86_64}}
packages: {{downloads: {{type: archive, file: "{{id}}.zip"}}}}
jobs:
  start: {{stage: before-build, steps: [run: echo Starting]}}
  header:
    stage: before-build
    needs: start
    artifact: made here
    steps:
      - run: install -D -m 755 prepare.sh "made here/tool" && cp word.txt "made here/.word.h"
  flaky: {{stage: after-build, continue-on-error: true, steps: [run: exit 1]}}
  nightly: {{stage: after-build, if: vars.NIGHTLY, artifact: report, steps: [run: exit 1]}}
  unit:
    stage: after-build
    variants: {{os: linux}}
    steps:
      - run: test -x "made here/tool" && grep -q "$(tr -d '"' < word.txt)" {{out}}/libdemo.so
      - run: nativeship audit {{out}}/libdemo.so
  smoke:
    stage: after-package
    variants: {{os: linux}}
    steps: [run: "test -f dist/packages/{VARIANT}.zip && test -f {{out}}/libdemo.so && test ! -s broken"]
  announce: {{stage: after-publish, steps: [run: echo Published]}}
publish:
  snapshot: {{to: local}}
"""
SOURCES = {
    ".gitignore": "dist/\n",
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.20)
project(demo C)
add_library(demo SHARED demo.c)
""",
    "demo.c": 'const char *word =\n#include "made here/.word.h"\n;\n',
    "broken": "",
    "prepare.sh": "export PREPARED=yes\n",
    "word.txt": '"first-word"',
}


@pytest.fixture(scope="module")
def github(tmp_path_factory):
    need("cmake", "ninja", "gcc", "ccache")
    root = write_files(tmp_path_factory.mktemp("repository"), {"matrix.yaml": spec_text(SPEC), **SOURCES})
    nativeship("generate", cwd=root)
    commit_all(root)
    return Act(root, tmp_path_factory.mktemp("github"))


def test_every_stage_runs_and_neither_a_skipped_nor_a_tolerated_job_stops_publishing(github):
    result = github.push().expect(nightly=None, flaky="failure", announce="success", gate="success")
    assert result.results[f"unit-{VARIANT}"] == "success"
    store = github.folder / "store"
    assert (store / "in-setup").read_text() == (store / "in-test").read_text() == AWKWARD
    assert (store / "in-after").read_text() == f"{VARIANT} 1.0.0 dist/variants/{VARIANT}/libdemo.so\n"


def test_tests_get_a_reused_build_and_their_failure_stops_publishing(github):
    commit_all(write_files(github.repository, {"broken": "yes"}))
    result = github.push().expect(publish_snapshot=None, announce=None, gate="failure")
    assert result.results[f"smoke-{VARIANT}"] == "failure"
    assert result.built == set()
    assert result.results[f"unit-{VARIANT}"] == "success"


def test_a_build_is_not_reused_once_an_earlier_job_makes_something_else(github):
    commit_all(write_files(github.repository, {"word.txt": '"second-word"'}))
    result = github.push()
    assert result.built == {VARIANT}
    assert result.results[f"unit-{VARIANT}"] == "success"


def test_the_install_steps_really_install_the_tool_from_its_pins(tmp_path):
    """With the real pip, and pins downloaded beforehand. The other tests skip that for speed."""
    spec = """
    targets: {os: linux, arch: x86_64}
    packages: {all: {type: archive}}
    publish: {snapshot: {to: local}}
    """
    files = {**SOURCES, "demo.c": "int answer = 42;\n", "matrix.yaml": spec_text(spec)}
    root = write_files(tmp_path / "repository", files)
    sources = run("git", "ls-files", "-co", "--exclude-standard", "generator", "templates", cwd=REPOSITORY)
    names = [*sources.stdout.splitlines(), "pyproject.toml", "README.md", "LICENSE"]
    present = [name for name in names if (REPOSITORY / name).is_file()]
    write_files(root / "vendor" / "nativeship", {name: (REPOSITORY / name).read_bytes() for name in present})
    nativeship("generate", cwd=root)
    commit_all(root)
    wheels, pins = CACHE / "pinned-wheels", root / "packaging" / "requirements" / "publish.txt"
    run(sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-r", pins, "--dest", wheels)
    python = write_files(tmp_path / "bin", {"python": f'#!/bin/sh\nexec "{Path(sys.executable)}" "$@"\n'})
    (python / "python").chmod(0o755)
    env = {"PYTHON_FOLDER": python, "PIP_NO_INDEX": 1, "PIP_FIND_LINKS": wheels}
    Act(root, tmp_path / "github", env=env).push().expect(publish_snapshot="success", gate="success")
