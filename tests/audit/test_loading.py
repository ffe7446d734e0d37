"""Files that hold all that they need, and that a loader still cannot find or will not load."""

import struct
import subprocess
import sys
import tarfile
import zipfile

import pytest

from nativeship.audit.variant import audit_variant
from tests.support.binaries import (
    android,
    assembly,
    built,
    calling,
    defining,
    dll,
    elf,
    findings,
    macho,
    only_error,
    only_warning,
    rules,
    versioned,
    zipped,
)
from tests.support.plans import plan_of
from tests.support.tools import need, run, write_files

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


def test_every_cpu_that_runs_windows_has_sse3(tmp_path):
    source = 'void answer(void) {{ __asm__("{} %xmm0, %xmm1"); }}'
    library = dll(tmp_path / "a.dll", source=source.format("movddup"))
    assert findings(library) == []
    only_error("cpu-feature", library, march="x86-64")
    only_error("cpu-feature", dll(tmp_path / "b.dll", source=source.format("pshufb")))


def test_a_build_is_not_asked_for_a_signature_before_it_signs(tmp_path):
    library = macho(tmp_path / "liba.dylib", ldflags=["-no_adhoc_codesign"])
    assert rules(built(tmp_path, "os: macos, arch: aarch64", library)) == ["loader-refuses"]
    (variant,) = plan_of("build: {sign: [codesign]}\ntargets: [{os: macos, arch: aarch64}]").variants
    assert audit_variant(variant, [library], tmp_path) == []
    assert rules(audit_variant(variant, [library], tmp_path, is_signed=True)) == ["loader-refuses"]


def test_a_repeated_search_path_on_macos(tmp_path):
    library = macho(tmp_path / "liba.dylib", "x86_64", ldflags=["-rpath", "/one", "-rpath", "/two"])
    assert findings(library) == []
    library.write_bytes(library.read_bytes().replace(b"/two", b"/one"))
    assert "/one" in only_warning("loader-refuses", library).message


@pytest.mark.parametrize(
    ("size", "model"), [(64, "initial-exec"), (4096, "initial-exec"), (4096, "global-dynamic")]
)
def test_static_tls_is_reported_just_if_glibc_has_no_room(tmp_path, size, model):
    write_files(tmp_path, {"a.c": f"__thread char own[{size}]; char *Java_A_get(void) {{ return own; }}"})
    run(need("cc"), "-shared", "-fPIC", f"-ftls-model={model}", "a.c", "-o", "liba.so", cwd=tmp_path)
    load = [sys.executable, "-c", "import ctypes; ctypes.CDLL('./liba.so')"]
    fails = b"static TLS" in subprocess.run(load, cwd=tmp_path, capture_output=True).stderr
    assert rules(findings(tmp_path / "liba.so")) == ["loader-refuses"] * fails


def test_musl_has_no_room_for_static_tls(tmp_path):
    source = "static __thread int own; int *get(void) { return &own; }"
    library = elf(tmp_path / "liba.so", source=source, cflags=["-ftls-model=initial-exec"])
    assert findings(library, os="linux") == []
    assert "static TLS" in only_warning("loader-refuses", library, os="linux", libc="musl").message
    # A program that is linked with it has room, so a build does not fail either.
    assert rules(built(tmp_path, "os: linux, arch: aarch64, libc: musl", library)) == ["(loader-refuses)"]


def test_stat_without_a_version_needs_a_recent_glibc(tmp_path):
    stubs = elf(tmp_path / "stubs/libc.so.6", source=defining("stat"))
    library = elf(tmp_path / "liba.so", source=calling("stat"), ldflags=[stubs])
    assert "needs glibc 2.33" in only_error("system-too-new", library, glibc="2.28").message
    assert findings(library, glibc="2.34") == []


