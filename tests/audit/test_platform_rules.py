from pathlib import Path

import pytest

from tests.support.binaries import (
    android,
    calling,
    defining,
    dll,
    elf,
    exe,
    fat,
    findings,
    macho,
    only_error,
    only_warning,
    rules,
    versioned,
    zipped,
)
from tests.support.tools import nativeship

AAR_MANIFEST = '<manifest><uses-sdk android:minSdkVersion="{}"/></manifest>'


def with_libc(folder, name, versions, library="libc.so.6", arch="x86_64"):
    libc = versioned(folder / "system" / library, arch, versions)
    return elf(folder / name, arch, calling(*versions), ldflags=[libc])


def test_an_arm64_dll_labelled_x86_64(tmp_path):
    arm, x86 = dll(tmp_path / "arm.dll", "aarch64"), dll(tmp_path / "x86.dll")
    jar = tmp_path / "demo-1.0-windows-x86_64.jar"
    finding = only_error("wrong-platform", zipped(jar, {"demo.dll": arm}))
    assert "expected windows x86_64, found windows aarch64" in finding.message
    assert finding.places[0].file.endswith(".jar!/demo.dll")
    assert findings(zipped(jar, {"demo.dll": x86})) == []


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("musllinux_1_2_x86_64", "linux musl x86_64"),
        ("android_24_x86_64", "android x86_64"),
        ("win_amd64", "windows x86_64"),
        ("manylinux2014_aarch64", "linux glibc aarch64"),
    ],
)
def test_a_glibc_library_under_another_label(tmp_path, tag, expected):
    members = {"demo/libdemo.so": with_libc(tmp_path, "libdemo.so", {"puts": "GLIBC_2.2.5"})}
    finding = only_error("wrong-platform", zipped(tmp_path / f"demo-1.0-py3-none-{tag}.whl", members))
    assert f"expected {expected}, found linux glibc x86_64" in finding.message
    assert findings(zipped(tmp_path / "demo-1.0-py3-none-manylinux2014_x86_64.whl", members)) == []


def test_native_code_in_a_wheel_tagged_any(tmp_path):
    members = {"demo/libdemo.so": elf(tmp_path / "libdemo.so")}
    wheel = zipped(tmp_path / "demo-1.0-py3-none-any.whl", members)
    assert "libdemo.so" in only_error("wheel-not-pure", wheel).message
    nested = only_error("wheel-not-pure", zipped(tmp_path / "all.zip", {f"tests/{wheel.name}": wheel}))
    assert nested.places[0].file.endswith(f"all.zip!/tests/{wheel.name}")
    assert findings(zipped(tmp_path / "demo-1.0-py3-none-linux_aarch64.whl", members)) == []


@pytest.mark.parametrize(
    ("members", "severity"),
    [
        ("tests/a.so", "warning"),
        ("tests/a.dll a.so", "error"),
        ("a.dll", "warning"),
        ("a.so a.dll a.dylib", "warning"),
        ("a.so tests/a.dll tests/a.dylib", "error"),
        ("x86_64.exe aarch64.exe", "warning"),
        ("a.dylib", "error"),
    ],
)
def test_binaries_that_may_be_data_in_a_pure_wheel_are_a_warning(tmp_path, members, severity):
    makers = {".so": elf, ".dll": dll, ".dylib": macho, ".exe": lambda path: exe(path, path.stem)}
    files = {f"demo/{name}": makers[Path(name).suffix](tmp_path / name) for name in members.split()}
    (finding,) = findings(zipped(tmp_path / "demo-1.0-py3-none-any.whl", files))
    assert (finding.rule, finding.severity) == ("wheel-not-pure", severity)


def test_an_extra_binary_for_another_platform_is_an_error_only_if_python_or_java_loads_it(tmp_path):
    def wheel(source):
        members = {"core.so": elf(tmp_path / "a.so"), "extra.so": elf(tmp_path / "b.so", "x86_64", source)}
        return zipped(tmp_path / "demo-1.0-cp313-cp313-linux_aarch64.whl", members)

    only_warning("wrong-platform", wheel(defining("helper")))
    only_error("wrong-platform", wheel(defining("PyInit_extra")))


