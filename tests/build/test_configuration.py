"""What CMake is told, for the targets and recipes that need no build to tell."""

import shlex

import pytest

from nativeship.buildsystems.cmake.configuration import cache_variables, configure_command
from nativeship.buildsystems.flags import compile_flags
from tests.support.plans import plan_of
from tests.support.tools import need, run


def variant_of(target, recipe=None):
    [variant] = plan_of(f"build: {{recipe: {recipe or 'null'}}}\ntargets: [{{{target}}}]").variants
    return variant


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("os: linux, arch: x86_64", "-march=x86-64"),
        ("os: linux, arch: x86_64, baseline: x86-64-v3", "-march=x86-64-v3"),
        ("os: linux, arch: x86_64, march: x86-64-v2, glibc: 2.17",
         "-march=x86-64 -msse3 -mssse3 -msse4.1 -msse4.2 -mpopcnt -mcx16"),
        ("os: android, abi: arm64-v8a", ""),
        ("os: android, abi: arm64-v8a, march: armv8.7a, cflags: [-O2]", "-march=armv8.7-a+dotprod -O2"),
        ("os: linux, arch: aarch64, march: armv8.2-a+fp16, toolchain: zig", "-mcpu=generic+v8_2a+fullfp16"),
        ("os: linux, arch: ppc64le, march: power9", "-mcpu=power9"),
        ("os: macos, arch: universal2", ""),
        ("os: windows, arch: x86_64, march: x86-64-v3", "/arch:AVX2"),
        ("os: windows, arch: x86_64, march: x86-64-v2", ""),
        ("os: windows, arch: aarch64, march: armv8.2-a", "/arch:armv8.2"),
        ("os: windows, arch: x86_64, march: x86-64-v3, env: {CC: clang-cl}", "-march=x86-64-v3"),
        ("os: windows, arch: x86_64, march: x86-64-v2, defines: {CMAKE_C_COMPILER:PATH: clang-cl}",
         "-march=x86-64-v2"),
    ],
)  # fmt: skip
def test_march_flags(target, flags):
    variant = variant_of(target)
    assert compile_flags(variant, "C") == [*shlex.split(flags), *variant.platform.compile_flags(variant)]


@pytest.mark.parametrize(
    ("target", "triple", "defined", "undefined"),
    [
        ("arch: x86_64, march: x86-64-v3+aes+nofma", "x86_64", "__AES__", "__FMA__"),
        ("arch: x86_64, march: x86-64-v3+avx512", "x86_64", "__AVX512VL__", "__AVX512VNNI__"),
        ("arch: aarch64, march: armv8.4-a", "aarch64", "__ARM_FEATURE_DOTPROD", "__ARM_FEATURE_SVE"),
        ("arch: arm", "arm", "__ARM_FP ", "__ARM_NEON "),
        ("arch: arm, march: armv7-a+neon", "arm", "__ARM_NEON ", "__ARM_FEATURE_FMA"),
    ],
)
def test_the_compiler_understands_the_march(target, triple, defined, undefined):
    flags = compile_flags(variant_of(f"os: linux, {target}"), "C")
    abi = "gnueabihf" if triple == "arm" else "gnu"
    macros = run(need("clang"), f"--target={triple}-linux-{abi}", *flags, "-dM", "-E", "-xc", "-").stdout
    assert defined in macros
    assert undefined not in macros


def test_macos_gets_its_architectures_and_deployment_target():
    variables = cache_variables(variant_of("os: macos, arch: universal2, macos: 10.10"))
    assert variables["CMAKE_OSX_ARCHITECTURES"] == "arm64;x86_64"
    assert variables["CMAKE_OSX_DEPLOYMENT_TARGET"] == "10.10"


