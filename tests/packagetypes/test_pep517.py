"""`system: pep517`, with the real backends."""

import hashlib
import json
import os
import re
import sys
import tarfile

import pytest

from nativeship.buildsystems.pep517.cache import has_core
from tests.support.builds import on_x86_linux
from tests.support.docker import path_with, stand_in_docker
from tests.support.packages import unzipped
from tests.support.tools import nativeship, need, run, write_files
from tests.support.wheels import (
    LAPTOP,
    MESON,
    MODULE,
    SCIKIT_BUILD,
    SETUPTOOLS,
    THIS_PYTHON,
    available_pythons,
    installed,
    project,
    pyproject,
)

pytestmark = [pytest.mark.slow, on_x86_linux]
LONG = "\n" * 10_000


def ship(root, expect=0, command="ship", **env):
    need("cc", "cmake")
    done = nativeship(command, cwd=root, env=LAPTOP | env, expect=expect)
    return " ".join((done.stdout + done.stderr).split())


def the_wheel(root):
    (wheel,) = root.glob("dist/packages/*.whl")
    return wheel


@pytest.mark.parametrize(
    ("files", "settings"),
    [
        (SETUPTOOLS, "cflags: -DANSWER=7"),
        (SCIKIT_BUILD, "defines: {ANSWER: 7}"),
        (MESON, "defines: {ANSWER: 7}"),
    ],
    ids=["setuptools", "scikit-build-core", "meson-python"],
)
def test_the_variant_reaches_the_backend(tmp_path, files, settings):
    root = project(
        tmp_path / "project",
        files,
        settings,
        "march: x86-64-v2",
        "wheels: {type: wheel}, source: {type: sdist}",
    )
    write_files(root, {"demo/private.key": "made up"})
    ship(root)
    assert the_wheel(root).name == f"demo-1.0.0-{THIS_PYTHON}-{THIS_PYTHON}-manylinux_2_28_x86_64.whl"
    entries = unzipped(the_wheel(root))
    assert "demo/private.key" not in entries
    (listed,) = json.loads(entries["demo-1.0.0.dist-info/sboms/nativeship.cdx.json"])["components"][0][
        "components"
    ]
    assert listed["hashes"][0]["content"] == hashlib.sha256(entries[listed["name"]]).hexdigest()
    assert installed(tmp_path / "venv", the_wheel(root))("demo.answer, demo.optimised, demo.sse4") == "7 1 1"
    with tarfile.open(root / "dist/packages/demo-1.0.0.tar.gz") as sdist:
        assert sdist.extractfile("demo-1.0.0/pyproject.toml").read().decode() == files["pyproject.toml"]
        assert "demo-1.0.0/demo/private.key" not in sdist.getnames()
    assert "native" not in run("git", "status", "--short", "--ignored", cwd=root).stdout


def test_pythons_that_build_at_once_share_a_core_and_give_the_same_bytes(tmp_path):
    if len(pythons := list(available_pythons())[:3]) < 3:
        pytest.skip("needs three Pythons")
    files = {
        **SCIKIT_BUILD,
        **{f"core/{name}.c": f"const char *{name}(void) {{ return __FILE__; }}{LONG}" for name in "ab"},
        "CMakeLists.txt": SCIKIT_BUILD["CMakeLists.txt"]
        + "target_sources(_native PRIVATE core/a.c core/b.c)",
    }
    root = project(tmp_path / "together", files, python=json.dumps(pythons))
    need("ccache")
    ship(root, command="build", CMAKE_BUILD_PARALLEL_LEVEL="2", CCACHE_STATSLOG=str(tmp_path / "calls"))
    results = re.findall(
        r"core/\w\.c\n(?:[^#].*\n)*?(cache_miss|\w+_cache_hit)", (tmp_path / "calls").read_text()
    )
    assert (len(results), results.count("cache_miss")) == (6, 2)
    ship(alone := project(tmp_path / "alone", files, python=pythons[-1]), command="build")
    (wheel,) = alone.glob("dist/variants/*/*.whl")
    assert unzipped(wheel) == unzipped(root / wheel.relative_to(alone))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"binding.c": MODULE, "amalgamation.c": LONG * 2}, True),
        ({"binding.c": MODULE, "CMakeLists.txt": "include(FetchContent)"}, True),
        ({"binding.c": MODULE, "a.c": "int a;", "b.c": "int b;"}, False),
        ({f"{name}.c": MODULE + LONG for name in "abc"}, False),
    ],
)
def test_only_a_sizeable_core_without_python_is_shared(tmp_path, files, expected):
    assert has_core(write_files(tmp_path, files)) == expected


