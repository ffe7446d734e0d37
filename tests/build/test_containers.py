"""Builds in containers, with a stand-in for Docker."""

import os
from pathlib import Path

import pytest

from tests.support.builds import (
    HOST,
    build,
    build_errors,
    call,
    copy_of_demo,
    docker_runs,
    on_x86_linux,
    project,
    shipped,
    stand_in_docker,
)
from tests.support.tools import need, run, write_files

pytestmark = on_x86_linux


def path_with(docker):
    return {"PATH": f"{docker.parent}{os.pathsep}{os.environ['PATH']}"}


def test_one_container_serves_prepare_build_and_test(tmp_path):
    spec = """
        build:
          container: example/builder:1
          prepare: prepare.sh
          env: {GIVEN: "${FROM_HOST}"}
          cflags: ['-DVALUE="${PREPARED}"']
          test: [sh, -c, 'test -z "$UNRELATED" && test "$IMAGE"']
        targets: [{os: linux, arch: x86_64}]
    """
    files = {"prepare.sh": 'export PREPARED="$IMAGE $GIVEN"', "demo.c": "char *value(void) { return VALUE; }"}
    root, docker = project(tmp_path / "a b", spec, files=files), stand_in_docker(tmp_path / "bin")
    build(root, env={**path_with(docker), "FROM_HOST": "it's; $(private)", "UNRELATED": "1"})
    assert (
        call(root / f"dist/variants/{HOST}/libdemo.so", "text(lib.value)")
        == "example/builder:1 it's; $(private)"
    )
    [arguments] = docker_runs(docker)
    assert f"{root}:{root}" in arguments
    assert "private" not in str(arguments)


@pytest.mark.parametrize(
    ("ci", "engine_runs", "used"), [("true", True, 1), ("true", False, 0), ("", True, 0)]
)
def test_manylinux_is_for_ci_with_docker(tmp_path, ci, engine_runs, used):
    root = project(tmp_path / "project", "targets: [{os: linux, arch: x86_64, glibc: 2.28}]")
    docker = stand_in_docker(tmp_path / "bin", engine_runs)
    build(root, env={**path_with(docker), "CI": ci})
    assert shipped(root) == ["libdemo.so"]
    assert ["manylinux_2_28_x86_64@sha256:" in each[-2] for each in docker_runs(docker)] == [True] * used


def test_the_hosts_cuda_toolkit_is_lent_to_manylinux(tmp_path):
    spec = "targets: [{os: linux, arch: x86_64, glibc: 2.28, backend: cuda, command: [nvcc, '{out}']}]"
    toolkit = write_files(tmp_path / "cuda", {"bin/nvcc": '#!/bin/sh\ncc -shared demo.c -o "$1/libdemo.so"'})
    (toolkit / "bin/nvcc").chmod(0o755)
    root = project(tmp_path / "project", spec, files={"demo.c": 'char driver[] = "libcuda.so.1";'})
    docker = stand_in_docker(tmp_path / "bin")
    build(root, "--only", "*", env={**path_with(docker), "CI": "true", "CUDA_PATH": toolkit})
    assert f"{toolkit}:{toolkit}:ro" in docker_runs(docker)[0]


def test_musl_needs_docker(tmp_path):
    root = project(tmp_path / "project", "targets: [{os: linux, arch: x86_64, libc: musl}]")
    docker = stand_in_docker(tmp_path / "bin", engine_runs=False)
    [error] = build_errors(root, "--only", "*", env=path_with(docker))
    assert "musllinux" in error["message"]
    assert "cannot connect" in error["detail"]
    assert "Docker does not run here" in build(root, env=path_with(docker), expect=1).stdout


def test_dockers_own_error_is_shown(tmp_path):
    root = project(tmp_path / "project", "targets: [{os: linux, arch: x86_64, container: absent}]")
    [error] = build_errors(root, env=path_with(stand_in_docker(tmp_path / "bin")))
    assert "manifest for absent not found" in error["detail"]


def test_glslc_and_ccache_are_lent_to_a_container_that_lacks_them(tmp_path):
    need("glslc", "ccache")
    root, docker = copy_of_demo(tmp_path / "demo"), stand_in_docker(tmp_path / "bin")
    image = tmp_path / "image"
    image.mkdir()
    for program in Path("/usr/bin").iterdir():
        if program.name not in ("glslc", "ninja", "ccache"):
            (image / program.name).symlink_to(program)
    docker.write_text(docker.read_text().replace("/usr/bin:/bin", str(image)))
    build(
        root,
        "--only",
        "vulkan-linux-x86_64",
        env={**path_with(docker), "CI": "true", "CCACHE_DIR": tmp_path / "ccache"},
    )
    assert any((tmp_path / "ccache").iterdir())
    carried = root / "dist/build/vulkan-linux-x86_64/nativeship/host/glslc/glslc"
    assert "shaderc" in run(carried, "--version").stdout
