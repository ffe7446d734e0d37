"""What can be known before compiling is reported before compiling, and a changed claim compiles nothing."""

import os
import re

import pytest

from tests.support.builds import HOST, HOST_TARGET, LIBRARY, build, on_x86_linux, project, shipped
from tests.support.plans import spec_text
from tests.support.tools import commit_all, need, write_files

pytestmark = on_x86_linux
FILES = {
    "meson.build": "project('demo', 'c')\nlibrary('demo', 'demo.c', version: '1.2.3')\n",
    "Cargo.toml": '[package]\nname = "demo"\nversion = "1.0.0"\n'
    '[lib]\npath = "demo.rs"\ncrate-type = ["cdylib"]',
    "demo.rs": '#[no_mangle] pub extern "C" fn demo() -> i32 { 7 }',
    ".gitignore": "dist/\nCargo.lock\n",
}
VERSIONED = LIBRARY + "set_target_properties(demo PROPERTIES VERSION 1.2.3 SOVERSION 1)"
SYSTEMS = ["cmake", *(pytest.param(name, marks=pytest.mark.slow) for name in ("meson", "cargo"))]


def attempt(root, system, settings, expect=0):
    """Whether it compiled anything, and the rules of its errors."""
    spec = f"build: {{system: {system}, {settings}}}\ntargets: {{os: linux, arch: x86_64, march: x86-64-v3}}"
    commit_all(write_files(root, {"matrix.yaml": spec_text(spec)}))
    output = build(root, "--only", f"{HOST}*", "--verbose", expect=expect).stderr
    return bool(re.search("Building C|Compiling|Linking", output)), re.findall(r"error\[(.*?)\]", output)


@pytest.mark.parametrize("system", SYSTEMS)
def test_faults_come_before_compiling_and_claims_compile_nothing(tmp_path, system):
    need(system)
    project(tmp_path, "", VERSIONED, FILES)
    faults = {
        "libraries: [dmeo]": "missing-library",
        "inputs: [CMakeLists.txt, meson.build, Cargo.toml]": "input-undeclared",
        "test: [echo, '${NOT_SET}']": "unset-variable",
        "test: [no-such-program]": "missing-tool",
        "sign: [no-such-program]": "missing-tool",
    }
    for settings, rule in faults.items():
        assert attempt(tmp_path, system, settings, expect=1) == (False, [rule]), settings
    name = "libdemo.so" if system == "cargo" else "libdemo.so.1"
    correct = f"libraries: [{name}], test: [echo, '${{HOME}}'], sign: [echo]"
    assert attempt(tmp_path, system, correct) == (True, [])
    claims = "baseline: x86-64-v2, dispatch: [avx2], external: [libother.so], inputs: ['*']"
    assert attempt(tmp_path, system, f"{correct}, {claims}") == (False, [])


def test_a_command_may_install_the_program_that_tests(tmp_path):
    script = 'cc -shared demo.c -o "$0/libdemo.so"; mkdir bin; cp /bin/true bin/check-demo'
    spec = f"{HOST_TARGET}build: {{command: [sh, -ec, '{script}', '{{out}}'], test: [check-demo]}}"
    build(project(tmp_path, spec), env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
    assert shipped(tmp_path) == ["libdemo.so"]
