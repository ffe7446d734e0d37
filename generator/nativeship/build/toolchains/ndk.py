"""The Android NDK, through its own CMake toolchain file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from nativeship.build.machine import Obstacle
from nativeship.build.workspace import Workspace
from nativeship.facts.load import numbers
from nativeship.model.variant import Variant
from nativeship.plan.toolchains import NDK_TOOLCHAIN_FILE, NDK_VARIABLE

_SDK_VARIABLES = ("ANDROID_HOME", "ANDROID_SDK_ROOT")
_NDK_VARIABLES = (NDK_VARIABLE, "ANDROID_NDK_ROOT", "ANDROID_NDK")


def locate(variant: Variant) -> Path | Obstacle:
    """The pinned release if it is installed. Otherwise any, unless the spec names one."""
    if not variant.ndk:
        return Obstacle("`ndk` builds only for Android", "remove `toolchain`")
    wanted, asked = variant.ndk.version, variant.settings.ndk
    versions = {folder: version_of(folder) for folder in _installed(variant)}
    # `r27` asks for any r27; `r27d` and a full version, for that one.
    accepted = f"{variant.ndk.major}." if re.fullmatch(r"[rR]?\d+", asked or "") else wanted if asked else ""
    usable = [folder for folder, version in versions.items() if not version or version.startswith(accepted)]
    if usable:
        return next((folder for folder in usable if versions[folder] == wanted), usable[0])
    remedy = f'run `sdkmanager "ndk;{wanted}"` and set ANDROID_HOME, or set {NDK_VARIABLE}'
    if versions:
        return Obstacle(
            f"it asks for NDK {asked}, and this machine has {', '.join(versions.values())}", remedy
        )
    return Obstacle("no Android NDK was found", remedy, certain=not variant.settings.prepare)


def enter(workspace: Workspace, folder: Path | None) -> None:
    if folder:
        workspace.environment |= dict.fromkeys(_NDK_VARIABLES, folder.as_posix())


def version_of(folder: Path) -> str:
    """Empty if it does not say."""
    properties = folder / "source.properties"
    text = properties.read_text("utf-8", "replace") if properties.is_file() else ""
    found = re.search(r"Pkg\.Revision\s*=\s*(\d+(?:\.\d+)*)", text) or re.fullmatch(
        r"(\d+\.\d+\.\d+)", folder.name
    )
    return found[1] if found else ""


def ndk_files(workspace: Workspace, pattern: str) -> list[Path]:
    """What matches below the NDK's `toolchains/llvm/prebuilt/<host>/`."""
    folder = workspace.environment.get(NDK_VARIABLE) if workspace.variant.os == "android" else None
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
