"""CMake."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.facts.machine import find_program
from nativeship.model.build_system import BuildResult, BuildSystem, DetectedProject
from nativeship.model.obstacle import Obstacle
from nativeship.model.variables import value_of
from nativeship.model.variant import Variant
from nativeship.spec.settings import TEXTS
from nativeship.spec.shapes import TEXT, key

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class CMakeSettings:
    """The settings that only CMake uses."""

    generator: str | None = key(TEXT, "The CMake generator. Default: Ninja.", None)
    cmake_targets: tuple[str, ...] = key(
        TEXTS, "The CMake targets to build. Default: those that yield the `libraries`, or all.", ()
    )


class CMake(BuildSystem):
    """CMake, with Ninja where the machine has it."""

    name = "cmake"
    settings = CMakeSettings
    uses_compiler_cache = uses_staged_sdk = True

    def build(self, workspace: "Workspace") -> BuildResult:
        from nativeship.buildsystems.cmake.run import build

        return build(workspace)

    def command(self, variant: Variant) -> Sequence[str]:
        from nativeship.buildsystems.cmake.configuration import configure_command

        return configure_command(variant)

    def recognise(self, root: Path, files: Sequence[str]) -> DetectedProject | None:
        from nativeship.buildsystems.cmake.recognise import recognise

        return recognise(root, files)

    def generated_files(self, variants: Sequence[Variant], notice: str, folder: str) -> Mapping[str, str]:
        from nativeship.buildsystems.cmake.presets import preset_files

        return preset_files(variants, notice, folder)

    def installs(self, variant: Variant) -> Sequence[str]:
        return "cmake", "ninja", "strace"

    def obstacle(self, variant: Variant) -> Obstacle | None:
        # Visual Studio's environment has both tools.
        in_visual_studio = variant.toolchain.is_msvc_like
        generator = variant.settings.of(CMakeSettings).generator
        if find_program("cmake") and (generator or in_visual_studio or find_program("ninja", "make")):
            return None
        certain = not variant.settings.prepare and not in_visual_studio
        return Obstacle("CMake or Ninja is missing", "pip install cmake ninja", certain)

    def may_bring_compiler(self, variant: Variant) -> bool:
        return bool(value_of("CMAKE_TOOLCHAIN_FILE", variant.settings.defines))


BUILD_SYSTEM = CMake()
