"""What an sdist holds, and when it is refused."""

import sys
import tarfile

import pytest

from nativeship.core.findings import Failure
from nativeship.package.make import make_packages
from tests.support.packages import PYTHON, built_project, invented
from tests.support.tools import commit_all, need, run, write_files
from tests.support.wheels import installed, pyproject

BODY = """
build: {defines: {SUM: 42}, libraries: demo}
targets: {os: android, abi: [arm64-v8a, x86_64]}
packages: {wheels: {type: wheel, from: python/demo, loader: true, sdist: true}}
"""
SOURCES = {
    **PYTHON,
    ".gitignore": "/dist/\n*.key\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\n"
    "add_library(demo SHARED demo.c)\n"
    "set_target_properties(demo PROPERTIES VERSION 1.2.3 SOVERSION 1)\n"
    "target_compile_definitions(demo PRIVATE SUM=${SUM})\n",
    "demo.c": "int demo_sum(void) { return SUM; }\n",
}


def sdist_of(root, files=SOURCES, body=BODY, build=invented, commit=True):
    plan = built_project(root, body, files, build)
    if commit:
        commit_all(root)
    packed = make_packages(plan, root)
    return root / "dist/packages/demo-1.0.0.tar.gz", [each.rule for each in packed.warnings]


def members(sdist):
    with tarfile.open(sdist) as tarball:
        return {each.name.partition("/")[2]: each for each in tarball}


def test_pip_builds_it_with_the_user_s_cmake_args(tmp_path):
    need("cmake", "make", "cc")
    sdist, _ = sdist_of(tmp_path / "project")
    run(sys.executable, "-m", "twine", "check", "--strict", sdist)
    installed(tmp_path / "venv", "--no-index", sdist, pip=True, env={"CMAKE_ARGS": "-DSUM=7"})
    assert run(tmp_path / "venv/bin/python", "-m", "demo").stdout == "source 7\n"
    assert [path.name for path in tmp_path.glob("venv/**/libdemo*")] == ["libdemo.so.1"]


def test_it_keeps_links_and_leaves_out_what_git_would(tmp_path):
    files = {
        **SOURCES,
        "a.key": "",
        "docs/big.txt": "",
        "notes.txt": "",
        ".gitattributes": "docs/ export-ignore\n*.txt export-ignore\nCMakeLists.txt -export-ignore\n",
        "docs/a.md": "",
    }
    (tmp_path / "alias.c").symlink_to("demo.c")
    (tmp_path / "py").symlink_to("python")
    found = members(sdist_of(tmp_path, files)[0])
    assert (found["alias.c"].linkname, found["py"].linkname) == ("demo.c", "python")
    assert found.keys().isdisjoint({"a.key", "docs/big.txt", "docs/a.md", "notes.txt"})
    assert "CMakeLists.txt" in found


def test_a_link_that_leads_out_is_refused(tmp_path):
    (tmp_path / "hosts").symlink_to("../hosts")
    with pytest.raises(Failure, match="hosts links to"):
        sdist_of(tmp_path)


def test_an_lfs_pointer_is_refused(tmp_path):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 5\n"
    with pytest.raises(Failure, match="Git LFS pointer"):
        sdist_of(tmp_path, {**SOURCES, "weights.bin": pointer})


def test_it_needs_git(tmp_path):
    with pytest.raises(Failure, match="outside a git repository"):
        sdist_of(tmp_path, commit=False)


def test_a_submodule_must_be_checked_out(tmp_path):
    commit_all(write_files(tmp_path / "inner", {"inner.c": ""}))
    commit_all(root := write_files(tmp_path / "project", SOURCES))
    run("git", "-c", "protocol.file.allow=always", "submodule", "add", "-q", "../inner", "vendor", cwd=root)
    assert "vendor/inner.c" in members(sdist_of(root)[0])
    run("git", "submodule", "deinit", "-f", "vendor", cwd=root)
    with pytest.raises(Failure, match="vendor: the submodule is not checked out"):
        sdist_of(root)


def test_one_that_pip_could_not_install_is_refused(tmp_path):
    def program(variant, folder):
        return [path.name for path in write_files(folder, {"tool": "a program"}).glob("tool")]

    with pytest.raises(Failure, match="pip could not build tool"):
        sdist_of(tmp_path, build=program)


@pytest.mark.slow
@pytest.mark.parametrize("installs", [True, False])
def test_it_is_the_project_s_own_if_that_would_hold_the_library(tmp_path, installs):
    need("cmake", "cc")
    files = {
        **SOURCES,
        "pyproject.toml": pyproject("scikit-build-core", "scikit_build_core.build"),
        "python/demo/__init__.py": "import ctypes\nlib = ctypes.CDLL(f'{__path__[0]}/lib/libdemo.so.1')\n",
        "CMakeLists.txt": SOURCES["CMakeLists.txt"]
        + "install(TARGETS demo DESTINATION demo/lib)\n" * installs,
    }
    body = BODY.replace("python/demo, loader: true", "pyproject.toml, path: demo/lib")
    sdist, warnings = sdist_of(tmp_path / "project", files, body)
    assert ("_nativeship/backend.py" in members(sdist), "sdist-backend" in warnings) == (not installs,) * 2
    assert installed(tmp_path / "venv", sdist, env={"CMAKE_ARGS": "-DSUM=7"})("demo.lib.demo_sum()") == "7"


def test_the_project_s_own_is_refused_if_its_code_needs_the_loader(tmp_path):
    with pytest.raises(Failure, match="does not add the loader"):
        sdist_of(tmp_path, body=BODY.replace(", sdist: true}", "}, source: {type: sdist}"))
