"""A stand-in for the Android NDK: its folders, around the system's clang and lld.

What it links is real Android ELF with the NDK's ident note. Its system libraries are empty stubs.
"""

import hashlib
import json
import re
import shutil
import struct
import tempfile
from pathlib import Path

from tests.support.tools import CACHE, need, run, write_files

VERSION = "27.3.13750724"
PREBUILT = "toolchains/llvm/prebuilt/linux-x86_64"
TOOLCHAIN_FILE = Path(__file__).with_name("ndk_files") / "android.toolchain.cmake"
LEVELS = [level for level in range(21, 36) if level != 25]
# The sysroot's folder for each ABI, then clang's target and its name for the runtime libraries.
ABIS = {
    "aarch64-linux-android": ("aarch64-linux-android", "aarch64"),
    "arm-linux-androideabi": ("armv7a-linux-androideabi", "arm"),
    "i686-linux-android": ("i686-linux-android", "i686"),
    "x86_64-linux-android": ("x86_64-linux-android", "x86_64"),
}
HEADERS = {
    "stdlib.h": "void *malloc(size_t); void *calloc(size_t, size_t); void free(void *); void abort(void);",
    "string.h": "void *memcpy(void *, const void *, size_t); void *memset(void *, int, size_t);"
    " void *memmove(void *, const void *, size_t); size_t strlen(const char *);",
    "stdio.h": "int puts(const char *); int printf(const char *, ...);",
}
HEADER = """\
#pragma once
#include <stddef.h>
#ifdef __cplusplus
extern "C" {{
#endif
{}
#ifdef __cplusplus
}}
#endif
"""
LIBC = [*re.findall(r"(\w+)\(", " ".join(HEADERS.values())), "__stack_chk_fail", "__cxa_atexit"]
ARM_HELPERS = ["__aeabi_unwind_cpp_pr0", "__aeabi_unwind_cpp_pr1"]
VULKAN_HEADER = Path("/usr/include/vulkan/vulkan_core.h")
NO_LEVEL = 0x7E57AB1E


def ndk_environment():
    """The variables that make a build use a cached stand-in, and no other NDK."""
    recipe = hashlib.sha256(Path(__file__).read_bytes() + TOOLCHAIN_FILE.read_bytes()).hexdigest()
    ndk = CACHE / f"ndk-{recipe[:12]}"
    if not ndk.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            try:
                make_ndk(Path(scratch, "ndk")).rename(ndk)
            except OSError:
                assert ndk.exists(), "only another test's finished copy may be in the way"
    return {**NO_NDK, "ANDROID_NDK_HOME": str(ndk)}


NO_NDK = dict.fromkeys(
    ["ANDROID_HOME", "ANDROID_SDK_ROOT", "ANDROID_NDK_HOME", "ANDROID_NDK_ROOT", "ANDROID_NDK"], ""
)


def make_ndk(folder, version=VERSION):
    need("clang", "ld.lld", "llvm-strip", "llvm-ar", "llvm-ranlib")
    write_files(
        folder,
        {
            "source.properties": f"Pkg.Desc = Android NDK\nPkg.Revision = {version}\n",
            "meta/platforms.json": json.dumps({"min": LEVELS[0], "max": LEVELS[-1], "aliases": {"25": 24}}),
            "build/cmake/android.toolchain.cmake": TOOLCHAIN_FILE.read_text(),
        },
    )
    prebuilt = folder / PREBUILT
    _write_tools(prebuilt)
    write_files(
        prebuilt / "sysroot/usr/include", {name: HEADER.format(text) for name, text in HEADERS.items()}
    )
    jdk = Path(need("javac")).resolve().parents[1]
    for header in ("jni.h", "linux/jni_md.h"):
        shutil.copy(jdk / "include" / header, prebuilt / "sysroot/usr/include")
    for triple in ABIS:
        _write_libraries(prebuilt, triple, version)
    return folder


