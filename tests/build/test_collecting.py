"""Which files ship, under which names."""

import os
import shutil

import pytest

from tests.support.builds import (
    HOST,
    HOST_TARGET,
    LIBRARY,
    build,
    build_errors,
    call,
    dynamic,
    on_x86_linux,
    project,
    shipped,
)
from tests.support.tools import run, write_files

pytestmark = on_x86_linux
OUT = f"dist/variants/{HOST}"
SEVERAL = (
    LIBRARY
    + """
add_library(zbase SHARED base.c)
set_target_properties(zbase PROPERTIES VERSION 1.2.3 SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY deep/down)
target_link_libraries(demo zbase)
add_library(plugin MODULE base.c)
add_dependencies(demo plugin)
add_library(unused SHARED base.c)
add_library(archive STATIC base.c)
add_executable(tool tool.c)
target_link_libraries(tool demo)
install(TARGETS demo)
file(WRITE ${CMAKE_BINARY_DIR}/data/kernels.txt kernels)
"""
)
SOURCES = {
    "base.c": "static __attribute__((noinline)) int hidden(int n) { return n * n; }\n"
    "int base(int n) { return hidden(n); }\n",
    "demo.c": "int base(int); int demo(void) { return base(3); }\n",
    "tool.c": "int demo(void); int main(void) { return demo(); }\n",
}


def test_libraries_ship_with_what_they_need_and_find_each_other(tmp_path):
    spec = "build: {libraries: [demo], files: [tool, '{build}/data/*.txt']}\n" + HOST_TARGET
    root = project(tmp_path / "a [1]", spec, SEVERAL, SOURCES)
    write_files(root, {f"{OUT}/stale.so": "old", "dist/notes.txt": "mine"})
    build(root)
    assert shipped(root) == ["libzbase.so.1", "libdemo.so", "libplugin.so", "kernels.txt", "tool"]
    assert (root / "dist/notes.txt").read_text() == "mine"

    moved = shutil.move(root / OUT, tmp_path / "moved")
    shutil.rmtree(root / "dist/build")
    assert dynamic(moved / "libdemo.so", "RUNPATH") == ["$ORIGIN"]
    assert bytes(root) not in (moved / "libdemo.so").read_bytes()
    assert call(moved / "libdemo.so", "lib.demo()") == "9"
    run(moved / "tool", expect=9)
    assert not os.access(moved / "kernels.txt", os.X_OK)
    assert b"hidden" not in (moved / "libzbase.so.1").read_bytes()
    assert b"hidden" in (root / f"dist/symbols/{HOST}/libzbase.so.1").read_bytes()


@pytest.mark.parametrize(("installed_path", "is_edited"), [("$ORIGIN", False), ("/opt/demo/lib", True)])
def test_the_linker_gives_the_search_path_and_the_project_still_installs(tmp_path, installed_path, is_edited):
    cmake = f"""
        add_library(demo SHARED demo.c)
        add_library(base SHARED base.c)
        target_link_libraries(demo base)
        set_target_properties(demo PROPERTIES INSTALL_RPATH {installed_path})
        install(TARGETS demo base)
    """
    root = project(tmp_path / "a b", HOST_TARGET, cmake, SOURCES)
    assert ("patchelf" in build(root, "--verbose").stderr) == is_edited
    assert dynamic(root / OUT / "libdemo.so", "RUNPATH") == ["$ORIGIN"]
    assert call(root / OUT / "libdemo.so", "lib.demo()") == "9"
    run("cmake", "--install", f"dist/build/{HOST}", "--prefix", tmp_path / "usr", cwd=root)
    assert dynamic(*tmp_path.glob("usr/*/libdemo.so"), "RUNPATH") == [installed_path]


@pytest.mark.parametrize(("flag", "runs_strip"), [("-s", False), ("-g", True)])
def test_a_library_that_the_linker_stripped_is_left_alone(tmp_path, flag, runs_strip):
    strip = write_files(tmp_path, {"strip": '#!/bin/sh\ntouch "$0.ran"\n'}) / "strip"
    strip.chmod(0o755)
    build(
        project(tmp_path, f"{HOST_TARGET}build: {{ldflags: [{flag}], defines: {{CMAKE_STRIP: '{strip}'}}}}")
    )
    assert (tmp_path / "strip.ran").exists() == runs_strip


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("{}", ["libdemo.so", "libplugin.so", "libunused.so", "libzbase.so.1"]),
        ("{cmake-targets: [zbase]}", ["libzbase.so.1"]),
        ("{libraries: ['un*', libzbase.so]}", ["libunused.so", "libzbase.so.1"]),
        ("{libraries: [demo], external: [zbase]}", ["libdemo.so", "libplugin.so"]),
    ],
)
def test_settings_choose_the_libraries(tmp_path, settings, expected):
    build(project(tmp_path, f"build: {settings}\n{HOST_TARGET}", SEVERAL, SOURCES))
    assert sorted(shipped(tmp_path)) == expected


