"""`type: file`: what a custom job makes is planned, listed and published like any other file."""

import json

import pytest

from tests.support.packages import built_project
from tests.support.plans import findings_of
from tests.support.tools import nativeship, run, write_files

BODY = """
targets: {os: linux, arch: [x86_64, aarch64]}
packages:
  jars: {type: jar, coordinates: com.example:demo}
  fat: {type: file, job: assemble, from: out/all.jar, coordinates: com.example:demo, classifier: all}
  tools: {type: file, job: assemble, from: "out/{arch}/tools.tar.gz", file: "tools-{arch}.tar.gz",
          variants: {os: linux}}
jobs:
  assemble: {stage: after-package, artifact: out, runs-on: ubuntu-24.04, steps: [{run: make}]}
"""
MADE = {"out/all.jar": "fat", "out/x86_64/tools.tar.gz": "x", "out/aarch64/tools.tar.gz": "a"}


def test_adding_a_job_s_files_later_gives_what_one_run_gives(tmp_path):
    packages = tmp_path / "dist/packages"
    built_project(tmp_path, BODY)
    assert (
        "the job `assemble` has not made out/all.jar" in nativeship("package", cwd=tmp_path, expect=1).stderr
    )
    nativeship("package", "--without", "fat", "--without", "tools", cwd=tmp_path)
    write_files(tmp_path, MADE)
    nativeship("package", "--add", "fat", "--add", "tools", cwd=tmp_path)
    run("sha256sum", "-c", "SHA256SUMS", cwd=packages)

    def state():
        files = json.loads((packages / "manifest.json").read_text())["files"]
        components = json.loads((packages / "demo-1.0.0.cdx.json").read_text())["components"]
        return {name: file for name, file in files.items() if name.endswith((".jar", ".gz"))}, components

    added = state()
    nativeship("publish", "release", "--to", "local", cwd=tmp_path)
    assert (tmp_path / "dist/local/maven/com/example/demo/1.0.0/demo-1.0.0-all.jar").read_text() == "fat"
    nativeship("package", cwd=tmp_path)
    assert added == state()


def test_a_package_that_the_job_changed_is_refused(tmp_path):
    built_project(tmp_path, BODY, MADE)
    nativeship("package", "--without", "fat", cwd=tmp_path)
    write_files(tmp_path, {"dist/packages/demo-1.0.0.jar": "changed"})
    assert (
        "is not the file that was packaged"
        in nativeship("package", "--add", "fat", cwd=tmp_path, expect=1).stderr
    )


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("com.example:demo, classifier", "com.example:other, classifier", "no package makes the POM"),
        (", classifier: all", "", "both make demo-1.0.0.jar"),
        ("tools-{arch}", "tools", "would all be published as tools.tar.gz"),
        ("out/all.jar", "../all.jar", "gives no valid `from`"),
    ],
)
def test_what_cannot_be_published_is_refused(right, wrong, message):
    assert not any(message in each.message for each in findings_of(BODY))
    assert any(message in each.message for each in findings_of(BODY.replace(right, wrong)))
