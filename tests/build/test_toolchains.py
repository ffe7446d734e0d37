"""Cross compilers, zig and MSVC, and what a machine says of the variants that it cannot build."""

import io
import os

import pytest

from nativeship.formats.binaries import read_binaries
from nativeship.model.obstacle import Obstacle
from nativeship.toolchains import msvc
from nativeship.workspace.shell import LocalShell
from nativeship.workspace.workspace import Workspace
from tests.support.builds import HOST, LIBRARY, build, build_errors, on_x86_linux, project, shipped
from tests.support.plans import plan_of
from tests.support.tools import PYTHON_SHEBANG, need, write_files

pytestmark = on_x86_linux
CHECKED = LIBRARY + (
    "add_executable(check check.c)\ntarget_link_libraries(check demo)\n"
    "enable_testing()\nadd_test(NAME check COMMAND check)\n"
)
CHECK = {"check.c": "int demo(void); int main(void) { return demo() != 7; }"}


@pytest.mark.parametrize("test", ["['{build}/check']", "[ctest, --test-dir, '{build}', --no-tests=error]"])
def test_cross_builds_are_tested_under_qemu(tmp_path, test):
    need("aarch64-linux-gnu-gcc", "qemu-aarch64")
    spec = f"targets: [{{os: linux, arch: aarch64, toolchain: cross, test: {test}}}]"
    build(project(tmp_path, spec, CHECKED, CHECK))
    assert read_binaries(tmp_path / "dist/variants/cpu-linux-aarch64/libdemo.so")[0].arch == "aarch64"


def test_a_baseline_is_tested_on_a_baseline_cpu(tmp_path):
    need("aarch64-linux-gnu-gcc", "qemu-aarch64")
    spec = """
        build: {toolchain: cross, test: ['{build}/check']}
        targets: [{os: linux, arch: aarch64, march: [baseline, armv8.2-a+dotprod]}]
    """
    sdot = {"check.c": 'int main(void) { __asm__(".inst 0x4e809400"); return 0; }'}
    [error] = build_errors(project(tmp_path, spec, CHECKED, sdot))
    assert error["message"].startswith("cpu-linux-aarch64: test failed")
    assert shipped(tmp_path, "cpu-linux-aarch64-armv8_2-a-dotprod") == ["libdemo.so"]


def test_a_cross_built_program_links_through_to_opencl(tmp_path):
    need("aarch64-linux-gnu-gcc")
    source = "#include <CL/cl.h>\nint demo(void) { return clGetPlatformIDs(0, 0, 0); }\n"
    cmake = CHECKED + "target_link_libraries(demo PRIVATE OpenCL)\n"
    spec = "targets: [{os: linux, arch: aarch64, toolchain: cross, backend: opencl}]"
    build(project(tmp_path, spec, cmake, {**CHECK, "demo.c": source}))
    assert (
        "libOpenCL.so.1"
        in read_binaries(tmp_path / "dist/variants/opencl-linux-aarch64/libdemo.so")[0].needed
    )


def test_an_exported_target_may_name_the_staged_headers(tmp_path):
    cmake = LIBRARY + (
        "find_package(OpenCL REQUIRED)\ntarget_include_directories(demo PUBLIC ${OpenCL_INCLUDE_DIRS})\n"
        "target_link_libraries(demo OpenCL::OpenCL)\n"
        "install(TARGETS demo EXPORT demo)\ninstall(EXPORT demo DESTINATION cmake)\n"
    )
    source = "#include <CL/cl.h>\nint demo(void) { return clGetPlatformIDs(0, 0, 0); }\n"
    build(
        project(tmp_path, "targets: [{os: linux, arch: x86_64, backend: opencl}]", cmake, {"demo.c": source})
    )
    assert shipped(tmp_path, "opencl-linux-x86_64") == ["libdemo.so"]


def test_mingw_builds_a_dll_and_its_runtime_ships(tmp_path):
    need("x86_64-w64-mingw32-g++")
    source = '#include <stdexcept>\nvoid demo() { throw std::runtime_error("x"); }\n'
    spec, cmake = (
        "targets: [{os: windows, arch: x86_64, toolchain: cross}]",
        "add_library(demo SHARED demo.cpp)",
    )
    build(project(tmp_path, spec, cmake, {"demo.cpp": source}, "CXX"))
    assert shipped(tmp_path, "cpu-windows-x86_64") == ["libgcc_s_seh-1.dll", "libstdc++-6.dll", "demo.dll"]


