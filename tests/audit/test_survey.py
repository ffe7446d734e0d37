"""The audit on what real projects have published."""

import re
import zipfile
from collections import Counter
from pathlib import Path

import pytest
import yaml

from tests.support.binaries import findings, rules, scan_of
from tests.support.published import download
from tests.support.tools import need, run

pytestmark = pytest.mark.slow

SURVEY = yaml.safe_load(Path(__file__).with_name("survey.yaml").read_text())


@pytest.mark.parametrize(
    # Each Maven artifact costs a start of Maven, which adds up to minutes.
    "source",
    [pytest.param(source, marks=[] if "==" in source else pytest.mark.long) for source in SURVEY],
)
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
