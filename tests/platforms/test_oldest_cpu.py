"""A `test` also runs on the oldest CPU that its variant claims."""

import pytest

from nativeship.facts.load import load
from nativeship.workspace.qemu import _programs
from tests.support.builds import LIBRARY, build, build_errors, on_x86_linux, project, shipped
from tests.support.docker import path_with, stand_in_docker
from tests.support.plans import plan_of
from tests.support.tools import need, run

pytestmark = on_x86_linux
CHECKED = LIBRARY + "add_executable(check check.c)\nenable_testing()\nadd_test(NAME check COMMAND check)\n"
SSE4 = {"check.c": 'int main(void) { __asm__("ptest %xmm0, %xmm0"); return 0; }'}
PROGRAM, CTEST = "['{build}/check']", "[ctest, --test-dir, '{build}', --no-tests=error]"


@pytest.mark.parametrize("test", [PROGRAM, CTEST])
def test_an_instruction_above_the_march_fails_on_x86_64(tmp_path, test):
    need("qemu-x86_64")
    spec = f"targets: [{{os: linux, arch: x86_64, march: [baseline, x86-64-v2], test: {test}}}]"
    [error] = build_errors(project(tmp_path, spec, CHECKED, SSE4))
    assert error["message"].startswith("cpu-linux-x86_64: test failed")
    assert "QEMU_CPU=qemu64" in error["detail"]
    assert shipped(tmp_path, "cpu-linux-x86_64-x86-64-v2") == ["libdemo.so"]


def test_a_setting_turns_that_off(tmp_path):
    spec = f"targets: [{{os: linux, arch: x86_64, test: {PROGRAM}, test-oldest-cpu: false}}]"
    build(project(tmp_path, spec, CHECKED, SSE4))
    assert shipped(tmp_path) == ["libdemo.so"]


def test_a_container_without_qemu_gets_the_hosts(tmp_path):
    need("qemu-x86_64")
    spec = f"targets: [{{os: linux, arch: x86_64, container: image, test: {CTEST}}}]"
    docker = stand_in_docker(tmp_path / "bin", without=["qemu-x86_64", "qemu-x86_64-static"])
    [error] = build_errors(project(tmp_path / "project", spec, CHECKED, SSE4), env=path_with(docker))
    assert "QEMU_CPU=qemu64" in error["detail"]


@pytest.mark.parametrize("arch", load("qemu")["models"])
def test_qemu_has_each_model(arch):
    [variant] = plan_of(f"targets: {{os: linux, arch: {arch}}}").variants
    listed = run(need(_programs(variant)[0]), "-cpu", "help", expect=None).stdout.replace("'", " ").split()
    assert {model.partition(",")[0] for model in load("qemu")["models"][arch]} <= set(listed)
