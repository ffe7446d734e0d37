"""The demo's workflow, unedited, through to a real registry on loopback. The tests run in order."""

import io
import re
import shutil
import zipfile

import pytest

from nativeship.plan.make import load_plan
from tests.support.act import Act
from tests.support.gitea import running_gitea
from tests.support.ndk import ndk_environment
from tests.support.packages import invented
from tests.support.plans import pretend_built
from tests.support.tools import REPOSITORY, commit_all, nativeship, need, run, write_files

OTHER_SYSTEMS = ("macos", "windows")


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    with running_gitea(tmp_path_factory.mktemp("registry")) as server:
        yield server


@pytest.fixture(scope="module")
def github(tmp_path_factory, gitea):
    need("cmake", "ninja", "ccache", "javac", "glslc", "aarch64-linux-gnu-g++")
    root = tmp_path_factory.mktemp("demo")
    shutil.copytree(REPOSITORY / "examples" / "dotq", root / "examples" / "dotq")
    for name in ("matrix.yaml", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, root)
    nativeship("generate", cwd=root)
    commit_all(root)
    credentials = {"USERNAME": gitea.user, "PASSWORD": gitea.token}
    return Act(
        root,
        tmp_path_factory.mktemp("github"),
        env=ndk_environment(),
        variables={"DEMO_MAVEN_URL": gitea.maven_url, "DEMO_INDEX_URL": gitea.pypi_url},
        secrets={f"DEMO_{to}_{part}": credentials[part] for to in ("MAVEN", "INDEX") for part in credentials},
    )


@pytest.fixture(scope="module")
def variants(github):
    return load_plan(github.repository).variants


@pytest.fixture(scope="module")
def buildable(variants):
    return {variant.id for variant in variants if variant.os not in OTHER_SYSTEMS}


@pytest.fixture(scope="module")
def elsewhere(variants, tmp_path_factory):
    """What the macOS and Windows jobs would upload, with made-up bytes."""
    root = tmp_path_factory.mktemp("elsewhere")
    for variant in (each for each in variants if each.os in OTHER_SYSTEMS):
        (name,) = invented(variant, root)
        pretend_built(root, variant, {name.replace("demo", "dotq"): (root / name).read_bytes()})
        shutil.move(root / variant.out_dir, root / "artifacts" / variant.artifact / variant.id)
    return root / "artifacts"


def library_in(jar):
    with zipfile.ZipFile(io.BytesIO(jar)) as archive:
        (name,) = (each for each in archive.namelist() if each.endswith(".so"))
        return archive.read(name)


def test_a_push_to_main_publishes_a_snapshot(github, gitea, buildable, elsewhere):
    result = github.push(made_elsewhere=elsewhere).expect(publish_snapshot="success", gate="success")
    assert result.built == buildable
    metadata = gitea.get(f"{gitea.maven_url}/com/example/dotq/1.0.0-SNAPSHOT/maven-metadata.xml")
    assert b"<classifier>opencl-android-aarch64</classifier>" in metadata
    assert b"dotq-1.0.0.dev1-py3-none-android_28_arm64_v8a.whl" in gitea.get(f"{gitea.pypi_url}/simple/dotq")
    assert gitea.token not in result.log


def test_a_forks_pull_request_builds_only_what_it_adds_and_says_so(github, elsewhere):
    root = github.repository
    base = run("git", "rev-parse", "HEAD", cwd=root).stdout.strip()
    spec = re.sub(r" *exclude: \{abi: x86_64, backend: opencl\}\n", "", (root / "matrix.yaml").read_text())
    nativeship("generate", cwd=write_files(root, {"matrix.yaml": spec}))
    commit_all(root)
    result = github.pull_request(base, made_elsewhere=elsewhere)
    run("git", "checkout", "-q", "--detach", base, cwd=root)
    result.expect(package="success", publish_snapshot=None, publish_release=None, gate="success")
    assert result.built == {"opencl-android-x86_64"}
    assert "| file added | dotq-1.0.0-opencl-android-x86_64.jar |" in result.summary


def test_a_tag_builds_again_and_publishes_the_bytes_that_were_built(github, gitea, buildable, elsewhere):
    run("git", "tag", "v1.0.0", cwd=github.repository)
    result = github.push("refs/tags/v1.0.0", made_elsewhere=elsewhere)
    result.expect(publish_release="success", publish_snapshot=None, gate="success")
    assert result.built == buildable
    jar = gitea.get(f"{gitea.maven_url}/com/example/dotq/1.0.0/dotq-1.0.0-opencl-android-aarch64.jar")
    (built,) = (result.artifacts / "variant-opencl-android-aarch64").rglob("libdotq.so")
    assert library_in(jar) == built.read_bytes()
    assert b"dotq-1.0.0-py3-none-android_28_arm64_v8a.whl" in gitea.get(f"{gitea.pypi_url}/simple/dotq")
