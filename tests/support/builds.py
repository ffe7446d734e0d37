"""Small native projects to build, and a stand-in for Docker."""

import json
import platform
import re
import shutil
import sys

import pytest

from tests.support.ndk import NO_NDK
from tests.support.plans import spec_text
from tests.support.tools import PYTHON_SHEBANG, REPOSITORY, nativeship, need, run, write_files

on_x86_linux = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="builds for x86-64 Linux"
)
HOST = "cpu-linux-x86_64"
HOST_TARGET = "targets: [{os: linux, arch: x86_64}]\n"
LIBRARY = "add_library(demo SHARED demo.c)\n"

# Runs the container's command on this machine, with an environment of its own, and records each call.
DOCKER = """\
{shebang}
import json, os, sys

arguments = sys.argv[1:]
with open(sys.argv[0] + ".calls", "a") as calls:
    print(json.dumps(arguments), file=calls)
if not {engine_runs}:
    sys.exit("docker: cannot connect to the engine")
if arguments.pop(0) != "run":
    sys.exit()
while arguments[0].startswith("-"):
    option = arguments.pop(0)
    value = arguments.pop(0) if option in ("-v", "-w") else None
    if option == "-w":
        os.chdir(value)
image, *command = arguments
if "absent" in image:
    sys.exit(f"docker: manifest for {{image}} not found")
print(f"Unable to find image '{{image}}' locally", flush=True)
os.execvpe(command[0], command, {{"PATH": "/usr/bin:/bin", "IMAGE": image}})
"""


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


def stand_in_docker(folder, engine_runs=True):
    script = DOCKER.format(shebang=PYTHON_SHEBANG, engine_runs=engine_runs)
    (write_files(folder, {"docker": script, "docker.calls": ""}) / "docker").chmod(0o755)
    return folder / "docker"


def docker_runs(docker):
    calls = map(json.loads, docker.with_name("docker.calls").read_text().splitlines())
    return [arguments for arguments in calls if arguments[0] == "run"]
