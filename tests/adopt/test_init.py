import json
import sys

import pytest

from nativeship import __version__
from nativeship.adopt import tool_source
from nativeship.plan.make import load_plan
from nativeship.spec.load import load_spec
from tests.support.tools import commit_all, nativeship, nativeship_json, run, write_files
from tests.support.wheels import SETUPTOOLS

CMAKE = """\
cmake_minimum_required(VERSION 3.20)
# project(Old)
project(Tiny VERSION 1.2.0 DESCRIPTION "Adds: {numbers} #1" LANGUAGES C)
option(TINY_BUILD_TESTS "Build the tests (slow)" ON)
option(TINY_USE_OPENCL "Use OpenCL" OFF)
add_library(${PROJECT_NAME} SHARED src/main/c/tiny.c)
"""
NATIVE = {
    "CMakeLists.txt": CMAKE,
    "src/main/c/tiny.c": "int add(int a, int b) { return a + b; }\n",
    "README.md": "Hi",
}
POM = """<project xmlns="http://maven.apache.org/POM/4.0.0"><modelVersion>4.0.0</modelVersion>
<groupId>org.tiny</groupId><artifactId>tiny-java</artifactId><version>3.1.0</version>
<licenses><license><name>The Apache Software License, Version 2.0</name></license></licenses>
<developers><developer><name>The Tiny team</name></developer></developers></project>"""


def initialised(root, files, remote=None):
    commit_all(write_files(root, files))
    if remote:
        run("git", "remote", "add", "origin", remote, cwd=root)
    printed = nativeship("init", cwd=root).stdout
    assert nativeship_json("check", cwd=root)["findings"] == []
    return load_spec(root), printed


def test_from_cmake_alone(tmp_path):
    spec, _ = initialised(tmp_path, NATIVE)
    assert (spec.project.name, spec.project.version) == ("tiny", "1.2.0")
    assert spec.project.description == "Adds: {numbers} #1"
    assert spec.build.settings["libraries"] == ("Tiny",)
    assert spec.build.settings["defines"] == {"TINY_BUILD_TESTS": "OFF"}
    assert spec.backends["opencl"].settings["defines"] == {"TINY_USE_OPENCL": "ON"}
    assert "inputs" not in spec.build.settings
    assert [package.type for package in spec.packages.values()] == ["archive"]
    assert spec.publish.release.to == ("github",)
    assert [target.settings["glibc"] for target in spec.targets if target.os == ("linux",)] == ["2.28"]
    schema = (tmp_path / "matrix.yaml").read_text().splitlines()[0].partition("$schema=")[2]
    assert (tmp_path / schema).is_file()


def test_with_a_pom_and_a_remote_that_holds_a_token(tmp_path):
    files = {**NATIVE, "pom.xml": POM, "src/main/java/Tiny.java": "class Tiny {}"}
    spec, printed = initialised(tmp_path, files, "https://me:s3cret@github.com/example/tiny.git")
    assert spec.project.url == "https://github.com/example/tiny"
    assert (spec.project.version.from_, spec.project.license) == ("pom.xml", "Apache-2.0")
    assert (spec.packages["java"].coordinates, spec.packages["java"].from_) == (
        "org.tiny:tiny-java",
        "pom.xml",
    )
    assert list(spec.packages) == ["java"]
    assert all(secret in printed for secret in ("CENTRAL_USERNAME", "GPG_PRIVATE_KEY"))


def test_with_a_pyproject(tmp_path):
    pyproject = '[project]\nname = "Tiny_Py"\nversion = "0.4"\nlicense = "MIT"\nauthors = [{name = "Tiny"}]'
    files = {**NATIVE, "pyproject.toml": pyproject, "tiny_py/__init__.py": ""}
    spec, _ = initialised(tmp_path, files, "git@github.com:Example/tiny.git")
    assert spec.project.name == "tiny-py"
    assert {package.type for package in spec.packages.values()} <= {"wheel", "sdist"}
    assert not any("android" in target.os for target in spec.targets)
    assert spec.publish.release.to == ("pypi",)


def test_of_several_modules_the_one_with_native_methods_is_shipped(tmp_path):
    parent = "<groupId>org.tiny</groupId><artifactId>all</artifactId><version>2.0.Final</version>"
    files = {
        **NATIVE,
        "pom.xml": f"<project>{parent}<packaging>pom</packaging><description>All</description></project>",
        "api/pom.xml": f"<project><parent>{parent}</parent><artifactId>api</artifactId></project>",
        "jni/pom.xml": f"<project><parent>{parent}</parent><artifactId>Tiny.JNI</artifactId></project>",
        "jni/src/main/java/Tiny.java": "class Tiny { static native int add(int a, int b); }",
    }
    spec, _ = initialised(tmp_path, files)
    assert (spec.packages["java"].coordinates, spec.packages["java"].from_) == (
        "org.tiny:Tiny.JNI",
        "jni/pom.xml",
    )
    assert spec.project.description == "All"
    assert "python" not in spec.packages


