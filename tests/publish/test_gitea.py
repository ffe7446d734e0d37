"""Publish to a real Gitea, and get the files back with the tools that consumers use."""

import os
import shutil
import sys

import pytest

from tests.support.gitea import running_gitea
from tests.support.packed import BODY, packed
from tests.support.tools import CACHE, need, run, write_files

MAVEN_CACHE = CACHE / "maven"
POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>consumer</groupId><artifactId>consumer</artifactId><version>1</version>
  <repositories><repository><id>gitea</id><url>{url}</url></repository></repositories>
  <dependencies>{dependencies}</dependencies>
</project>
"""
DEPENDENCY = """<dependency>
  <groupId>{0.group}</groupId><artifactId>{0.artifact}</artifactId>
  <version>{1}</version><classifier>{2}</classifier>
</dependency>"""
GRADLE = """\
repositories {{ maven {{ url = "{url}"; allowInsecureProtocol = true }} }}
configurations {{ wanted }}
dependencies {{ wanted({dependencies}) }}
tasks.register("fetch", Copy) {{ from configurations.wanted; into "got" }}
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_gitea(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def gitea(server, environment):
    for name in ("REPO", "INDEX", "HUB"):
        environment(**{f"{name}_USERNAME": server.user, f"{name}_PASSWORD": server.token})
    return server.for_new_owner()


@pytest.fixture
def body():
    """With a group of its own, so that Maven's cache cannot answer for the server."""
    group = f"test{os.urandom(4).hex()}"
    yield BODY.replace("com.example", group)
    shutil.rmtree(MAVEN_CACHE / group, ignore_errors=True)


def registries(gitea):
    return {
        "repo": {"type": "maven", "url": gitea.maven_url},
        "index": {"type": "pypi", "url": gitea.pypi_url},
    }


def with_maven(folder, url, jars, version):
    dependencies = "".join(DEPENDENCY.format(jar.coordinate, version, jar.classifier) for jar in jars)
    write_files(folder, {"pom.xml": POM.format(url=url, dependencies=dependencies)})
    options = [
        "--batch-mode",
        "--strict-checksums",
        f"-Dmaven.repo.local={MAVEN_CACHE}",
        "-DoutputDirectory=got",
    ]
    run(need("mvn"), *options, "dependency:copy-dependencies", cwd=folder)


def with_gradle(folder, url, jars, version):
    dependencies = ", ".join(f'"{jar.coordinate}:{version}:{jar.classifier}"' for jar in jars)
    write_files(
        folder, {"build.gradle": GRADLE.format(url=url, dependencies=dependencies), "settings.gradle": ""}
    )
    run(need("gradle"), "--no-daemon", "--gradle-user-home", folder / "home", "fetch", cwd=folder)


def contents(paths):
    return sorted(path.read_bytes() for path in paths)


@pytest.mark.parametrize("resolve", [with_maven, with_gradle])
def test_a_release_and_the_latest_snapshot_resolve(tmp_path, gitea, body, publish, resolve):
    release = packed(tmp_path / "release", registries(gitea), body)
    publish(tmp_path / "release", "release")
    for commits, arch in ((3, "aarch64"), (4, "s390x")):
        other = body.replace("aarch64", arch)
        snapshot = packed(tmp_path / "snapshot", registries(gitea), other, "1.1.0", commits, build=commits)
        publish(tmp_path / "snapshot", "snapshot")
    for name, plan in (("release", release), ("snapshot", snapshot)):
        jars = [file for file in plan.files if file.kind == "jar" and file.classifier]
        resolve(tmp_path / name / "consumer", gitea.maven_url, jars, plan.version.maven)
        got = (tmp_path / name / "consumer/got").iterdir()
        assert contents(got) == contents(tmp_path / name / jar.path for jar in jars)


def test_pip_gets_the_wheel_of_its_platform(tmp_path, gitea, publish):
    packed(tmp_path, registries(gitea))
    publish(tmp_path, "release")
    options = ["--isolated", "--platform=manylinux_2_28_aarch64", "--no-deps", "--disable-pip-version-check"]
    run(
        sys.executable,
        "-m",
        "pip",
        "download",
        *options,
        "-i",
        f"{gitea.pypi_url}/simple",
        "-d",
        tmp_path / "got",
        "demo",
    )
    assert contents((tmp_path / "got").iterdir()) == contents(tmp_path.glob("dist/packages/*aarch64.whl"))


@pytest.mark.parametrize(("mode", "commits"), [("release", 0), ("snapshot", 3)])
def test_a_second_run_sends_nothing(tmp_path, gitea, signing_key, publish, mode, commits):
    packed(tmp_path, registries(gitea), commits=commits)
    publish(tmp_path, mode, "--to", "index")
    printed = publish(tmp_path, mode)
    assert "index: sent" not in printed and "repo: sent" in printed
    assert ": sent" not in publish(tmp_path, mode)


def test_other_bytes_and_older_snapshots_are_refused(tmp_path, gitea, publish):
    packed(tmp_path, registries(gitea))
    publish(tmp_path, "release")
    packed(tmp_path, registries(gitea), build=1)
    assert publish(tmp_path, "release", expect=1).count("error[already-published]") == 2
    packed(tmp_path, registries(gitea), commits=4)
    publish(tmp_path, "snapshot")
    packed(tmp_path, registries(gitea), commits=3, build=1)
    assert publish(tmp_path, "snapshot", expect=1).count("error[superseded]") == 2


def test_giteas_own_releases_take_the_files_too(tmp_path, gitea, publish):
    gitea.call(
        "POST", f"{gitea.url}/api/v1/orgs/{gitea.owner}/repos", json={"name": "demo", "auto_init": True}
    )
    api = f"{gitea.url}/api/v1/repos/{gitea.owner}/demo"
    [commit] = gitea.call("GET", f"{api}/commits").json()
    packed(tmp_path, {"hub": {"type": "github", "url": api}}, commit=commit["sha"])
    assert "10 verified" in publish(tmp_path, "release")
    assert not gitea.call("GET", f"{api}/releases/tags/v1.0.0").json()["draft"]
