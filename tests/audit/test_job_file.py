"""`type: file` packages are audited when they are packaged."""

import pytest

from nativeship.core.findings import Failure
from nativeship.package.make import make_packages
from tests.support.binaries import android, assembly, elf, rules, zipped
from tests.support.packages import built_project
from tests.support.tools import nativeship

BODY = """
targets: {os: linux, arch: x86_64, KEYS}
packages:
  jars: {type: jar, coordinates: com.example:demo}
  fat: {type: file, job: assemble, from: all.jar}
jobs:
  assemble: {stage: after-package, artifact: all.jar, runs-on: ubuntu-24.04, steps: [{run: make}]}
"""
INSIDE = "linux-x86_64/libdemo.so"


def packaged(root, members, keys="", body=BODY):
    zipped(root / "all.jar", members)
    return rules(make_packages(built_project(root, body.replace("KEYS", keys)), root).warnings)


def test_a_wrong_library_stops_packaging(tmp_path):
    assert packaged(tmp_path, {INSIDE: elf(tmp_path / "liba.so", "x86_64")}) == []
    wrong = {INSIDE: elf(tmp_path / "liba.so", "aarch64")}
    with pytest.raises(Failure, match="for another platform"):
        packaged(tmp_path, wrong)
    assert packaged(tmp_path, wrong, body=BODY.replace("from: all.jar", "from: all.jar, audit: false")) == []


def test_it_may_need_what_a_variant_needs(tmp_path):
    wide, vendor = assembly("vpaddd %ymm0, %ymm0, %ymm0; ret"), elf(tmp_path / "libgomp.so.1", "x86_64")
    members = {INSIDE: elf(tmp_path / "liba.so", "x86_64", wide, ldflags=[vendor])}
    assert packaged(tmp_path, members, "march: x86-64-v3, external: [gomp]") == []
    with pytest.raises(Failure) as raised:
        packaged(tmp_path, members)
    assert rules(raised.value.findings) == ["cpu-feature", "missing-library"]


def test_a_dependency_s_fault_on_another_platform_is_a_warning_also_when_added_later(tmp_path):
    members = {"android-arm64/libother.so": android(tmp_path / "liba.so", page=4096)}
    assert packaged(tmp_path, members) == ["(page-size)"]
    nativeship("package", "--without", "fat", cwd=tmp_path)
    assert "warning[page-size]" in nativeship("package", "--add", "fat", cwd=tmp_path).stdout


def test_a_program_by_itself(tmp_path):
    body = BODY.replace("all.jar", "tool-linux-x86_64")
    elf(tmp_path / "tool-linux-x86_64", "x86_64")
    assert packaged(tmp_path, {}, body=body) == []
    elf(tmp_path / "tool-linux-x86_64", "aarch64")
    with pytest.raises(Failure, match="for another platform"):
        packaged(tmp_path, {}, body=body)