def test_android_needs_sections_and_code_that_cannot_be_written(tmp_path):
    run(need("llvm-objcopy"), "--strip-sections", android(tmp_path / "liba.so"), tmp_path / "libb.so")
    assert "section headers" in only_error("loader-refuses", tmp_path / "libb.so").message
    writable = android(tmp_path / "libc1.so", source='__asm__(".section .own,\\"awx\\"\\nnop");')
    assert "writable" in only_error("loader-refuses", writable).message


@pytest.mark.parametrize(
    ("flag", "api"),
    [("--hash-style=gnu", 23), ("--pack-dyn-relocs=android", 23), ("--pack-dyn-relocs=relr", 30)],
)
def test_tables_that_an_older_android_cannot_read(tmp_path, flag, api):
    library = android(tmp_path / "liba.so", source="static int a; int *b = &a;", ldflags=[flag], api=21)
    assert f"needs API {api}" in only_error("system-too-new", library, api=21).message
    assert findings(library, api=api) == []


def test_a_musl_library_may_use_one_that_needs_no_c_library(tmp_path):
    def jar(source):
        core = elf(tmp_path / "libcore.so", source=source)
        needed = [core, elf(tmp_path / "system/libc.so")]
        user = elf(tmp_path / "libuser.so", source=calling("work"), ldflags=needed)
        return zipped(tmp_path / "demo.jar", {"linux/libcore.so": core, "linux/musl/libuser.so": user})

    assert findings(jar(defining("work"))) == []
    assert "work" in only_warning("undefined-symbol", jar(defining("other"))).message


def test_a_symbol_that_musl_lacks_or_gained_late(tmp_path):
    def using(symbol):
        return elf(tmp_path / "liba.so", source=calling(symbol), ldflags=[elf(tmp_path / "system/libc.so")])

    assert findings(using("fopen")) == findings(using("fopen64")) == []
    assert "__memcpy_chk" in only_warning("undefined-symbol", using("__memcpy_chk")).message
    assert "musl 1.2.3" in only_warning("recent-system", using("qsort_r")).message


def test_cxx_that_no_library_of_android_has(tmp_path):
    link = [android(tmp_path / "system/liblog.so")]
    assert findings(android(tmp_path / "liba.so", source=calling("puts"), ldflags=link)) == []
    only_warning(
        "undefined-symbol", android(tmp_path / "liba.so", source=calling("_ZN4demo3runEv"), ldflags=link)
    )


def test_a_shipped_library_that_is_older_than_the_one_that_was_linked(tmp_path):
    new = dll(tmp_path / "new/core.dll", source=defining("added"), exports=["added"])
    user = dll(
        tmp_path / "a.dll", source=calling("added"), ldflags=[new.with_suffix(".lib")], exports=["call_added"]
    )
    assert findings(zipped(tmp_path / "a.jar", {"a.dll": user, "core.dll": new})) == []
    stale = zipped(tmp_path / "a.jar", {"a.dll": user, "core.dll": dll(tmp_path / "core.dll")})
    assert "added, which the shipped core.dll lacks" in only_error("undefined-symbol", stale).message

    new = macho(tmp_path / "new/libcore.dylib", source=defining("added"))
    user = macho(tmp_path / "liba.dylib", source="void added(void); void *use = added;", ldflags=[new])
    assert findings(user, new) == []
    only_warning("undefined-symbol", user, macho(tmp_path / "libcore.dylib"))


def test_a_library_for_ctypes_that_cannot_find_its_neighbour(tmp_path):
    def wheel(*ldflags):
        core = elf(tmp_path / "libcore.so")
        members = {"d/liba.so": elf(tmp_path / "liba.so", ldflags=[core, *ldflags]), "d/libcore.so": core}
        return zipped(tmp_path / "d-1-py3-none-manylinux_2_28_aarch64.whl", members)

    assert findings(wheel("-rpath", "$ORIGIN")) == []
    only_warning("unreachable-library", wheel())


