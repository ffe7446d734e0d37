"""The machine that nativeship runs on."""

import os
import platform
import shutil
import sysconfig
from pathlib import Path

from nativeship.facts.platforms import architecture_named, system_named


def this_system() -> str:
    return system_named(platform.system()) or platform.system()


def this_arch() -> str:
    architecture = architecture_named(platform.machine())
    return architecture.name if architecture else platform.machine()


def this_libc() -> str:
    return "glibc" if platform.libc_ver()[0] == "glibc" else "musl"


def in_ci() -> bool:
    return os.environ.get("CI", "").lower() in ("true", "1")


def search_path() -> str:
    """PATH, then where pip puts cmake and ninja for a Python whose environment is not activated."""
    return os.pathsep.join([os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")])


def find_program(*names: str) -> str | None:
    return next(filter(None, (shutil.which(name, path=search_path()) for name in names)), None)


def java_home() -> Path | None:
    """The JDK that `JAVA_HOME` names, or else the one that `javac` belongs to."""
    javac = find_program("javac")
    candidates = [os.environ.get("JAVA_HOME"), javac and Path(javac).resolve().parents[1]]
    return next((Path(each) for each in candidates if each and Path(each, "include/jni.h").is_file()), None)
