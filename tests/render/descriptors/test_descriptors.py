from email import message_from_string
from pathlib import Path
from xml.etree import ElementTree

import pytest
from packaging.metadata import Metadata
from trove_classifiers import classifiers

from nativeship.core.yamlfile import parse_yaml
from nativeship.facts.load import load
from nativeship.model.version import UNRESOLVED, Version
from nativeship.packagetypes.python.metadata import metadata
from nativeship.plan.make import make_plan
from nativeship.render.descriptors import descriptor_files
from nativeship.render.templating import NOTICE
from nativeship.spec.load import read_spec
from tests.support.plans import large_spec, spec_text
from tests.support.tools import need, run, write_files

BODY = """
targets: {os: android, abi: arm64-v8a, api: 28, backend: [cpu, opencl]}
packages:
  jars: {type: jar, coordinates: com.example:demo, loader: true}
  android: {type: aar, coordinates: "com.example:demo-{backend}"}
  wheels: {type: wheel, loader: true, variants: {backend: cpu}}
  gpu: {type: wheel, distribution: "demo-{backend}", variants: {backend: opencl}}
"""
POM = "packaging/maven/com.example/demo/pom.xml"


def plan_from(text, version=UNRESOLVED):
    return make_plan(read_spec(parse_yaml(text.encode(), "matrix.yaml")), version)


def rendered(text):
    return descriptor_files(plan_from(text), Path())


def test_every_file_is_marked_and_names_no_version():
    files = rendered(spec_text(BODY))
    assert len(files) == 10
    assert all(NOTICE in text[:400] and "1.0.0" not in text for text in files.values())


def test_a_pom_declares_its_classifiers_and_their_builds():
    project = ElementTree.fromstring(rendered(spec_text(BODY))[POM])
    declared = [each.text for each in project.iterfind(".//{*}classifier")]
    assert sorted(declared) == ["android-aarch64", "javadoc", "opencl-android-aarch64", "sources"]
    assert project.findtext(".//{*}variants.opencl-android-aarch64") == "dist/variants/opencl-android-aarch64"


def test_maven_accepts_every_pom(tmp_path):
    files = {**rendered(large_spec("many")), **rendered(large_spec("phones"))}
    modules = "".join(f"<module>{path}</module>" for path in files if path.endswith("pom.xml"))
    reactor = (
        "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>all</artifactId>"
        f"<version>1</version><packaging>pom</packaging><modules>{modules}</modules></project>"
    )
    write_files(tmp_path, {**files, "pom.xml": reactor})
    output = run(need("mvn"), "-B", "--offline", "validate", cwd=tmp_path).stdout
    assert output.count("SUCCESS [") > 4
    assert "WARNING" not in output


@pytest.mark.parametrize(("backend", "libraries"), [("cpu", []), ("opencl", [["libOpenCL.so", "false"]])])
def test_only_an_opencl_aar_asks_for_the_vendor_s_library(backend, libraries):
    text = rendered(spec_text(BODY))[f"packaging/maven/com.example/demo-{backend}/AndroidManifest.xml"]
    manifest = ElementTree.fromstring(text)
    assert [list(each.attrib.values()) for each in manifest.iterfind("application/*")] == libraries
    assert list(manifest.find("uses-sdk").attrib.values()) == ["28"]


def test_an_add_on_needs_its_base():
    plan = plan_from(spec_text(BODY), Version.of_snapshot("1.0.0", 7))
    assert list(map(str, Metadata.from_email(metadata(plan, "demo-opencl")).requires_dist)) == [
        "demo==1.0.0.dev7"
    ]
    assert Metadata.from_email(metadata(plan, "demo")).requires_dist is None


def test_our_trove_classifiers_exist():
    assert {each for listed in load("trove").values() for each in listed} <= classifiers


def test_the_user_s_text_stays_text():
    text = spec_text(BODY).replace("A demo", r'"<b> & \x01é\nRequires-Dist: other"')
    files = rendered(
        text.replace("developers: Example", "developers: {name: 'A, \"B\"', email: a@example.com}")
    )
    assert ElementTree.fromstring(files[POM]).findtext("{*}description") == "<b> & é Requires-Dist: other"
    fields = message_from_string(files["packaging/python/demo/METADATA"])
    assert fields["Requires-Dist"] is None
    assert fields["Author-email"] == r'"A, \"B\"" <a@example.com>'


def test_the_table_has_the_lines_to_paste():
    table = rendered(spec_text(BODY))["packaging/VARIANTS.md"]
    assert "| `opencl-android-aarch64` | `opencl-android-aarch64` | armv8-a | API 28 |" in table
    assert "<version>{version}</version><classifier>opencl-android-aarch64</classifier>" in table
    assert 'implementation("com.example:demo:{version}:opencl-android-aarch64")' in table
    assert "pip install demo-opencl=={version}" in table
