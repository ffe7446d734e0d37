"""What `init` makes of Maven and Gradle builds."""

import pytest

from nativeship.adopt.draft import uncommented
from nativeship.adopt.first_spec import first_draft
from nativeship.adopt.java import find_bindings
from nativeship.adopt.repository import Repository
from nativeship.plan.make import load_plan
from nativeship.plan.version import version_in
from tests.support.java import pom
from tests.support.tools import commit_all, nativeship, write_files

NATIVE = {"src/main/java/A.java": "class A {\n  static native int sum();\n}"}
CMAKE = {"CMakeLists.txt": "project(demo C)\nadd_library(demo SHARED demo.c)\n", "demo.c": ""}
GROOVY = """
plugins { id 'java-library'; id 'maven-publish' }
group = 'com.example'  // group = 'commented.out'
task buildNative(type: Exec) {
    commandLine 'cmake', '--build', 'build'
}
publishing { publications { main(MavenPublication) {
    artifactId = 'demo'
} } }
"""
KOTLIN = """
plugins {
    `java-library`
    id("com.vanniktech.maven.publish") version "0.34.0"
}
mavenPublishing { coordinates("com.example", "demo", version.toString()) }
tasks.register<Exec>("buildNative") {
    commandLine("make")
}
"""


def test_a_reactor_gives_a_package_for_each_module_that_it_deploys_and_no_wheel(tmp_path):
    names = ("core", "jni-linux-x86_64", "jni-osx-arm64", "internal")
    modules = "".join(f"<module>{name}</module>" for name in names)
    files = {
        "pom.xml": pom("parent", f"<packaging>pom</packaging><modules>{modules}</modules>"),
        **{f"{name}/pom.xml": pom(name, parent="parent") for name in names},
        "internal/pom.xml": pom(
            "internal", "<properties><maven.deploy.skip>true</maven.deploy.skip></properties>"
        ),
        **{f"core/{path}": text for path, text in NATIVE.items()},
    }
    commit_all(write_files(tmp_path, {**files, **CMAKE}))
    nativeship("init", cwd=tmp_path)
    main_files = [
        file for file in load_plan(tmp_path).files if file.kind in ("jar", "wheel") and not file.classifier
    ]
    assert {file.name: [each.id for each in file.variants] for file in main_files} == {
        "jni-linux-x86_64-1.0.0.jar": ["cpu-linux-x86_64"],
        "jni-osx-arm64-1.0.0.jar": ["cpu-macos-aarch64"],
        "core-1.0.0.jar": [],
    }
    assert "com.example:parent" in (tmp_path / "matrix.yaml").read_text()
    nativeship("generate", cwd=tmp_path)
    nativeship("check", cwd=tmp_path)


@pytest.mark.parametrize(("name", "script"), [("build.gradle", GROOVY), ("build.gradle.kts", KOTLIN)])
def test_a_gradle_build(tmp_path, name, script):
    write_files(tmp_path, {name: script, "gradle.properties": "\ufeffversion = 2.1\r\n", **NATIVE})
    bindings = find_bindings(Repository(tmp_path))
    assert version_in(tmp_path, bindings.version_from) == "2.1"
    assert uncommented(bindings.packages)["java"] == {
        "type": "jar",
        "coordinates": "com.example:demo",
        "from": name,
        "main": {"backend": "cpu", "march": "baseline"},
        "loader": True,
        "arguments": ["--exclude-task=buildNative"],
    }


@pytest.mark.parametrize(
    ("resource", "path", "note"),
    [
        (
            '"/libs/" + System.getProperty("os.arch") + "/" + System.mapLibraryName("a")',
            "libs/{ARCH}",
            "follows",
        ),
        ("Elsewhere.path()", None, "set `path`"),
    ],
)
def test_a_project_with_its_own_loader_keeps_it(tmp_path, resource, path, note):
    loader = f"class Loader {{ void load() {{ System.load(copy(getClass().getResource({resource}))); }} }}"
    write_files(tmp_path, {"pom.xml": pom("demo"), **NATIVE, **CMAKE, "src/main/java/Loader.java": loader})
    draft, _ = first_draft(tmp_path, imports=False)
    assert "loader" not in draft.packages["java"]
    assert draft.packages["java"].get("path") == path
    assert [(each.place.file, note in each.message) for each in draft.notes] == [
        ("src/main/java/Loader.java", True)
    ]


def test_an_android_library(tmp_path):
    script = 'group = "com.example"\nandroid {\n  defaultConfig { minSdk = 24 }\n  version = "3.22"\n}'
    files = {"settings.gradle.kts": 'include(":lib")', "lib/build.gradle.kts": script}
    write_files(tmp_path, {**files, **{f"lib/{path}": text for path, text in NATIVE.items()}})
    bindings = find_bindings(Repository(tmp_path))
    entry = bindings.packages["java"]
    assert (entry["coordinates"], bindings.version_from) == ("com.example:lib", "")
    assert (entry["type"], entry["from"], entry["min-sdk"]) == ("aar", "lib/src/main/java", "24")
    assert [(target["os"], target["api"]) for target in bindings.targets] == [("android", "24")]


def test_coordinates_in_applied_scripts_are_read_and_computed_ones_get_a_note(tmp_path):
    files = {
        "settings.gradle": "include 'one', 'two', 'bot'",
        "buildSrc/src/main/groovy/my.conventions.gradle": "group = 'com.example.shared'",
        "publish.gradle": "publishing { main { artifactId = base.archivesName.get() } }",
        "one/build.gradle": """plugins { id 'my.conventions'; alias(libs.plugins.maven.publish) }
            base { archivesName = 'first' }
            apply from: "$rootDir/publish.gradle\"""",
        "two/build.gradle": "plugins { id 'my.conventions'; id 'maven-publish' }\nartifactId 'jni-' + os()",
        "bot/build.gradle": "plugins { id 'java' }",
    }
    bindings = find_bindings(Repository(write_files(tmp_path, files)))
    names = [entry["coordinates"] for entry in bindings.packages.values()]
    assert names == ["com.example.shared:first", "com.example.shared:jni-{classifier}"]
    assert [note.place.file for note in bindings.notes] == ["two/build.gradle"]
