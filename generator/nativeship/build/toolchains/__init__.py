"""Each toolchain's side on this machine. What it tells CMake is in `plan.toolchains`."""

from pathlib import Path
from typing import Protocol

from nativeship.build.machine import Obstacle
from nativeship.build.toolchains import cross, host, msvc, ndk, zig
from nativeship.build.workspace import Workspace
from nativeship.model.variant import Variant


class Toolchain(Protocol):
    def locate(self, variant: Variant) -> Path | Obstacle | None:
        """Its own folder, None if its programs are on PATH, or why it cannot build this variant here."""

    def enter(self, workspace: Workspace, folder: Path | None) -> None:
        """Make it ready for use. `folder` is what `locate` found."""


TOOLCHAINS: dict[str, Toolchain] = {"host": host, "msvc": msvc, "ndk": ndk, "cross": cross, "zig": zig}
