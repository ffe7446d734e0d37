"""Settings reach CMake and the compiler as they were typed, on the first build and on later ones."""

import json
import os
import signal

import pytest

from nativeship.build.manifest import read_manifest
from nativeship.plan.make import load_plan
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
from tests.support.plans import spec_text
from tests.support.tools import need, write_files

pytestmark = on_x86_linux
OUT = f"dist/variants/{HOST}"
TEXTS = [
    "ON",
    "3.10",
    "a b",
    "a;b",
    "$ORIGIN",
    "it's",
    "'quoted'",
    "end ",
    "#1 [x",
    "é",
    "$(id)",
    "`id` & %P%",
]
VALUE = "const char *value(void) { return VALUE; }\n"


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_values_arrive_as_typed(tmp_path, generator):
    need("make")
    texts = [*TEXTS, 'say "hi"', "back\\slash"]
    settings = {
        "generator": generator,
        "defines": {f"D{n}": text for n, text in enumerate(texts)},
        "cflags": [f"-DF{n}={json.dumps(text, ensure_ascii=False)}" for n, text in enumerate(texts)],
        "ldflags": ["-Wl,-rpath,$ORIGIN/my libs", "-Wl,-rpath,${ORIGIN}/a;b"],
    }
    numbers = range(len(texts))
    root = project(
        tmp_path / "my pröject",
        f"build: {json.dumps(settings)}\n{HOST_TARGET}",
        LIBRARY + "".join(f'file(WRITE "${{CMAKE_BINARY_DIR}}/D{n}" "${{D{n}}}")\n' for n in numbers),
        {"demo.c": "".join(f"const char *f{n}(void) {{ return F{n}; }}\n" for n in numbers)},
    )
    build(root)
    library = root / OUT / "libdemo.so"
    assert [(root / f"dist/build/{HOST}/D{n}").read_text() for n in numbers] == texts
    assert call(library, f"[text(lib[f'f{{n}}']) for n in {numbers}]") == repr(texts)
    assert dynamic(library, "RUNPATH") == ["$ORIGIN/my libs:${ORIGIN}/a;b:$ORIGIN"]


def test_a_second_build_compiles_nothing(tmp_path):
    root = project(tmp_path, HOST_TARGET)
    assert "Building C object" in build(root, "-v").stderr
    first = (root / OUT / "manifest.json").read_text()
    assert "Building C object" not in build(root, "-v").stderr
    assert (root / OUT / "manifest.json").read_text() == first
    next(root.glob("dist/build/*/.cmake/api/v1/reply/codemodel-*")).write_text('{"cut')
    assert "Building C object" not in build(root, "-v").stderr


def test_nothing_lingers_in_the_cache(tmp_path):
    cmake = 'set(VALUE {} CACHE STRING "")\n' + LIBRARY + "add_compile_definitions(VALUE=${{VALUE}})\n"
    files = {"demo.c": "int demo(void) { return VALUE; }\n"}
    results = []
    for spec, default in [("build: {defines: {VALUE: 1}}\n", 2), ("", 2), ("", 3)]:
        wanted = {"matrix.yaml": spec_text(spec + HOST_TARGET)}
        if default == 3 or not results:
            project(tmp_path, spec + HOST_TARGET, cmake.format(default), files)
        build(write_files(tmp_path, wanted))
        results.append(call(tmp_path / OUT / "libdemo.so", "lib.demo()"))
    assert results == ["1", "2", "3"]


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_env_and_prepare_feed_variables(tmp_path, saved):
    spec = """
        build:
          env: {FIRST: "${OUTER} 1", LAST: "${PREPARED} 3"}
          prepare: ci/prepare.sh
          cflags: ['-DVALUE="${LAST} {id}"']
        targets: [{os: linux, arch: x86_64}]
    """
    script = saved('cd /\nexport PREPARED="$FIRST $(cat "$(dirname "$BASH_SOURCE")/two")"\n')
    root = project(tmp_path, spec, files={"demo.c": VALUE, "ci/prepare.sh": script, "ci/two": "2"})
    build(root, env={"OUTER": "a b"})
    assert call(root / OUT / "libdemo.so", "text(lib.value)") == f"a b 1 2 3 {HOST}"


def test_flags_add_to_those_of_a_toolchain_file_and_the_environment(tmp_path):
    spec = "build: {cflags: [-DA=1], env: {CFLAGS: -DB=20}, defines: {CMAKE_TOOLCHAIN_FILE: own.cmake}}\n"
    files = {"own.cmake": "set(CMAKE_C_FLAGS_INIT -DC=300)", "demo.c": "int demo(void) { return A + B + C; }"}
    build(project(tmp_path, spec + HOST_TARGET, files=files))
    assert call(tmp_path / OUT / "libdemo.so", "lib.demo()") == "321"


