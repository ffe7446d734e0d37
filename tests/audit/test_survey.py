"""The audit on what real projects have published."""

import re
import zipfile
from collections import Counter
from pathlib import Path

import pytest
import yaml

from tests.support.binaries import findings, rules, scan_of
from tests.support.published import FOLDER, download
from tests.support.tools import need, run, write_files

pytestmark = pytest.mark.slow

SURVEY = yaml.safe_load(Path(__file__).with_name("survey.yaml").read_text())
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>test</groupId><artifactId>survey</artifactId><version>1</version>
<build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId>
<configuration><artifactItems>{}</artifactItems></configuration></plugin></plugins></build></project>"""
ITEM = """<artifactItem><outputDirectory>{}</outputDirectory><groupId>{}</groupId><artifactId>{}</artifactId>
<version>{}</version><type>{}</type><classifier>{}</classifier></artifactItem>"""


@pytest.fixture(scope="module", autouse=True)
def maven_artifacts(tmp_path_factory):
    """Fetch them in one run of Maven, to where `download` looks. A run for each would take minutes."""
    folders = {each: FOLDER / each.replace(":", "-") for each in SURVEY if "==" not in each}
    items = "".join(
        ITEM.format(folder, *source.split(":"), "")
        for source, folder in folders.items()
        if not any(folder.glob("*"))
    )
    if items:
        project = write_files(tmp_path_factory.mktemp("survey"), {"pom.xml": POM.format(items)})
        run(need("mvn"), "-B", "-q", "dependency:copy", cwd=project)


@pytest.mark.parametrize("source", SURVEY)
def test_only_the_known_faults_are_found(source):
    assert Counter(rules(findings(download(source)))) == SURVEY[source]


@pytest.mark.parametrize(
    "source",
    [
        "com.facebook.fbjni:fbjni:0.7.0:aar",
        "org.xerial:sqlite-jdbc:3.50.3.0:jar",
        "net.java.dev.jna:jna:5.17.0:jar",
        "matplotlib==3.10.3 win_amd64",
        "orjson==3.10.18 win_arm64",
    ],
)
def test_baseline_builds_from_the_ndk_and_msvc_pass_a_stated_claim(source):
    assert "cpu-feature" not in {each.rule for each in findings(download(source), march="baseline")}


def test_the_scan_counts_what_llvm_sees_in_a_stripped_ndk_library(tmp_path):
    with zipfile.ZipFile(download("org.tensorflow:tensorflow-lite:2.16.1:aar")) as archive:
        library = Path(archive.extract("jni/arm64-v8a/libtensorflowlite_jni.so", tmp_path))
    listing = run(need("llvm-objdump"), "-d", "--mattr=+dotprod,+i8mm", library).stdout
    uses = scan_of(library).uses
    assert uses["dotprod"].instructions == len(re.findall(r"\t[su]dot\t", listing))
    assert uses["i8mm"].instructions == len(re.findall(r"\t[su]mmla\t", listing))
