"""Jars and their POMs."""

import io
from xml.etree import ElementTree

import pytest

from nativeship.core.findings import Failure
from tests.support.java import LINUX, dependencies, dependencies_in, gradle, maven, pom
from tests.support.loaders import java
from tests.support.packages import JAVA, built_project, compiled, packaged, unzipped
from tests.support.packed import zipped
from tests.support.plans import findings_of, plan_of
from tests.support.tools import nativeship, nativeship_json, need, run, write_files

FROM_POM = (
    LINUX + "packages: {jars: {type: jar, coordinates: com.example:demo, from: lib/pom.xml, loader: true}}"
)
MAVEN_PROJECT = {
    "pom.xml": """<project><modelVersion>4.0.0</modelVersion>
      <groupId>private</groupId><artifactId>parent</artifactId><version>7</version><packaging>pom</packaging>
      <properties>
        <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
        <slf4j>1.7.36</slf4j>
      </properties>
      <dependencies>
        <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>${slf4j}</version>
        </dependency>
      </dependencies>
    </project>""",
    "lib/pom.xml": """<project><modelVersion>4.0.0</modelVersion>
      <parent><groupId>private</groupId><artifactId>parent</artifactId><version>7</version></parent>
      <artifactId>lib</artifactId>
      <dependencies>
        <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
          <scope>test</scope></dependency>
      </dependencies>
    </project>""",
    **{
        f"lib/src/main/{path}": text.replace(
            "static native", "static Object logger = org.slf4j.Logger.class; static native"
        )
        for path, text in JAVA.items()
    },
}
CONSUMER = {
    "pom.xml": """<project><modelVersion>4.0.0</modelVersion>
      <groupId>a</groupId><artifactId>app</artifactId><version>1</version>
      <repositories><repository><id>shipped</id><url>URL</url>
        <releases><checksumPolicy>fail</checksumPolicy></releases></repository></repositories>
      <dependencies>
        <dependency><groupId>com.example</groupId><artifactId>demo</artifactId><version>VERSION</version>
        </dependency>
        <dependency><groupId>com.example</groupId><artifactId>demo</artifactId><version>VERSION</version>
          <classifier>linux-x86_64-x86-64-v2</classifier></dependency>
      </dependencies>
    </project>""",
    "settings.gradle": "",
    "build.gradle": """
      plugins { id 'application' }
      repositories { maven { url = 'URL' } }
      dependencies {
        implementation 'com.example:demo:VERSION'
        implementation 'com.example:demo:VERSION:linux-x86_64-x86-64-v2'
      }
      application { mainClass = 'com.example.demo.Demo' }
    """,
}
RESULT = "cpu-linux-x86_64-x86-64-v2 42\n"


def consumer_of(root, folder, version):
    nativeship("publish", "snapshot" if "SNAPSHOT" in version else "release", "--to", "local", cwd=root)
    url = (root / "dist/local/maven").as_uri()
    return write_files(
        folder,
        {name: text.replace("URL", url).replace("VERSION", version) for name, text in CONSUMER.items()},
    )


def run_with_maven(consumer):
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    maven(consumer, "-Dmdep.outputFile=classpath", goal)
    class_path = (consumer / "classpath").read_text()
    return run(*java(consumer, "-cp", class_path, "com.example.demo.Demo")).stdout


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.0.0", "1.0.0-SNAPSHOT"])
def test_maven_and_gradle_resolve_a_classifier_and_run_it(tmp_path, version):
    need("javac")
    body = FROM_POM.replace("lib/pom.xml", f"java, gradle-metadata: {'SNAPSHOT' in version}")
    built_project(tmp_path / "project", body, JAVA, compiled)
    nativeship("package", *["--snapshot"] * ("SNAPSHOT" in version), cwd=tmp_path / "project")
    consumer = consumer_of(tmp_path / "project", tmp_path / "consumer", version)
    assert run_with_maven(consumer) == RESULT
    assert gradle(consumer, "--offline", "run").stdout == RESULT


