"""Libraries of two packages or variants never take each other's place in a process."""

import sys
import zipfile

import pytest

from nativeship.formats.binaries import read_binaries
from tests.support.builds import HOST, HOST_TARGET, build, dynamic, on_x86_linux, project, shipped
from tests.support.tools import nativeship, need, run

pytestmark = on_x86_linux

CMAKE = """
add_library(core SHARED core.c)
set_target_properties(core PROPERTIES SOVERSION 1)
add_library(plugin MODULE demo.c)
add_library(demo SHARED demo.c)
target_link_libraries(demo core)
target_link_libraries(plugin core)
add_dependencies(demo plugin)
add_executable(check check.c)
target_link_libraries(check demo core)
"""
FILES = {
    "core.c": "static int calls;\nint core(void) { return VALUE + calls++; }",
    "demo.c": "int core(void);\nint demo(void) { return core(); }",
    # It fails if the program and the library each have a copy of core.
    "check.c": "int core(), demo();\nint main() { int first = core(); return demo() != first + 1; }",
}
WHEEL = "py: {type: wheel}"


def built(root, packages=WHEEL, value=1, libraries="demo", target=HOST_TARGET, test="[]"):
    settings = f"build: {{libraries: [{libraries}], cflags: -DVALUE={value}, test: {test}}}\n"
    build(project(root, f"{settings}{target}packages: {{{packages}}}", CMAKE, FILES))
    return root


def test_two_packages_each_use_their_own_copy(tmp_path):
    roots = [built(tmp_path / str(value), value=value, test="['{build}/check']") for value in (10, 20)]
    script = "import ctypes, sys; print(*(ctypes.CDLL(path).demo() for path in sys.argv[1:]))"
    paths = [root / f"dist/variants/{HOST}/libdemo.so" for root in roots]
    assert run(sys.executable, "-c", script, *paths).stdout == "10 20\n"
    core, *public = shipped(roots[0])
    assert public == ["libdemo.so", "libplugin.so"]
    assert core.startswith("libcore-") and dynamic(paths[0].with_name(core), "SONAME") == [core]
    assert core in dynamic(paths[0].with_name("libplugin.so"), "NEEDED")


def test_a_library_that_the_spec_names_keeps_its_name(tmp_path):
    assert "libcore.so.1" in shipped(built(tmp_path, libraries="demo, core"))


def test_an_archive_keeps_every_name_beside_a_wheel_that_does_not(tmp_path):
    root = built(tmp_path, f"{WHEEL}, z: {{type: archive}}", test="['{build}/check']")
    nativeship("package", cwd=root)
    wheel, archive = (
        zipfile.ZipFile(*root.glob(f"dist/packages/*.{end}")).namelist() for end in ("whl", "zip")
    )
    assert "libcore.so.1" in archive
    assert [name for name in wheel if "libcore" in name and "libcore-" not in name] == []
    assert any("libcore-" in name for name in wheel)


def test_windows_libraries_are_renamed_too(tmp_path):
    need("x86_64-w64-mingw32-gcc")
    root = built(tmp_path, target="targets: {os: windows, arch: x86_64, toolchain: cross}\n")
    core = shipped(root, "cpu-windows-x86_64")[0]
    assert core.startswith("core-")
    assert core in read_binaries(root / "dist/variants/cpu-windows-x86_64/demo.dll")[0].needed


@pytest.mark.slow
def test_macos_libraries_that_are_found_by_name_are_renamed_too(tmp_path):
    need("llvm-strip")
    script = """
        $CC -shared -DVALUE=1 core.c -o "$1/libcore.dylib" -Wl,-install_name,@rpath/libcore.dylib $ROOM
        $CC -shared demo.c -o "$1/libdemo.dylib" -L"$1" -lcore -Wl,-rpath,@loader_path $ROOM
    """.replace("$ROOM", "-Wl,-headerpad_max_install_names")
    spec = f"""
        build: {{command: [sh, -e, make.sh, '{{out}}'], libraries: demo}}
        targets: {{os: macos, arch: aarch64, toolchain: zig}}
        packages: {{{WHEEL}}}
    """
    build(project(tmp_path, spec, files={**FILES, "make.sh": script}))
    folder = tmp_path / "dist/variants/cpu-macos-aarch64"
    core = shipped(tmp_path, folder.name)[0]
    assert core.startswith("libcore-")
    assert f"@loader_path/{core}" in read_binaries(folder / "libdemo.dylib")[0].needed


@pytest.mark.parametrize("has_loader", [True, False])
def test_a_jar_that_the_projects_own_code_extracts_keeps_its_names(tmp_path, has_loader):
    jar = f"java: {{type: jar, coordinates: 'org.example:demo', loader: {str(has_loader).lower()}}}"
    assert ("libcore.so.1" in shipped(built(tmp_path, jar))) != has_loader
