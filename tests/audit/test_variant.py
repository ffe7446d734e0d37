import json

import pytest

from nativeship.audit.variant import audit_variant
from tests.support.binaries import android, dll, elf
from tests.support.plans import plan_of
from tests.support.tools import write_files

ARM = "os: linux, arch: aarch64"
X86 = "os: linux, arch: x86_64"


def audited(root, target, files, *commands):
    (variant,) = plan_of(f"targets: [{{{target}}}]").variants
    entries = [{"directory": str(root), "file": "kernel.c", "command": command} for command in commands]
    write_files(root, {"compile_commands.json": json.dumps(entries)})
    return audit_variant(variant, files, root, root / "compile_commands.json")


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
    assert [finding.rule for finding in found] == ["march-flag"] * bool(problem)
    assert all(problem in finding.message and finding.detail == "kernel.c" for finding in found)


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
