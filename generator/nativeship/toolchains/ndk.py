"""The Android NDK."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.facts.load import numbers
from nativeship.facts.platforms import architectures
from nativeship.model.obstacle import Obstacle
from nativeship.model.toolchain import Toolchain
from nativeship.model.variant import Variant
from nativeship.platforms.android import AndroidSettings, ndk_of
from nativeship.toolchains.launchers import launchers, write_launchers
from nativeship.toolchains.march import gnu_march_flags

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace

NDK_VARIABLE = "ANDROID_NDK_HOME"
NDK_TOOLCHAIN_FILE = "build/cmake/android.toolchain.cmake"
_SDK_VARIABLES = ("ANDROID_HOME", "ANDROID_SDK_ROOT")
_NDK_VARIABLES = (NDK_VARIABLE, "ANDROID_NDK_ROOT", "ANDROID_NDK")
# As the NDK's CMake toolchain file sets them. Clang would call a linker flag unused in each compile.
_STL_FLAGS = {
    "c++_shared": [],
    "c++_static": ["-static-libstdc++", "-Qunused-arguments"],
    "none": ["-nostdinc++", "-nostdlib++", "-Qunused-arguments"],
    "system": ["-stdlib=libstdc++"],
}


class Ndk(Toolchain):
    """The NDK's Clang. CMake gets it through the NDK's own toolchain file."""

    name = "ndk"
    systems = ("android",)
    is_cross = True

    def locate(self, variant: Variant) -> Path | Obstacle:
        """The pinned release if it is installed. Otherwise any, unless the spec names one."""
        if not variant.abi:
            return Obstacle("`ndk` builds only for Android", "remove `toolchain`")
        ndk, asked = ndk_of(variant), variant.settings.of(AndroidSettings).ndk
        wanted = ndk.version
        versions = {folder: version_of(folder) for folder in _installed(variant)}
        # `r27` asks for any r27; `r27d` and a full version, for that one.
        accepted = f"{ndk.major}." if re.fullmatch(r"[rR]?\d+", asked or "") else wanted if asked else ""
        usable = [
            folder for folder, version in versions.items() if not version or version.startswith(accepted)
        ]
        if usable:
            return next((folder for folder in usable if versions[folder] == wanted), usable[0])
        remedy = f'run `sdkmanager "ndk;{wanted}"` and set ANDROID_HOME, or set {NDK_VARIABLE}'
        if versions:
            return Obstacle(
                f"it asks for NDK {asked}, and this machine has {', '.join(versions.values())}", remedy
            )
        return Obstacle("no Android NDK was found", remedy, certain=not variant.settings.prepare)

    def enter(self, workspace: "Workspace", folder: Path | None) -> None:
        if not folder:
            return
        workspace.environment |= dict.fromkeys(_NDK_VARIABLES, folder.as_posix())
        if not (tools := _prebuilt(workspace, "bin")):
            return
        # https://developer.android.com/ndk/guides/other_build_systems
        variant = workspace.variant
        target = [f"--target={self.triple(variant)}{variant.api}", "-fPIC"]
        commands = {
            "CC": [str(tools[0] / "clang"), *target],
            "CXX": [str(tools[0] / "clang++"), *target, *_STL_FLAGS[_stl(variant)]],
            "AR": [str(tools[0] / "llvm-ar")],
            "RANLIB": [str(tools[0] / "llvm-ranlib")],
        }
        write_launchers(workspace, commands)

    def programs(self, variant: Variant) -> Mapping[str, str]:
        return launchers(variant)

    def march_flags(self, variant: Variant, language: str) -> list[str]:
        return gnu_march_flags(variant)

    def cmake_variables(self, variant: Variant) -> Mapping[str, str]:
        return {
            "CMAKE_TOOLCHAIN_FILE": f"${{{NDK_VARIABLE}}}/{NDK_TOOLCHAIN_FILE}",
            "ANDROID_ABI": variant.abi or "",
            "ANDROID_PLATFORM": f"android-{variant.api}",
            "ANDROID_STL": _stl(variant),
            "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON",
        }

    def installs(self, variant: Variant) -> Sequence[str]:
        return ("ndk",)

    def install_values(self, variant: Variant) -> Mapping[str, str]:
        return {"ndk": ndk_of(variant).version}

    def sysroot_files(self, workspace: "Workspace", pattern: str) -> list[Path]:
        return _prebuilt(workspace, f"sysroot/{pattern}")

    def strip_programs(self, workspace: "Workspace") -> Sequence[str]:
        return list(map(str, _prebuilt(workspace, "bin/llvm-strip*")))

    def runtime_files(self, workspace: "Workspace", name: str, compiler: str) -> Iterator[Path]:
        arch = workspace.variant.arch
        yield from self.sysroot_files(workspace, f"usr/lib/{architectures()[arch].sysroot_triple}/{name}")
        yield from _prebuilt(workspace, f"lib*/clang/*/lib/linux/{'i386' if arch == 'x86' else arch}/{name}")


def version_of(folder: Path) -> str:
    """The version of the NDK in this folder. Empty if it does not say."""
    properties = folder / "source.properties"
    text = properties.read_text("utf-8", "replace") if properties.is_file() else ""
    found = re.search(r"Pkg\.Revision\s*=\s*(\d+(?:\.\d+)*)", text) or re.fullmatch(
        r"(\d+\.\d+\.\d+)", folder.name
    )
    return found[1] if found else ""


def _stl(variant: Variant) -> str:
    return variant.settings.of(AndroidSettings).stl or "c++_static"


def _prebuilt(workspace: "Workspace", pattern: str) -> list[Path]:
    """What matches below the NDK's `toolchains/llvm/prebuilt/<host>/`."""
    folder = workspace.environment.get(NDK_VARIABLE)
    return sorted(Path(folder).glob(f"toolchains/llvm/prebuilt/*/{pattern}")) if folder else []


def _installed(variant: Variant) -> Iterator[Path]:
    environment = {**os.environ, **variant.settings.env}
    named = [Path(environment[name]) for name in _NDK_VARIABLES if environment.get(name)]
    sdks = [Path(environment[name]) for name in _SDK_VARIABLES if environment.get(name)]
    side_by_side = [folder for sdk in sdks for folder in sdk.glob("ndk/*")]
    side_by_side.sort(key=lambda folder: numbers(version_of(folder) or "0"), reverse=True)
    return (
        folder.absolute() for folder in [*named, *side_by_side] if (folder / NDK_TOOLCHAIN_FILE).is_file()
    )


TOOLCHAIN = Ndk()
