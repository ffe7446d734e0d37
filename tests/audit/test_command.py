import tarfile

import pytest

from tests.support.binaries import android, elf, zipped
from tests.support.tools import nativeship, nativeship_json


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mit Lücke ")
    source = '__asm__(".text; .globl dot; .type dot,%function; dot: sdot v0.4s, v1.16b, v2.16b; ret");'
    android(folder / "libdot.so", source=source, cflags=["-march=armv8.2-a+dotprod"], api=28)
    android(folder / "libold.so", "armv7a")
    return folder


def test_options_make_the_claim(folder):
    claim = ["--os", "Android", "--arch", "arm64-v8a", "--api", "android-28"]
    (finding,) = nativeship_json("audit", "-C", folder, "libdot.so", *claim, expect=1)["findings"]
    assert (finding["rule"], finding["severity"], finding["file"]) == ("cpu-feature", "error", "libdot.so")
    for excuse in (["--march", "armv8.2a+dotprod"], ["--dispatch", "i8mm,dotprod"], ["--no-scan"]):
        assert nativeship_json("audit", folder / "libdot.so", *claim, *excuse) == {"findings": []}


def test_text_says_what_was_seen_and_what_was_not_judged(folder):
    lines = nativeship("audit", ".", "--march", "armv8.4-a", cwd=folder).stdout.splitlines()
    assert lines[1].split() == ["libdot.so", "armv8.4-a", "API", "28", "dotprod"]
    assert lines[2].endswith("not judged: no scan for arm")
    assert lines[-1] == "No fault in 2 files."


def test_annotations(folder):
    output = nativeship("audit", "libdot.so", "--format", "github", cwd=folder, expect=1).stdout
    assert output.startswith("::error file=libdot.so,title=cpu-feature::libdot.so uses dotprod")


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ("--os andriod", "did you mean `android`"),
        ("--arch arm64 --march x86-64-v3", "not of aarch64"),
        ("--march armv8.2-a+dotprd", "did you mean `dotprod`"),
        ("--os macos --arch s390x", "does not run on"),
        ("--glibc two", "no version"),
        ("--api P", "no API level"),
        ("--dispatch dotprd", "did you mean `dotprod`"),
        ("missing.so", "does not exist"),
    ],
)
def test_a_wrong_call(folder, options, hint):
    assert hint in nativeship("audit", "libdot.so", *options.split(), cwd=folder, expect=2).stderr


def test_tar_files_and_nested_archives(tmp_path):
    library = elf(tmp_path / "libdemo.so")
    with tarfile.open(tmp_path / "demo-1.0-linux-x86_64.tar.gz", "w:gz") as archive:
        archive.add(library, "demo/libdemo.so")
    zipped(
        tmp_path / "app.zip", {"lib/demo.jar": zipped(tmp_path / "in", {"linux/amd64/libdemo.so": library})}
    )
    report = nativeship_json("audit", "app.zip", "demo-1.0-linux-x86_64.tar.gz", cwd=tmp_path, expect=1)
    assert [(finding["rule"], finding["file"]) for finding in report["findings"]] == [
        ("wrong-platform", "app.zip!/lib/demo.jar!/linux/amd64/libdemo.so"),
        ("wrong-platform", "demo-1.0-linux-x86_64.tar.gz!/demo/libdemo.so"),
    ]


def test_a_march_that_fits_no_binary(folder):
    (finding,) = nativeship_json("audit", folder / "libold.so", "--march", "x86-64-v3", expect=1)["findings"]
    assert finding["rule"] == "wrong-platform"
