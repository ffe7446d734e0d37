"""JNI's headers for a target that this machine's JDK was not built for."""

import os
from typing import TYPE_CHECKING

from nativeship.facts.machine import java_home

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace

# jni.h is the same on every system. This is the part that differs, which a JDK has only for its own.
_JNI_MD = b"""\
#pragma once
#ifdef _WIN32
#define JNIEXPORT __declspec(dllexport)
#define JNIIMPORT __declspec(dllimport)
#define JNICALL __stdcall
typedef long jint;
#else
#define JNIEXPORT __attribute__((visibility("default")))
#define JNIIMPORT __attribute__((visibility("default")))
#define JNICALL
typedef int jint;
#endif
#ifdef _LP64
typedef long jlong;
#else
typedef long long jlong;
#endif
typedef signed char jbyte;
"""
_EMPTY_ARCHIVE = b"!<arch>\n"


def stage_jni(workspace: "Workspace") -> None:
    """Let CMake's `find_package(JNI)` find headers, and empty libraries in place of the JVM's.

    A JNI library needs nothing from libjvm at link time, but FindJNI requires it and projects link it.
    """
    from nativeship.workspace.workspace import write_if_changed

    if not (jdk := java_home()):
        return
    folder = workspace.sdk / "jdk"
    files = {f"include/{header.name}": header.read_bytes() for header in jdk.glob("include/*.h")}
    files |= {"include/jni_md.h": _JNI_MD, "lib/libjvm.a": _EMPTY_ARCHIVE, "lib/libjawt.a": _EMPTY_ARCHIVE}
    for name, content in files.items():
        write_if_changed(folder / name, content)
    prefixes = [workspace.environment.get("CMAKE_PREFIX_PATH"), folder.as_posix()]
    workspace.environment["CMAKE_PREFIX_PATH"] = os.pathsep.join(filter(None, prefixes))