def test_what_prepare_makes_ships_and_what_is_saved_meanwhile_does_not(tmp_path):
    """The script plays the person too, by writing to the checkout."""
    saved = "".join(f'echo made up > "$NATIVESHIP_ROOT/demo/{name}"\n' for name in ("saved.key", "notes.txt"))
    files = {**SETUPTOOLS, "prepare.sh": f"echo 1 > demo/generated.key\n{saved}"}
    ship(project(tmp_path, files, "prepare: prepare.sh"), command="build")
    (wheel,) = tmp_path.glob("dist/variants/*/*.whl")
    assert [name for name in unzipped(wheel) if name.endswith((".key", ".txt")) and "-info" not in name] == [
        "demo/generated.key"
    ]
    assert not json.loads(wheel.with_name("manifest.json").read_bytes())["sources"]["made"]


def test_a_third_party_library_is_copied_in_under_a_unique_name(tmp_path):
    write_files(tmp_path, {"other.c": "int other(void) { return 5; }"})
    run(
        need("cc"),
        "-shared",
        "-fPIC",
        "other.c",
        "-Wl,-soname,libother.so",
        "-o",
        "libother.so",
        cwd=tmp_path,
    )
    files = {**SETUPTOOLS, "native.c": f"int other(void);\n#define ANSWER other()\n{MODULE}"}
    flags = f"ldflags: ['-Wl,--no-as-needed', '-L{tmp_path}', '-lother', '-Wl,-rpath,{tmp_path}']"
    ship(root := project(tmp_path / "project", files, flags))
    (tmp_path / "libother.so").unlink()
    assert any(name.startswith("demo.libs/libother-") for name in unzipped(the_wheel(root)))
    assert installed(tmp_path / "venv", the_wheel(root))("demo.answer") == "5"


def test_a_laptop_gets_the_glibc_tag_that_is_true_and_ci_an_error(tmp_path):
    if tuple(map(int, os.confstr("CS_GNU_LIBC_VERSION").split()[1].split("."))) < (2, 34):
        pytest.skip("needs a glibc that has moved dlopen into libc")
    files = {
        **SETUPTOOLS,
        "native.c": f"{MODULE}#include <dlfcn.h>\nvoid *f(void) {{ return dlopen(0, 1); }}",
    }
    root = project(tmp_path, files, python=f"[{THIS_PYTHON}, cp319]")
    said = ship(root)
    assert "left out cp319" in said and "need glibc 2.34" in said
    assert the_wheel(root).name.endswith("-manylinux_2_34_x86_64.whl")
    no_docker = {"CI": "true", "DOCKER_HOST": f"unix://{tmp_path}/none"}
    assert "cannot build cp319" in ship(root, 1, "build", **no_docker)
    assert "system-too-new" in ship(project(tmp_path, files), 1, "build", **no_docker)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"python": "py3"}, "write `python: cp3"),
        (
            {"pyproject.toml": SETUPTOOLS["pyproject.toml"].replace("1.0.0", "2.0")},
            {},
            "the spec's version is 1.0.0",
        ),
        ({"setup.py": "import setuptools\nsetuptools.setup(packages=['demo'])"}, {}, "without native code"),
        ({"demo/__init__.py": "import helper", "helper.py": ""}, {}, "No module named 'helper'"),
        (
            {"demo/__init__.py": "", "native.c": f"int gone(void);\n#define ANSWER gone()\n{MODULE}"},
            {},
            "gone",
        ),
    ],
    ids=["tag", "version", "pure", "import", "symbol"],
)
def test_a_wrong_wheel_is_not_shipped(tmp_path, change, options, message):
    assert message in ship(project(tmp_path, {**SETUPTOOLS, **change}, **options), expect=1)
    assert not list(tmp_path.glob("dist/variants/*/manifest.json"))


@pytest.mark.parametrize(("answer", "expect"), [(42, 0), (43, 1)])
def test_the_project_s_tests_run_on_the_installed_wheel(tmp_path, answer, expect):
    check = f"def test_it():\n    import demo\n    assert demo.answer == {answer}\n"
    settings = "test: [pytest, checks], test-sources: checks, test-requires: pytest"
    said = ship(
        project(tmp_path, {**SETUPTOOLS, "checks/test_it.py": check, "conftest.py": ""}, settings),
        expect,
        "build",
    )
    assert ("test failed" in said) == bool(expect)


def test_an_abi3_wheel(tmp_path):
    setup = SETUPTOOLS["setup.py"].replace('["native.c"])]', '["native.c"], py_limited_api=True)]')
    files = {
        **SETUPTOOLS,
        "setup.py": setup,
        "setup.cfg": "[bdist_wheel]\npy_limited_api = cp38\n",
        "native.c": f"#define Py_LIMITED_API 0x03080000\n{MODULE}",
    }
    ship(project(tmp_path, files, python="cp38-abi3"))
    assert the_wheel(tmp_path).name == "demo-1.0.0-cp38-abi3-manylinux_2_28_x86_64.whl"


