"""OpenCL and Vulkan on the targets whose SDK has no library for them, and the runner's glslc."""

import os
import sys
from pathlib import Path

import pytest

from nativeship.backends import opencl, vulkan
from nativeship.backends.stub import stdcall_sources
from nativeship.ci.install import Installer
from nativeship.formats.binaries import read_binaries
from tests.support.builds import LIBRARY, build, on_x86_linux, project, shipped
from tests.support.plans import findings_of, plan_of
from tests.support.tools import need, run, write_files

pytestmark = on_x86_linux
HEADERS = Path("/usr/include")


@pytest.mark.parametrize(
    ("backend", "functions", "call"),
    [
        (opencl, lambda: opencl.declared_functions(HEADERS), "clBuildProgram(0, 0, 0, 0, 0, 0)"),
        (vulkan, lambda: vulkan.declared_functions(HEADERS, False), "vkBindBufferMemory(0, 0, 0, 0)"),
    ],
)
def test_a_32_bit_dll_links_against_the_stub_and_imports_the_plain_name(tmp_path, backend, functions, call):
    header = backend.BACKEND.main_header
    (tmp_path / "include").mkdir()
    for folder in ("CL", "vulkan", "vk_video"):
        (tmp_path / "include" / folder).symlink_to(HEADERS / folder)
    user = f"#include <{header}>\n__declspec(dllexport) int use(void) {{ return {call}; }}\n"
    # There is no Windows SDK here. These are the parts of it that the sources need.
    write_files(tmp_path, {"include/intrin.h": "", "crt.c": "int _fltused;"})
    write_files(tmp_path, {**stdcall_sources(header, functions()), "user.c": user})
    clang = [need("clang", "lld-link"), "--target=i686-pc-windows-msvc", "-ffreestanding", "-Iinclude"]
    clang += ["-mno-sse", "-fuse-ld=lld", "-shared", "-nostdlib", "-Wl,-noentry", "crt.c"]
    run(*clang, "stub.c", "-Wl,-def:stub.def", "-o", "driver.dll", cwd=tmp_path)
    run(*clang, "user.c", "driver.lib", "-o", "user.dll", cwd=tmp_path)
    imports = run(need("llvm-readobj"), "--coff-imports", "user.dll", cwd=tmp_path).stdout
    assert f"Symbol: {call.partition('(')[0]} " in imports


@pytest.mark.parametrize("backend", ["opencl", "vulkan"])
def test_32_bit_windows_is_refused_without_msvc(backend):
    spec = f"targets: {{os: windows, arch: x86, backend: {backend}, publish: false, toolchain: %s}}"
    assert "invalid-target" in [finding.rule for finding in findings_of(spec % "cross")]
    assert "invalid-target" not in [finding.rule for finding in findings_of(spec % "msvc")]


@pytest.mark.parametrize("backend", ["opencl", "vulkan"])
def test_msvc_links_arm64_against_our_library_and_not_the_sdks(backend):
    [variant] = plan_of(f"targets: {{os: windows, arch: aarch64, backend: {backend}}}").variants
    library = variant.builtin.cmake_variables(variant)[f"{variant.builtin.facts.title}_LIBRARY"]
    assert variant.sdk_dir in library


@pytest.mark.slow
def test_a_macos_build_names_the_vulkan_loader_by_rpath(tmp_path):
    need("glslc")
    cmake = LIBRARY + "find_package(Vulkan REQUIRED)\ntarget_link_libraries(demo Vulkan::Vulkan)\n"
    source = "#include <vulkan/vulkan.h>\nint demo(void) { return vkCreateInstance(0, 0, 0); }\n"
    spec = "targets: {os: macos, arch: aarch64, macos: 13, backend: vulkan, toolchain: zig}"
    build(project(tmp_path, spec, cmake, {"demo.c": source}))
    assert shipped(tmp_path, "vulkan-macos-aarch64") == ["libdemo.dylib"]
    [library] = read_binaries(tmp_path / "dist/variants/vulkan-macos-aarch64/libdemo.dylib")
    assert "@rpath/libvulkan.1.dylib" in library.needed
    assert {"/usr/local/lib", "/opt/homebrew/lib"} <= set(library.rpaths)


def test_the_short_paths_script_moves_an_external_project(tmp_path):
    need("glslc")
    cmake = LIBRARY + "add_subdirectory(deep/down)\n"
    inner = "include(ExternalProject)\n"
    inner += "ExternalProject_Add(tool SOURCE_DIR ${CMAKE_SOURCE_DIR} EXCLUDE_FROM_ALL ON)"
    defines = "{CMAKE_PROJECT_inner_INCLUDE: '{build}/nativeship/short_paths.cmake'}"
    spec = f"targets: {{os: linux, arch: x86_64, backend: vulkan, defines: {defines}}}"
    files = {"deep/down/CMakeLists.txt": f"project(inner C)\n{inner}", "demo.c": 'char a[] = "libvulkan";'}
    build(project(tmp_path, spec, cmake, files))
    assert (tmp_path / "dist/build/vulkan-linux-x86_64/ep/Build/tool").is_dir()


@pytest.mark.slow
def test_a_runner_gets_a_glslc_that_has_the_extensions_of_fast_shaders(tmp_path, monkeypatch):
    (write_files(tmp_path / "bin", {"apt-get": "#!/bin/sh\n"}) / "apt-get").chmod(0o755)
    monkeypatch.delenv("VULKAN_SDK", raising=False)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin{os.pathsep}{Path(sys.executable).parent}")
    for name, path in {"RUNNER_TEMP": "", "GITHUB_ENV": "env", "GITHUB_PATH": "path"}.items():
        monkeypatch.setenv(name, str(tmp_path / path))
    [variant] = plan_of("targets: {os: linux, arch: x86_64, backend: vulkan}").variants
    assert not list(Installer(variant, print).install("vulkan"))
    shader = "#version 460\n#extension GL_EXT_integer_dot_product : require\nvoid main() {}\n"
    glslc = Path((tmp_path / "path").read_text().strip(), "glslc")
    run(glslc, "a.comp", cwd=write_files(tmp_path, {"a.comp": shader}))
    assert (tmp_path / "vulkan/share/cmake/SPIRV-Headers").is_dir()