@pytest.mark.parametrize("where", ["", 'CACHE STRING "" FORCE'])
def test_flags_survive_a_project_that_sets_its_own(tmp_path, where):
    cmake = f"set(CMAKE_C_FLAGS -DOWN=1 {where})\nset(CMAKE_SHARED_LINKER_FLAGS -O1 {where})\n"
    files = {
        "sub/CMakeLists.txt": "enable_language(ASM)\nadd_library(demo SHARED ../demo.c wide.S)",
        "sub/wide.S": '#ifndef __AVX2__\n#error\n#endif\n.section .note.GNU-stack,""\n',
        "demo.c": "int demo = OWN + GIVEN + __AVX2__;",
    }
    spec = """
        build: {cflags: [-DGIVEN=1], ldflags: ['-Wl,-rpath,/given']}
        targets: [{os: linux, arch: x86_64, baseline: x86-64-v3}]
    """
    build(project(tmp_path, spec, cmake + "add_subdirectory(sub)", files))
    assert dynamic(tmp_path / OUT / "libdemo.so", "RUNPATH") == ["/given:$ORIGIN"]


def test_prepare_may_leave_a_server_running_and_end_with_exit(tmp_path):
    script = "sleep 100 &\necho $! > server.pid\nexport SEVEN=7\nexit 0\n"
    spec = "build: {prepare: prepare.sh, command: [sh, -c, 'cc -shared demo.c -o {out}/lib$SEVEN.so']}\n"
    build(project(tmp_path, spec + HOST_TARGET, files={"prepare.sh": script}), timeout=60)
    os.kill(int((tmp_path / "server.pid").read_text()), signal.SIGTERM)
    assert shipped(tmp_path) == ["lib7.so"]


def test_the_wheels_glibc_is_explained_where_the_host_cannot_meet_it(tmp_path):
    source = "unsigned long getdents64(); void *demo = getdents64;"  # Since glibc 2.30.
    root = project(tmp_path, HOST_TARGET + "packages: {wheels: {type: wheel}}", files={"demo.c": source})
    assert "can be published to `local` only" in build(root).stderr
    assert read_manifest(root, load_plan(root).variants[0]).local_only
    *_, error = build_errors(root, env={"CI": "true"})
    assert (error["file"], "wheel" in error["message"]) == ("matrix.yaml", True)
    assert all(way in error["help"] for way in ("CI=true nativeship build", "toolchain: zig", "`glibc`"))


def test_an_unset_variable_is_named_with_its_line(tmp_path):
    [error] = build_errors(project(tmp_path, f"build: {{defines: {{SDK: '${{NO_SUCH}}/x'}}}}\n{HOST_TARGET}"))
    assert (error["rule"], error["line"]) == ("unset-variable", 3)
    assert "NO_SUCH" in error["message"]


def test_a_failure_shows_the_compilers_error_and_leaves_no_manifest(tmp_path):
    root = project(tmp_path, f"build: {{cflags: ['-DK=${{API_TOKEN}}']}}\n{HOST_TARGET}")
    secret = {"API_TOKEN": "hunter2'$hunter2"}
    build(root, env=secret)
    write_files(root, {"demo.c": "int demo(void) { return missing; }\n"})
    printed = build(root, env=secret, expect=1).stderr
    assert "demo.c:1:" in printed
    assert "-c " in printed
    assert f"nativeship build --only {HOST}" in printed
    assert not (root / OUT / "manifest.json").exists()
    assert "hunter2" not in printed + (root / f"dist/build/{HOST}/nativeship/build.log").read_text()


def test_the_test_runs_the_shipped_bytes_and_gates_the_manifest(tmp_path):
    need("ldd")
    cmake = LIBRARY + "add_executable(check check.c)\ntarget_link_libraries(check demo)\n"
    spec = """
        build: {test: [sh, -c, 'for p in "{build}/check"; do ldd "${p}" | grep "{out}" && "${p}"; done']}
        targets: [{os: linux, arch: x86_64}]
    """
    root = project(
        tmp_path, spec, cmake, {"check.c": "int demo(void); int main(void) { return demo() != 7; }"}
    )
    build(root)
    assert shipped(root) == ["libdemo.so"]
    write_files(root, {"demo.c": "int demo(void) { return 8; }\n"})
    assert [error["rule"] for error in build_errors(root)] == ["test-failed"]
    assert not (root / OUT / "manifest.json").exists()


def test_the_audit_gates_the_manifest(tmp_path):
    cmake = LIBRARY + "target_compile_options(demo PRIVATE -march=x86-64-v3)\n"
    assert "x86-64-v3" in str(build_errors(project(tmp_path, HOST_TARGET, cmake)))
    assert not (tmp_path / OUT / "manifest.json").exists()


def test_a_missing_source_folder_is_named(tmp_path):
    [error] = build_errors(project(tmp_path, f"build: {{source: native}}\n{HOST_TARGET}"))
    assert (error["rule"], error["line"]) == ("missing-file", 3)
