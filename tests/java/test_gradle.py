"""Gradle as the project's build, and as a consumer that picks native jars by platform."""

import hashlib
import json

import pytest

from tests.support.java import dependencies_in, gradle, gradle_environment
from tests.support.packages import JAVA, built_project, compiled, unzipped
from tests.support.tools import commit_all, nativeship, write_files

pytestmark = pytest.mark.slow
BODY = """
targets:
  - {os: linux, arch: x86_64, march: [baseline, x86-64-v2]}
  - {os: linux, arch: aarch64}
packages:
  jars: {type: jar, coordinates: com.example:demo, from: build.gradle, loader: true,
         arguments: [-x, buildNative], exclude-dependencies: "junit:*"}
  api: {type: maven, coordinates: com.example:demo-api, from: api/build.gradle.kts}
"""
PROJECT = {
    ".gitignore": "dist/\nbuild/\n*.key\n",
    "settings.gradle": "rootProject.name = 'root'\ninclude 'api', 'lib'",
    "gradle.properties": "group=org.internal\nversion=0.1\n",
    "build.gradle": "subprojects { repositories { mavenCentral() } }",
    "api/build.gradle.kts": "plugins { `java-library` }",
    "api/src/main/java/com/example/api/Api.java": "package com.example.api; public class Api {}",
    "lib/build.gradle": """
        plugins { id 'java-library'; id 'maven-publish' }
        dependencies { api project(':api'); runtimeOnly 'org.slf4j:slf4j-api:1.7.36', 'junit:junit:4.13.2' }
        tasks.register('buildNative') { doLast { throw new GradleException('built twice') } }
        processResources.dependsOn buildNative
        publishing.publications.create('main', MavenPublication) { from components.java; artifactId = 'demo' }
    """,
    "lib/src/main/java/module-info.java": "module com.example.demo { exports com.example.demo; }",
    "lib/src/main/resources/signing.key": "",
    **{f"lib/src/main/{path}": text for path, text in JAVA.items()},
}
CONSUMER = """
plugins { id 'application' }
repositories { maven { url = '%s' }; mavenCentral() }
def linux = objects.named(OperatingSystemFamily, 'linux')
configurations {
  ['x86-64', 'aarch64'].each { arch ->
    create(arch) {
      extendsFrom implementation
      attributes {
        attribute(Usage.USAGE_ATTRIBUTE, objects.named(Usage, 'java-runtime'))
        attribute(OperatingSystemFamily.OPERATING_SYSTEM_ATTRIBUTE, linux)
        attribute(MachineArchitecture.ARCHITECTURE_ATTRIBUTE, objects.named(MachineArchitecture, arch))
      }
    }
  }
}
dependencies { implementation 'com.example:demo:1.0.0' }
tasks.register('show', JavaExec) {
  classpath = configurations['x86-64']
  mainClass = 'com.example.demo.Demo'
  systemProperty 'java.io.tmpdir', projectDir.path
  ['compileClasspath', 'runtimeClasspath', 'aarch64'].each {
    println configurations[it].files*.name.sort().join(' ')
  }
}
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("my project")
    built_project(root, BODY, PROJECT, compiled)
    commit_all(root)
    nativeship("package", cwd=root, env=gradle_environment())
    nativeship("publish", "release", "--to", "local", cwd=root)
    return root


def test_the_jars_and_the_pom_are_those_of_the_publication(root):
    packages = root / "dist/packages"
    jar = unzipped(packages / "demo-1.0.0.jar")
    assert {"module-info.class", "com/example/demo/NativeLoader.class"} < {*jar}
    assert "signing.key" not in jar
    assert "com/example/api/Api.java" in unzipped(packages / "demo-api-1.0.0-sources.jar")
    assert "com/example/api/Api.html" in unzipped(packages / "demo-api-1.0.0-javadoc.jar")
    assert dependencies_in((packages / "demo-1.0.0.pom").read_text()) == [
        "com.example:demo-api:1.0.0:compile",
        "org.slf4j:slf4j-api:1.7.36:runtime",
    ]


def test_the_metadata_has_the_digests_of_the_jars(root):
    variants = json.loads((root / "dist/packages/demo-1.0.0.module").read_text())["variants"]
    files = {each["url"]: each["sha256"] for variant in variants for each in variant["files"]}
    assert len(files) == 4
    assert files == {
        name: hashlib.sha256((root / "dist/packages" / name).read_bytes()).hexdigest() for name in files
    }


def test_a_gradle_consumer_gets_the_native_jars_of_the_platform_that_it_asks_for(root, tmp_path):
    build = CONSUMER % (root / "dist/local/maven").as_uri()
    write_files(tmp_path, {"settings.gradle": "", "build.gradle": build})
    assert gradle(tmp_path, "show").stdout.splitlines() == [
        "demo-1.0.0.jar demo-api-1.0.0.jar",
        "demo-1.0.0.jar demo-api-1.0.0.jar slf4j-api-1.7.36.jar",
        "demo-1.0.0-linux-aarch64.jar demo-1.0.0.jar demo-api-1.0.0.jar slf4j-api-1.7.36.jar",
        "cpu-linux-x86_64-x86-64-v2 42",
    ]