def test_a_name_may_use_x86_for_the_family_unless_another_names_x86_64(tmp_path):
    library, jar = elf(tmp_path / "liba.so", "x86_64"), tmp_path / "demo.jar"
    only_warning("wrong-platform", zipped(jar, {"linux-x86/liba.so": library}))
    only_error("wrong-platform", zipped(jar, {"linux-x86/liba.so": library, "linux-x86-64/liba.so": library}))
    only_error("wrong-platform", zipped(jar, {"linux-arm/liba.so": library}))
    only_error("wrong-platform", zipped(tmp_path / "d-1-py3-none-linux_i686.whl", {"liba.so": library}))
    only_error(
        "wrong-platform", zipped(tmp_path / "demo.aar", {"jni/x86/liba.so": android(library, "x86_64")})
    )
    only_error("wrong-platform", library, arch="x86")


def test_windows_on_arm_runs_an_x86_program_but_loads_no_such_library(tmp_path):
    jar = tmp_path / "demo-1.0-windows-aarch64.jar"
    only_warning("wrong-platform", zipped(jar, {"tool.exe": exe(tmp_path / "tool.exe")}))
    only_error("wrong-platform", zipped(jar, {"demo.dll": dll(tmp_path / "demo.dll")}))


def test_a_jar_that_needs_a_newer_macos_than_the_jdk(tmp_path):
    def jar(version):
        return zipped(tmp_path / "demo.jar", {"liba.dylib": macho(tmp_path / "liba.dylib", macos=version)})

    assert "needs macOS 14.0" in only_warning("recent-system", jar("14.0")).message
    assert findings(jar("14.0"), macos="14.0") == findings(jar("11.0")) == []


def test_musl_and_bionic_are_told_from_glibc(tmp_path):
    musl = elf(tmp_path / "libmusl.so", ldflags=[elf(tmp_path / "system/libc.so")])
    assert findings(musl, os="linux", libc="musl") == []
    assert "found linux musl" in only_error("wrong-platform", musl, os="linux", libc="glibc").message
    assert "found android" in only_error("wrong-platform", android(tmp_path / "liba.so"), os="linux").message


def test_a_thin_library_labelled_universal2(tmp_path):
    arm, x86 = macho(tmp_path / "arm.dylib"), macho(tmp_path / "x86.dylib", "x86_64", macos="10.13")
    wheel = tmp_path / "demo-1.0-py3-none-macosx_10_13_universal2.whl"
    finding = only_error("wrong-platform", zipped(wheel, {"libdemo.dylib": arm}))
    assert "expected macos universal2, found macos aarch64" in finding.message
    both = fat(tmp_path / "libdemo.dylib", arm, x86)
    assert findings(zipped(wheel, {"libdemo.dylib": both})) == []
    assert findings(both, os="macos", arch="aarch64") == []


def test_a_jar_may_hold_further_platforms_only_beside_its_own(tmp_path):
    arm, x86 = dll(tmp_path / "arm.dll", "aarch64"), dll(tmp_path / "x86.dll")
    jar = tmp_path / "demo-1.0-windows-x86_64.jar"
    assert findings(zipped(jar, {"win32-aarch64/demo.dll": arm, "win32-x86-64/demo.dll": x86})) == []
    only_error("wrong-platform", zipped(jar, {"win32-aarch64/demo.dll": arm}))


def test_a_floor_names_the_system_of_a_loose_file(tmp_path):
    only_error("wrong-platform", with_libc(tmp_path, "libdemo.so", {"puts": "GLIBC_2.4"}), api=28)
    only_error("wrong-platform", android(tmp_path / "liba.so"), glibc="2.28")


def test_a_library_in_the_folder_of_another_abi(tmp_path):
    library = android(tmp_path / "libdemo.so")
    members = {"jni/arm64-v8a/libdemo.so": library, "jni/x86_64/libdemo.so": library}
    finding = only_error("wrong-platform", zipped(tmp_path / "demo-1.0.aar", members))
    assert finding.places[0].file.endswith("jni/x86_64/libdemo.so")


def test_one_of_two_64_bit_libraries_is_aligned_to_4_kb(tmp_path):
    members = {
        "jni/arm64-v8a/libgood.so": android(tmp_path / "libgood.so"),
        "jni/arm64-v8a/libbad.so": android(tmp_path / "libbad.so", page=4096),
        "jni/armeabi-v7a/libold.so": android(tmp_path / "libold.so", "armv7a", page=4096),
        "jni/x86/libold.so": android(tmp_path / "x86/libold.so", "i686", page=4096),
    }
    finding = only_error("page-size", zipped(tmp_path / "demo.aar", members))
    assert finding.message.startswith("libbad.so is aligned to 4 KB")