@pytest.mark.parametrize(("more", "expect"), [("", 0), (", pp311", 1)])
def test_a_command_may_leave_finished_wheels(tmp_path, more, expect):
    command = f"command: [uv, build, --wheel, --python, '{sys.executable}', --out-dir, '{{out}}']"
    said = ship(project(tmp_path, SETUPTOOLS, command, python=f"[{THIS_PYTHON}{more}]"), expect)
    assert (
        ("left no wheel for pp311" in said)
        if expect
        else the_wheel(tmp_path).name.endswith("2_28_x86_64.whl")
    )


def test_a_pypy_wheel_is_tested_on_pypy(tmp_path):
    version = run(pypy := need("pypy3"), "-c", "import sys; print(sys.version_info.minor)").stdout.strip()
    command = f"command: [uv, build, --wheel, --python, '{pypy}', --out-dir, '{{out}}']"
    test = "test: [python, -c, 'import demo, __pypy__']"
    assert "untested" not in ship(project(tmp_path, SETUPTOOLS, f"{command}, {test}", python=f"pp3{version}"))
    assert f"-pp3{version}-pypy3{version}_pp73-" in the_wheel(tmp_path).name


def test_the_binaries_in_a_wheel_are_signed(tmp_path):
    files = {**SETUPTOOLS, "sign.sh": 'echo "key $KEY"; printf signed >> "$1"'}
    root = project(tmp_path / "project", files, "sign: [sh, sign.sh], sign-secrets: KEY")
    ship(root, NATIVESHIP_SECRET_KEY="made-up")
    (signed,) = (name for name, content in unzipped(the_wheel(root)).items() if content.endswith(b"signed"))
    assert signed.endswith(".so")
    assert "key ${KEY}" in (root / "dist/build/cpu-linux-x86_64/nativeship/build.log").read_text()
    assert installed(tmp_path / "venv", the_wheel(root))("demo.answer") == "42"


def test_ci_builds_with_the_pythons_of_the_manylinux_image(tmp_path):
    """The backend is in the project, since the stand-in's containers know no package index."""
    backend = """\
import subprocess, sysconfig, zipfile

def build_wheel(folder, *_):
    subprocess.run(["cc", "-shared", "-fPIC", "-I" + sysconfig.get_path("include"), "native.c"], check=True)
    tag = "cp{0}-cp{0}-linux_x86_64".format(sysconfig.get_config_var("py_version_nodot"))
    with zipfile.ZipFile(f"{folder}/demo-1.0.0-{tag}.whl", "w") as wheel:
        wheel.write("a.out", "demo/_native" + sysconfig.get_config_var("EXT_SUFFIX"))
        wheel.writestr("demo/__init__.py", "from ._native import *")
        wheel.writestr("demo-1.0.0.dist-info/METADATA", "Metadata-Version: 2.4\\nName: demo\\nVersion: 1.0.0")
        wheel.writestr("demo-1.0.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: false\\n")
    return f"demo-1.0.0-{tag}.whl"
"""
    settings = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    files = {"native.c": MODULE, "backend.py": backend, "pyproject.toml": settings}
    root = project(
        tmp_path / "project", files, 'test: [sh, -c, \'test "$IMAGE" && python -c "import demo"\']'
    )
    home = f"/opt/python/{THIS_PYTHON}-{THIS_PYTHON}"
    python = {home: sys.base_prefix, sys.base_prefix: sys.base_prefix}
    docker = stand_in_docker(
        tmp_path / "bin", without=["python3", f"python3.{THIS_PYTHON[3:]}"], image_files=python
    )
    ship(root, command="build", CI="true", **path_with(docker))
    assert f"--python {home}/bin/" in (root / "dist/build/cpu-linux-x86_64/nativeship/build.log").read_text()


def test_the_march_reaches_rustc_through_maturin(tmp_path):
    need("cargo")
    files = {
        "pyproject.toml": pyproject("maturin", "maturin"),
        "Cargo.toml": '[package]\nname = "demo"\nversion = "1.0.0"\nedition = "2021"\n',
        "src/main.rs": 'fn main() { print!("{}", cfg!(target_feature = "sse4.2")) }',
    }
    ship(root := project(tmp_path / "project", files, target="march: x86-64-v2", python="py3"))
    installed(tmp_path / "venv", the_wheel(root))
    assert run(tmp_path / "venv/bin/demo").stdout == "true"
