"""A build ships the compiler's runtimes that its system lacks, and avoids calls that it lacks."""

import io
from pathlib import Path

import pytest

from nativeship.build.runtimes import with_runtimes
from nativeship.buildsystems.flags import compile_flags
from nativeship.workspace.outputs import output_of
from nativeship.workspace.shell import LocalShell
from nativeship.workspace.workspace import Workspace
from tests.support.builds import HOST_TARGET, LIBRARY, build, build_errors, on_x86_linux, project, shipped
from tests.support.plans import plan_of
from tests.support.tools import need, run, write_files

pytestmark = on_x86_linux


def workspace_of(root, target):
    [variant] = plan_of(f"targets: {target}").variants
    (root / variant.work_dir).mkdir(parents=True)
    return Workspace(root, variant, LocalShell(root), io.StringIO(), print)


def dll(path, *needed):
    """A DLL that calls a function in each of the `needed` ones."""
    calls = "".join(f"void {each.stem}_call(void); {each.stem}_call();" for each in needed)
    source = path.with_suffix(".c")
    write_files(
        path.parent, {source.name: f"__declspec(dllexport) void {path.stem}_call(void) {{ {calls} }}"}
    )
    options = ["--target=x86_64-pc-windows-msvc", "-fuse-ld=lld", "-shared", "-nostdlib", "-Wl,-noentry"]
    run(
        need("clang", "lld-link"),
        *options,
        source,
        *(each.with_suffix(".lib") for each in needed),
        "-o",
        path,
    )
    return path


def test_msvcs_cpp_and_openmp_runtimes_ship_but_not_the_one_that_python_has(tmp_path):
    base = dll(tmp_path / "redist/x64/Microsoft.VC145.CRT/vcruntime140.dll")
    cpp = dll(base.with_name("msvcp140.dll"), base)
    waiting = dll(base.with_name("msvcp140_atomic_wait.dll"), cpp)
    openmp = dll(tmp_path / "redist/x64/Microsoft.VC145.OpenMP/vcomp140.dll")
    dll(tmp_path / "redist/arm64/Microsoft.VC145.CRT/msvcp140.dll")
    workspace = workspace_of(tmp_path, "{os: windows, arch: x86_64}")
    workspace.environment["VCTOOLSREDISTDIR"] = str(tmp_path / "redist")
    library = output_of(dll(tmp_path / "demo.dll", waiting, openmp, base), "demo.dll")
    outputs = with_runtimes(workspace, [library], "cl")
    assert {output.source for output in outputs} == {library.source, waiting, openmp, cpp}


@pytest.mark.parametrize(
    ("libc", "runtimes"), [("musl", {"libstdc++.so.6", "libgcc_s.so.1"}), ("glibc", set())]
)
def test_gccs_runtimes_ship_only_for_musl(tmp_path, libc, runtimes):
    write_files(tmp_path, {"demo.cpp": "void demo() { throw 1; }"})
    run(need("g++"), "-shared", "-fPIC", "demo.cpp", "-o", "libdemo.so", cwd=tmp_path)
    workspace = workspace_of(tmp_path, f"{{os: linux, arch: x86_64, libc: {libc}}}")
    outputs = with_runtimes(workspace, [output_of(tmp_path / "libdemo.so", "libdemo.so")], "g++")
    assert {Path(output.name).name for output in outputs} == {"libdemo.so", *runtimes}


@pytest.mark.parametrize(("toolchain", "is_defined"), [("msvc", True), ("cross", False)])
def test_msvc_builds_work_with_the_older_runtime_of_a_jdk(toolchain, is_defined):
    [variant] = plan_of(f"targets: {{os: windows, arch: x86_64, toolchain: {toolchain}}}").variants
    assert ("-D_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR" in compile_flags(variant, "CXX")) == is_defined


@pytest.mark.slow
def test_a_call_that_the_oldest_macos_lacks_is_an_error(tmp_path):
    spec = "targets: [{os: macos, arch: aarch64, toolchain: zig, macos: 13}]"
    source = "#include <string.h>\n#include <sys/stat.h>\nint demo(void) { return !%s; }\n"
    [error] = build_errors(project(tmp_path, spec, LIBRARY, {"demo.c": source % 'strchrnul("", 0)'}))
    assert "only available on macOS 15.4" in error["detail"]
    build(project(tmp_path, spec, LIBRARY, {"demo.c": source % 'mkfifoat(0, "", 0)'}))
    assert shipped(tmp_path, "cpu-macos-aarch64") == ["libdemo.dylib"]


@pytest.mark.parametrize(("package", "is_copied"), [("wheel", True), ("archive", False)])
def test_a_third_party_library_is_copied_only_into_a_wheel(tmp_path, package, is_copied):
    other = write_files(tmp_path / "other", {"other.c": "int other(void) { return 7; }"})
    run("cc", "-shared", "-Wl,-soname,libother.so.1", "other.c", "-o", "libother.so.1", cwd=other)
    cmake = LIBRARY + f"target_link_libraries(demo {other}/libother.so.1)"
    source = {"demo.c": "int other(void); int demo(void) { return other(); }"}
    root = project(tmp_path / "project", f"{HOST_TARGET}packages: {{p: {{type: {package}}}}}", cmake, source)
    if is_copied:
        build(root)
        assert shipped(root)[0].startswith("libother")
    else:
        assert [error["rule"] for error in build_errors(root)] == ["missing-library"]