@pytest.mark.slow
def test_the_dependencies_of_the_user_s_pom_and_its_parent_reach_consumers(tmp_path):
    need("mvn")
    root = tmp_path / "my project"
    resources = {f"lib/src/main/resources/{name}": "old" for name in ("linux/libleftover.so", "kept.txt")}
    folder = packaged(root, FROM_POM, {**MAVEN_PROJECT, **resources}, compiled)
    assert {"linux/libleftover.so", "kept.txt"} & {*unzipped(folder / "demo-1.0.0.jar")} == {"kept.txt"}
    assert (root / "lib/pom.xml").read_text() == MAVEN_PROJECT["lib/pom.xml"]
    assert dependencies_in((folder / "demo-1.0.0.pom").read_text()) == ["org.slf4j:slf4j-api:${slf4j}"]
    assert b"Built-By" not in unzipped(folder / "demo-1.0.0.jar")["META-INF/MANIFEST.MF"]
    assert "com/example/demo/Demo.java" in unzipped(folder / "demo-1.0.0-sources.jar")
    assert "com/example/demo/Demo.html" in unzipped(folder / "demo-1.0.0-javadoc.jar")
    assert run_with_maven(consumer_of(root, tmp_path / "consumer", "1.0.0")) == RESULT


def test_a_natives_only_module_meets_central_s_rules(tmp_path):
    folder = packaged(tmp_path, LINUX + "packages: {jars: {type: jar, coordinates: com.example:demo}}")
    assert all("README.txt" in unzipped(folder / f"demo-1.0.0-{each}.jar") for each in ("sources", "javadoc"))
    published = ElementTree.parse(folder / "demo-1.0.0.pom")
    wanted = ["name", "description", "url", "licenses/*/*", "developers/*/*", "scm/{*}connection"]
    assert all(published.findtext(f"{{*}}{path}") for path in wanted)
    nativeship("generate", cwd=tmp_path)
    generated = (tmp_path / "packaging/maven/com.example/demo/pom.xml").read_text()
    resolved = generated.replace("${revision}", "1.0.0").replace("    <revision>0-SNAPSHOT</revision>\n", "")
    assert (folder / "demo-1.0.0.pom").read_text() == resolved


def test_classes_reach_classifier_jars_and_aars_with_the_same_bytes_anywhere(tmp_path):
    need("javac")
    body = """
        targets: {os: android, abi: arm64-v8a}
        packages:
          jars: {type: jar, coordinates: com.example:demo, from: java, classes: true, loader: true}
          android: {type: aar, coordinates: com.example:demo-android, from: java}
    """
    files = {**JAVA, "java/com/example/demo/Café.txt": "é", "java/a/B.java": "\ufeffpackage a;\r\nclass B {}"}
    folder = packaged(tmp_path / "one", body, files)
    classifier = unzipped(folder / "demo-1.0.0-android-aarch64.jar")
    classes = unzipped(io.BytesIO(unzipped(folder / "demo-android-1.0.0.aar")["classes.jar"]))
    for jar in classifier, classes:
        assert {"com/example/demo/NativeLoader.class", "com/example/demo/Café.txt", "a/B.class"} < {*jar}
        assert jar["com/example/demo/Demo.class"][7] == 52, "Java 8"
    built_project(tmp_path / "twö", body, files)
    nativeship("package", cwd=tmp_path / "twö", env={"TZ": "Asia/Tokyo", "LC_ALL": "C"})
    assert (tmp_path / "twö/dist/packages/SHA256SUMS").read_text() == (folder / "SHA256SUMS").read_text()


def test_a_compiler_s_error_is_shown(tmp_path):
    need("javac")
    with pytest.raises(Failure) as caught:
        packaged(tmp_path, FROM_POM.replace("lib/pom.xml", "java"), {"java/A.java": "record A() {}"})
    assert "A.java:1: error" in caught.value.findings[0].detail
    assert "java-release" in caught.value.findings[0].help


def test_a_machine_without_a_jdk_makes_the_other_packages(tmp_path):
    built_project(tmp_path, FROM_POM.replace("{jars:", "{zips: {type: archive}, jars:"))
    bare = {"PATH": tmp_path / "nothing", "JAVA_HOME": ""}
    (finding,) = nativeship_json("package", cwd=tmp_path, env=bare, expect=1)["findings"]
    assert finding["message"] == "cannot make `jars`: there is no JDK"
    assert len(nativeship_json("package", "--without", "jars", cwd=tmp_path, env=bare)["files"]) == 4