@pytest.mark.slow
def test_zig_builds_for_other_systems(tmp_path):
    spec = """
        build: {toolchain: zig, libraries: [demo]}
        targets:
          - {os: linux, arch: x86_64, glibc: 2.17, march: x86-64-v3}
          - {os: linux, arch: aarch64, libc: musl, march: armv8.2-a+fp16}
          - {os: macos, arch: aarch64, macos: 13}
          - {os: windows, arch: x86_64}
    """
    cmake = LIBRARY + "add_library(base SHARED base.c)\ntarget_link_libraries(demo base)\n"
    cmake += "add_library(plugin MODULE base.c)\nif(APPLE)\nadd_dependencies(demo plugin)\nendif()\n"
    files = {
        "base.c": "int base(void) { return 7; }",
        "demo.c": "int base(void); int demo(void) { return base(); }",
    }
    build(project(tmp_path / "a b", spec, cmake, files), "--only", "*", timeout=1800)
    assert shipped(tmp_path / "a b", "cpu-windows-x86_64") == ["base.dll", "demo.dll"]
    assert shipped(tmp_path / "a b", "cpu-macos-aarch64") == [
        "libbase.dylib",
        "libdemo.dylib",
        "libplugin.so",
    ]
    [dylib] = read_binaries(tmp_path / "a b/dist/variants/cpu-macos-aarch64/libdemo.dylib")
    assert "@loader_path/libbase.dylib" in dylib.needed


def test_plain_build_names_what_it_leaves_out_and_only_insists(tmp_path):
    spec = "targets: [{os: [linux, macos, windows], arch: x86_64}, {os: android, abi: arm64-v8a}]"
    printed = build(project(tmp_path, spec)).stdout
    assert shipped(tmp_path) == ["libdemo.so"]
    for expected in ("cpu-macos-x86_64", "cpu-windows-x86_64", "cpu-android-aarch64", "sdkmanager", "zig"):
        assert expected in printed
    errors = build_errors(tmp_path, "--only", "*-macos-*", "--only", HOST)
    assert [(error["rule"], error["line"]) for error in errors] == [("cannot-build", 3)]


def test_prepare_is_not_sourced_unasked_for_a_variant_that_lacks_its_sdk(tmp_path):
    spec = """
        backends: {cuda: {cuda-version: 11.5, prepare: install.sh}}
        targets: [{os: linux, arch: x86_64, backend: [cpu, cuda]}]
    """
    root = project(tmp_path, spec, files={"install.sh": "touch installed"})
    assert "left out 1 variant: cuda-linux-x86_64" in build(root).stdout
    assert not (root / "installed").exists()
    build(root, "--only", "cuda-*", expect=1)
    assert (root / "installed").exists()


def test_building_nothing_is_a_failure(tmp_path):
    assert (
        build_errors(project(tmp_path, "targets: [{os: macos, arch: aarch64}]"))[0]["rule"] == "cannot-build"
    )


def test_a_command_is_tried_without_the_default_toolchain_only_if_it_is_named(tmp_path):
    need("clang", "ld.lld")
    spec = """
        targets:
          - {os: linux, arch: x86_64}
          - os: android
            abi: arm64-v8a
            command: [sh, -c, 'clang --target=aarch64-linux-android{api} -shared -nostdlib -fuse-ld=lld
              $NATIVESHIP_LDFLAGS -Wl,-soname,libdemo.so demo.c -o "{out}/libdemo.so"']
    """
    assert "left out 1 variant: cpu-android-aarch64" in build(project(tmp_path, spec)).stdout
    build(tmp_path, "--only", "*-android-*")
    assert shipped(tmp_path, "cpu-android-aarch64") == ["libdemo.so"]


@pytest.mark.parametrize(
    ("arch", "pair"), [("x86_64", "amd64"), ("x86", "amd64_x86"), ("aarch64", "amd64_arm64")]
)
def test_msvc_enters_the_developer_environment(tmp_path, monkeypatch, arch, pair):
    """vswhere and cmd are stand-ins."""
    printing = (
        "f'Path=C:\\\\Vïsual\\r\\nVCToolsInstallDir={sys.argv[5]} {sys.argv[6]}\\r\\n'.encode('utf-16-le')"
    )
    programs = {
        "vswhere": "#!/bin/sh\necho /Visual Studio\n",
        "cmd": f"{PYTHON_SHEBANG}\nimport sys\nsys.stdout.buffer.write({printing})\n",
    }
    for program in write_files(tmp_path, programs).iterdir():
        program.chmod(0o755)
    [variant] = plan_of(f"targets: [{{os: windows, arch: {arch}}}]").variants
    assert isinstance(msvc.TOOLCHAIN.locate(variant), Obstacle)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(msvc, "this_system", lambda: "windows")
    workspace = Workspace(tmp_path, variant, LocalShell(tmp_path), io.StringIO(), print)
    msvc.TOOLCHAIN.enter(workspace, msvc.TOOLCHAIN.locate(variant))
    assert workspace.environment["PATH"] == "C:\\Vïsual"
    assert (
        workspace.environment["VCTOOLSINSTALLDIR"]
        == f"/Visual Studio/VC/Auxiliary/Build/vcvarsall.bat {pair}"
    )
