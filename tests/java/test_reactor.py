"""A Maven reactor with a parent, a BOM, a library and an artifact for each platform, built by Maven."""

import os
from pathlib import Path

import pytest

from tests.support.java import JAVA_8, QUICK_JVM, dependencies, maven_class_path, pom
from tests.support.loaders import java
from tests.support.packages import JAVA, built_project, compiled, unzipped
from tests.support.tools import commit_all, nativeship, need, run

pytestmark = pytest.mark.slow
BODY = """
targets: {os: linux, arch: [x86_64, aarch64]}
packages:
  natives: {type: jar, coordinates: "com.example:native-{arch}", from: pom.xml, classifier: ""}
  core: {type: maven, coordinates: com.example:core, from: pom.xml, loader: true, exclude-files: "**/*.draft"}
  parent: {type: maven, coordinates: com.example:parent, from: pom.xml, packaging: pom}
  bom: {type: maven, coordinates: com.example:bom, from: pom.xml, packaging: pom}
"""
MODULES = "".join(f"<module>{name}</module>" for name in ("core", "bom", "native-x86_64", "native-aarch64"))
PROFILES = "".join(
    f"""<profile><id>{name}</id><activation><os><arch>{title}</arch></os></activation>
    {dependencies(f"com.example:native-{name}:${{project.version}}")}</profile>"""
    for name, title in (("x86_64", "amd64"), ("aarch64", "aarch64"))
)
MANAGED = f"<dependencyManagement>{dependencies('com.example:core:1.0.0')}</dependencyManagement>"
PROJECT = {
    ".gitignore": "dist/\ntarget/\n*.key\n",
    "pom.xml": pom(
        "parent",
        f"""<packaging>pom</packaging><modules>{MODULES}</modules><properties>{JAVA_8}</properties>
        <organization><name>${{env.TOKEN}}</name></organization>""",
    ),
    "bom/pom.xml": pom("bom", f"<packaging>pom</packaging>{MANAGED}", "parent"),
    "core/pom.xml": pom("core", f"<profiles>{PROFILES}</profiles>", "parent"),
    **{f"native-{name}/pom.xml": pom(f"native-{name}", parent="parent") for name in ("x86_64", "aarch64")},
    **{f"core/src/main/{path}": text for path, text in JAVA.items()},
    **{f"core/src/main/resources/{name}": "" for name in ("kept.txt", ".hidden", "a.draft", "signing.key")},
    "core/target/classes/deleted-long-ago.txt": "",
}
VERSION = "1.0.0-SNAPSHOT"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    need("mvn")
    root = tmp_path_factory.mktemp("my project")
    built_project(root, BODY, PROJECT, compiled)
    commit_all(root)
    nativeship("package", "--snapshot", cwd=root, env={"TOKEN": "made-up-token", "MAVEN_OPTS": QUICK_JVM})
    nativeship("publish", "snapshot", "--to", "local", cwd=root)
    return root


def test_only_what_the_commit_holds_is_packed_and_the_checkout_is_left_alone(root):
    jar = unzipped(root / f"dist/packages/core-{VERSION}.jar")
    assert {name for name in jar if "/" not in name} == {"kept.txt", ".hidden"}
    assert [path.name for path in root.glob("*/target/**/*.*")] == ["deleted-long-ago.txt"]
    assert not any(b"made-up-token" in path.read_bytes() for path in root.glob("dist/packages/*.pom"))


def test_maven_s_copy_of_the_pom_is_the_published_one(root):
    jar = unzipped(root / f"dist/packages/core-{VERSION}.jar")
    assert (
        jar["META-INF/maven/com.example/core/pom.xml"]
        == (root / f"dist/packages/core-{VERSION}.pom").read_bytes()
    )


def test_each_machine_resolves_its_own_library_through_the_bom(root, tmp_path):
    bom = dependencies(f"com.example:bom:{VERSION}:import").replace("<scope>", "<type>pom</type><scope>")
    needs = f"<dependencyManagement>{bom}</dependencyManagement>", dependencies("com.example:core")

    def resolved(jvm_options=""):
        return maven_class_path(tmp_path, root / "dist/local/maven", *needs, jvm_options=jvm_options)

    def artifacts(class_path):
        return [Path(jar).parents[1].name for jar in class_path.split(os.pathsep)]

    assert artifacts(resolved("-Dos.arch=aarch64")) == ["core", "native-aarch64"]
    assert artifacts(here := resolved()) == ["core", "native-x86_64"]
    assert run(*java(tmp_path, "-cp", here, "com.example.demo.Demo")).stdout == "cpu-linux-x86_64 42\n"
