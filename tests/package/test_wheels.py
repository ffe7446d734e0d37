import sys
import tarfile

import pytest
from packaging.metadata import Metadata

from nativeship.core.findings import Failure
from nativeship.package.make import make_packages
from tests.support.packages import PYTHON, built_project, compiled, packaged, unzipped
from tests.support.tools import commit_all, nativeship, need, run, write_files

FAMILY = """
targets:
  - {os: linux, arch: x86_64, march: [baseline, x86-64-v2]}
  - {os: linux, arch: x86_64, backend: opencl}
packages:
  base: {type: wheel, from: python/demo, loader: true, variants: {backend: cpu, march: baseline}}
  newer: {type: wheel, distribution: demo-v2, variants: {march: x86-64-v2}}
  gpu: {type: wheel, distribution: "demo-{backend}", variants: {backend: opencl}}
"""
FROM_PYPROJECT = """
targets: {os: linux, arch: x86_64}
packages: {wheels: {type: wheel, from: py/pyproject.toml, loader: true}}
"""
PYPROJECT = """
[project]
name = "demo"
dynamic = ["version"]
readme = "README.md"
requires-python = ">=3.10"
dependencies = ["numpy>=2"]
optional-dependencies = {plot = ["matplotlib"]}
classifiers = ["Topic :: Utilities", "License :: OSI Approved :: MIT License"]
scripts = {demo = "other:main"}
urls = {Homepage = "https://example.com", Docs = "https://example.com/docs"}
"""
PROJECT = {
    "py/pyproject.toml": PYPROJECT,
    "py/README.md": "# Démo\n",
    "py/src/other/__init__.py": "",
    "py/src/other/data/table.txt": "1",
    "py/src/other/__pycache__/old.pyc": "",
    "py/tests/__init__.py": "",
}
LINUX_WHEEL = "demo-1.0.0-py3-none-manylinux_2_28_x86_64.whl"


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    return packaged(tmp_path_factory.mktemp("family"), FAMILY, PYTHON, compiled)


def environment(folder):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    return folder / "bin" / "python"


def installed(site):
    return {
        path: path.read_bytes()
        for path in site.rglob("demo*/**/*")
        if path.is_file() and path.suffix != ".pyc"
    }


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_add_ons_come_and_go_beside_the_base(tmp_path, family, installer):
    python = environment(tmp_path)

    def pip(verb, *arguments):
        if installer == "uv":
            return run(need("uv"), "pip", verb, "--no-cache", "--python", python, *arguments)
        return run(
            sys.executable, "-m", "pip", "--python", python, verb, *["-y"] * (verb == "uninstall"), *arguments
        )

    pip("install", "--no-index", "--find-links", family, "demo")
    assert run(python, "-m", "demo").stdout == "cpu-linux-x86_64 42\n"
    before = installed(tmp_path)
    pip("install", "--no-index", "--find-links", family, "demo-v2")
    assert run(python, "-m", "demo").stdout == "cpu-linux-x86_64-x86-64-v2 42\n"
    pip("uninstall", "demo-v2")
    assert installed(tmp_path) == before
    assert run(python, "-m", "demo").stdout == "cpu-linux-x86_64 42\n"


def test_the_base_s_loader_finds_an_add_on_that_has_a_loader_too(tmp_path):
    folder = packaged(tmp_path, FAMILY.replace("demo-v2,", "demo-v2, loader: true,"), PYTHON, compiled)
    for wheel in folder.glob("demo*.whl"):
        write_files(tmp_path / "site", {} if "opencl" in wheel.name else unzipped(wheel))
    assert (
        run(sys.executable, "-m", "demo", cwd=tmp_path / "site").stdout == "cpu-linux-x86_64-x86-64-v2 42\n"
    )
    alone = "import demo_v2; print(demo_v2.load().demo_sum())"
    assert run(sys.executable, "-c", alone, cwd=tmp_path / "site").stdout == "42\n"


def test_the_checkers_accept_the_wheels(tmp_path, family):
    run(sys.executable, "-m", "twine", "check", "--strict", *family.glob("*.whl"))
    run(sys.executable, "-m", "wheel", "unpack", family / LINUX_WHEEL, "-d", tmp_path)
    report = " ".join(run(need("auditwheel"), "show", family / LINUX_WHEEL).stdout.split())
    assert 'consistent with the following platform tag: "manylinux_' in report


def test_pip_picks_the_android_wheel(tmp_path):
    body = "targets: {os: android, abi: [arm64-v8a, x86_64], api: 28}\npackages: {wheels: {type: wheel}}"
    options = [
        "--no-index",
        "--find-links",
        packaged(tmp_path, body),
        "--only-binary=:all:",
        "-d",
        tmp_path / "got",
    ]
    run(
        need("uv"),
        "tool",
        "run",
        "pip@25.2",
        "download",
        *options,
        "--platform",
        "android_28_arm64_v8a",
        "demo",
    )
    assert [path.name for path in (tmp_path / "got").iterdir()] == [
        "demo-1.0.0-py3-none-android_28_arm64_v8a.whl"
    ]


