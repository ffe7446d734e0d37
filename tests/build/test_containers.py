"""Builds in containers, with a stand-in for Docker."""

import os
import sys

import pytest

from tests.support.builds import (
    HOST,
    LIBRARY,
    build,
    build_errors,
    call,
    copy_of_demo,
    on_x86_linux,
    project,
    shipped,
)
from tests.support.docker import docker_runs, path_with, stand_in_docker
from tests.support.tools import commit_all, need, run, write_files

pytestmark = on_x86_linux
IN_CONTAINER = "targets: [{os: linux, arch: x86_64, container: image}]\n"


def with_command(script, further=""):
    """A spec whose build runs `script`, and then compiles without CMake."""
    command = f"""[sh, -ec, '{script}; cc -shared demo.c -o "$0/libdemo.so"', '{{out}}']"""
    return f"build: {{command: {command}, {further}}}\n{IN_CONTAINER}"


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


def test_the_hosts_cuda_toolkit_is_mounted_in_manylinux(tmp_path):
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


def test_glslc_and_ccache_are_copied_into_a_container_that_lacks_them(tmp_path):
    need("glslc", "ccache")
    root = copy_of_demo(tmp_path / "demo")
    docker = stand_in_docker(tmp_path / "bin", without=["glslc", "ninja", "ccache"])
    ccache = {"CCACHE_DIR": tmp_path / "ccache", "CCACHE_LOGFILE": tmp_path / "ccache/log"}
    build(root, "--only", "vulkan-linux-x86_64", env={**path_with(docker), "CI": "true", **ccache})
    assert "dotq.c" in (tmp_path / "ccache/log").read_text()
    copied = root / "dist/build/vulkan-linux-x86_64/nativeship/host/glslc/glslc"
    assert "shaderc" in run(copied, "--version").stdout


def test_a_container_sees_the_whole_repository_and_nothing_beside_it(tmp_path):
    main = write_files(tmp_path / "main", {"shared/value.h": ""})
    project(main / "native", with_command("cat ../shared/value.h; git rev-parse HEAD; cat $MORE"))
    commit_all(main)
    run("git", "worktree", "add", tmp_path / "linked", cwd=main)
    root, env = tmp_path / "linked/native", path_with(stand_in_docker(tmp_path / "bin"))
    build(root, env=env)
    write_files(tmp_path, {"beside.h": ""})
    project(root, with_command("cat ../../beside.h"))
    assert "No such file" in build_errors(root, env=env)[0]["detail"]


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can make another's files")
@pytest.mark.parametrize("status", [0, 1])
def test_no_file_stays_roots(tmp_path, status):
    root = project(tmp_path / "project", with_command(f"mkdir made; touch made/config.h; (exit {status})"))
    run("chown", "-R", "1234:1234", root)
    build(root, env=path_with(stand_in_docker(tmp_path / "bin")), expect=status)
    assert [(root / name).stat().st_uid for name in ("made", "made/config.h")] == [1234, 1234]


def test_an_image_without_a_jdk_gets_the_hosts(tmp_path):
    need("javac")
    cmake = LIBRARY + "find_package(JNI REQUIRED COMPONENTS JVM)\ntarget_link_libraries(demo JNI::JNI)\n"
    source = "#include <jni.h>\nJNIEXPORT jint demo(void) { return JNI_VERSION_1_8; }\n"
    root = project(tmp_path / "project", IN_CONTAINER, cmake, {"demo.c": source})
    build(root, env=path_with(stand_in_docker(tmp_path / "bin")))
    assert shipped(root) == ["libdemo.so"]


def test_what_setup_steps_add_reaches_the_container(tmp_path):
    sdk = write_files(tmp_path / "sdk", {"version": ""})
    tool = write_files(tmp_path / "tool", {"bin/generate": '#!/bin/sh\ncat "${0%/*}/../data"', "data": ""})
    (tool / "bin/generate").chmod(0o755)
    script = 'generate; cat "$SDK/version"; test "$MODE,$EARLIER,$GITHUB_ENV" = fast,,'
    root = project(tmp_path / "project", with_command(script, "setup: [run: install]"))
    before = {**path_with(stand_in_docker(tmp_path / "bin")), "RUNNER_TEMP": tmp_path, "EARLIER": "secret"}
    after = {**before, "SDK": sdk, "MODE": "fast", "PREFIX": "/usr", "GITHUB_ENV": "file"}
    after["PATH"] += f"{os.pathsep}{tool}/bin"
    assert "generate: not found" in build_errors(root, "--only", "*", env=after)[0]["detail"]
    remember = "from nativeship.workspace.sharing import remember_environment; remember_environment()"
    run(sys.executable, "-c", remember, env=before)
    build(root, "--only", "*", env=after)
    assert "secret" not in (tmp_path / "nativeship-environment.json").read_text()
