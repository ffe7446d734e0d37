"""Choosing the CUDA Toolkit, and a real build with NVIDIA's compiler from PyPI."""

import sys

import pytest

from nativeship.plan.installs import sdk_of
from tests.support.builds import build, build_errors, dynamic, on_x86_linux, project, shipped
from tests.support.docker import path_with, stand_in_docker
from tests.support.plans import findings_of, plan_of
from tests.support.tools import CACHE, need, run, write_files

pytestmark = on_x86_linux
TARGET = "targets: {os: linux, arch: x86_64, backend: cuda, %s}"
WHEELS = ["nvidia-cuda-nvcc", "nvidia-cuda-crt", "nvidia-nvvm", "nvidia-cuda-runtime", "nvidia-cuda-cccl"]


@pytest.mark.parametrize(
    ("written", "release"), [("12.4", "12.4.1"), ("cu118", "11.8.0"), ("126", "12.6.3"), ("12.6.2", "12.6.2")]
)
def test_an_axis_chooses_the_release_that_a_runner_installs(written, release):
    [variant] = plan_of(TARGET % f"axes: {{cuda: {written}}}, cuda-version: '{{cuda}}'").variants
    assert (sdk_of(variant), variant.builtin.install_values(variant)) == ("cuda-version", {"cuda": release})


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (TARGET % "cuda-version: latest", "is no CUDA version"),
        (TARGET % "cuda-version: 10.2", "runners cannot install CUDA 10.2"),
        ("targets: {os: windows, arch: x86, backend: cuda}", "no 32-bit toolkit"),
    ],
)
def test_plan_refuses_what_no_runner_can_install(target, message):
    [finding] = findings_of(target)
    assert message in finding.message


def toolkit(folder, major, minor):
    nvcc = f'#!/bin/sh\necho "release {major}.{minor}, V"\n'
    nvcc += f'[ "$1" = --version ] || cc -shared demo.c -o "$1/libv{major}.so"'
    write_files(folder, {"bin/nvcc": nvcc, "include/cuda.h": f"#define CUDA_VERSION {major}0{minor}0\n"})
    (folder / "bin/nvcc").chmod(0o755)
    return folder


def test_a_build_uses_the_toolkit_of_its_version_or_fails(tmp_path):
    old, new = toolkit(tmp_path / "old", 11, 8), toolkit(tmp_path / "new", 13, 3)
    spec = TARGET % "cuda-version: 11.8, command: [nvcc, '{out}']"
    root = project(tmp_path / "project", spec, files={"demo.c": 'char driver[] = "libcuda.so.1";'})
    on_path = path_with(new / "bin/nvcc")
    [error] = build_errors(root, "--only", "*", env={**on_path, "CUDA_PATH": new})
    assert "asks for CUDA 11.8" in error["message"]
    build(root, env={**on_path, "CUDA_PATH": old})
    assert shipped(root, "cuda-linux-x86_64") == ["libv11.so"]


@pytest.mark.parametrize(("newest_gcc", "chosen"), [(9, "/opt/rh/gcc-toolset-9/root/usr/bin/g++"), (99, "")])
def test_an_old_toolkit_gets_an_older_gcc_in_manylinux(tmp_path, newest_gcc, chosen):
    """The toolkit and dnf are stand-ins."""
    folder = toolkit(tmp_path / "cuda", 11, 8)
    files = {
        "include/crt/host_config.h": f"#if __GNUC__ > {newest_gcc}\n",
        "bin/dnf": '#!/bin/sh\necho "$*" > dist/dnf',
    }
    (write_files(folder, files) / "bin/dnf").chmod(0o755)
    spec = TARGET % """glibc: 2.28, command: [sh, -c, 'nvcc {out}; printf "$CUDAHOSTCXX" > dist/compiler']"""
    root = project(tmp_path / "project", spec, files={"demo.c": 'char driver[] = "libcuda.so.1";'})
    build(root, env={**path_with(stand_in_docker(tmp_path / "bin")), "CI": "true", "CUDA_PATH": folder})
    assert (root / "dist/compiler").read_text() == chosen
    assert (root / "dist/dnf").exists() == bool(chosen)


@pytest.fixture
def real_toolkit():
    """NVIDIA's wheels, with the links and the driver's stub that its archives also have."""
    folder = CACHE / "cuda-13/nvidia/cu13"
    if not (folder / "lib64").exists():
        wanted = [f"{name}==13.3.*" for name in WHEELS]
        run(sys.executable, "-m", "pip", "install", "--upgrade", "--target", folder.parents[1], *wanted)
        write_files(folder, {"lib/stubs/driver.c": "int cuInit(unsigned flags) { return 0; }"})
        run(
            "cc",
            "-shared",
            "-Wl,-soname,libcuda.so.1",
            "driver.c",
            "-o",
            "libcuda.so",
            cwd=folder / "lib/stubs",
        )
        (folder / "lib/libcudart.so").symlink_to("libcudart.so.13")
        (folder / "lib64").symlink_to("lib")
    return folder


@pytest.mark.slow
def test_a_program_links_against_a_real_cuda_library_in_a_container(tmp_path, real_toolkit):
    need("g++")
    cmake = """
        find_package(CUDAToolkit REQUIRED)
        add_library(demo SHARED kernel.cu)
        set_target_properties(demo PROPERTIES CUDA_RUNTIME_LIBRARY Shared SKIP_BUILD_RPATH ON)
        target_link_libraries(demo PRIVATE CUDA::cuda_driver)
        add_executable(check check.c)
        target_link_libraries(check demo)
    """
    kernel = """
        #include <cuda.h>
        __global__ void twice(int *values) { values[threadIdx.x] *= 2; }
        extern "C" int demo(int *values) { cuInit(0); twice<<<1, 4>>>(values); return cudaGetLastError(); }
    """
    files = {"kernel.cu": kernel, "check.c": "int demo(int *); int main(void) { return demo(0); }"}
    spec = (
        TARGET
        % "glibc: 2.36, cuda-version: 13.3, external: libcudart, defines: {CMAKE_CUDA_ARCHITECTURES: 75}"
    )
    root = project(tmp_path / "project", spec, cmake, files, "C CUDA")
    build(root, env={**path_with(stand_in_docker(tmp_path / "bin")), "CI": "true", "CUDA_PATH": real_toolkit})
    library = root / "dist/variants/cuda-linux-x86_64/libdemo.so"
    assert {"libcudart.so.13", "libcuda.so.1"} <= set(dynamic(library, "NEEDED"))
    assert ".nv_fatbin" in run("readelf", "-SW", library).stdout
    assert (root / "dist/build/cuda-linux-x86_64/check").is_file()
