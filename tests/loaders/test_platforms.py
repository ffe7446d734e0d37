"""The variants that each loader considers on other systems and architectures, which it is told it has."""

import re
import sys

import pytest

from nativeship.packagetypes.python.loader import python_loader
from tests.support.loaders import java
from tests.support.packages import JAVA, packaged
from tests.support.plans import plan_of
from tests.support.tools import need, run, write_files

BODY = """
platforms: {solaris: {library: "lib{name}.so", architectures: [sparcv9]}}
targets:
  - {os: linux, arch: [armv5, armv6, arm, ppc64, ppc64le, loongarch64]}
  - {os: freebsd, arch: x86_64}
  - {os: macos, arch: [universal2, aarch64]}
  - {os: solaris, arch: sparcv9, runner: solaris, command: [make]}
packages:
  jars: {type: jar, coordinates: com.example:demo, from: java, loader: true}
  wheels: {type: wheel, loader: true, variants: {exclude: {os: solaris}}}
"""
ON_ARM = ["linux-arm", "linux-armv6", "linux-armv5"]


def considered(report):
    return re.findall(r"(?m)^  cpu-([\w-]+):", report)


def named_for_any_system(variant, folder):
    write_files(folder, {"libdemo.so": variant.id})
    return ["libdemo.so"]


@pytest.fixture(scope="module")
def jar(tmp_path_factory):
    need("javac")
    body = BODY[: BODY.index("  wheels")]
    return packaged(tmp_path_factory.mktemp("project"), body, JAVA, named_for_any_system) / "demo-1.0.0.jar"


@pytest.mark.parametrize(
    ("system", "arch", "expected"),
    [
        ("Linux", "ppc64le", ["linux-ppc64le"]),
        ("Linux", "arm", ON_ARM),
        ("FreeBSD", "amd64", ["freebsd-x86_64"]),
        ("Mac OS X", "aarch64", ["macos-aarch64", "macos-universal2"]),
        ("SunOS", "sparcv9", ["solaris-sparcv9"]),
        ("OS/2", "x86", []),
    ],
)
def test_java(jar, tmp_path, system, arch, expected):
    command = java(tmp_path, f"-Dos.name={system}", f"-Dos.arch={arch}", "-cp", jar, "com.example.demo.Demo")
    report = run(*command, expect=1).stderr
    assert "no variant can run here" in report
    assert considered(report) == expected


@pytest.mark.parametrize(
    ("system", "machine", "expected"),
    [
        ("linux", "ppc64", ["linux-ppc64"]),
        ("linux", "armv6l", ON_ARM),
        ("freebsd14", "amd64", ["freebsd-x86_64"]),
        ("darwin", "x86_64", ["macos-universal2"]),
    ],
)
def test_python(monkeypatch, tmp_path, system, machine, expected):
    loader = {"__name__": "demo.native_loader", "__file__": str(tmp_path / "demo/native_loader.py")}
    exec(python_loader(plan_of(BODY), "demo"), loader)
    uname = loader["os"].uname_result(("", "", "", "", machine))
    with monkeypatch.context() as patch, pytest.raises(ImportError) as caught:
        patch.setattr(sys, "platform", system)
        patch.setattr("os.uname", lambda: uname)
        loader["load"]()
    assert considered(str(caught.value)) == expected
