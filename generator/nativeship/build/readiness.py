"""Whether this machine can build a variant."""

from collections.abc import Iterator

from nativeship.facts.machine import in_ci
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant
from nativeship.workspace.container import docker_obstacle, image_for
from nativeship.workspace.qemu import qemu_obstacle


def obstacle(variant: Variant) -> Obstacle | None:
    """Why this machine cannot build it, and what would enable it. A certain obstacle comes first."""
    return max(filter(None, _obstacles(variant)), key=lambda found: found.certain, default=None)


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
    elif variant.settings.prepare:
        # Such a script is written for the runner that those steps set up, and may install things.
        yield _setup_obstacle(variant)


def likely_cause(variant: Variant) -> Obstacle | None:
    """What may be why its build failed, besides a fault in the code."""
    return obstacle(variant) or _setup_obstacle(variant)


def _setup_obstacle(variant: Variant) -> Obstacle | None:
    if variant.settings.setup and not in_ci():
        return Obstacle("its `setup` steps run only in CI", "install by hand what they install", False)
    return None
