"""Meson."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.facts.machine import find_program
from nativeship.model.build_system import BuildResult, BuildSystem, DetectedProject
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace


class Meson(BuildSystem):
    """Meson, with Ninja. A variant's `defines` are its options."""

    name = "meson"
    uses_compiler_cache = uses_staged_sdk = True

    def build(self, workspace: "Workspace") -> BuildResult:
        from nativeship.buildsystems.meson.run import build

        return build(workspace)

    def command(self, variant: Variant) -> Sequence[str]:
        from nativeship.buildsystems.meson.options import setup_command

        return setup_command(variant)

    def recognise(self, root: Path, files: Sequence[str]) -> DetectedProject | None:
        from nativeship.buildsystems.meson.recognise import recognise

        return recognise(root, files)

    def installs(self, variant: Variant) -> Sequence[str]:
        return "meson", "ninja", "strace"

    def obstacle(self, variant: Variant) -> Obstacle | None:
        if find_program("meson") and find_program("ninja"):
            return None
        return Obstacle("Meson or Ninja is missing", "pip install meson ninja", not variant.settings.prepare)


BUILD_SYSTEM = Meson()
