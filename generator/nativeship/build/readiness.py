"""Whether this machine can build a variant."""

import os
from collections.abc import Iterator
from pathlib import Path

from nativeship.build.container import docker_obstacle, image_for
from nativeship.build.machine import Obstacle, find_program, in_ci
from nativeship.build.qemu import qemu_obstacle
from nativeship.build.sdks import SDKS
from nativeship.build.toolchains import TOOLCHAINS
from nativeship.model.variant import Variant
from nativeship.plan.staging import work_dir
from nativeship.plan.variables import value_of


def obstacle(variant: Variant) -> Obstacle | None:
    """Why this machine cannot build it, and what would enable it. A certain obstacle comes first."""
    return max(filter(None, _obstacles(variant)), key=lambda found: found.certain, default=None)


def note_built_despite(found: Obstacle | None, variant: Variant, root: Path) -> None:
    if found:
        _note(variant, root).write_text(found.reason, "utf-8")


def was_built_despite(found: Obstacle, variant: Variant, root: Path) -> bool:
    """Only a success shows that an obstacle does not matter: a failure may have any cause."""
    note = _note(variant, root)
    return note.is_file() and note.read_text("utf-8", "replace") == found.reason


def _note(variant: Variant, root: Path) -> Path:
    return root / work_dir(variant) / "built-despite.txt"


def _obstacles(variant: Variant) -> Iterator[Obstacle | None]:
    settings, image = variant.settings, image_for(variant)
    toolchain = TOOLCHAINS[variant.toolchain].locate(variant)
    brings_own_tools = settings.command or value_of("CMAKE_TOOLCHAIN_FILE", settings.defines)
    if isinstance(toolchain, Obstacle):
        yield toolchain._replace(certain=toolchain.certain and not brings_own_tools)
    if image:
        yield docker_obstacle(image)
    elif not settings.command:
        yield _cmake_obstacle(variant)
        yield qemu_obstacle(variant)
    if not settings.command:
        yield _backend_obstacle(variant)


def _cmake_obstacle(variant: Variant) -> Obstacle | None:
    has_runner = variant.settings.generator or variant.toolchain == "msvc" or find_program("ninja", "make")
    if find_program("cmake") and has_runner:
        return None
    certain = not variant.settings.prepare and variant.toolchain != "msvc"
    return Obstacle("CMake or Ninja is missing", "pip install cmake ninja", certain)


def _backend_obstacle(variant: Variant) -> Obstacle | None:
    name = variant.builtin.name if variant.builtin else None
    if name in SDKS and (name, variant.os) != ("opencl", "macos"):
        return SDKS[name].obstacle(variant)
    if name == "cuda" and not _has_nvcc():
        return Obstacle("nvcc is missing", "install the CUDA Toolkit", certain=False)
    if not name and variant.settings.setup and not in_ci():
        reason = f"the `setup` steps of backend {variant.backend} run only in CI"
        return Obstacle(reason, "install by hand what they install", certain=False)
    return None


def _has_nvcc() -> bool:
    toolkit = os.environ.get("CUDA_PATH") or "/usr/local/cuda"
    return bool(os.environ.get("CUDACXX") or find_program("nvcc", f"{toolkit}/bin/nvcc"))
