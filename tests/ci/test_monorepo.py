"""Specs in the subfolders of one repository, and a repository that uses Git LFS."""

import re
import zipfile

import pytest
import yaml

from tests.support.act import Act
from tests.support.plans import spec_text
from tests.support.tools import commit_all, nativeship, nativeship_json, need, run, write_files
from tests.support.workflow import workflow_text

VARIANT = "cpu-linux-x86_64"
LINUX = "targets: {os: linux, arch: x86_64}\n"
LFS = "*.bin filter=lfs diff=lfs merge=lfs -text\n"
SPEC = f"""{LINUX}
build: {{inputs: [CMakeLists.txt, demo.c], after: [run: "test -f {{out}}/libdemo.so"]}}
packages: {{downloads: {{type: archive, file: "{{id}}.zip", extra-files: {{model.bin: model.bin}}}}}}
jobs:
  header:
    stage: before-build
    artifact: made
    steps: [run: mkdir made && cp word.txt made/word.h]
  unit:
    stage: after-build
    variants: {{os: linux}}
    steps: [run: "test -f made/word.h && test -f {{out}}/libdemo.so"]
publish: {{snapshot: {{to: local}}}}
"""


def project(folder, word):
    files = {
        "matrix.yaml": spec_text(SPEC),
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\n"
        "add_library(demo SHARED demo.c)\n",
        "demo.c": 'const char *word =\n#include "made/word.h"\n;\n',
        "word.txt": f'"{word}"',
        "model.bin": f"weights of {word}",
    }
    return {f"{folder}/{name}": text for name, text in files.items()}


def repository(root, files):
    run("git", "init", "-q", "-b", "main", cwd=write_files(root, files))
    return root


def workflows(root):
    return sorted(path.name for path in (root / ".github/workflows").iterdir())


def test_each_spec_has_a_workflow_at_the_root_with_its_own_names(tmp_path):
    root = repository(tmp_path, {**project(".", "root"), **project("libs/a", "a")})
    for folder in (".", "libs/a"):
        nativeship("generate", "-C", root / folder)
    assert workflows(root) == ["nativeship-libs-a.yml", "nativeship.yml"]
    assert not (root / "libs/a/.github").exists()

    def names(file):
        workflow = yaml.safe_load((root / ".github/workflows" / file).read_text())
        groups = (each["concurrency"]["group"] for each in (workflow, workflow["jobs"]["publish-snapshot"]))
        return {workflow["name"], workflow["jobs"]["gate"].get("name", "gate"), *groups}

    assert names("nativeship.yml").isdisjoint(names("nativeship-libs-a.yml"))


def test_check_reads_the_workflow_at_the_root(tmp_path):
    folder = repository(tmp_path, project("lib", "a")) / "lib"
    nativeship("generate", "-C", folder)
    assert nativeship_json("check", "-C", folder)["findings"] == []
    workflow = tmp_path / ".github/workflows/nativeship-lib.yml"
    workflow.write_text(workflow.read_text().replace("pattern: variant-*", "pattern: other-*"))
    findings = nativeship_json("check", "-C", folder, expect=1)["findings"]
    assert {(finding["rule"], finding["file"]) for finding in findings} >= {
        (rule, "../.github/workflows/nativeship-lib.yml") for rule in ("drift", "artifact-missing")
    }


@pytest.mark.parametrize(("folder", "words"), [("a-b", "a/b/matrix.yaml already has"), ("a[1]", "misread")])
def test_a_folder_that_cannot_have_a_workflow_is_refused(tmp_path, folder, words):
    root = repository(tmp_path, {**project("a/b", "first"), **project(folder, "second")})
    nativeship("generate", "-C", root / "a/b")
    before = (root / ".github/workflows/nativeship-a-b.yml").read_text()
    assert words in nativeship("generate", "-C", root / folder, expect=1).stderr
    assert [path.read_text() for path in (root / ".github/workflows").iterdir()] == [before]


def test_a_script_before_a_jobs_own_checkout_does_not_start_in_the_missing_folder(tmp_path):
    body = LINUX + "jobs: {own: {stage: before-build, steps: [run: a, uses: actions/checkout@v4, run: b]}}"
    steps = yaml.safe_load(workflow_text(body, repository(tmp_path, {}) / "lib"))["jobs"]["own"]["steps"]
    assert [step.get("working-directory") for step in steps] == [".", None, None]


@pytest.mark.parametrize(
    ("files", "fetches"),
    [
        ({".gitattributes": "* text=auto\n"}, False),
        ({".gitattributes": f"# {LFS}"}, False),
        ({".gitattributes": f"* text=auto\n{LFS}".replace("\n", "\r\n")}, True),
        ({"data/deep/.gitattributes": LFS}, True),
    ],
)
def test_lfs_is_fetched_only_where_the_repository_uses_it(tmp_path, files, fetches):
    commit_all(write_files(tmp_path, files))
    checkouts = re.findall(r"with: \{persist-credentials.*", workflow_text(LINUX, tmp_path / "lib"))
    assert {"lfs: true" in each for each in checkouts} == {fetches}


@pytest.mark.slow
def test_two_specs_ship_their_own_builds_and_lfs_files_under_act(tmp_path):
    need("cmake", "ninja", "gcc", "git-lfs")
    specs = {"libs/first": "nativeship-libs-first.yml", "second lib": "nativeship-second-lib.yml"}
    files = {name: text for folder in specs for name, text in project(folder, folder).items()}
    root = repository(tmp_path / "repository", {**files, ".gitignore": "dist/\n", ".gitattributes": LFS})
    run("git", "lfs", "install", "--local", cwd=root)
    for folder in specs:
        nativeship("generate", "-C", root / folder)
    commit_all(root)
    assert "git-lfs" in run("git", "show", "HEAD:libs/first/model.bin", cwd=root).stdout
    github = Act(root, tmp_path / "github", clones=True)
    for folder, built in (("libs/first", {VARIANT}), ("second lib", {VARIANT}), ("libs/first", set())):
        result = github.push(workflow=specs[folder]).expect(publish_snapshot="success", gate="success")
        assert (result.built, result.results[f"unit-{VARIANT}"]) == (built, "success")
        with zipfile.ZipFile(result.artifacts / "packages" / f"{VARIANT}.zip") as archive:
            content = {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}
        assert folder.encode() in content["libdemo.so"]
        assert content["model.bin"] == f"weights of {folder}".encode()
