"""Older Arm, the rarer architectures, FreeBSD, Pyodide, and systems that the audit does not know."""

import struct

import pytest

from nativeship.audit.variant import audit_variant
from nativeship.formats.binaries import read_binaries
from tests.support.binaries import (
    built,
    calling,
    elf,
    findings,
    only_error,
    only_warning,
    rules,
    versioned,
    zipped,
)
from tests.support.plans import plan_of
from tests.support.tools import need, run, write_files

FREEBSD = "unknown-freebsd14"


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm")
    targets = {
        "armv5": ("armv5te", "linux-gnueabi"),
        "armv6": ("armv6", "linux-gnueabihf"),
        "arm": ("armv7a", "linux-gnueabihf"),
    }
    return {
        name: elf(folder / name / "liba.so", arch, system=system) for name, (arch, system) in targets.items()
    }


@pytest.mark.parametrize(
    ("claimed", "found", "expected"),
    [
        ("armv5", "armv5", []),
        ("armv6", "armv6", []),
        ("arm", "armv6", []),
        ("armv6", "arm", ["cpu-feature"]),
        ("armv5", "armv6", ["wrong-platform", "cpu-feature"]),
        ("arm", "armv5", ["wrong-platform"]),
    ],
)
def test_the_version_and_the_float_abi_of_32_bit_arm(tmp_path, arm, claimed, found, expected):
    assert rules(built(tmp_path, f"os: linux, arch: {claimed}", arm[found])) == expected


def test_a_jar_s_folder_for_arm_may_hold_any_version(tmp_path, arm):
    assert findings(zipped(tmp_path / "a.jar", {"linux-arm/liba.so": arm["armv5"]})) == []
    only_warning("cpu-feature", zipped(tmp_path / "a.jar", {"linux-armv6/liba.so": arm["arm"]}))


@pytest.mark.parametrize(("arch", "other"), [("mips64", "mips64el"), ("ppc64", "ppc64le")])
def test_byte_order_counts_in_a_build_but_not_in_a_jar_s_folder(tmp_path, arch, other):
    big, little = (elf(tmp_path / name / "liba.so", name.replace("ppc", "powerpc")) for name in (arch, other))
    assert built(tmp_path, f"os: linux, arch: {arch}", big) == []
    assert rules(built(tmp_path, f"os: linux, arch: {arch}", little)) == ["wrong-platform"]
    assert findings(zipped(tmp_path / "a.jar", {f"linux/{arch}/liba.so": little})) == []


def test_loongarch(tmp_path):
    """LLVM 14 cannot compile for it, so another 64-bit library gets its machine number."""
    content = bytearray(elf(tmp_path / "liba.so").read_bytes())
    only_error("wrong-platform", tmp_path / "liba.so", arch="loongarch64")
    struct.pack_into("<H", content, 18, 258)
    (tmp_path / "liba.so").write_bytes(content)
    assert built(tmp_path, "os: linux, arch: loongarch64", tmp_path / "liba.so") == []


def test_freebsd_has_its_own_libraries_and_versions(tmp_path):
    def needing(library, version):
        system = versioned(tmp_path / "system" / library, "x86_64", {"puts": version})
        flags = ["-m", "elf_x86_64_fbsd", system]
        return elf(tmp_path / "liba.so", "x86_64", calling("puts"), ldflags=flags, system=FREEBSD)

    target = "os: freebsd, arch: x86_64"
    assert built(tmp_path, target, needing("libc.so.7", "FBSD_1.0")) == []
    only_error("wrong-platform", tmp_path / "liba.so", os="linux")
    (finding,) = built(tmp_path, target, needing("libc.so.7", "FBSD_1.8"))
    assert finding.message.startswith("liba.so needs FreeBSD 15, but claims FreeBSD 14")
    assert rules(built(tmp_path, target, needing("libpthread.so.0", "OTHER"))) == ["missing-library"]


def side_module(path, *needed):
    source = write_files(
        path.parent, {"a.c": '__attribute__((visibility("default"))) int answer(void) { return 42; }'}
    )
    compiler = [need("clang", "wasm-ld"), "--target=wasm32-unknown-emscripten", "-fPIC", "-c"]
    run(*compiler, source / "a.c", "-o", source / "a.o")
    run("wasm-ld", "--experimental-pic", "-shared", source / "a.o", *needed, "-o", path)
    return path


def test_a_webassembly_side_module(tmp_path):
    module = side_module(tmp_path / "libdemo.so")
    assert "answer" in read_binaries(module)[0].exports
    assert built(tmp_path, "os: pyodide, arch: wasm32", module) == []
    assert (
        findings(zipped(tmp_path / "demo-1.0-py3-none-pyodide_2025_0_wasm32.whl", {"libdemo.so": module}))
        == []
    )
    only_error(
        "wrong-platform", zipped(tmp_path / "demo-1.0-py3-none-linux_x86_64.whl", {"libdemo.so": module})
    )
    assert rules(built(tmp_path, "os: pyodide, arch: wasm32", elf(tmp_path / "libelf.so"))) == [
        "wrong-platform"
    ]
    module.write_bytes(module.read_bytes()[:60])
    only_error("binary-damaged", module)


def test_a_side_module_that_needs_another(tmp_path):
    needed = b"\x01\x0alibbase.so"
    linking = b"\x08dylink.0\x02" + bytes([len(needed)]) + needed
    write_files(tmp_path, {"libdemo.so": b"\0asm\x01\0\0\0\0" + bytes([len(linking)]) + linking})
    assert "libbase.so" in only_error("missing-library", tmp_path / "libdemo.so").message
    assert findings(tmp_path / "libdemo.so", side_module(tmp_path / "base/libbase.so")) == []


def test_a_plain_webassembly_module_is_data(tmp_path):
    members = {"demo/engine.wasm": b"\0asm\x01\0\0\0", "demo/libdemo.so": elf(tmp_path / "libdemo.so")}
    assert findings(zipped(tmp_path / "demo-1.0-py3-none-linux_aarch64.whl", members)) == []


def test_a_declared_platform_is_checked_for_damage_only(tmp_path):
    (variant,) = plan_of("""
        platforms: {aix: {}}
        targets: [{os: aix, arch: ppc64, runner: aix, command: [make]}]
    """).variants
    needing = elf(tmp_path / "libelf.so", ldflags=[elf(tmp_path / "system/libother.so")])
    write_files(
        tmp_path,
        {"libxcoff.so": b"\x01\xf7" + bytes(200), "libcut.so": needing.read_bytes()[:300], "libempty.so": ""},
    )
    assert audit_variant(variant, [needing, tmp_path / "libxcoff.so"], tmp_path) == []
    found = audit_variant(variant, [tmp_path / "libcut.so", tmp_path / "libempty.so"], tmp_path)
    assert rules(found) == ["binary-damaged"] * 2
