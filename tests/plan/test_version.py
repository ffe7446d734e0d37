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
