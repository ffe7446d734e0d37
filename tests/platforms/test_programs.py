"""Each toolchain serves a `command`, and a JNI project."""

import io

import pytest

from nativeship.formats.binaries import read_binaries
from nativeship.workspace.shell import LocalShell
from nativeship.workspace.workspace import Workspace
from tests.support.builds import LIBRARY, build, on_x86_linux, project
from tests.support.ndk import ndk_environment
from tests.support.plans import plan_of
from tests.support.tools import need, run

pytestmark = on_x86_linux
SCRIPT = """
"${CC:-cc}" $NATIVESHIP_CFLAGS -fPIC -c demo.c -o demo.o
"${AR:-ar}" rc demo.a demo.o && "${RANLIB:-ranlib}" demo.a
"${CC:-cc}" $NATIVESHIP_LDFLAGS -shared -Wl,-soname,libdemo.so demo.o -o "$1/libdemo.so"
echo "$NATIVESHIP_HOST" > "$1/host"
"""


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def only_variant(root):
    [folder] = (root / "dist/variants").iterdir()
    return folder


@pytest.mark.parametrize(
    ("target", "arch", "triple"),
    [
        ("os: linux", "x86_64", "x86_64-linux-gnu"),
        ("os: linux, toolchain: cross", "aarch64", "aarch64-linux-gnu"),
        ("os: android", "arm", "armv7a-linux-androideabi"),
    ],
)
def test_a_command_gets_the_compiler_and_the_triple(tmp_path, target, arch, triple):
    need("aarch64-linux-gnu-gcc")
    spec = f"targets: {{{target}, arch: {arch}, command: [sh, -e, build.sh, '{{out}}']}}"
    build(project(tmp_path, spec, files={"build.sh": SCRIPT}), env=ndk_environment())
    assert read_binaries(only_variant(tmp_path) / "libdemo.so")[0].arch == arch
    assert (only_variant(tmp_path) / "host").read_text() == f"{triple}\n"


def test_the_ndks_cpp_compiler_follows_stl(tmp_path):
    command = (
        """[sh, -c, '"$CXX" -shared $NATIVESHIP_LDFLAGS -Wl,-soname,liba.so a.cpp -o "{out}/liba.so"']"""
    )
    target = f"{{os: android, abi: x86, command: {command}, stl: %s}}"
    for stl in ("c++_static", "c++_shared"):
        build(project(tmp_path, f"targets: {target % stl}", files={"a.cpp": "int a;"}), env=ndk_environment())
        assert (only_variant(tmp_path) / "libc++_shared.so").exists() == (stl == "c++_shared")


def test_a_macs_own_compiler_is_told_the_architectures(tmp_path):
    [variant] = plan_of("targets: {os: macos, arch: universal2}").variants
    (tmp_path / variant.work_dir).mkdir(parents=True)
    workspace = Workspace(tmp_path, variant, LocalShell(tmp_path), io.StringIO(), print)
    workspace.environment["CC"] = "echo compiler"
    variant.toolchain.enter(workspace, None)
    printed = run(variant.toolchain.environment(workspace)["CC"], "a.c").stdout
    assert printed == "compiler -arch arm64 -arch x86_64 a.c\n"


@pytest.mark.parametrize(
    ("target", "file"),
    [
        ("os: linux, arch: aarch64, toolchain: cross", "libdemo.so"),
        ("os: windows, arch: x86_64, toolchain: cross", "demo.dll"),
        slow("os: macos, arch: aarch64, macos: 13, toolchain: zig", "libdemo.dylib"),
    ],
)
def test_a_cross_build_finds_jni_and_needs_no_jvm(tmp_path, target, file):
    need("javac", "aarch64-linux-gnu-gcc", "x86_64-w64-mingw32-gcc")
    cmake = LIBRARY + (
        "find_package(JNI REQUIRED)\ntarget_include_directories(demo PRIVATE ${JNI_INCLUDE_DIRS})\n"
        "target_link_libraries(demo ${JNI_LIBRARIES})\n"
        "set_target_properties(demo PROPERTIES C_VISIBILITY_PRESET hidden)"
    )
    source = "#include <jni.h>\nJNIEXPORT jlong JNICALL Java_A_f(JNIEnv *env) { return sizeof(jint); }\n"
    build(project(tmp_path, f"targets: {{{target}}}", cmake, {"demo.c": source}))
    library = only_variant(tmp_path) / file
    assert b"Java_A_f" in library.read_bytes()
    assert "jvm" not in str(read_binaries(library)[0].needed)
