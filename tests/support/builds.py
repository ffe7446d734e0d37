"""Small native projects to build."""

import json
import platform
import re
import shutil
import sys

import pytest

from tests.support.ndk import NO_NDK
from tests.support.plans import spec_text
from tests.support.tools import REPOSITORY, nativeship, need, run, write_files

on_x86_linux = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="builds for x86-64 Linux"
)
HOST = "cpu-linux-x86_64"
HOST_TARGET = "targets: [{os: linux, arch: x86_64}]\n"
LIBRARY = "add_library(demo SHARED demo.c)\n"


def project(root, spec, cmake=LIBRARY, files=None, languages="C"):
    need("cmake", "ninja", "cc")
    header = f"cmake_minimum_required(VERSION 3.21)\nproject(demo {languages})\n"
    base = {"matrix.yaml": spec_text(spec), "CMakeLists.txt": header + cmake, ".gitignore": "dist/\n"}
    return write_files(root, {**base, "demo.c": "int demo(void) { return 7; }\n", **(files or {})})


def copy_of_demo(root):
    shutil.copytree(REPOSITORY / "examples" / "dotq", root / "examples" / "dotq")
    shutil.copy(REPOSITORY / "matrix.yaml", root)
    return root


def build(root, *arguments, env=None, expect=0, **options):
    """Away from this machine's NDK and Docker."""
    apart = {**NO_NDK, "CI": "", "DOCKER_HOST": f"unix://{root}/no-engine.sock"}
    return nativeship("build", *arguments, cwd=root, env=apart | (env or {}), expect=expect, **options)


def build_errors(root, *arguments, env=None):
    findings = json.loads(build(root, *arguments, "--format", "json", env=env, expect=1).stdout)["findings"]
    return [finding for finding in findings if finding["severity"] == "error"]


def shipped(root, id=HOST):
    """The manifest's files, in its order. The folder must hold exactly those."""
    folder = root / "dist/variants" / id
    paths = [file["path"] for file in json.loads((folder / "manifest.json").read_text())["files"]]
    present = [path for path in folder.rglob("*") if not path.is_dir()]
    assert {path.relative_to(folder).as_posix() for path in present} == {*paths, "manifest.json"}
    assert not any(path.is_symlink() for path in present)
    return paths


def dynamic(library, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", run(need("readelf"), "-d", library).stdout)


def call(library, expression):
    """Evaluate `expression` in a fresh Python, where `lib` is the library and `text` calls for a string."""
    script = (
        "import ctypes, sys; lib = ctypes.CDLL(sys.argv[1])\n"
        "def text(function): function.restype = ctypes.c_char_p; return function().decode()\n"
        f"print({expression})"
    )
    return run(sys.executable, "-c", script, library, cwd="/").stdout.removesuffix("\n")
