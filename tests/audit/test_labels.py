from pathlib import PurePath

import pytest

from nativeship.audit.claim import Claim
from nativeship.audit.labels import archive_claim, loose_claim, member_claim
from tests.support.plans import plan_of

ARCHIVES = {
    "d-1.0-py3-none-android_28_arm64_v8a.whl": Claim(os="android", arch="aarch64", minimum="28"),
    "d-1.0-cp313-cp313-manylinux_2_28_x86_64.manylinux2014_x86_64.whl": Claim(
        os="linux", arch="x86_64", libc="glibc", minimum="2.17", is_strict=True
    ),
    "d-1.0-py3-none-musllinux_1_2_armv7l.whl": Claim(os="linux", arch="arm", libc="musl", is_strict=True),
    "d-1.0-py3-none-manylinux_2_17_i686.musllinux_1_1_i686.whl": Claim(
        os="linux", arch="x86", is_strict=True
    ),
    "d-1.0-py3-none-linux_x86_64.whl": Claim(os="linux", arch="x86_64"),
    "d-1.0-py3-none-macosx_10_13_x86_64.macosx_11_0_arm64.whl": Claim(
        os="macos", arch="universal2", minimum="10.13"
    ),
    "d-1.0-py3-none-win32.whl": Claim(os="windows", arch="x86"),
    "d_vulkan-1.0-py3-none-win_arm64.whl": Claim(os="windows", arch="aarch64", backend="vulkan"),
    "android_tools-1.0-py3-none-any.whl": Claim(),
    "d-1.0-cuda13-linux-x86-64.jar": Claim(os="linux", arch="x86_64", backend="cuda"),
    "d-4.1.1.Final-osx-aarch_64.jar": Claim(os="macos", arch="aarch64"),
    "d-1.0-macos-universal.jar": Claim(os="macos", arch="universal2"),
    "metal-detector-1.0.jar": Claim(),
    "d-java-musl-1.0.jar": Claim(libc="musl"),
    "musl-tools-1.0.jar": Claim(),
    "d-gnu-1.0.jar": Claim(),
    "windows-registry-1.0.jar": Claim(),
    "d-linux-arm64.tar.gz": Claim(os="linux", arch="aarch64"),
    "d-android-opencl-1.0.aar": Claim(os="android", backend="opencl"),
}
MEMBERS = {
    "com/sun/jna/win32-x86-64/a.dll": Claim(os="windows", arch="x86_64"),
    "org/sqlite/native/Linux-Android/aarch64/liba.so": Claim(os="android", arch="aarch64"),
    "org/sqlite/native/Linux-Musl/x86/liba.so": Claim(os="linux", arch="x86", libc="musl"),
    "native/Linux/android-arm/liba.so": Claim(os="android", arch="arm"),
    "lib/armeabi-v7a/liba.so": Claim(os="android", arch="arm"),
    "prefab/modules/a/libs/android.x86_64/liba.so": Claim(os="android", arch="x86_64"),
    "natives/macos-arm/liba.dylib": Claim(os="macos"),
    "freebsd/amd64/liba.so": Claim(os="freebsd", arch="x86_64"),
    "librocksdbjni-linux-aarch64-musl.so": Claim(os="linux", arch="aarch64", libc="musl"),
    "Linux/armv8_32/liba.so": Claim(os="linux"),
    "demo/cuda/driver/_helper.so": Claim(),
    "natives/linux/x86_64/cuda/liba.so": Claim(os="linux", arch="x86_64", backend="cuda"),
    "lib/win32-x86-amd64/a.dll": Claim(os="windows", arch="x86_64"),
    "emulator/libarm.so": Claim(),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_names_of_archives(name):
    assert archive_claim(name) == ARCHIVES[name]


@pytest.mark.parametrize("path", MEMBERS)
def test_paths_in_archives(path):
    assert member_claim(path) == MEMBERS[path]


def test_only_folders_named_for_a_platform_label_a_loose_file():
    assert loose_claim(PurePath("/home/linux/arm-dev/liba.so")) == Claim()
    assert loose_claim(PurePath("/usr/lib/android/liba.so")) == Claim()
    assert loose_claim(PurePath("/windows/app/jniLibs/arm64-v8a/liba.so")) == Claim(
        os="android", arch="aarch64"
    )


def test_every_variant_is_read_back_from_its_folder_and_classifier():
    plan = plan_of("""
        build: {libraries: [demo]}
        targets:
          - {os: android, abi: arm64-v8a, api: [24, 28], march: [armv8.7-a, armv8.2-a+dotprod+fp16, armv9-a]}
          - {os: android, abi: x86_64, api: [24, 28], backend: vulkan, march: x86-64-v3}
          - {os: linux, arch: x86_64, libc: musl, backend: opencl, march: [x86-64-v3+aes, haswell]}
    """)
    for variant in plan.variants:
        backend = variant.backend.replace("cpu", "")
        expected = Claim(
            os=variant.os, arch=variant.arch, libc=variant.libc or "", minimum=str(variant.api or "")
        )
        expected = Claim(march=variant.march, backend=backend).over(expected)
        assert loose_claim(PurePath(variant.out_dir, "libdemo.so")) == expected
        assert archive_claim(f"demo-1.0.0-{variant.classifier}.jar") == expected
