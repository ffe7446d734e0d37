"""Run a Linux build for another architecture under QEMU."""

from nativeship.facts.machine import find_program, this_arch, this_system
from nativeship.facts.platforms import architectures
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant
from nativeship.workspace.workspace import Workspace


def qemu_obstacle(variant: Variant) -> Obstacle | None:
    if not variant.settings.test or not _is_foreign(variant) or find_program(*_programs(variant)):
        return None
    return Obstacle(
        f"its `test` runs under {_programs(variant)[0]}, which is missing", "apt-get install qemu-user", False
    )


def emulator(workspace: Workspace) -> list[str]:
    """What goes before a program of the target. Empty if it runs as it is, or not at all."""
    variant = workspace.variant
    program = next(filter(workspace.which, _programs(variant)), None) if _is_foreign(variant) else None
    return [program] if program else []


def qemu_environment(variant: Variant) -> dict[str, str]:
    """A baseline build runs on a CPU that has nothing more, so that a stray instruction fails its test."""
    if not _is_foreign(variant):
        return {}
    environment = {"QEMU_LD_PREFIX": f"/usr/{architectures()[variant.arch].gnu_triple}"}
    if (variant.arch, str(variant.cpu)) == ("aarch64", "armv8-a"):
        environment["QEMU_CPU"] = "cortex-a53"
    return environment


def _is_foreign(variant: Variant) -> bool:
    return (
        variant.toolchain.is_cross
        and variant.platform.runs_under_qemu
        and this_system() == variant.os
        and variant.arch != this_arch()
    )


def _programs(variant: Variant) -> list[str]:
    name = f"qemu-{'i386' if variant.arch == 'x86' else variant.arch}"
    return [name, f"{name}-static"]
