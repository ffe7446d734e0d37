"""The published POM means what the project's own means. No Maven runs here."""

import pytest

from nativeship.check.project import check_project
from nativeship.formats.maven.pom import Pom
from nativeship.packagetypes.jvm.pom import adapted_pom, publication_of
from nativeship.packagetypes.jvm.reactor import module_of
from tests.support.java import LINUX, dependencies, dependencies_in, pom
from tests.support.plans import plan_of, spec_text
from tests.support.tools import write_files

JAR = "lib: {type: jar, coordinates: com.example:lib, from: pom.xml}"
PARENT = "parent: {type: maven, coordinates: com.example:parent, from: pom.xml, packaging: pom}"
API = "api: {type: maven, coordinates: com.example:api, from: pom.xml}"
ON_WINDOWS = f"""<profiles><profile><id>windows</id><activation><os><family>windows</family></os></activation>
    {dependencies("a:windows-only:${shared}")}</profile></profiles>"""


def reactor(lib="", parent=""):
    modules = "<packaging>pom</packaging><modules><module>lib</module><module>api</module></modules>"
    properties = "<properties><shared>2</shared><internal.host>wiki.corp</internal.host></properties>"
    return {
        "pom.xml": pom("parent", modules + properties + parent),
        "lib/pom.xml": pom("lib", lib, parent="parent"),
        "api/pom.xml": pom("api", parent="parent"),
    }


def published(root, files, *packages, version="1.0.0"):
    """The first package's POM."""
    plan = plan_of(f"{LINUX}packages: {{{', '.join(packages)}}}", version)
    write_files(root, files)
    modules = [(file, module_of(root, file)) for file in plan.files if file.kind == "pom"]
    file, own = modules[0]
    return adapted_pom(plan, file, own, publication_of(plan, file, modules))


def findings(root, files, *packages):
    write_files(root, {**files, "matrix.yaml": spec_text(f"{LINUX}packages: {{{', '.join(packages)}}}")})
    return [
        f"{each.severity}: {each.message}" for each in check_project(root)[0] if each.rule == "java-project"
    ]


def test_a_parent_that_is_not_published_is_merged_in_with_its_profiles(tmp_path):
    files = reactor(
        dependencies("a:b:1", "junit:junit:4:test"), dependencies("a:b:0", "a:c:${shared}") + ON_WINDOWS
    )
    text = published(tmp_path, files, JAR)
    assert dependencies_in(text) == ["a:b:1", "a:c:${shared}"]
    assert dependencies_in(text, "{*}profiles/*") == ["a:windows-only:${shared}"]
    assert "<shared>2</shared>" in text
    assert "<parent>" not in text
    assert "wiki.corp" not in text


def test_a_published_parent_and_sibling_get_the_version_of_the_run(tmp_path):
    files = reactor(dependencies("com.example:api:1.0.0"), dependencies("a:c:3"))
    write_files(tmp_path, {"published.xml": published(tmp_path, files, JAR, PARENT, API, version="2.0")})
    result = Pom(tmp_path, "published.xml")
    assert (result.own("parent/artifactId"), result.own("parent/version"), result.own("version")) == (
        "parent",
        "2.0",
        "2.0",
    )
    assert dependencies_in((tmp_path / "published.xml").read_text()) == ["com.example:api:2.0"]


def test_a_renamed_sibling_is_followed_and_other_uses_of_the_old_names_keep_their_meaning(tmp_path):
    files = reactor(
        dependencies("${project.groupId}:api:${project.version}", "a:b:${project.parent.version}")
    )
    renamed = "api: {type: maven, coordinates: org.other:spi, from: api/pom.xml}"
    text = published(tmp_path, files, JAR, renamed, version="2.0")
    assert dependencies_in(text) == ["org.other:spi:2.0", "a:b:1.0.0"]


def test_the_environment_is_not_filled_in(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "made-up-token")
    text = published(tmp_path, reactor("<organization><name>${env.TOKEN}</name></organization>"), JAR)
    assert "<name>${env.TOKEN}</name>" in text


def test_properties_from_the_command_line_are_written_down_if_they_are_used(tmp_path):
    files = {
        **reactor(dependencies("a:b:${one}", "a:c:${shared}")),
        ".mvn/maven.config": "-Done=5 -Dunused=6",
    }
    text = published(tmp_path, files, JAR.replace("}", ", arguments: [-Dshared=7]}"))
    assert ("<one>5</one>" in text, "<shared>7</shared>" in text, "unused" in text) == (True, True, False)


def test_an_inherited_dependency_can_be_excluded(tmp_path):
    files = reactor(dependencies("a:b:1"), dependencies("logging:core:1", "logging:extra:1"))
    text = published(tmp_path, files, JAR.replace("}", ', exclude-dependencies: ["logging:*"]}'), PARENT)
    assert (dependencies_in(text), "<parent>" in text) == (["a:b:1"], False)


def test_the_spec_s_credits_replace_only_those_that_differ(tmp_path):
    credits = """<description>Old</description>
        <developers><developer><name>Example</name><id>x</id></developer></developers>"""
    text = published(tmp_path, reactor(credits), JAR)
    assert ("<description>A demo<" in text, "<id>x</id>" in text) == (True, True)


@pytest.mark.parametrize(
    ("lib", "packages", "expected"),
    [
        (dependencies("a:b:${shared}", "com.example:api:1.0.0"), [JAR, PARENT, API], None),
        (dependencies("a:b:${env.B}"), [JAR], "error: lib/pom.xml gives a:b the version `${env.B}`"),
        (dependencies("a:b:${from.settings}"), [JAR], "error: lib/pom.xml gives a:b the version"),
        (dependencies("com.example:api:1.0.0"), [JAR], "warning: lib/pom.xml depends on com.example:api"),
        ("", [JAR.replace(":lib", ":lob")], "error: `from`: pom.xml has no module `lob`"),
        ("", [JAR, PARENT.replace(", packaging: pom", "")], "error: `from`: pom.xml builds no jar"),
        ("", [JAR.replace("pom.xml", "lib")], "error: `from`: lib is a Maven or Gradle project"),
        ("", [JAR.replace("pom.xml", "build.sbt")], "error: `from`: nativeship cannot build build.sbt"),
        ("", [JAR.replace("pom.xml", "app/build.gradle")], "error: `from`: app/build.gradle is an Android"),
        ("", [JAR.replace("}", ', exclude-dependencies: "a:b"}')], "error: `exclude-dependencies`: `a:b`"),
        ("", [JAR.replace("}", ", pom: other.xml}")], "error: `pom` has no effect"),
        (ON_WINDOWS, [JAR.replace("}", ", gradle-metadata: true}")], "error: Gradle Module Metadata cannot"),
    ],
)
def test_check_says_what_cannot_work(tmp_path, lib, packages, expected):
    files = {**reactor(lib), "build.sbt": "", "app/build.gradle": "android {\n}"}
    found = findings(tmp_path, files, *packages)
    assert [each[: len(expected or "")] for each in found] == ([expected] if expected else [])
