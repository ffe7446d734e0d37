"""Android builds, with the stand-in NDK."""

import re
import shutil
import struct

import pytest

from tests.support.builds import (
    LIBRARY,
    build,
    build_errors,
    copy_of_demo,
    dynamic,
    on_x86_linux,
    project,
    shipped,
)
from tests.support.ndk import ndk_environment
from tests.support.tools import need, run, write_files

pytestmark = on_x86_linux
ARM64 = "cpu-android-aarch64"
TARGET = "targets: [{os: android, abi: arm64-v8a, api: 28}]\n"
# All that the NDK documents is where this file is, and which variables it takes.
SPARSE_TOOLCHAIN = """
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_FLAGS "--target=aarch64-linux-android28 -ffreestanding" CACHE STRING "")
string(APPEND CMAKE_SHARED_LINKER_FLAGS_INIT " -nostdlib -fuse-ld=lld -Wl,-z,max-page-size=4096")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
"""


def alignments(library):
    return set(re.findall(r"LOAD .* (0x\w+)$", run("readelf", "-lW", library).stdout, re.MULTILINE))


def ndk_of_version(folder, version):
    shutil.copytree(ndk_environment()["ANDROID_NDK_HOME"], folder, symlinks=True)
    return write_files(folder, {"source.properties": f"Pkg.Desc = Android NDK\nPkg.Revision = {version}\n"})


def test_every_abi_builds_for_its_api_and_64_bits_get_16_kb_pages(tmp_path):
    spec = "targets: [{os: android, abi: [arm64-v8a, armeabi-v7a, x86, x86_64], api: 26}]"
    build(project(tmp_path, spec), env=ndk_environment())
    for arch, alignment in {
        "aarch64": "0x4000",
        "x86_64": "0x4000",
        "arm": "0x1000",
        "x86": "0x1000",
    }.items():
        library = tmp_path / f"dist/variants/cpu-android-{arch}/libdemo.so"
        assert alignments(library) == {alignment}
        assert b"Android\0" + struct.pack("<I", 26) in library.read_bytes()
        assert ".debug_info" not in run("readelf", "-S", library).stdout


@pytest.mark.parametrize("sparse", [False, True])
def test_the_gpu_library_is_needed_and_not_shipped(tmp_path, sparse):
    need("glslc", "clang")
    ndk = write_files(tmp_path / "ndk", {"build/cmake/android.toolchain.cmake": SPARSE_TOOLCHAIN})
    root = copy_of_demo(tmp_path / "my demo")
    if sparse:  # It has no C library, which jni.h needs.
        write_files(root, {"examples/dotq/src/jni.c": ""})
    only = ["--only", "opencl-android-aarch64", "--only", "vulkan-android-aarch64"]
    build(root, *only, env={"ANDROID_NDK": ndk} if sparse else ndk_environment())
    for backend, driver in {"opencl": "libOpenCL.so", "vulkan": "libvulkan.so"}.items():
        library = root / f"dist/variants/{backend}-android-aarch64/libdotq.so"
        assert shipped(root, f"{backend}-android-aarch64") == ["libdotq.so"]
        assert driver in dynamic(library, "NEEDED")
        assert "AArch64" in run("readelf", "-h", library).stdout
        assert alignments(library) == {"0x4000"}


def test_a_sparse_ndk_gets_the_march_and_yields_plain_names(tmp_path):
    need("clang", "ld.lld")
    ndk = write_files(tmp_path / "ndk", {"build/cmake/android.toolchain.cmake": SPARSE_TOOLCHAIN})
    cmake = LIBRARY + "set_target_properties(demo PROPERTIES SOVERSION 1)"
    spec = TARGET.replace("28", "28, march: armv8.2-a+dotprod")
    root = project(tmp_path / "project", spec, cmake, {"demo.c": "int demo = __ARM_FEATURE_DOTPROD;"})
    build(root, env={"ANDROID_NDK": ndk})
    assert shipped(root, f"{ARM64}-armv8_2-a-dotprod") == ["libdemo.so"]


def test_vulkan_links_against_the_library_of_the_api_level(tmp_path):
    cmake = LIBRARY + "find_package(Vulkan REQUIRED)\ntarget_link_libraries(demo Vulkan::Vulkan)\n"
    source = "#include <vulkan/vulkan.h>\nvoid *demo = vkCmdBeginRendering;\n"
    root = project(tmp_path, TARGET.replace("28", "28, backend: vulkan"), cmake, {"demo.c": source})
    [error] = build_errors(root, env=ndk_environment())
    assert "undefined symbol: vkCmdBeginRendering" in error["detail"]


@pytest.mark.parametrize(("stl", "runtimes"), [("c++_shared", ["libc++_shared.so"]), ("c++_static", [])])
def test_the_runtimes_ship_when_needed(tmp_path, stl, runtimes):
    cmake = "add_library(demo SHARED demo.cpp)\ntarget_link_libraries(demo ${OPENMP})\n"
    cmake = 'file(GLOB OPENMP "${CMAKE_SYSROOT}/../lib/clang/*/lib/linux/aarch64/libomp.so")\n' + cmake
    root = project(tmp_path, f"build: {{stl: {stl}}}\n{TARGET}", cmake, {"demo.cpp": "int demo;"}, "CXX")
    build(root, env=ndk_environment())
    assert shipped(root, ARM64) == [*runtimes, "libomp.so", "libdemo.so"]


def test_the_pinned_ndk_is_preferred_and_a_named_one_is_required(tmp_path):
    other = ndk_of_version(tmp_path / "r29", "29.0.14206865")
    pinned = ndk_of_version(tmp_path / "sdk/ndk/27.3.13750724", "27.3.13750724")
    root = project(tmp_path / "project", TARGET)
    assert str(other) in build(root, "-v", env={"ANDROID_NDK_ROOT": other}).stderr
    assert (
        str(pinned)
        in build(root, "-v", env={"ANDROID_NDK_ROOT": other, "ANDROID_HOME": tmp_path / "sdk"}).stderr
    )

    project(root, f"build: {{ndk: r27d}}\n{TARGET}")
    [error] = build_errors(root, "--only", ARM64, env={"ANDROID_NDK_ROOT": other})
    assert "r27d" in error["message"]
    assert "29.0.14206865" in error["message"]
    assert "ndk;27.3.13750724" in error["help"]