def test_it_follows_the_repositorys_habits(tmp_path):
    commit_all(write_files(tmp_path, NATIVE))
    run("git", "tag", "tiny-1.1.0", cwd=tmp_path)
    run("git", "switch", "-c", "try-nativeship", cwd=tmp_path)
    files = {"pom.xml": POM, "src/main/java/Tiny.java": "class Tiny {}"}
    spec, _ = initialised(tmp_path, files, "git@github.com:example/tiny.git")
    assert (spec.publish.snapshot.branch, spec.publish.release.tags) == (("main",), ("tiny-*",))


@pytest.mark.parametrize(
    ("cmake", "recipe"),
    [("project(app)\nadd_subdirectory(vendor/llama.cpp)", "ggml"), ("project(CLBlast CXX)", "clblast")],
)
def test_known_projects_get_their_recipe(tmp_path, cmake, recipe):
    spec, _ = initialised(tmp_path, {"native/CMakeLists.txt": cmake})
    assert (spec.build.settings["recipe"], spec.build.settings["source"]) == (recipe, "native")


def test_it_overwrites_nothing_and_needs_a_build(tmp_path):
    assert "no native build" in nativeship("init", cwd=tmp_path, expect=1).stderr
    assert not list(tmp_path.iterdir())
    write_files(tmp_path, {**NATIVE, "matrix.yaml": "mine"})
    nativeship("init", cwd=tmp_path, expect=1)
    assert (tmp_path / "matrix.yaml").read_text() == "mine"


def test_the_saved_wheel_is_the_running_tool(tmp_path):
    spec, _ = initialised(tmp_path / "project", NATIVE)
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", tmp_path / "site"]
    run(*pip, tmp_path / "project" / spec.tool)
    code = "import nativeship.templates as t; print(t.__file__); import nativeship.__main__"
    printed = run(
        sys.executable, "-c", code, "check", cwd=tmp_path / "project", env={"PYTHONPATH": tmp_path / "site"}
    )
    assert printed.stdout.startswith(str(tmp_path / "site"))


@pytest.mark.parametrize(
    ("origin", "requirement"),
    [
        (
            {"url": "https://git.example.com/n", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "git+https://git.example.com/n@abc",
        ),
        (
            {"url": "https://example.com/n.whl", "archive_info": {"hashes": {"sha256": "12"}}},
            "https://example.com/n.whl#sha256=12",
        ),
        ({"url": "ssh://git@git.example.com/n", "vcs_info": {"vcs": "git", "commit_id": "abc"}}, None),
        ({"url": "https://example.com/n.whl?token=s3cret"}, None),
        ({"url": "https://10.0.0.7/n.whl"}, None),
        ({"url": "file:///src/n", "vcs_info": {"vcs": "git", "commit_id": "abc"}}, None),
    ],
)
def test_only_an_address_that_a_runner_can_fetch_is_used(tmp_path, monkeypatch, origin, requirement):
    write_files(
        tmp_path / "nativeship-9.dist-info",
        {"METADATA": "Name: nativeship", "direct_url.json": json.dumps(origin)},
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert tool_source.public_requirement() == requirement


def test_a_python_extension_beside_a_jni_library(tmp_path):
    java = {"pom.xml": POM, "src/main/java/org/tiny/Tiny.java": "class Tiny { native int add(); }"}
    python = {f"python/{name}": text for name, text in SETUPTOOLS.items()}
    initialised(tmp_path, NATIVE | java | python)
    plan = load_plan(tmp_path)
    systems = {(file.kind, each.build_system.name) for file in plan.files for each in file.variants}
    assert systems == {("jar", "cmake"), ("wheel", "pep517")}


def test_it_names_the_written_files_that_git_ignores(tmp_path):
    _, printed = initialised(tmp_path, NATIVE | {".gitignore": "*.txt\n!CMakeLists.txt\n"})
    assert "git add --force packaging/requirements/build.txt packaging/requirements/publish.txt\n" in printed


def test_the_saved_wheel_of_another_version_is_refused(tmp_path):
    initialised(tmp_path, NATIVE)
    spec = tmp_path / "matrix.yaml"
    spec.write_text(spec.read_text().replace(f"nativeship-{__version__}-", "nativeship-0.1.0-"))
    assert "pip wheel" in nativeship("generate", cwd=tmp_path, expect=1).stderr
