"""What `init` and `plan` read from a Python project, without running it."""

import sys
import zipfile

import pytest

from nativeship.adopt.python_cibuildwheel import CibuildwheelRun
from nativeship.adopt.python_tags import default_pythons
from nativeship.core.findings import Failure
from nativeship.formats.python.project import PythonProject
from nativeship.plan.make import load_plan
from tests.support.tools import commit_all, nativeship, run, write_files
from tests.support.wheels import SETUPTOOLS, pyproject

MODULE = {"src/demo/__init__.py": '\ufeffraise SystemExit\r\n__version__: str = "2.1"\r\n'}
CRATE = '[package]\nname = "demo"\nversion = "2.1"\n[dependencies]\n'
FROM_3_11 = "sys.version_info >= (3,11)"
COMPUTED_TAG = "setup(options={'bdist_wheel': {'py_limited_api': tag()}} if USE_ABI3 else {})"


def dynamic(backend, more=""):
    return {
        "pyproject.toml": pyproject("any", backend, more).replace(
            'version = "1.0.0"', 'dynamic = ["version"]'
        )
    }


def version_of(root, source, files):
    spec = f"project: {{name: demo, version: {{{source}}}}}\ntargets: {{os: linux, arch: x86_64}}"
    return load_plan(write_files(root, {**files, "matrix.yaml": spec})).version.base


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("src/demo/__init__.py", MODULE),
        ("VERSION", {"VERSION": "2.1\n"}),
        ("pyproject.toml", {"pyproject.toml": '[project]\nversion = "v2.1"'}),
        ("demo.h, pattern: 'DEMO \"(.+)\"'", {"demo.h": '#define OTHER "1"\n#define DEMO "2.1"\n'}),
        ("setup.py", {"setup.py": "V = '2.1'\nsetuptools.setup(version=V)"}),
        ("setup.cfg", {**MODULE, "setup.cfg": "[metadata]\nversion = attr: demo.__version__"}),
        (
            "a/Cargo.toml",
            {
                "a/Cargo.toml": "[package]\nversion.workspace = true",
                "Cargo.toml": '[workspace.package]\nversion = "2.1"',
            },
        ),
        ("pyproject.toml", {**dynamic("maturin"), "Cargo.toml": CRATE}),
        (
            "pyproject.toml",
            {**dynamic("mesonpy"), "meson.build": "project('a', meson_version: '>1', version: '2.1')"},
        ),
        (
            "pyproject.toml",
            MODULE | dynamic("hatchling", 'x = 1\n[tool.hatch.version]\npath = "src/demo/__init__.py"'),
        ),
        (
            "pyproject.toml",
            MODULE | dynamic("setuptools", '[tool.setuptools.dynamic]\nversion.attr = "demo.__version__"'),
        ),
        (
            "pyproject.toml",
            MODULE | dynamic("sk", '[tool.scikit-build.metadata.version]\ninput = "src/demo/__init__.py"'),
        ),
    ],
)
def test_the_version_is_read(tmp_path, source, files):
    assert version_of(tmp_path, f"from: {source}", files) == "2.1"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("from: setup.py", "no version is written there"),
        ("from: setup.py, pattern: '('", "no regular expression"),
    ],
)
def test_a_version_that_cannot_be_read(tmp_path, source, message):
    with pytest.raises(Failure, match=message):
        version_of(tmp_path, source, {"setup.py": "setup(version=compute())"})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (dynamic("setuptools", 'requires-python = ">=3.14"'), ["cp314", "cp315"]),
        (
            dynamic("setuptools", 'requires-python = "==3.14.*"\nc = "Python :: Free Threading"'),
            ["cp314", "cp314t"],
        ),
        (dynamic("sk", '[tool.scikit-build]\nwheel.py-api = "py2.py3"'), ["py3"]),
        (dynamic("sk", '[tool.scikit-build]\nwheel.py-api = "cp311"'), ["cp310", "cp311-abi3"]),
        ({"setup.py": 'setup(options={"bdist_wheel": {"py_limited_api": "cp38"}})'}, ["cp38-abi3"]),
        ({"setup.py": f"USE_ABI3 = {FROM_3_11}\n{COMPUTED_TAG}"}, ["cp310", "cp311-abi3"]),
        (
            {"setup.py": f"USE_ABI3 = {FROM_3_11} and os.getenv('ABI3')\n{COMPUTED_TAG}"},
            ["cp310", "cp311", "cp312", "cp313", "cp314", "cp315"],
        ),
        (dynamic("mesonpy", "[tool.meson-python]\nlimited-api = true"), ["cp310-abi3"]),
        ({**dynamic("maturin"), "Cargo.toml": CRATE + 'pyo3 = {features = ["abi3-py39"]}'}, ["cp39-abi3"]),
        ({**dynamic("maturin"), "Cargo.toml": CRATE}, ["py3"]),
    ],
)
def test_the_pythons_that_a_project_calls_for(tmp_path, files, expected):
    assert default_pythons(PythonProject(write_files(tmp_path, files), ".")) == expected


CIBUILDWHEEL = """
[tool.cibuildwheel]
build = "cp3{11,12}-*"
skip = ["*-musllinux_aarch64", "cp311-win*"]
test-command = "pytest {project}/tests"
test-requires = "pytest"
test-skip = "*-musllinux*"
environment = {CFLAGS = "$CFLAGS -DA"}
manylinux-x86_64-image = "manylinux2014"
[tool.cibuildwheel.macos]
archs = ["universal2"]
environment = "MACOSX_DEPLOYMENT_TARGET=14.0"
[[tool.cibuildwheel.overrides]]
select = "*-manylinux*"
inherit.test-requires = "append"
test-requires = ["numpy"]
"""


