"""Build, repair and import the wheels of five Pythons, beside the tools that cibuildwheel runs."""

import json
import os
import resource
import shutil
import sys
import time
from pathlib import Path

from benchmarks.harness import Comparison
from tests.support.tools import nativeship, run
from tests.support.wheels import SCIKIT_BUILD, SETUPTOOLS, project

_PYBIND11 = {
    "demo/__init__.py": "from ._native import *\n",
    "pyproject.toml": SCIKIT_BUILD["pyproject.toml"].replace('core"]', 'core", "pybind11"]'),
    "native.cpp": "#include <pybind11/pybind11.h>\n"
    'PYBIND11_MODULE(_native, module) { module.def("add", [](int a, int b) { return a + b; }); }\n',
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(demo CXX)\nset(PYBIND11_FINDPYTHON ON)\n"
    "find_package(pybind11 CONFIG REQUIRED)\npybind11_add_module(_native native.cpp)\n"
    "install(TARGETS _native DESTINATION demo)\n",
}
_FUNCTION = "void f{0}(float *a, int n) {{ for (int i = 0; i < n; i++) a[i] = a[i] * {1} + i; }}\n"
_WITH_CORE = {
    **SCIKIT_BUILD,
    **{
        f"core/{file}.c": "".join(_FUNCTION.format(f"{file}_{n}", n) for n in range(40)) for file in range(20)
    },
    "CMakeLists.txt": SCIKIT_BUILD["CMakeLists.txt"]
    + "file(GLOB CORE core/*.c)\ntarget_sources(_native PRIVATE ${CORE})\n",
}
_PROJECTS = {
    "a small C extension": SETUPTOOLS,
    "a pybind11 extension": _PYBIND11,
    "a Python-free core": _WITH_CORE,
}


def measure(scratch):
    """One run each, since a run takes long. Both sides' download caches are warmed first."""
    pythons = _five_pythons()
    run(
        "uv",
        "pip",
        "install",
        "-q",
        "--python",
        next(iter(pythons.values())),
        "--target",
        scratch / "build",
        "build",
    )
    os.environ |= {"CI": "", "CMAKE_BUILD_PARALLEL_LEVEL": "1"}
    for number, (work, files) in enumerate(_PROJECTS.items()):
        root = project(scratch / str(number), files, python=json.dumps(list(pythons)))
        backend = ["setuptools", "scikit-build-core", "pybind11"]
        run("uv", "pip", "install", "-q", "--python", sys.executable, "--target", scratch / "warm", *backend)
        run(sys.executable, "-m", "pip", "download", "-q", "-d", scratch / "warm", *backend)
        ours = _timed(nativeship, "build", cwd=root)
        theirs = _timed(_in_turn, root, pythons.values(), scratch / "build")
        note = f"CPU time: {ours[1]:.1f} s and {theirs[1]:.1f} s, {theirs[1] / ours[1]:.2f}x"
        yield Comparison(f"Five wheels of {work}", ours[0], "build, auditwheel, pip", theirs[0], 2, note)


def _five_pythons():
    """By their value of `python`, from PATH and pyenv."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    folders = [
        *map(str, pyenv.glob("versions/*/bin")),
        *(each for each in os.get_exec_path() if "shims" not in each),
    ]
    paths = {
        f"cp3{minor}": shutil.which(f"python3.{minor}", path=os.pathsep.join(folders))
        for minor in range(10, 16)
    }
    found = dict([each for each in paths.items() if each[1]][:5])
    if len(found) < 5:
        raise SystemExit("needs five of Python 3.10 to 3.15 on PATH")
    return found


def _in_turn(root, pythons, build):
    for number, python in enumerate(pythons):
        work = root / "dist" / f"peer{number}"
        run(python, "-m", "build", "--wheel", "--outdir", work / "built", cwd=root, env={"PYTHONPATH": build})
        run(
            "auditwheel",
            "repair",
            "--plat",
            "manylinux_2_34_x86_64",
            "-w",
            work / "repaired",
            *work.glob("built/*.whl"),
        )
        # Without pip of its own, which is about as quick as cibuildwheel's virtualenv.
        run(python, "-m", "venv", "--without-pip", work / "venv")
        run(sys.executable, "-m", "pip", "--python", work / "venv", "install", *work.glob("repaired/*.whl"))
        run(work / "venv/bin/python", "-Ic", "import demo")


def _timed(action, *arguments, **options):
    """The seconds on the clock, and those of CPU time."""

    def now():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    start = now()
    action(*arguments, **options)
    return [end - began for began, end in zip(start, now(), strict=True)]
