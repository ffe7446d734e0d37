"""Build, repair and import the wheels of five Pythons, beside the tools that cibuildwheel runs."""

import json
import os
import resource
import shutil
import sys
import time

from benchmarks.harness import Comparison
from tests.support.tools import nativeship, run
from tests.support.wheels import SCIKIT_BUILD, SETUPTOOLS, available_pythons, project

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
    """One run each, since a run takes long. Both sides may use every core, and have warm download caches."""
    pythons = dict(list(available_pythons().items())[:5])
    if len(pythons) < 5:
        raise SystemExit("needs five of Python 3.10 to 3.15 on PATH")
    install = ["uv", "pip", "install", "-q", "--python", next(iter(pythons.values())), "--target"]
    backends = ["setuptools", "scikit-build-core", "pybind11"]
    run(*install, scratch / "build", "build")
    run(*install, scratch / "warm", *backends)
    run(sys.executable, "-m", "pip", "download", "-q", "-d", scratch / "warm", *backends)
    os.environ["CI"] = ""
    for name in ("CMAKE_BUILD_PARALLEL_LEVEL", "CCACHE_DIR", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    for number, (work, files) in enumerate(_PROJECTS.items()):
        root = project(scratch / str(number), files, python=json.dumps(list(pythons)))
        ours = _timed(nativeship, "build", cwd=root)
        shutil.rmtree(root / "dist")
        ship = _timed(nativeship, "ship", cwd=root)
        theirs = _timed(_in_turn, root, pythons.values(), scratch / "build")
        note = f"CPU time: {ours[1]:.1f} s and {theirs[1]:.1f} s. `ship` from nothing: {ship[0]:.1f} s"
        yield Comparison(f"Five wheels of {work}", ours[0], "build, auditwheel, pip", theirs[0], 2, note)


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
