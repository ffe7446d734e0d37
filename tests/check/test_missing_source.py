import pytest

from tests.support.plans import spec_text
from tests.support.tools import commit_all, nativeship, nativeship_json, run, write_files

SPEC = """\
packages: {{it: {{{package}, from: {source}}}}}
targets: {{os: linux, arch: [x86_64, aarch64]}}
{more}
"""
JAR, WHEEL = "type: jar, coordinates: 'a.b:c'", "type: wheel"
JOB = "jobs: {{make: {{stage: before-build, artifact: {}, steps: [run: ./make]}}}}"


def found(root, source, package=JAR, more=""):
    write_files(root, {"matrix.yaml": spec_text(SPEC.format(package=package, source=source, more=more))})
    nativeship("generate", "-C", root)
    findings = nativeship_json("check", "-C", root, expect=None)["findings"]
    return [(each["rule"], each["severity"], each["file"], each["line"]) for each in findings]


@pytest.fixture
def root(tmp_path):
    commit_all(write_files(tmp_path, {"CMakeLists.txt": "", ".gitignore": "made/\n"}))
    return tmp_path


@pytest.mark.parametrize(
    ("package", "source"), [(JAR, "java"), (JAR, "java/pom.xml"), (WHEEL, "python/pyproject.toml")]
)
def test_a_from_that_does_not_exist(root, package, source):
    assert found(root, source, package) == [("missing-source", "error", "matrix.yaml", 3)]
    file = source if "." in source else f"{source}/A.java"
    assert found(write_files(root, {file: "<project/>"}), source, package) == []


@pytest.mark.parametrize(
    ("source", "more"),
    [
        ("gen/java", JOB.format("./gen/")),
        ("gen", JOB.format("gen/org")),
        ("dist/build/cpu-linux-x86_64/java", ""),
        ("made", ""),
        ("made/java", ""),
        ("gen/java", "build: {command: [make, JAVA=gen/java]}"),
    ],
)
def test_a_from_that_is_made_later(root, source, more):
    assert found(root, source, more=more) == []
    assert found(root, "general", more=more) == [("missing-source", "error", "matrix.yaml", 3)]


def test_a_from_in_a_submodule_that_is_not_checked_out(root):
    run("git", "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},upstream", cwd=root)
    (root / "upstream").mkdir()
    assert found(root, "upstream/java") == []


def test_a_spec_without_its_project_gets_a_warning(tmp_path):
    assert found(tmp_path, "java") == [("missing-source", "warning", "matrix.yaml", 3)]


def test_a_folder_whose_sources_git_ignores_may_be_made(root):
    write_files(root, {".gitignore": "gen/**/*.java\n"})
    assert found(root, "gen/java", JAR) == []
    assert found(root, "src/java", JAR) == [("missing-source", "error", "matrix.yaml", 3)]
