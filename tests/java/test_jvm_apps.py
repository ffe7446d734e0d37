"""The jars on the module path, in Spring Boot, shaded, and in OSGi."""

import json
import os
import re

import pytest

from tests.support.java import JAVA_8, LINUX, maven, pom
from tests.support.loaders import V2, java
from tests.support.packages import JAVA, compiled, packaged, unzipped
from tests.support.published import artifact
from tests.support.tools import nativeship, need, run, write_files

BODY = LINUX + "packages: {jars: {type: jar, coordinates: com.example:demo, from: java, loader: true, %s}}"
MAIN = "com.example.demo.Demo"
BUNDLE = """Manifest-Version: 1.0
Bundle-ManifestVersion: 2
Bundle-SymbolicName: com.example.demo;singleton:=true
Bundle-Version: 1.0.0
Bundle-NativeCode: old/libdemo.so;osname=Linux
"""
IN_FELIX = """
import java.util.*;
import org.osgi.framework.*;
public class InFelix {
    public static void main(String[] jars) throws Exception {
        var framework = new org.apache.felix.framework.Felix(Map.of("org.osgi.framework.storage", "storage"));
        framework.start();
        Bundle last = null;
        for (String jar : jars) last = framework.getBundleContext().installBundle(jar);
        var demo = last.loadClass("com.example.demo.Demo");
        demo.getMethod("main", String[].class).invoke(null, (Object) jars);
        System.exit(0);
    }
}
"""
PLUGINS = """<build><plugins>
  <plugin><artifactId>maven-shade-plugin</artifactId><version>3.6.0</version>
    <executions><execution><goals><goal>shade</goal></goals><configuration>
      <minimizeJar>true</minimizeJar><outputFile>target/shaded.jar</outputFile>
    </configuration></execution></executions></plugin>
  <plugin><groupId>org.springframework.boot</groupId><artifactId>spring-boot-maven-plugin</artifactId>
    <version>3.4.1</version>
    <executions><execution><goals><goal>repackage</goal></goals></execution></executions>
  </plugin>
</plugins></build>"""


def jars_in(folder):
    """The main jar comes last."""
    return sorted(path for path in folder.glob("*.jar") if not path.stem.endswith(("sources", "javadoc")))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    need("javac")
    root = tmp_path_factory.mktemp("project")
    files = {**JAVA, "java/module-info.java": "module demo {}", "java/META-INF/MANIFEST.MF": BUNDLE}
    packaged(root, BODY % "java-release: 11, main: {march: baseline}", files, compiled)
    return root


@pytest.mark.parametrize("options", [[], ["--add-modules=ALL-MODULE-PATH"]])
@pytest.mark.parametrize("as_folder", [False, True])
def test_the_module_path(root, tmp_path, options, as_folder):
    jars = {jar.name: jar.read_bytes() for jar in jars_in(root / "dist/packages")}
    folder = write_files(tmp_path / "mods", jars)
    path = folder if as_folder else os.pathsep.join(str(folder / name) for name in jars)
    assert run(*java(tmp_path, "-p", path, *options, "-m", f"demo/{MAIN}")).stdout == f"{V2} 42\n"


def test_graalvm_is_told_of_each_resource_that_the_loader_reads(root):
    for jar in map(unzipped, jars_in(root / "dist/packages")):
        (config,) = (json.loads(content) for name, content in jar.items() if "native-image" in name)
        named = {each["pattern"][2:-2] for each in config["resources"]["includes"]}
        assert named == {name for name in jar if name.startswith(("native/", "META-INF/nativeship/"))}


@pytest.mark.slow
def test_an_osgi_framework_resolves_the_bundle_and_its_fragments(root, tmp_path):
    jars = jars_in(root / "dist/packages")
    manifest = unzipped(jars[-1])["META-INF/MANIFEST.MF"].decode().replace("\r\n ", "")
    assert re.search(
        r"NativeCode: \S+/libhelper.so.1;\S+/libdemo.so;osname=Linux;processor=x86-64,\*", manifest
    )
    felix = artifact("org.apache.felix:org.apache.felix.framework:7.0.5:jar")
    command = java(tmp_path, "-cp", felix, "InFelix.java", *(jar.as_uri() for jar in jars))
    assert run(*command, cwd=write_files(tmp_path, {"InFelix.java": IN_FELIX})).stdout == f"{V2} 42\n"


@pytest.mark.slow
def test_a_spring_boot_jar_and_a_shaded_jar(root, tmp_path):
    nativeship("publish", "release", "--to", "local", cwd=root)
    url = (root / "dist/local/maven").as_uri()
    names = "<groupId>com.example</groupId><artifactId>demo</artifactId><version>1.0.0</version>"
    body = f"""<properties>{JAVA_8}</properties>{PLUGINS}
        <repositories><repository><id>shipped</id><url>{url}</url></repository></repositories>
        <dependencies><dependency>{names}</dependency>
        <dependency>{names}<classifier>linux-x86_64-x86-64-v2</classifier></dependency></dependencies>"""
    app = f"public class App {{ public static void main(String[] all) {{ {MAIN}.main(all); }} }}"
    write_files(tmp_path, {"pom.xml": pom("app", body, group="app"), "src/main/java/App.java": app})
    maven(tmp_path, "package")
    for start in ["-jar", "target/app-1.0.0.jar"], ["-cp", "target/shaded.jar", "App"]:
        assert run(*java(tmp_path, *start), cwd=tmp_path).stdout == f"{V2} 42\n"