def test_msvc_keeps_its_default_flags_and_visual_studio_gets_a_platform():
    command = configure_command(variant_of("os: windows, arch: x86, cflags: [/W4, '-DA=b c']"))
    flags = '-D_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR /W4 "-DA=b c"'
    assert {"-DCMAKE_C_COMPILER=cl", f"-DCMAKE_CXX_FLAGS_INIT={flags}"} <= set(command)
    command = configure_command(variant_of("os: windows, arch: x86, generator: Visual Studio 17 2022"))
    assert command[5:9] == ["-G", "Visual Studio 17 2022", "-A", "Win32"]
    assert "-DCMAKE_C_COMPILER=cl" not in command


def test_own_defines_replace_ours_but_add_to_flags_and_search_paths():
    defines = "{CMAKE_BUILD_TYPE:STRING: Debug, CMAKE_C_FLAGS: -g, CMAKE_PREFIX_PATH: /opt}"
    variables = cache_variables(variant_of(f"os: linux, arch: x86_64, backend: opencl, defines: {defines}"))
    assert "CMAKE_BUILD_TYPE" not in variables
    assert variables["CMAKE_C_FLAGS"].startswith("-march=x86-64 ")
    assert variables["CMAKE_C_FLAGS"].endswith(" -g")
    assert variables["CMAKE_PREFIX_PATH"].startswith("/opt;${NATIVESHIP_ROOT}/")


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (
            "os: linux, arch: x86_64",
            {"NATIVE": "OFF", "SSE42": "OFF", "AVX2": "OFF", "FMA": "OFF", "OPENMP": None},
        ),
        ("os: linux, arch: x86_64, march: x86-64-v3", {"AVX2": "ON", "BMI2": "ON", "AVX512": "OFF"}),
        ("os: linux, arch: x86_64, march: native, publish: false", {"NATIVE": "ON", "AVX512": None}),
        ("os: android, abi: x86_64", {"SSE42": "ON", "AVX": "OFF", "OPENMP": "OFF"}),
        ("os: android, abi: arm64-v8a, march: armv8.7-a", {"CPU_ARM_ARCH": "armv8.7-a+dotprod"}),
        (
            "os: android, abi: arm64-v8a, defines: {GGML_CPU_ALL_VARIANTS: ON}",
            {"CPU_ARM_ARCH": None, "BACKEND_DL": "ON"},
        ),
        ("os: android, abi: arm64-v8a, backend: opencl", {"OPENCL": "ON", "OPENCL_USE_ADRENO_KERNELS": "ON"}),
        ("os: linux, arch: x86_64, backend: opencl", {"OPENCL_USE_ADRENO_KERNELS": "OFF"}),
        ("os: linux, arch: aarch64, toolchain: zig", {"CPU_ARM_ARCH": None, "OPENMP": "OFF"}),
        ("os: macos, arch: aarch64", {"METAL": "OFF"}),
        ("os: macos, arch: aarch64, backend: metal", {"METAL": "ON"}),
    ],
)
def test_ggml_recipe(target, expected):
    defines = variant_of(target, "ggml").settings.defines
    assert {name: defines.get(f"GGML_{name}") for name in expected} == expected


def test_clblast_has_one_api_at_a_time():
    for backend, expected in {"opencl": ("ON", "OFF"), "cuda": ("OFF", "ON")}.items():
        defines = variant_of(f"os: linux, arch: x86_64, backend: {backend}", "clblast").settings.defines
        assert (defines["OPENCL"], defines["CUDA"]) == expected


@pytest.mark.parametrize(("host", "quoted"), [({}, "'-DA=b c'"), ({"OS": "Windows_NT"}, '"-DA=b c"')])
def test_flags_are_quoted_for_the_machine_that_compiles(host, quoted):
    variant = variant_of("os: android, abi: arm64-v8a, cflags: -DA=b c")
    environment = {"NATIVESHIP_ROOT": "root", "ANDROID_NDK_HOME": "ndk", **host}
    assert cache_variables(variant, environment)["CMAKE_C_FLAGS"].endswith(quoted)
