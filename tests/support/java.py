"""Small Maven projects, and Maven and Gradle as consumers."""

import os
import shutil
from xml.etree import ElementTree

from tests.support.tools import CACHE, need, run, write_files

LINUX = "targets: {os: linux, arch: x86_64, march: [baseline, x86-64-v2]}\n"
JAVA_8 = "<maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>"
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def pom(artifact, body="", parent="", group="com.example", version="1.0.0"):
    """`parent` is the artifact id of a parent with the same group and version."""
    names = f"<groupId>{group}</groupId><version>{version}</version>"
    head = f"<parent>{names}<artifactId>{parent}</artifactId></parent>" if parent else names
    head += f"<artifactId>{artifact}</artifactId>"
    return f"<project><modelVersion>4.0.0</modelVersion>{head}{body}</project>"


def dependencies(*names):
    """Each name is `group:artifact:version:scope`, and may stop early."""
    tags = ("groupId", "artifactId", "version", "scope")
    parts = (zip(tags, name.split(":"), strict=False) for name in names)
    each = ("".join(f"<{tag}>{value}</{tag}>" for tag, value in part if value) for part in parts)
    return f"<dependencies>{''.join(f'<dependency>{one}</dependency>' for one in each)}</dependencies>"


def dependencies_in(text, below="."):
    found = ElementTree.fromstring(text).iterfind(f"{below}/{{*}}dependencies/*")
    return [":".join(part.text for part in each if not len(part)) for each in found]


def maven(folder, *arguments, jvm_options=""):
    """Plugins are kept between runs; what a test published is not, so workers share no repository."""
    local = CACHE / f"consumer-repository-{os.environ.get('PYTEST_XDIST_WORKER', 'gw0')}"
    shutil.rmtree(local / "com/example", ignore_errors=True)
    options = ["-B", "-q", f"-Dmaven.repo.local={local}"]
    run(need("mvn"), *options, *arguments, cwd=folder, env={"MAVEN_OPTS": f"{QUICK_JVM} {jvm_options}"})


def maven_class_path(folder, repository, *sections, jvm_options=""):
    """The jars that Maven resolves for a POM with these sections."""
    remote = f"""<repositories><repository><id>shipped</id><url>{repository.as_uri()}</url>
        <releases><checksumPolicy>fail</checksumPolicy></releases></repository></repositories>"""
    write_files(folder, {"pom.xml": pom("app", remote + "".join(sections), group="app")})
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    maven(folder, "-Dmdep.outputFile=classpath", goal, jvm_options=jvm_options)
    return (folder / "classpath").read_text()


def gradle_environment():
    """Gradle keeps its downloads and compiled scripts between runs."""
    need("gradle")
    home = write_files(CACHE / "gradle", {"gradle.properties": f"org.gradle.jvmargs=-Xmx2g {QUICK_JVM}\n"})
    return {"GRADLE_USER_HOME": home}


def gradle(folder, *arguments):
    return run(need("gradle"), "--no-daemon", "-q", *arguments, cwd=folder, env=gradle_environment())
