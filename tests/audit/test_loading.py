"""Files that hold all that they need, and that a loader still cannot find or will not load."""

import struct
import subprocess
import sys
import zipfile

import pytest

from tests.support.binaries import (
    android,
    assembly,
    calling,
    defining,
    dll,
    elf,
    findings,
    macho,
    only_error,
    only_warning,
    rules,
    zipped,
)
from tests.support.tools import need, run

MODULE = defining("PyInit_core") + calling("answer")


@pytest.mark.parametrize(
    ("rpath", "soname", "expected"),
    [
        ("$ORIGIN/../demo.libs", "", []),
        ("$ORIGIN", "", ["unreachable-library"]),
        ("/build/lib", "libcore.so", ["(unreachable-library)"]),
    ],
)
def test_a_search_path_leads_to_the_shipped_library_just_if_it_loads(tmp_path, rpath, soname, expected):
    library = elf(tmp_path / "libcore.so", "x86_64", ldflags=["-soname", soname])
    link = ["-L", tmp_path, "-lcore", "-rpath", rpath]
    members = {"demo/core.so": elf(tmp_path / "core.so", "x86_64", MODULE, ldflags=link)}
    wheel = tmp_path / "demo-1-cp312-cp312-manylinux_2_28_x86_64.whl"
    assert rules(findings(zipped(wheel, {**members, "demo.libs/libcore.so": library}))) == expected
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    load = [sys.executable, "-c", "import ctypes; ctypes.CDLL('site/demo/core.so')"]
    assert bool(subprocess.run(load, cwd=tmp_path, capture_output=True).returncode) == bool(expected)


def test_search_paths_on_macos(tmp_path):
    def wheel(*ldflags):
        library = macho(tmp_path / "libcore.dylib")
        module = macho(tmp_path / "core.so", source=defining("PyInit_core"), ldflags=[library, *ldflags])
        members = {"demo/core.so": module, "demo/lib/libcore.dylib": library}
        return zipped(tmp_path / "demo-1-cp312-cp312-macosx_11_0_arm64.whl", members)

    assert findings(wheel("-rpath", "@loader_path/lib")) == []
    assert "@loader_path/lib " in only_warning("unreachable-library", wheel()).help


def test_text_relocations_on_android(tmp_path):
    source = "int value;" + assembly("movl value, %eax; ret")
    library = android(tmp_path / "liba.so", "i686", source, ldflags=["-z", "notext"])
    assert "TEXTREL" in run(need("readelf"), "-d", library).stdout
    assert "text relocations" in only_error("loader-refuses", library).message
    assert findings(elf(tmp_path / "libb.so", "i686", source, ldflags=["-z", "notext"])) == []


def test_apple_silicon_needs_a_signature(tmp_path):
    only_error("loader-refuses", macho(tmp_path / "liba.dylib", ldflags=["-no_adhoc_codesign"]))
    assert findings(macho(tmp_path / "libb.dylib", "x86_64", ldflags=["-no_adhoc_codesign"])) == []


def test_a_segment_that_cannot_be_mapped(tmp_path):
    library = elf(tmp_path / "liba.so", "x86_64")
    content = bytearray(library.read_bytes())
    headers = range(64, 64 + 56 * content[56], 56)
    code = next(at for at in headers if struct.unpack_from("<II", content, at) == (1, 5))
    content[code + 8] ^= 8
    library.write_bytes(content)
    assert "aligned" in only_error("binary-damaged", library).message


def test_a_copy_of_msvcp140_in_a_wheel(tmp_path):
    def wheel(name):
        runtime = dll(tmp_path / name)
        link = [runtime.with_suffix(".lib")]
        module = dll(tmp_path / "core.pyd", source=MODULE, ldflags=link, exports=["PyInit_core"])
        return zipped(
            tmp_path / "d-1-cp312-cp312-win_amd64.whl", {"d/core.pyd": module, f"d/{name}": runtime}
        )

    only_warning("duplicate-library", wheel("msvcp140.dll"))
    assert findings(wheel("msvcp140-0123abcd.dll")) == []


def test_the_only_arm_library_of_a_jar_needs_armv7(tmp_path):
    old, new = (elf(tmp_path / f"{arch}.so", arch, system="linux-gnueabihf") for arch in ("armv6", "armv7"))
    jar = tmp_path / "demo.jar"
    assert "Raspberry Pi" in only_warning("cpu-feature", zipped(jar, {"linux-arm/liba.so": new})).message
    assert findings(zipped(jar, {"linux-arm/liba.so": old})) == []
    assert findings(zipped(jar, {"linux-armv7/liba.so": new})) == []
    assert findings(zipped(jar, {"linux-arm/liba.so": new, "linux-armv6/liba.so": old})) == []


def test_every_mac_with_a_recent_macos_has_popcnt(tmp_path):
    source = "int answer(unsigned n) { return __builtin_popcount(n); }"
    assert findings(macho(tmp_path / "liba.dylib", "x86_64", source, ["-mpopcnt"], macos="10.15")) == []
    only_error("cpu-feature", macho(tmp_path / "libb.dylib", "x86_64", source, ["-mpopcnt"], macos="10.12"))