def test_page_size_follows_from_the_binary_alone(tmp_path):
    only_error("page-size", android(tmp_path / "liba.so", "x86_64", page=4096))
    assert findings(elf(tmp_path / "libb.so", "x86_64")) == []


def test_built_for_a_newer_api_than_the_aar_says(tmp_path):
    libc = versioned(tmp_path / "system/libc.so", "aarch64", {"getrandom": "LIBC_P", "puts": "LIBC"})
    library = android(tmp_path / "libdemo.so", source=calling("getrandom", "puts"), ldflags=[libc], api=28)

    def aar(api):
        members = {"jni/arm64-v8a/libdemo.so": library, "AndroidManifest.xml": AAR_MANIFEST.format(api)}
        return zipped(tmp_path / "demo.aar", members)

    finding = only_error("system-too-new", aar(24))
    assert finding.message == "libdemo.so needs API 28, but claims API 24: it uses getrandom"
    assert findings(aar(28)) == []


def test_the_note_alone_or_a_vulkan_symbol_alone_raises_the_api(tmp_path):
    noted = android(tmp_path / "liba.so", api=26)
    assert "was built for API 26" in only_error("system-too-new", noted, api=24).message
    vulkan = android(tmp_path / "libb.so", source=calling("vkGetPhysicalDeviceFeatures2"))
    assert "API 28: vkGetPhysicalDeviceFeatures2" in only_error("system-too-new", vulkan, api=24).detail


def test_weak_symbols_and_the_first_64_bit_level_raise_nothing(tmp_path):
    source = "__attribute__((weak)) void getrandom(void); void f(void) { if (getrandom) getrandom(); }"
    assert findings(android(tmp_path / "liba.so", source=source, api=21), api=16) == []


def test_a_newer_glibc(tmp_path):
    library = with_libc(tmp_path, "libdemo.so", {"puts": "GLIBC_2.4", "pthread_create": "GLIBC_2.34"})
    finding = only_error("system-too-new", library, glibc="2.28")
    assert finding.message.endswith("GLIBC_2.34 of libc.so.6, but claims glibc 2.28: it uses pthread_create")
    assert findings(library, glibc="2.34") == []


def test_a_file_that_states_no_glibc_shows_its_own(tmp_path):
    def jar(version):
        library = with_libc(tmp_path, "libdemo.so", {"dlopen": f"GLIBC_{version}"})
        return zipped(tmp_path / "demo-1.0.jar", {"linux-x86_64/libdemo.so": library})

    assert "needs glibc 2.34" in only_warning("recent-system", jar("2.34")).message
    assert findings(jar("2.34"), glibc="2.34") == []
    output = nativeship("audit", jar("2.17")).stdout
    assert "glibc 2.17" in output and "No fault" in output


def test_each_minimum_option_is_for_its_own_system(tmp_path):
    members = {
        "linux-x86_64/libdemo.so": with_libc(tmp_path, "libdemo.so", {"puts": "GLIBC_2.28"}),
        "android-aarch64/libdemo.so": android(tmp_path / "liba.so", api=26),
        "macos-aarch64/libdemo.dylib": macho(tmp_path / "liba.dylib", macos="12.0"),
    }
    jar = zipped(tmp_path / "demo.jar", members)
    assert findings(jar, glibc="2.28", api=26, macos="12") == []
    assert len(findings(jar, glibc="2.17", api=24, macos="11")) == 3


def test_musl_in_the_name_of_an_artifact(tmp_path):
    members = {"linux-x86-64/libdemo.so": with_libc(tmp_path, "libdemo.so", {"puts": "GLIBC_2.4"})}
    only_error("wrong-platform", zipped(tmp_path / "demo-java-musl-1.0.jar", members))
    assert findings(zipped(tmp_path / "demo-java-1.0.jar", members)) == []


def test_a_library_named_for_another_architecture(tmp_path):
    only_warning("wrong-platform", elf(tmp_path / "libdemo_aarch_64.so", "x86_64"))
    for name in ("libdemo_x86_64.so", "libdemo_x86.so", "libaarch64_tools.so"):
        assert findings(elf(tmp_path / name, "x86_64")) == []


