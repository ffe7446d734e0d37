"""The least of an Android SDK that the real Android Gradle Plugin accepts. It brings its own aapt2 and R8."""

import zipfile
from pathlib import Path

from tests.support.published import artifact
from tests.support.tools import CACHE, need, write_files

PLUGIN = "com.android.tools.build:gradle:9.1.0"
_TOOLS = """aapt aapt2 aidl dexdump dx lib/dx.jar llvm-rs-cc
    renderscript/include/.keep renderscript/clang-include/.keep
    bcc_compat zipalign split-select arm-linux-androideabi-ld aarch64-linux-android-ld i686-linux-android-ld
    mipsel-linux-android-ld x86_64-linux-android-ld lld-bin/lld"""
_EMPTY_ZIP = b"PK\x05\x06" + bytes(18)


def android_sdk():
    sdk = CACHE / "android-sdk"
    platform = sdk / "platforms/android-35"
    if not (platform / "source.properties").exists():
        tools = {**dict.fromkeys(_TOOLS.split(), ""), "core-lambda-stubs.jar": _EMPTY_ZIP}
        write_files(sdk / "build-tools/36.0.0", {**tools, "source.properties": "Pkg.Revision=36.0.0\n"})
        write_files(platform, {"framework.aidl": "", "build.prop": "ro.build.version.sdk=35\n"})
        _write_android_jar(platform / "android.jar")
        write_files(platform, {"source.properties": "AndroidVersion.ApiLevel=35\nPkg.Revision=1\n"})
    return sdk


def _write_android_jar(path):
    """Android's resource table, and the JDK's `java` classes. The test apps call nothing of Android's own."""
    framework = artifact("org.robolectric:android-all:15-robolectric-13954326:jar")
    java_base = Path(need("javac")).resolve().parents[1] / "jmods/java.base.jmod"
    with (
        zipfile.ZipFile(path, "w") as jar,
        zipfile.ZipFile(framework) as android,
        zipfile.ZipFile(java_base) as jdk,
    ):
        for name in ("resources.arsc", "AndroidManifest.xml", "android/R$attr.class"):
            jar.writestr(name, android.read(name))
        for name in jdk.namelist():
            if name.startswith(("classes/java/", "classes/javax/")):
                jar.writestr(name.removeprefix("classes/"), jdk.read(name))
