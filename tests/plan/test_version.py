import pytest

from nativeship.core.findings import Failure
from nativeship.plan.make import load_plan
from tests.support.tools import commit_all, run, write_files


def project(root, version, files=None):
    targets = "targets: {os: linux, arch: x64, env: {V: '{version}'}}"
    spec = f"project: {{name: x, version: {version}}}\n{targets}"
    return write_files(root, {"matrix.yaml": spec, **(files or {})})


def forms(root, snapshot=False):
    version = load_plan(root, snapshot).version
    return version.maven, version.python


def test_a_snapshot_goes_past_a_version_that_is_tagged(tmp_path):
    commit_all(project(tmp_path, "1.4.9"))
    assert forms(tmp_path, snapshot=True) == ("1.4.9-SNAPSHOT", "1.4.9.dev1")
    run("git", "tag", "v1.4.9", cwd=tmp_path)
    commit_all(tmp_path)
    assert forms(tmp_path, snapshot=True) == ("1.4.10-SNAPSHOT", "1.4.10.dev2")
    assert forms(tmp_path) == ("1.4.9", "1.4.9")
    assert load_plan(tmp_path, True).variants[0].settings == load_plan(tmp_path).variants[0].settings


def test_from_git_is_a_release_only_at_its_tag(tmp_path):
    commit_all(project(tmp_path, "{from: git}"))
    assert forms(tmp_path) == ("0.1.0-SNAPSHOT", "0.1.0.dev1")
    run("git", "tag", "v2.0.0", cwd=tmp_path)
    assert forms(tmp_path) == ("2.0.0", "2.0.0")
    commit_all(tmp_path)
    run("git", "tag", "nightly-3", cwd=tmp_path)
    assert forms(tmp_path) == ("2.0.1-SNAPSHOT", "2.0.1.dev2")


def test_from_git_follows_githubs_filters_and_prefers_a_release_to_its_candidate(tmp_path):
    commit_all(project(tmp_path, "{from: git}"))
    for tag in ("v2.0.0", "v2.0.0-rc1", "v2.0.0rc2", "vendor-drop"):
        run("git", "tag", tag, cwd=tmp_path)
    assert forms(tmp_path)[0] == "2.0.0"
    run("git", "tag", "v3.0.0-nightly", cwd=tmp_path)
    with (tmp_path / "matrix.yaml").open("a") as spec:
        spec.write("\npublish: {release: {to: github, tags: 'v[0-9]+.[0-9]+.[0-9]+'}}")
    assert forms(tmp_path)[0] == "2.0.0"


def test_a_snapshot_of_a_development_version(tmp_path):
    assert forms(project(tmp_path, "0.5.0.dev0"), snapshot=True) == ("0.5.0-SNAPSHOT", "0.5.0.dev0")


def test_a_module_takes_its_version_from_its_parents_properties(tmp_path):
    version = "<artifactId>all</artifactId><version>${revision}${changelist}</version>"
    files = {
        "pom.xml": f"<project>{version}<properties><revision>2.${{minor}}</revision><minor>7</minor>"
        "<changelist>-SNAPSHOT</changelist></properties></project>",
        "jni/pom.xml": f"<project><parent>{version}</parent></project>",
    }
    assert forms(project(tmp_path, "{from: jni/pom.xml}", files))[0] == "2.7-SNAPSHOT"
    assert forms(write_files(tmp_path, {".mvn/maven.config": "-Dchangelist=\n"}))[0] == "2.7"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("pom.xml", "<project><parent><version>9</version></parent><version>1.2</version></project>", "1.2"),
        ("pom.xml", "<project><parent><version>9.0</version></parent></project>", "9.0"),
        (
            "j/pom.xml",
            "<project><version>${r}</version><properties><r>3-SNAPSHOT</r></properties></project>",
            "3-SNAPSHOT",
        ),
        ("pyproject.toml", "\ufeff[project]\r\nversion = '0.10'\r\n", "0.10"),
    ],
)
def test_from_a_file(tmp_path, name, content, expected):
    assert forms(project(tmp_path, f"{{from: {name}}}", {name: content}))[0] == expected


@pytest.mark.parametrize("files", [{}, {"pyproject.toml": "[project]\ndynamic = ['version']"}])
def test_a_file_without_a_version_is_an_error_at_the_key(tmp_path, files):
    with pytest.raises(Failure) as failure:
        load_plan(project(tmp_path, "{from: pyproject.toml}", files))
    assert failure.value.findings[0].places[0][:2] == ("matrix.yaml", 1)