def test_small_pages_on_linux_aarch64(tmp_path):
    small = elf(tmp_path / "libsmall.so", ldflags=["-z", "max-page-size=4096"])
    wheel = tmp_path / "demo-1.0-py3-none-manylinux_2_28_aarch64.whl"
    assert "max-page-size=65536" in only_error("page-size", zipped(wheel, {"libdemo.so": small})).help
    only_warning("page-size", small)
    assert findings(zipped(wheel, {"libdemo.so": elf(tmp_path / "liblarge.so")})) == []


@pytest.mark.parametrize("flag", ["execstack", "nognustack"])
def test_an_executable_stack_matters_to_glibc_only(tmp_path, flag):
    library = elf(tmp_path / "libdemo.so", "x86_64", ldflags=["-z", flag])
    assert "glibc 2.41" in only_error("executable-stack", library).message
    assert findings(library, libc="musl") == []


def test_no_glibc_for_itanium_refuses_an_executable_stack(tmp_path):
    library = elf(tmp_path / "libdemo.so", "x86_64", ldflags=["-z", "execstack"])
    only_error("executable-stack", library)
    content = bytearray(library.read_bytes())
    content[18] = 50  # e_machine = EM_IA_64
    library.write_bytes(content)
    assert findings(library) == []


def test_a_newer_libstdcxx_unless_it_is_shipped(tmp_path):
    library = with_libc(tmp_path, "libdemo.so", {"_ZSt4wait": "GLIBCXX_3.4.30"}, library="libstdc++.so.6")
    finding = only_error("system-too-new", library, glibc="2.28")
    assert "GLIBCXX_3.4.24" in finding.message
    assert finding.detail == "GLIBCXX_3.4.30: _ZSt4wait"
    assert findings(library, glibc="2.35") == []
    assert (
        "GLIBCXX_3.4.30, which comes with glibc 2.35"
        in only_warning("recent-system", library, os="linux").message
    )
    assert findings(library, tmp_path / "system/libstdc++.so.6", glibc="2.28") == []


def test_a_newer_macos(tmp_path):
    members = {"libdemo.dylib": macho(tmp_path / "libdemo.dylib", macos="13.3")}
    finding = only_error(
        "system-too-new", zipped(tmp_path / "demo-1-py3-none-macosx_13_0_arm64.whl", members)
    )
    assert "built for macOS 13.3, but claims macOS 13.0" in finding.message
    assert findings(zipped(tmp_path / "demo-1-py3-none-macosx_14_0_arm64.whl", members)) == []


def test_the_ndk_raises_old_targets_by_itself(tmp_path):
    only_warning("system-too-new", android(tmp_path / "liba.so", "i686", api=16), api=15)


def test_a_musl_library_in_a_jar(tmp_path):
    libgcc = versioned(tmp_path / "system/libgcc_s.so.1", "aarch64", {"__register_frame_info": "GLIBC_2.0"})
    link = [libgcc, elf(tmp_path / "system/libc.so")]
    musl = elf(tmp_path / "liba.so", source=calling("__register_frame_info"), ldflags=link)
    glibc = with_libc(tmp_path, "libb.so", {"puts": "GLIBC_2.17"}, arch="aarch64")

    def found(members):
        return rules(findings(zipped(tmp_path / "demo.jar", members), external=("libgcc_s",)))

    assert found({"linux/aarch64/liba.so": musl}) == ["(wrong-platform)"]
    assert found({"linux-musl/aarch64/liba.so": musl}) == []
    assert found({"linux/aarch64/liba.so": musl, "linux/aarch64/libb.so": glibc}) == []


def test_several_extra_binaries_are_one_warning(tmp_path):
    members = {
        "core.so": elf(tmp_path / "a.so"),
        "b.dll": dll(tmp_path / "b.dll"),
        "c.dylib": macho(tmp_path / "c.dylib"),
    }
    wheel = zipped(tmp_path / "demo-1.0-cp313-cp313-linux_aarch64.whl", members)
    assert "c.dylib" in only_warning("wrong-platform", wheel).detail


def test_webassembly_beside_a_wheel_s_own_libraries(tmp_path):
    members = {"core.so": elf(tmp_path / "a.so"), "demo.wasm": b"\0asm\1\0\0\0"}
    assert findings(zipped(tmp_path / "demo-1.0-cp313-cp313-linux_aarch64.whl", members)) == []