def test_a_wheel_ships_the_generated_descriptors(family):
    root = family.parents[1]
    nativeship("generate", cwd=root)
    wheel, generated = unzipped(family / LINUX_WHEEL), root / "packaging/python/demo"
    loader = (generated / "native_loader.py").read_text().replace("{version}", "1.0.0")
    assert wheel["demo/native_loader.py"].decode() == loader
    _, metadata = (generated / "METADATA").read_text().replace("{version}", "1.0.0").split("\n", 1)
    assert wheel["demo-1.0.0.dist-info/METADATA"].decode().replace("License-File: LICENSE\n", "") == metadata


def test_a_pyproject_gives_its_packages_and_metadata(tmp_path):
    wheel = unzipped(packaged(tmp_path, FROM_PYPROJECT, PROJECT) / LINUX_WHEEL)
    code = {name for name in wheel if not name.startswith("demo")}
    assert code == {"other/__init__.py", "other/data/table.txt", "other/native_loader.py"}
    assert wheel["demo-1.0.0.dist-info/entry_points.txt"] == b"[console_scripts]\ndemo = other:main\n"
    metadata = Metadata.from_email(wheel["demo-1.0.0.dist-info/METADATA"])
    assert list(map(str, metadata.requires_dist)) == ["numpy>=2", 'matplotlib; extra == "plot"']
    assert (metadata.description, str(metadata.requires_python)) == ("# Démo\n", ">=3.10")
    assert metadata.project_urls == {
        "Homepage": "https://github.com/example/demo",
        "Docs": "https://example.com/docs",
    }
    assert metadata.classifiers[-1] == "Topic :: Utilities"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('[tool.scikit-build]\nwheel.packages = ["lib/mine"]', "mine/__init__.py"),
        ('[tool.setuptools]\npackage-dir = {"" = "lib"}', "mine/__init__.py"),
        (
            '[tool.setuptools]\npackages = ["renamed"]\npackage-dir = {renamed = "lib/mine"}',
            "renamed/__init__.py",
        ),
        ('[tool.setuptools]\npy-modules = ["single"]', "single.py"),
    ],
)
def test_a_pyproject_may_list_its_packages(tmp_path, table, expected):
    files = {
        **PROJECT,
        "py/pyproject.toml": PYPROJECT + table,
        "py/lib/mine/__init__.py": "",
        "py/single.py": "",
    }
    wheel = unzipped(packaged(tmp_path, FROM_PYPROJECT, files) / LINUX_WHEEL)
    assert expected in wheel
    assert "other/__init__.py" not in wheel


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Topic :: Utilities", "Environment :: GPU :: OpenCL", "knows no classifier"),
        ("numpy>=2", "numpy @ https://example.com/numpy.whl", "direct address"),
        ("numpy>=2", "numpy>>2", "invalid PEP 508"),
        ('dependencies = ["numpy>=2"]', "dependencies = 3", "invalid type"),
        ("README.md", "MISSING.md", "not found"),
        ("[project]", "[tool.poetry]", "no .project. table"),
    ],
)
def test_a_pyproject_that_would_give_a_bad_wheel(tmp_path, old, new, message):
    with pytest.raises(Failure, match=message):
        packaged(tmp_path, FROM_PYPROJECT, {**PROJECT, "py/pyproject.toml": PYPROJECT.replace(old, new)})


def test_a_leftover_library_among_the_sources_is_not_shipped(tmp_path):
    plan = built_project(tmp_path, FROM_PYPROJECT, {**PROJECT, "py/src/other/libdemo.so.1": "old"})
    assert [each.rule for each in make_packages(plan, tmp_path).warnings] == ["unaudited-binary"]
    assert "other/libdemo.so.1" not in unzipped(tmp_path / "dist/packages" / LINUX_WHEEL)


def test_extra_files_cannot_reach_into_another_distribution(tmp_path):
    body = FAMILY.replace("demo-v2,", "demo-v2, extra-files: {demo/__main__.py: LICENSE},")
    with pytest.raises(Failure, match=r"demo and demo-v2 all install demo/__main__\.py"):
        packaged(tmp_path, body, PYTHON)


@pytest.mark.parametrize("in_git", [True, False])
def test_pip_builds_the_sdist(tmp_path, in_git):
    need("cmake", "make", "cc")
    body = """
        build: {defines: {SUM: 42}, libraries: demo}
        targets: {os: android, abi: [arm64-v8a, x86_64]}
        packages: {wheels: {type: wheel, from: python/demo, loader: true, sdist: true}}
    """
    sources = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\n"
        "add_library(demo demo.c)\ntarget_compile_definitions(demo PRIVATE SUM=${SUM})\n",
        "demo.c": "int demo_sum(void) { return SUM; }\n",
    }
    write_files(tmp_path / "project", {**sources, **PYTHON})
    if in_git:
        commit_all(tmp_path / "project")
    sdist = packaged(tmp_path / "project", body, {"untracked.txt": "private"}) / "demo-1.0.0.tar.gz"
    with tarfile.open(sdist) as tarball:
        assert "demo-1.0.0/untracked.txt" not in tarball.getnames()
    run(sys.executable, "-m", "twine", "check", "--strict", sdist)
    python = environment(tmp_path / "environment")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-cache-dir", sdist)
    assert run(python, "-m", "demo").stdout == "source 42\n"
