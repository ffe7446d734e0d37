"""`zig cc`, which builds for Linux with any glibc or musl, and for macOS, Windows and FreeBSD."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from typing import TYPE_CHECKING

from nativeship.facts.cpus import NATIVE, March
from nativeship.facts.load import load
from nativeship.facts.machine import find_program
from nativeship.model.layout import ROOT
from nativeship.model.obstacle import Obstacle
from nativeship.model.toolchain import Toolchain
from nativeship.model.variant import Variant
from nativeship.toolchains.jni import stage_jni
from nativeship.toolchains.launchers import launchers, write_launchers
from nativeship.toolchains.march import features_beyond, needs_march_flags

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace


class Zig(Toolchain):
    """zig's Clang, which brings the C libraries of its targets."""

    name = "zig"
    systems = tuple(load("zig")["systems"])
    is_cross = has_own_cache = True

    def locate(self, variant: Variant) -> Path | Obstacle:
        if variant.os not in self.systems:
            return Obstacle(f"zig has no C library for {variant.platform.facts.title}", "remove `toolchain`")
        if variant.arch == "universal2":
            return Obstacle(
                "zig builds one architecture at a time", "list `aarch64` and `x86_64`, or build on macOS"
            )
        if (package := find_spec("ziglang")) and package.origin:
            return Path(package.origin).parent
        if program := find_program("zig"):
            return Path(program).resolve().parent
        return Obstacle("zig is missing", "pip install ziglang, into the Python that runs nativeship")

    def enter(self, workspace: "Workspace", folder: Path | None) -> None:
        if not folder:
            return
        zig, target = which("zig", path=folder) or "zig", ["-target", zig_target(workspace.variant)]
        if baseline := load("zig")["baselines"].get(workspace.variant.arch):
            target.append(f"-mcpu={baseline}")
        compilers = {"CC": [zig, "cc", *target], "CXX": [zig, "c++", *target]}
        write_launchers(workspace, {**compilers, "AR": [zig, "ar"], "RANLIB": [zig, "ranlib"]})
        stage_jni(workspace)

    def programs(self, variant: Variant) -> Mapping[str, str]:
        return launchers(variant)

    def march_flags(self, variant: Variant, language: str) -> list[str]:
        return [f"-mcpu={_mcpu(variant.arch, variant.cpu)}"] if needs_march_flags(variant) else []

    def module_flags(self, variant: Variant) -> list[str]:
        # zig cannot link a macOS bundle, and `dlopen` takes a dylib as well.
        return ["-shared"] if variant.os == "macos" else []

    def cmake_variables(self, variant: Variant) -> Mapping[str, str]:
        variables = {"CMAKE_FIND_ROOT_PATH": f"{ROOT}/{variant.work_dir}"}
        variables |= {
            f"CMAKE_FIND_ROOT_PATH_MODE_{kind}": "ONLY" for kind in ("LIBRARY", "INCLUDE", "PACKAGE")
        }
        variables["CMAKE_FIND_ROOT_PATH_MODE_PROGRAM"] = "NEVER"
        variables["CMAKE_LINK_DEPENDS_USE_LINKER"] = "OFF"
        if variant.os == "macos":
            # CMake insists on install_name_tool, which it never runs once the first link is the final one.
            variables["CMAKE_INSTALL_NAME_TOOL"] = "install_name_tool"
            variables |= {"CMAKE_BUILD_WITH_INSTALL_RPATH": "ON", "CMAKE_BUILD_WITH_INSTALL_NAME_DIR": "ON"}
            # Away from a Mac, older CMakes take the target to be from before @rpath.
            variables["CMAKE_INSTALL_NAME_DIR"] = "@loader_path"
        return variables

    def installs(self, variant: Variant) -> Sequence[str]:
        is_foreign_glibc = variant.libc == "glibc" and variant.arch != "x86_64"
        return ("zig", "target-glibc") if is_foreign_glibc and variant.settings.test else ("zig",)

    def install_values(self, variant: Variant) -> Mapping[str, str]:
        return {"triple": variant.architecture.gnu_triple, "debian_arch": variant.architecture.debian}

    def strip_programs(self, workspace: "Workspace") -> Sequence[str]:
        triple = workspace.variant.architecture.gnu_triple
        return ["llvm-strip", *([f"{triple}-strip"] if workspace.variant.os == "linux" else [])]


def zig_target(variant: Variant) -> str:
    """The target as zig spells it, with the variant's minimum system version."""
    arch, minimum = load("zig")["architectures"].get(variant.arch, variant.arch), variant.minimum
    if variant.os == "linux":
        abi = variant.platform.triple(variant).rpartition("-")[2]
        return f"{arch}-linux-{abi}" + (f".{minimum}" if minimum else "")
    if variant.os == "windows":
        return f"{arch}-windows-gnu"
    return f"{arch}-{variant.os}.{minimum}" + ("" if "." in str(minimum) else ".0")


def _mcpu(arch: str, cpu: March) -> str:
    if cpu.level == NATIVE:
        return NATIVE
    names = load("zig")["features"].get(arch, {})

    def spelled(name: str) -> str:
        return str(names.get(name, name)).replace("-", "_").replace(".", "_")

    model = spelled(cpu.level)
    if arch in ("aarch64", "arm"):
        model = "generic+" + spelled(cpu.level.removeprefix("arm").replace("-", ""))
    added, removed = features_beyond(arch, cpu.level, cpu)
    return "".join(
        [model, *(f"+{spelled(each)}" for each in added), *(f"-{spelled(each)}" for each in removed)]
    )


TOOLCHAIN = Zig()
