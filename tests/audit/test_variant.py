import json

import pytest

from nativeship.audit.variant import audit_compile_commands
from tests.support.binaries import android, assembly, built, dll, elf, rules
from tests.support.plans import plan_of
from tests.support.tools import write_files

ARM = "os: linux, arch: aarch64"
X86 = "os: linux, arch: x86_64"


def audited(root, target, files, *commands):
    write_commands(root, *commands)
    return built(root, target, *files)


def write_commands(root, *commands):
    entries = [{"directory": str(root), "file": "kernel.c", "command": command} for command in commands]
    write_files(root, {"compile_commands.json": json.dumps(entries)})


def command(root, target, flags, is_shared=True):
    """As CMake writes one, with the object file that shows it to have run."""
    output = f"CMakeFiles/{target}.dir/kernel.c.o"
    write_files(root, {output: ""})
    return f"cc {f'-D{target}_EXPORTS' * is_shared} {flags} -o {output} -c kernel.c"


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    return {ARM: elf(folder / "libarm.so"), X86: elf(folder / "libx86.so", "x86_64")}


@pytest.mark.parametrize(
    ("platform", "settings", "flags", "problem"),
    [
        (ARM, "", "-march=armv8-a -mcpu=cortex-a53 -mno-outline-atomics", None),
        (ARM, "", "-march=armv8-a -march=armv8.2-a+dotprod+ssbs", "allows dotprod, rdm, lse and crc"),
        (ARM, "", "-march=armv8.2-a+dotprod -march=armv8-a", None),
        (ARM, "march: armv8.2-a+dotprod", "-march=armv8.2-a+dotprod+noi8mm", None),
        (ARM, "march: armv8.2-a+dotprod", "-mcpu=generic+i8mm", "allows i8mm"),
        (ARM, "dispatch: [dotprod]", "-march=armv8.2-a+dotprod", None),
        (ARM, "dispatch: ['*']", "-march=armv9.2-a+sme", None),
        (ARM, "dispatch: ['*']", "-mcpu=native+dotprod", "whichever machine"),
        (X86, "", "-m64 -mtune=native -msse2 -mfpmath=sse", None),
        (X86, "", "-march=native", "whichever machine"),
        (X86, "march: native, publish: false", "-march=native", None),
        (X86, "march: x86-64-v2", "-mavx2", "allows avx2 and avx"),
        (X86, "march: x86-64-v2", "-mavx2 -mno-avx", None),
        (X86, "march: x86-64-v3", "-msse4.2 -mf16c -mfma -mbmi2 -mavx2 /arch:AVX2", None),
        (X86, "march: x86-64-v3", "/arch:AVX512", "avx512f"),
        (X86, "", r'-DFLAGS="\"-O2 -march=native\"" "-I/a b/-mavx2"', None),
        (X86, "", "-mavx2 -o never-built.o", None),
    ],
)
def test_compile_commands(tmp_path, libraries, platform, settings, flags, problem):
    found = audited(tmp_path, f"{platform}, {settings}", [libraries[platform]], f"cc {flags} -c kernel.c")
    found = [finding for finding in found if finding.rule != "march-unused"]
    assert rules(found) == ["march-flag"] * bool(problem)
    assert all(problem in finding.message and finding.detail == "kernel.c" for finding in found)


@pytest.mark.parametrize(
    ("commands", "tests_cpu", "early", "late"),
    [
        ([("demo", "-mavx2"), ("tool", "", False)], True, ["march-flag"], ["march-flag"]),
        ([("demo", ""), ("demo", "-march=native")], True, ["march-flag"], ["march-flag"]),
        ([("demo", ""), ("demo", "-mavx2")], False, [], ["march-flag"]),
        ([("demo", ""), ("demo", "-mavx2")], True, [], ["(march-flag)"]),
        ([("demo", ""), ("kernels", "-mavx2", False)], True, [], ["(march-flag)"]),
        ([("demo", ""), ("kernels_avx2", "-mavx2", False)], True, [], []),
        ([("demo", ""), ("demo_haswell", "-mavx2")], False, [], []),
        ([("demo_haswell", "-mavx2")], False, ["march-flag"], ["march-flag"]),
    ],
)
def test_a_flag_raises_the_floor_unless_the_code_can_be_guarded(tmp_path, commands, tests_cpu, early, late):
    library = elf(tmp_path / "libdemo.so", "x86_64", assembly("cpuid; ret" if tests_cpu else "ret"))
    assert rules(audited(tmp_path, X86, [library], *(command(tmp_path, *each) for each in commands))) == late
    (variant,) = plan_of(f"targets: [{{{X86}}}]").variants
    assert rules(audit_compile_commands(variant, tmp_path / "compile_commands.json", tmp_path)) == early


def test_only_the_targets_that_ship_count_before_compiling(tmp_path):
    write_commands(tmp_path, command(tmp_path, "demo", ""), command(tmp_path, "bench", "-march=native"))
    (variant,) = plan_of(f"targets: [{{{X86}, libraries: [demo]}}]").variants
    database = tmp_path / "compile_commands.json"
    assert audit_compile_commands(variant, database, tmp_path) == []
    assert rules(audit_compile_commands(variant, database, tmp_path, ["demo", "bench"])) == ["march-flag"]


def test_a_march_that_changed_nothing(tmp_path, libraries):
    target = f"{X86}, march: x86-64-v3"
    assert rules(built(tmp_path, target, libraries[X86])) == ["(march-unused)"]
    wide = elf(tmp_path / "libwide.so", "x86_64", assembly("vpaddd %ymm0, %ymm0, %ymm0; ret"))
    assert built(tmp_path, target, libraries[X86], wide) == []


def test_the_variant_is_the_claim(tmp_path):
    library = android(tmp_path / "out/libdemo.so", api=28)
    found = audited(tmp_path, "os: android, abi: arm64-v8a, api: 24, backend: opencl", [library])
    assert {finding.rule for finding in found} == {"system-too-new", "backend-missing"}
    assert {finding.places[0].file for finding in found} == {"out/libdemo.so"}
    assert audited(tmp_path, "os: android, abi: arm64-v8a, api: 28", [library]) == []


def test_a_build_that_left_no_binary(tmp_path):
    write_files(tmp_path, {"notes.txt": "built"})
    assert [finding.rule for finding in audited(tmp_path, X86, [tmp_path / "notes.txt"])] == ["no-binary"]


def test_it_says_when_nothing_shows_the_cpu(tmp_path):
    files, target = [dll(tmp_path / "demo.dll", "i686")], "os: windows, arch: x86"
    (finding,) = audited(tmp_path, target, files)
    assert (finding.rule, finding.severity) == ("not-judged", "warning")
    assert audited(tmp_path, target, files, "cl /c kernel.c") == []