def _write_tools(prebuilt):
    (prebuilt / "bin").mkdir(parents=True)
    for tool in ("llvm-strip", "llvm-ar", "llvm-ranlib"):
        (prebuilt / "bin" / tool).symlink_to(shutil.which(tool))
    resources = prebuilt / "lib/clang/18"
    resources.mkdir(parents=True)
    (resources / "include").symlink_to(Path(run("clang", "-print-resource-dir").stdout.strip(), "include"))
    for driver in ("clang", "clang++"):
        script = prebuilt / "bin" / driver
        script.write_text(
            f'#!/bin/sh\ntop=$(dirname "$0")/..\nexec {shutil.which(driver)} -Qunused-arguments'
            ' -fuse-ld=lld -rtlib=compiler-rt -stdlib=libc++ -resource-dir "$top/lib/clang/18"'
            ' --sysroot "$top/sysroot" "$@"\n'
        )
        script.chmod(0o755)


def _write_libraries(prebuilt, triple, version):
    target, runtime = ABIS[triple]
    libraries = prebuilt / "sysroot/usr/lib" / triple
    runtimes = prebuilt / "lib/clang/18/lib/linux"

    def compiled(source, *flags):
        with tempfile.TemporaryDirectory() as scratch:
            file = write_files(Path(scratch), {"stub.c": source}) / "stub.c"
            options = [f"--target={target}{LEVELS[0]}", "-w", "-fno-builtin", "-fno-unwind-tables"]
            run("clang", *options, *flags, file, "-o", file.with_suffix(".out"))
            return file.with_suffix(".out").read_bytes()

    def stub(name, functions):
        source = _ident(version, LEVELS[0]) + "".join(f"void {each}(void) {{}}\n" for each in functions)
        linking = ["-shared", "-nostdlib", "-fuse-ld=lld", f"-Wl,-soname,{name},-z,max-page-size=16384"]
        return compiled(source, *linking)

    archive = b"!<arch>\n"
    write_files(
        runtimes,
        {
            f"libclang_rt.builtins-{runtime}-android.a": archive,
            f"{runtime.replace('i686', 'i386')}/libomp.so": stub("libomp.so", ["omp_get_max_threads"]),
        },
    )
    write_files(
        libraries,
        {
            "libc++_shared.so": stub(
                "libc++_shared.so", ["_Znwm", "_Znwj", "_ZdlPv", "__gxx_personality_v0"]
            ),
            **dict.fromkeys(["libunwind.a", "libatomic.a", "libc++_static.a"], archive),
        },
    )
    begin = compiled(_ident(version, NO_LEVEL) + "__attribute__((weak)) void _start(void) {}", "-c")
    end = compiled("", "-c")
    system = {
        "libc.so": stub("libc.so", [*LIBC, *(ARM_HELPERS if runtime == "arm" else [])]),
        "libm.so": stub("libm.so", ["sqrt", "sqrtf"]),
        "libdl.so": stub("libdl.so", ["dlopen", "dlsym"]),
        "liblog.so": stub("liblog.so", ["__android_log_print"]),
        "libc++.so": "INPUT(-lc++_shared)",
        "libc++.a": "INPUT(-lc++_static)",
        "crtend_so.o": end,
        "crtend_android.o": end,
    }
    vulkan = {"libvulkan.so": stub("libvulkan.so", _vulkan_functions())}
    for level in LEVELS:
        start = begin.replace(struct.pack("<I", NO_LEVEL), struct.pack("<I", level))
        files = {**system, "crtbegin_so.o": start, "crtbegin_dynamic.o": start}
        write_files(libraries / str(level), files | (vulkan if level >= 24 else {}))


def _ident(version, level):
    major, minor, build = version.split(".")
    release = f"r{major}{chr(ord('a') + int(minor)) if int(minor) else ''}"
    return f"""
        __attribute__((used, aligned(4), section(".note.android.ident"))) static const struct {{
            int name_size, size, type; char name[8]; int level; char release[64], build[64];
        }} ident = {{8, 132, 1, "Android", {level}, "{release}", "{build}"}};
    """


def _vulkan_functions():
    """Those of Vulkan 1.0."""
    header = VULKAN_HEADER.read_text() if VULKAN_HEADER.exists() else ""
    return re.findall(r"VKAPI_CALL (vk\w+)\(", header.partition("#define VK_VERSION_1_1 ")[0])
