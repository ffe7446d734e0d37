"""The folder that a library is built in leaves no trace in it."""

import re

import pytest

from tests.support.builds import HOST, HOST_TARGET, build, call, dynamic, on_x86_linux, project, shipped
from tests.support.tools import commit_all, need, run

pytestmark = on_x86_linux

CMAKE = """
add_subdirectory(base)
add_library(demo SHARED demo.c)
target_link_libraries(demo base)
add_executable(where where.c)
"""
FILES = {
    "base/CMakeLists.txt": "enable_language(CXX)\nadd_library(base SHARED base.cpp)",
    "base/base.cpp": 'extern "C" const char *base() { return __FILE__; }',
    "demo.c": "const char *base(void); const char *demo(void) { return base() ? __FILE__ : 0; }",
    "where.c": "int puts(const char *); int main(void) { puts(__FILE__); }",
}


def built(root, settings="", env=None):
    commit_all(project(root, f"{HOST_TARGET}build: {{{settings}}}", CMAKE, FILES))
    build(root, env=env)
    return root / "dist/variants" / HOST


@pytest.mark.parametrize(("cc", "cxx"), [("gcc", "g++"), ("clang", "clang++")])
def test_two_folders_give_the_same_bytes(tmp_path, cc, cxx):
    need(cc, cxx)
    settings = f"cflags: -g, env: {{CC: {cc}, CXX: {cxx}}}, inputs: ['*.c', CMakeLists.txt, base]"
    one, other = (built(tmp_path / name, settings) for name in ("a", "mit Lücke, (länger)"))
    assert shipped(tmp_path / "a") == ["libbase.so", "libdemo.so"]
    for name in ("libbase.so", "libdemo.so"):
        assert (one / name).read_bytes() == (other / name).read_bytes()
    assert dynamic(other / "libdemo.so", "RUNPATH") == ["$ORIGIN"]
    assert call(other / "libdemo.so", "text(lib.demo), text(lib.base)") == "./demo.c ./base/base.cpp"


def test_programs_keep_the_path(tmp_path):
    built(tmp_path)
    assert run(tmp_path / "dist/build" / HOST / "where").stdout == f"{tmp_path}/where.c\n"


@pytest.mark.parametrize(("folder", "settings"), [("a", "cflags: -ffile-prefix-map=/=/"), ("a=b", "")])
def test_where_the_path_is_not_mapped(tmp_path, folder, settings):
    library = built(tmp_path / folder, settings) / "libdemo.so"
    assert call(library, "text(lib.demo)") == f"{tmp_path / folder}/demo.c"


def test_ccache_still_hits(tmp_path):
    need("ccache")
    root, cache = tmp_path / "a b", {"CCACHE_DIR": tmp_path / "cache"}
    built(root, "cflags: -g", cache)
    run("git", "clean", "-fdxq", cwd=root)
    run("ccache", "--zero-stats", env=cache)
    build(root, env=cache)
    hits = re.findall(r"_cache_hit\t(\d+)", run("ccache", "--print-stats", env=cache).stdout)
    assert sum(map(int, hits)) == len(["base.cpp", "demo.c", "where.c"])