def test_cibuildwheel_s_options_are_carried_over(tmp_path):
    files = {
        **SETUPTOOLS,
        "pyproject.toml": SETUPTOOLS["pyproject.toml"] + CIBUILDWHEEL,
        "tests/test_it.py": "",
    }
    commit_all(write_files(tmp_path, files))
    nativeship("init", cwd=tmp_path)
    plan = load_plan(tmp_path)
    tags = [
        "manylinux_2_17_x86_64",
        "manylinux_2_28_aarch64",
        "musllinux_1_2_x86_64",
        "macosx_14_0_universal2",
    ]
    assert {file.name for file in plan.files if not file.is_companion} == {
        *(f"demo-1.0.0-{python}-{python}-{tag}.whl" for python in ("cp311", "cp312") for tag in tags),
        *(f"demo-1.0.0-cp312-cp312-{tag}.whl" for tag in ("win_amd64", "win32")),
        "demo-1.0.0.tar.gz",
    }
    settings = {variant.id: variant.settings for variant in plan.variants}
    linux = settings["cpu-linux-x86_64"]
    assert (linux.test, linux.env) == (("pytest", "${NATIVESHIP_ROOT}/tests"), {"CFLAGS": "-DA"})
    assert linux.specific["test_requires"] == ("pytest", "numpy")
    assert not settings["cpu-linux-x86_64-musl"].test


def test_cibuildwheel_s_variables_come_before_its_table(tmp_path):
    write_files(tmp_path, {"pyproject.toml": SETUPTOOLS["pyproject.toml"] + CIBUILDWHEEL})
    env = {"CIBW_BUILD": "cp313-manylinux*", "CIBW_ARCHS_LINUX": "aarch64 s390x"}
    place = {"folder": ".", "platform": "linux", "machine_arch": "x86_64"}
    targets = CibuildwheelRun(project=PythonProject(tmp_path, "."), env=env, **place).targets()
    assert [(each["arch"], each["python"], "command" in each) for each in targets] == [
        ("aarch64", ["cp313"], False),
        ("s390x", ["cp313"], True),
    ]


@pytest.mark.parametrize("call", ["setup({})", "more = dict({})\nsetup(**more)"])
def test_a_setup_py_alone_gives_wheels_and_an_sdist(tmp_path, call):
    files = {
        **MODULE,
        "setup.py": call.format("name='Demo', version=read(), ext_modules=[], python_requires='>=3.15'"),
    }
    commit_all(write_files(tmp_path, files))
    nativeship("init", cwd=tmp_path)
    plan = load_plan(tmp_path)
    assert {package.type for package in plan.spec.packages.values()} == {"wheel", "sdist"}
    assert "demo-2.1-cp315-cp315-win_amd64.whl" in {file.name for file in plan.files}
    assert {variant.os for variant in plan.variants} == {"linux", "macos", "windows"}


@pytest.mark.parametrize(
    ("settings", "folder"),
    [
        ("", ".nativeship"),
        ("[tool.setuptools.packages.find]", ".nativeship"),
        ('[tool.setuptools]\npackages = ["demo"]', "packaging"),
    ],
)
def test_setuptools_finds_the_same_packages_after_init(tmp_path, settings, folder):
    files = {
        "pyproject.toml": pyproject("setuptools", "setuptools.build_meta", settings),
        "demo/__init__.py": "",
        "CMakeLists.txt": "project(demo C)\nadd_library(demo SHARED demo.c)\n",
    }
    commit_all(write_files(tmp_path, files))
    nativeship("init", cwd=tmp_path)
    assert f"$schema={folder}/matrix.schema.json" in (tmp_path / "matrix.yaml").read_text()
    assert f" {folder}/requirements/build.txt" in (tmp_path / ".github/workflows/nativeship.yml").read_text()
    assert f"/{folder}/keep_flags.cmake" in (tmp_path / folder / "CMakePresets.json").read_text()
    assert (tmp_path / load_plan(tmp_path).spec.tool).is_file()
    run(
        sys.executable,
        "-c",
        "from setuptools import build_meta; build_meta.build_wheel('.out')",
        cwd=tmp_path,
    )
    with zipfile.ZipFile(tmp_path / ".out/demo-1.0.0-py3-none-any.whl") as wheel:
        assert wheel.read("demo-1.0.0.dist-info/top_level.txt").split() == [b"demo"]


def test_generated_files_move_out_of_setuptools_way_and_stay_there(tmp_path):
    spec = "project: {name: demo, version: 1.0.0}\ntool: tools/n\ntargets: {os: linux, arch: x86_64}"
    nativeship("generate", cwd=write_files(tmp_path, {"matrix.yaml": spec}))
    before = {path.name for path in (tmp_path / "packaging").rglob("*")}
    for settings in ("", '[tool.setuptools]\npackages = ["demo"]'):
        write_files(tmp_path, {"pyproject.toml": pyproject("setuptools", "setuptools.build_meta", settings)})
        nativeship("generate", cwd=tmp_path)
        assert {path.name for path in (tmp_path / ".nativeship").rglob("*")} == before
        assert not (tmp_path / "packaging").exists()