def test_a_dll_in_another_folder_than_its_module(tmp_path):
    core = dll(tmp_path / "Core.dll")
    module = dll(
        tmp_path / "core.pyd", source=MODULE, ldflags=[core.with_suffix(".lib")], exports=["PyInit_core"]
    )

    def wheel(folder, init=""):
        members = {"d/core.pyd": module, f"{folder}/core.dll": core, "d/__init__.py": init}
        return zipped(tmp_path / "d-1-cp312-cp312-win_amd64.whl", members)

    assert findings(wheel("d")) == findings(wheel("d.libs", "os.add_dll_directory(libs)")) == []
    assert "add_dll_directory" in only_warning("unreachable-library", wheel("d.libs")).help


def test_a_jar_that_holds_only_a_tar_file(tmp_path):
    def jar(arch, name):
        with tarfile.open(tmp_path / name, f"w:{name[-2:]}") as archive:
            for number in range(6):
                archive.add(elf(tmp_path / f"lib{number}.so", arch), f"lib/lib{number}.so")
        return zipped(tmp_path / "demo-1.0-linux-aarch64.jar", {name: tmp_path / name})

    assert findings(jar("aarch64", "all.txz")) == findings(jar("aarch64", "all.tar.gz")) == []
    assert "likewise lib/lib1.so" in only_error("wrong-platform", jar("x86_64", "all.txz")).detail
    only_error("archive-damaged", zipped(tmp_path / "demo.jar", {"all.txz": "cut short"}))


@pytest.mark.parametrize("kind", ["--enable-new-dtags", "--disable-new-dtags"])
def test_glibc_passes_on_an_rpath_but_no_runpath(tmp_path, kind):
    inner = elf(tmp_path / "site/lib/libinner.so", "x86_64")
    outer = elf(tmp_path / "site/lib/libouter.so", "x86_64", ldflags=[inner])
    link = [outer, kind, "-rpath", "$ORIGIN/lib"]
    module = elf(tmp_path / "site/core.so", "x86_64", MODULE, ldflags=link)
    members = {"core.so": module, "lib/libouter.so": outer, "lib/libinner.so": inner}
    found = findings(zipped(tmp_path / "d-1-cp312-cp312-manylinux_2_28_x86_64.whl", members))
    load = [sys.executable, "-c", f"import ctypes; ctypes.CDLL('{module}')"]
    assert rules(found) == ["(unreachable-library)"] * subprocess.run(load, capture_output=True).returncode


def test_a_private_symbol_of_glibc(tmp_path):
    libc = versioned(tmp_path / "system/libc.so.6", "aarch64", {"__libc_vfork": "GLIBC_PRIVATE"})
    library = elf(tmp_path / "liba.so", source=calling("__libc_vfork"), ldflags=[libc])
    assert "GLIBC_PRIVATE" in only_warning("undefined-symbol", library).message


def test_a_copy_of_the_cxx_runtime_in_an_aar(tmp_path):
    runtime = android(tmp_path / "libc++_shared.so")
    members = {
        f"jni/arm64-v8a/{each.name}": each
        for each in (android(tmp_path / "liba.so", ldflags=[runtime]), runtime)
    }
    assert "pickFirsts" in only_warning("duplicate-library", zipped(tmp_path / "demo.aar", members)).help


def test_a_link_in_a_tar_file_supplies_a_library(tmp_path):
    core = macho(tmp_path / "lib/libcore.1.2.dylib")
    macho(tmp_path / "lib/liba.dylib", ldflags=[macho(tmp_path / "libcore.1.dylib")])

    def packed():
        with tarfile.open(tmp_path / "demo.tar.gz", "w:gz") as archive:
            archive.add(tmp_path / "lib", "lib")
        return tmp_path / "demo.tar.gz"

    assert [each.rule for each in findings(packed())] == ["missing-library"]
    (tmp_path / "lib/libcore.1.dylib").symlink_to(core.name)
    assert findings(packed()) == []
