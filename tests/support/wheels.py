"""Small Python projects with native code, and finished wheels that no compiler made."""

import os
import shutil
import sys
from pathlib import Path

from nativeship.model.pythons import CPYTHON_MINORS, pythons_of
from tests.support.packed import zipped
from tests.support.plans import spec_text
from tests.support.tools import commit_all, need, run, write_files

THIS_PYTHON = f"cp3{sys.version_info.minor}"
LAPTOP = {"CI": "", "GITHUB_ACTIONS": ""}
MODULE = """\
#include <Python.h>
#ifndef ANSWER
#define ANSWER 42
#endif
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_native"};
PyMODINIT_FUNC PyInit__native(void) {
    PyObject *made = PyModule_Create(&module);
    PyModule_AddIntConstant(made, "answer", ANSWER);
#ifdef __OPTIMIZE__
    PyModule_AddIntConstant(made, "optimised", 1);
#endif
#ifdef __SSE4_2__
    PyModule_AddIntConstant(made, "sse4", 1);
#endif
    return made;
}
"""


def pyproject(requires, backend, more=""):
    return (
        f'[build-system]\nrequires = ["{requires}"]\nbuild-backend = "{backend}"\n'
        f'[project]\nname = "demo"\nversion = "1.0.0"\n{more}\n'
    )


_COMMON = {"native.c": MODULE, "demo/__init__.py": "from ._native import *\n"}
SETUPTOOLS = {
    **_COMMON,
    "pyproject.toml": pyproject("setuptools", "setuptools.build_meta"),
    "setup.py": "from setuptools import Extension, setup\n"
    'setup(packages=["demo"], package_data={"": ["*"]},\n'
    '      ext_modules=[Extension("demo._native", ["native.c"])])\n',
}
SCIKIT_BUILD = {
    **_COMMON,
    "pyproject.toml": pyproject("scikit-build-core", "scikit_build_core.build"),
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.21)
project(demo C)
set(ANSWER 42 CACHE STRING "")
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
Python_add_library(_native MODULE WITH_SOABI native.c)
target_compile_definitions(_native PRIVATE ANSWER=${ANSWER})
install(TARGETS _native DESTINATION demo)
""",
}
MESON = {
    **_COMMON,
    "pyproject.toml": pyproject("meson-python", "mesonpy"),
    "meson_options.txt": "option('ANSWER', type: 'string', value: '42')\n",
    "meson.build": """\
project('demo', 'c')
python = import('python').find_installation(pure: false)
python.extension_module('_native', 'native.c', c_args: '-DANSWER=' + get_option('ANSWER'),
                        install: true, subdir: 'demo')
python.install_sources('demo/__init__.py', subdir: 'demo')
""",
}


def available_pythons():
    """The CPythons on PATH and in pyenv, by their value of `python`, oldest first."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    folders = [*map(str, pyenv.glob("versions/*/bin")), *os.get_exec_path()]
    search = os.pathsep.join(each for each in folders if "shims" not in each)
    paths = {f"cp3{minor}": shutil.which(f"python3.{minor}", path=search) for minor in CPYTHON_MINORS}
    return {name: path for name, path in paths.items() if path}


def project(root, files, build="", target="", packages="wheels: {type: wheel}", python=THIS_PYTHON):
    """A committed project that its own backend builds, for this machine and this Python."""
    body = (
        f"build: {{system: pep517, python: {python}, {build}}}\n"
        f"targets: {{os: linux, arch: x86_64, {target}}}\npackages: {{{packages}}}\n"
    )
    commit_all(write_files(root, {".gitignore": "/dist/\n*.key\n", **files, "matrix.yaml": spec_text(body)}))
    return root


def installed(folder, *arguments, pip=False, env=None):
    """Installs into a new environment. Returns a function that prints an expression there."""
    run(need("uv"), "venv", "-q", "--python", sys.executable, folder)
    python = folder / "bin" / "python"
    installer = (
        [sys.executable, "-m", "pip", "--python", python, "install"]
        if pip
        else ["uv", "pip", "install", "-p", python]
    )
    run(*installer, "-q", *arguments, env=env)
    return lambda expression: run(python, "-Ic", f"import demo; print({expression})").stdout.strip()


def finished(variant, folder, version="1.0.0", name="demo", platform=None, skip=()):
    """For `built_project`: a wheel for each Python, whose `demo.variant` is the variant's id."""
    names = []
    for python in (each for each in pythons_of(variant) if each.name not in skip):
        tag, info = (
            f"{python.tag}-{platform or variant.platform.wheel_tag(variant)}",
            f"{name}-{version}.dist-info",
        )
        entries = {
            "demo/__init__.py": f"variant = {variant.id!r}\n",
            f"{name}-{version}.data/scripts/demo-tool": "#!python\n",
            f"{info}/METADATA": f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n\nVersion: 0\n",
            f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
            f"{info}/RECORD": "",
        }
        names.append(f"{name}-{version}-{tag}.whl")
        write_files(folder, {names[-1]: zipped(entries)})
    return names
