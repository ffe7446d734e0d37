"""Rules about an archive as a whole."""

import zipfile

import pytest

from tests.support.binaries import android, elf, findings, only_error, only_warning, zipped
from tests.support.tools import need, run, write_files

WHEEL = "demo-1.0-py3-none-linux_x86_64.whl"


@pytest.fixture(scope="module")
def x86(tmp_path_factory):
    return elf(tmp_path_factory.mktemp("x86") / "libplug.so.0", "x86_64")


def test_copies_of_one_library(tmp_path, x86):
    copies = dict.fromkeys(["libplug.so", "libplug.so.0", "libplug.so.0.0.0"], x86)
    assert (
        "copies of one SONAME" in only_warning("duplicate-library", zipped(tmp_path / WHEEL, copies)).message
    )
    assert findings(zipped(tmp_path / WHEEL, {"a/libplug.so.0": x86, "b/libplug.so.0": x86})) == []


@pytest.mark.parametrize(
    ("name", "mode", "is_fault"), [(WHEEL, 0o644, True), (WHEEL, 0o755, False), ("demo.jar", 0o644, False)]
)
def test_a_program_that_cannot_be_run(tmp_path, name, mode, is_fault):
    source = write_files(tmp_path, {"a.c": "void _start(void) {}"}) / "a.c"
    linking = ["--target=x86_64-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld"]
    run(need("clang", "ld.lld"), *linking, source, "-o", tmp_path / "tool")
    (tmp_path / "tool").chmod(mode)
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.write(tmp_path / "tool", "demo/bin/tool")
    expected = ["tool is a program, but is stored with mode 0644"] * is_fault
    assert [finding.message for finding in findings(tmp_path / name)] == expected


def test_bundle_native_code_names_a_file_that_is_not_there(tmp_path, x86):
    def bundle(header):
        manifest = f"Manifest-Version: 1.0\r\nBundle-NativeCode: {header}\r\n"
        return zipped(tmp_path / "demo.jar", {"META-INF/MANIFEST.MF": manifest, "native/libdemo.so": x86})

    assert findings(bundle('native/libde\r\n mo.so; osname=Linux; selection-filter="(a=b;c,d)", *')) == []
    assert (
        "native/libother.so"
        in only_error("manifest-mismatch", bundle("native/libother.so;osname=Linux")).message
    )
    only_warning("manifest-mismatch", bundle("native/libdemo.so;osname=Linux,native/demo.dll;osname=Win32"))
    only_warning("manifest-mismatch", bundle('native/libother.so; processor="AArch64", *'))
    for rest in ("processor=aarch64", "processor=aarch64;processor=x86-64,*", "osname=Linux,*"):
        only_error("manifest-mismatch", bundle(f"native/libother.so;{rest}"))


def test_a_vendor_library_that_the_manifest_does_not_declare(tmp_path):
    library = android(tmp_path / "libdemo.so", ldflags=[android(tmp_path / "vendor/libOpenCL.so")])

    def aar(application):
        members = {
            "jni/arm64-v8a/libdemo.so": library,
            "AndroidManifest.xml": f"<manifest>{application}</manifest>",
        }
        return zipped(tmp_path / "demo.aar", members)

    assert "uses-native-library for libOpenCL.so" in only_warning("manifest-mismatch", aar("")).message
    declared = '<uses-native-library android:required="false"\n android:name="libOpenCL.so"/>'
    assert findings(aar(declared)) == []


def test_one_architecture_lacks_a_library(tmp_path, x86):
    arm = elf(tmp_path / "libarm.so")
    members = {
        "linux-x86_64/libcore.so": x86,
        "linux-x86_64/libjni64.so": x86,
        "linux-aarch64/libcore.so": arm,
    }
    finding = only_warning("uneven-platforms", zipped(tmp_path / "demo.jar", members))
    assert finding.message == "linux aarch64 lacks libjni64.so, which linux x86_64 has"
    members |= {"linux-aarch64/libjni.so": arm, "linux-x86_64/libcore_avx2.so": x86}
    assert findings(zipped(tmp_path / "demo.jar", members)) == []
