"""Whether this machine can build a variant."""

from collections.abc import Iterator
from pathlib import Path

from nativeship.facts.machine import in_ci
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant
from nativeship.workspace.container import docker_obstacle, image_for
from nativeship.workspace.qemu import qemu_obstacle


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
    return root / variant.work_dir / "built-despite.txt"


def _obstacles(variant: Variant) -> Iterator[Obstacle | None]:
    system, image = variant.build_system, image_for(variant)
    toolchain = variant.toolchain.locate(variant)
    if isinstance(toolchain, Obstacle):
        yield toolchain._replace(certain=toolchain.certain and not system.may_bring_compiler(variant))
    yield docker_obstacle(image) if image else system.obstacle(variant)
    if variant.settings.command:
        return
    if not image:
        yield qemu_obstacle(variant)
    if variant.builtin:
        yield variant.builtin.obstacle(variant)
    elif variant.settings.setup and not in_ci():
        reason = f"the `setup` steps of backend {variant.backend} run only in CI"
        yield Obstacle(reason, "install by hand what they install", certain=False)
