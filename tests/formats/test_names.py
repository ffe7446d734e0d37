import pytest

from nativeship.formats.names import platform_in


@pytest.mark.parametrize(
    ("name", "os", "arch", "libc"),
    [
        ("libfoo-linux-musl-arm64", "linux", "aarch64", "musl"),
        ("Mac/x86_64", "macos", "x86_64", ""),
        ("win32-x64", "windows", "x86_64", ""),
        ("linux-aarch_64", "linux", "aarch64", ""),
        ("aarch64-linux-android", "android", "aarch64", ""),
        ("jni/armeabi-v7a", "android", "arm", ""),
        ("aarch64-apple-ios", "ios", "aarch64", ""),
        ("x86_64-apple", "macos", "x86_64", ""),
        ("x86_64-unknown-linux-gnu", "linux", "x86_64", "glibc"),
        ("osx-universal", "macos", "universal2", ""),
        ("alpine", "linux", "", "musl"),
        ("solaris-sparcv9", "solaris", "sparcv9", ""),
        ("universal-charm", "", "", ""),
    ],
)
def test_a_name_gives_its_platform(name, os, arch, libc):
    named = platform_in(name)
    assert (named.os, named.arch, named.libc) == (os, arch, libc)


def test_the_other_words_are_kept():
    assert platform_in("natives-linux-x86-64-cuda12").rest == ("natives", "cuda12")