def test_only_the_libraries_are_compiled_and_no_earlier_one_lingers(tmp_path):
    cmake = LIBRARY + "add_library(extra SHARED EXCLUDE_FROM_ALL demo.c)\n"
    root = project(tmp_path, f"build: {{libraries: [extra]}}\n{HOST_TARGET}", cmake)
    assert "libdemo" not in build(root, "-v").stderr
    assert shipped(root) == ["libextra.so"]
    build(project(root, HOST_TARGET, cmake))
    assert shipped(root) == ["libdemo.so"]


def test_variants_that_link_into_the_source_tree_each_get_their_own_file(tmp_path):
    cmake = "set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/lib)\n" + LIBRARY
    spec = "targets: [{os: linux, arch: x86_64, axes: {n: [1, 2]}, cflags: ['-DN={n}']}]"
    root = project(tmp_path, spec, cmake, {"demo.c": "int demo(void) { return N; }"})
    build(root)
    build(root, "--only", "*-n1")
    assert call(root / f"{OUT}-n1/libdemo.so", "lib.demo()") == "1"


def test_declared_libraries_and_files_must_exist(tmp_path):
    root = project(tmp_path, f"build: {{libraries: [archive, dem0]}}\n{HOST_TARGET}", SEVERAL, SOURCES)
    static, misspelt = build_errors(root)
    assert static["rule"] == misspelt["rule"] == "missing-library"
    assert "BUILD_SHARED_LIBS" in static["help"]
    assert "demo" in misspelt["help"]
    project(root, f"build: {{files: ['*.metallib']}}\n{HOST_TARGET}", SEVERAL, SOURCES)
    assert [error["rule"] for error in build_errors(root)] == ["missing-file"]


def test_a_project_of_static_libraries_is_told_what_to_change(tmp_path):
    [error] = build_errors(project(tmp_path, HOST_TARGET, "add_library(demo demo.c)"))
    assert "BUILD_SHARED_LIBS" in error["help"]


def test_two_files_cannot_share_a_name(tmp_path):
    cmake = LIBRARY + "file(WRITE ${CMAKE_BINARY_DIR}/a/x.txt 1)\nfile(WRITE ${CMAKE_BINARY_DIR}/b/x.txt 2)\n"
    root = project(tmp_path, f"build: {{files: ['*/x.txt']}}\n{HOST_TARGET}", cmake)
    assert [error["rule"] for error in build_errors(root)] == ["file-conflict"]


def test_the_compilers_openmp_library_ships(tmp_path):
    cmake = LIBRARY + "find_package(OpenMP REQUIRED)\ntarget_link_libraries(demo OpenMP::OpenMP_C)\n"
    source = "int omp_get_max_threads(void); int demo(void) { return omp_get_max_threads(); }"
    build(project(tmp_path, HOST_TARGET, cmake, {"demo.c": source}))
    assert shipped(tmp_path) == ["libgomp.so.1", "libdemo.so"]


def test_a_command_leaves_its_files_in_out(tmp_path):
    script = """
        cc $NATIVESHIP_CFLAGS -shared -fPIC base.c -Wl,-soname,libx.so.1 -o "$1/libx.so.1.0.0"
        ln -s libx.so.1.0.0 "$1/libx.so.1"; ln -s "$1/libx.so.1" "$1/libx.so"
        cc -shared -fPIC demo.c -L"$1" -lx -Wl,-rpath,"$1" -o "$1/libdemo.so"
        mkdir "$1/share"; echo notes > "$1/share/notes.txt"
    """
    spec = "build: {command: [sh, -e, make.sh, '{out}'], libraries: [demo, x]}\n" + HOST_TARGET
    root = project(tmp_path / "with space", spec, files={**SOURCES, "make.sh": script})
    build(root)
    assert shipped(root) == ["libx.so.1", "libdemo.so", "share/notes.txt"]
    assert call(shutil.move(root / OUT, tmp_path / "moved") / "libdemo.so", "lib.demo()") == "9"


@pytest.mark.parametrize(
    ("command", "rule"), [("['true']", "missing-library"), ("[no-such]", "build-failed")]
)
def test_a_command_that_yields_nothing_fails(tmp_path, command, rule):
    root = project(tmp_path, f"build: {{command: {command}, libraries: [demo]}}\n{HOST_TARGET}")
    assert [error["rule"] for error in build_errors(root)] == [rule]


@pytest.mark.parametrize(("flag", "warned"), [("", True), ("-Wl,-rpath,\\$ORIGIN", False)])
def test_a_commands_library_is_told_to_look_beside_itself(tmp_path, flag, warned):
    script = (
        'cc -shared demo.c -o "$1/libdep.so"\n'
        f'cc -shared demo.c -Wl,--no-as-needed -L"$1" -ldep {flag} -o "$1/libdemo.so"\n'
    )
    project(
        tmp_path, f"build: {{command: [sh, make.sh, '{{out}}']}}\n{HOST_TARGET}", files={"make.sh": script}
    )
    assert ("warning[no-rpath]" in build(tmp_path).stderr) == warned