def test_a_prebuilt_jar_keeps_its_classes_and_pom_and_loses_its_libraries(tmp_path):
    need("javac")
    body = (
        LINUX + 'packages: {jars: {type: jar, coordinates: com.example:demo, from: "out/demo-{version}.jar"}}'
    )
    manifest = "Manifest-Version: 1.0\r\nBuilt-By: someone\r\nAutomatic-Module-Name: own.name\r\n\r\n"
    files = {
        "out/demo-1.0.0.jar": zipped(
            {"a/B.class": "B", "linux/libold.so": "", "META-INF/MANIFEST.MF": manifest}
        ),
        "out/demo-1.0.0-sources.jar": zipped({"a/B.scala": ""}),
        "out/demo-1.0.0.pom": pom("demo", dependencies("a:b:1")),
    }
    folder = packaged(tmp_path, body, files)
    jar = unzipped(folder / "demo-1.0.0.jar")
    assert {name for name in jar if not name.startswith("META-INF/")} == {"a/B.class"}
    assert jar["META-INF/MANIFEST.MF"].decode() == manifest.replace("Built-By: someone\r\n", "")
    assert "a/B.scala" in unzipped(folder / "demo-1.0.0-sources.jar")
    assert dependencies_in((folder / "demo-1.0.0.pom").read_text()) == ["a:b:1"]


def test_libraries_of_several_variants_share_a_folder_under_new_names(tmp_path):
    jar = "packages: {jars: {type: jar, coordinates: com.example:demo, path: lib, classifier: ''%s}}"
    assert [each.rule for each in findings_of(LINUX + jar % "")] == ["duplicate-path"]
    body = LINUX + "build: {libraries: demo}\n" + jar % ", library-name: 'demo-{march}'"
    names = unzipped(packaged(tmp_path, body) / "demo-1.0.0.jar")
    assert {name for name in names if "libdemo" in name} == {
        "lib/libdemo-baseline.so",
        "lib/libdemo-x86-64-v2.so",
    }


def test_library_name_finds_a_versioned_library_and_fails_if_it_finds_none(tmp_path):
    body = LINUX + "packages: {jars: {type: jar, coordinates: a:demo, path: lib, library-name: renamed}}\n"
    folder = packaged(tmp_path / "found", body + "build: {libraries: [helper, demo]}", build=compiled)
    assert "lib/librenamed.so" in unzipped(folder / "demo-1.0.0-linux-x86_64.jar")
    with pytest.raises(Failure, match=r"which of libhelper\.so\.1 and libdemo\.so gets"):
        packaged(tmp_path / "lost", body + "build: {libraries: a_target}", build=compiled)


def test_packages_share_a_coordinate_and_a_variant_has_several_classifiers():
    plan = plan_of("""
        targets: [{os: linux, arch: [x86_64, aarch64]}, {os: android, abi: x86_64}]
        packages:
          jars: {type: jar, coordinates: a:z, from: java, variants: {os: linux},
                 classifier: ["", "{os}_{arch}"]}
          cloud: {type: jar, coordinates: a:z, variants: {os: linux}, classifier: cloud}
          android: {type: aar, coordinates: a:z, from: java}
    """)
    assert {
        file.name.removeprefix("z-1.0.0"): len(file.members) for file in plan.files if file.coordinate
    } == {
        ".jar": 2,
        "-linux_x86_64.jar": 1,
        "-linux_aarch64.jar": 1,
        "-cloud.jar": 2,
        ".aar": 1,
        ".pom": 0,
        "-sources.jar": 0,
        "-javadoc.jar": 0,
    }


def test_packages_with_different_code_cannot_share_a_coordinate():
    body = """packages:
      one: {type: jar, coordinates: a:z, from: a}
      two: {type: maven, coordinates: a:z, from: b}"""
    assert {finding.rule for finding in findings_of(LINUX + body)} == {"duplicate-file"}


def test_a_native_method_that_a_variant_lacks_fails_packaging(tmp_path):
    need("javac")
    files = {
        path: text.replace("sum();", "sum(); static native void absent();", 1) for path, text in JAVA.items()
    }
    body = FROM_POM.replace("lib/pom.xml", "java")
    with pytest.raises(Failure, match=r"com\.example\.demo\.Demo\.absent"):
        packaged(tmp_path, body, files, compiled)
    packaged(tmp_path, body.replace("loader:", "optional-methods: com.*.absent, loader:"), files, compiled)
