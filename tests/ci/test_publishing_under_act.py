"""What differs in a run that publishes: signing, files that jobs make, and Pages."""

import zipfile

import pytest

from tests.support.act import Act
from tests.support.fakes.github import FakeGitHub
from tests.support.plans import spec_text
from tests.support.tools import commit_all, nativeship, need, write_files

pytestmark = pytest.mark.slow

VARIANT = "cpu-linux-x86_64"
LINUX = "targets: {os: linux, arch: x86_64}\n"
SOURCES = {
    ".gitignore": "dist/\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\n"
    "add_library(demo SHARED demo.c)\n",
    "demo.c": "int answer = 42;\n",
}


def github_for(tmp_path, spec, files=None, **options):
    need("cmake", "ninja", "gcc")
    root = write_files(tmp_path / "repository", {"matrix.yaml": spec_text(spec), **SOURCES, **(files or {})})
    nativeship("generate", cwd=root)
    commit_all(root)
    return Act(root, tmp_path / "github", **options)


def test_only_a_run_that_publishes_gets_the_secrets_and_it_reuses_no_unsigned_build(tmp_path):
    spec = f"""{LINUX}
build: {{sign: [sh, sign.sh, "${{KEY_ID}}"], sign-secrets: PASSPHRASE}}
packages: {{downloads: {{type: archive, file: demo.zip}}}}
publish: {{snapshot: {{to: local, if: vars.PUBLISH}}}}
"""
    script = 'test "$1 $PASSPHRASE" = "key-7 open-sesame" && printf signed >> "$2"\n'
    secrets = {"KEY_ID": "key-7", "PASSPHRASE": "open-sesame"}
    github = github_for(tmp_path, spec, {"sign.sh": script}, secrets=secrets)

    def is_signed(result):
        with zipfile.ZipFile(result.artifacts / "packages" / "demo.zip") as archive:
            (name,) = (each for each in archive.namelist() if each.endswith("libdemo.so"))
            return archive.read(name).endswith(b"signed")

    assert not is_signed(github.push().expect(publish_snapshot=None, gate="success"))
    assert any(github.cache.glob(f"*/*/nativeship-{VARIANT}-*"))
    github.variables["PUBLISH"] = "yes"
    result = github.push().expect(publish_snapshot="success", gate="success")
    assert result.built == {VARIANT} and is_signed(result)


def test_files_that_jobs_make_are_published_with_the_packages(tmp_path):
    spec = f"""{LINUX}
packaging: {{jdk: 21, setup: [run: 'echo "$REQUESTED_JDK" > "$STORE/jdk"']}}
packages:
  downloads: {{type: archive, file: demo.zip}}
  manual: {{type: file, job: docs, from: site/manual.txt}}
  listing: {{type: file, job: list, from: listed/listing.txt}}
jobs:
  docs: {{stage: beside-build, artifact: site, steps: [run: mkdir site && echo Read me > site/manual.txt]}}
  list:
    stage: after-package
    artifact: listed
    steps: [run: mkdir listed && unzip -Z1 dist/packages/demo.zip > listed/listing.txt]
  announce: {{stage: after-publish, steps: [run: 'cp -r dist/packages "$STORE/announced"']}}
publish: {{snapshot: {{to: local}}}}
"""
    github = github_for(tmp_path, spec)
    github.push().expect(package_files="success", publish_snapshot="success", gate="success")
    store = github.folder / "store"
    assert (store / "jdk").read_text() == "temurin-21\n"
    assert (store / "announced/manual.txt").read_text() == "Read me\n"
    assert "libdemo.so" in (store / "announced/listing.txt").read_text()
    assert (store / "announced/demo.zip").exists()


def test_the_pages_workflow_deploys_a_release_of_a_commit_that_it_has_deployed_before(tmp_path):
    spec = f"{LINUX}packages: {{wheels: {{type: wheel}}}}\npublish: {{release: {{to: pages}}}}"
    with FakeGitHub() as hub:
        env = {name: value for name, value in hub.environment.items() if name != "GITHUB_TOKEN"}
        github = github_for(
            tmp_path, spec, env=env, secrets={"GITHUB_TOKEN": hub.environment["GITHUB_TOKEN"]}
        )
        for tag, version in (("snapshot-1.0.0.dev1", "1.0.0.dev1"), ("v1.0.0", "1.0.0")):
            wheel = f"demo-{version}-py3-none-any.whl"
            hub.add_asset(hub.add_release(tag), wheel, b"wheel")
            github.run("workflow_dispatch", {}, workflow="nativeship.pages.yml").expect(deploy="success")
            assert wheel in (github.folder / "store/site/simple/demo/index.html").read_text()
