"""What a new user does: the README's command in a fresh clone, and the tool installed elsewhere."""

import os
import shutil
import sys
import zipfile

import pytest

from tests.support.builds import HOST, copy_of_demo, dynamic, on_x86_linux
from tests.support.ndk import ndk_environment
from tests.support.tools import CACHE, REPOSITORY, commit_all, need, run, write_files

pytestmark = on_x86_linux

CONSUMER = {
    "pom.xml": """<project><modelVersion>4.0.0</modelVersion>
      <groupId>a</groupId><artifactId>app</artifactId><version>1</version>
      <repositories><repository><id>shipped</id><url>${shipped}</url></repository></repositories>
      <dependencies>
        <dependency><groupId>com.example</groupId><artifactId>dotq</artifactId><version>1.0.0</version>
        </dependency>
        <dependency><groupId>com.example</groupId><artifactId>dotq</artifactId><version>1.0.0</version>
          <classifier>opencl-linux-x86_64</classifier></dependency>
      </dependencies>
    </project>""",
    "App.java": """import com.example.dotq.Dotq;
      class App { public static void main(String[] arguments) {
        System.out.print(Dotq.dot(new byte[] {1, -2, 3}, new byte[] {4, 5, 6}) + " " + Dotq.backend());
      } }""",
}


def fresh_clone(folder):
    """With the working tree's edits, which `git clone` would leave behind."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY).stdout
    for name in listed.split("\0"):
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    commit_all(folder)
    return folder


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    need("javac", "clang", "glslc")
    clone = fresh_clone(tmp_path_factory.mktemp("fresh clone"))
    printed = run(clone / "scripts/demo", cwd="/", env={**ndk_environment(), "CI": ""}).stdout
    assert "left out 1 variant: cpu-windows-x86_64" in printed
    assert run("git", "status", "--porcelain", cwd=clone).stdout == ""
    return clone


def test_maven_resolves_a_classifier_and_java_calls_it(shipped, tmp_path):
    write_files(tmp_path, CONSUMER)
    repository = CACHE / "demo-consumer"
    shutil.rmtree(repository / "com/example", ignore_errors=True)
    options = [f"-Dshipped={(shipped / 'dist/local/maven').as_uri()}", f"-Dmaven.repo.local={repository}"]
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    run(need("mvn"), "-B", "-q", *options, "-Dmdep.outputFile=classpath", goal, cwd=tmp_path)
    assert (
        run("java", "-cp", (tmp_path / "classpath").read_text(), "App.java", cwd=tmp_path).stdout
        == "12 opencl"
    )


def test_pip_installs_the_wheel_and_python_calls_it(shipped, tmp_path):
    index = (shipped / "dist/local/simple").as_uri()
    run(sys.executable, "-m", "pip", "install", "--index-url", index, "--target", tmp_path, "dotq")
    call = "import dotq; print(dotq.dot([1, -2, 3], [4, 5, 6]), dotq.backend())"
    assert run(sys.executable, "-c", call, cwd=tmp_path).stdout.startswith("12 cpu")


def test_the_android_opencl_jar_needs_the_driver_and_does_not_ship_it(shipped, tmp_path):
    with zipfile.ZipFile(shipped / "dist/packages/dotq-1.0.0-opencl-android-aarch64.jar") as jar:
        (library,) = [jar.extract(name, tmp_path) for name in jar.namelist() if name.endswith(".so")]
    assert "libdotq" in library
    assert "AArch64" in run("readelf", "--file-header", library).stdout
    assert "libOpenCL.so" in dynamic(library, "NEEDED")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout_it_does_the_same(tmp_path, source):
    need("cmake", "ninja", "cc")
    clone = fresh_clone(tmp_path / "clone")
    requirement = f"git+{clone.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, clone)
        (requirement,) = tmp_path.glob("*.whl")
    # The dependencies come from this environment, behind the installed copy.
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", requirement)
    shutil.rmtree(clone)
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    env = {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *libraries]), "CI": ""}
    project = copy_of_demo(tmp_path / "project")
    run(sys.executable, "-S", "-m", "nativeship", "ship", "--only", HOST, cwd=project, env=env)
    for name in (".github/workflows/nativeship.yml", "packaging/maven/com.example/dotq/pom.xml"):
        assert (project / name).read_text() == (REPOSITORY / name).read_text()
    assert list((project / "dist/local/simple/dotq").glob("*.html"))
