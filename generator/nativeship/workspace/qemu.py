"""Run a Linux build's test under QEMU, on the oldest CPU that the variant claims.

A build for another architecture runs only under QEMU. One for this machine's runs as it is, and then again
under QEMU, so that an instruction which the variant must not use fails the test.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from nativeship.core.yamlfile import places_of
from nativeship.facts.cpus import parse_march
from nativeship.facts.load import load, numbers
from nativeship.facts.machine import find_program, this_arch, this_system
from nativeship.facts.systems import machines_of
from nativeship.formats.binaries import read_binaries
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant
from nativeship.workspace.host_programs import add_to_build_path
from nativeship.workspace.workspace import Workspace

# CTest starts each test program through this. With CMake 3.29 and later, it may do so twice over.
_LAUNCHER = """#!/bin/sh
[ "$1" = "$0" ] && shift
exec ${NATIVESHIP_QEMU:+"$NATIVESHIP_QEMU"} "$@"
"""


def qemu_obstacle(variant: Variant) -> Obstacle | None:
    if not variant.settings.test or not _is_foreign(variant) or find_program(*_programs(variant)):
        return None
    reason = f"its `test` runs under {_programs(variant)[0]}, which is missing"
    return Obstacle(reason, "apt-get install qemu-user", certain=False)


def qemu_environment(variant: Variant) -> dict[str, str]:
    """Tells QEMU where Debian's and Ubuntu's cross packages put the target's C library."""
    return {"QEMU_LD_PREFIX": str(_libc_folder(variant))} if _is_foreign(variant) else {}


def emulator(workspace: Workspace) -> list[str]:
    """What a build system puts before the target's programs. Empty if they need nothing, or cannot run."""
    variant = workspace.variant
    if _is_foreign(variant):
        qemu = _qemu(workspace)
        model = qemu and _oldest_model(workspace, qemu)
        return [qemu, *(["-cpu", model] if model else [])] if qemu else []
    if not variant.platform.tests_on_oldest_cpu(variant):
        return []
    launcher = workspace.work / "run-test"
    launcher.write_text(_LAUNCHER, "utf-8")
    launcher.chmod(0o755)
    return [str(launcher)]


def run_test(workspace: Workspace, command: Sequence[str], further: Mapping[str, str]) -> None:
    """Run the variant's `test`, with `further` variables."""
    variant, program = workspace.variant, workspace.root / command[0]
    places = places_of(variant.settings.test[0])
    binaries = read_binaries(program) if program.is_file() else ()
    # An interpreter of this machine, and the packages that it loads, may need a newer CPU than the variant.
    is_built = program.resolve().is_relative_to(workspace.build.resolve()) or _is_foreign(variant)
    is_emulated = is_built and any(each.arch in machines_of(variant.arch) for each in binaries)
    launched = [*emulator(workspace), *command] if is_emulated else command
    workspace.run("test", launched, further, places, shown_as=launched if _is_foreign(variant) else command)
    if _is_foreign(variant) or not variant.platform.tests_on_oldest_cpu(variant):
        return
    qemu = _qemu(workspace) if is_emulated or program.stem == "ctest" else None
    if qemu and (model := _oldest_model(workspace, qemu)):
        on_model = {**further, "NATIVESHIP_QEMU": qemu, "QEMU_CPU": model}
        workspace.run("test", launched, on_model, places, shown_as=[f"QEMU_CPU={model}", *command])


def _oldest_model(workspace: Workspace, qemu: str) -> str | None:
    """The oldest CPU model that has the variant's features, and that the C library here runs on."""
    variant = workspace.variant
    if chosen := workspace.environment.get("QEMU_CPU"):
        return chosen
    version = re.search(r"version (\d+\.\d+)", "".join(workspace.output(qemu, "--version") or ()))
    if not version or numbers(version[1]) < numbers(load("qemu")["oldest-version"]):
        return None
    probe = str(_libc_folder(variant) / "lib/libc.so.6") if _is_foreign(variant) else "/bin/true"
    has_probe = not _is_foreign(variant) or (variant.libc == "glibc" and Path(probe).is_file())
    for model in _models(variant):
        if not has_probe or workspace.output(qemu, "-cpu", model, probe) is not None:
            return model
    return None


def _models(variant: Variant) -> Iterator[str]:
    for model, march in load("qemu")["models"].get(variant.arch, {}).items():
        if (
            variant.cpu.features <= parse_march(variant.arch, march).features
            if march
            else not variant.cpu.level
        ):
            yield model


def _qemu(workspace: Workspace) -> str | None:
    names = _programs(workspace.variant)
    if not any(map(workspace.which, names)) and (found := find_program(*names)):
        add_to_build_path(workspace, Path(found).name, found)
    return next(filter(None, map(workspace.which, names)), None)


def _is_foreign(variant: Variant) -> bool:
    return (
        variant.toolchain.is_cross
        and variant.platform.runs_under_qemu
        and this_system() == variant.os
        and variant.arch != this_arch()
    )


def _libc_folder(variant: Variant) -> Path:
    return Path("/usr", variant.architecture.gnu_triple)


def _programs(variant: Variant) -> list[str]:
    name = f"qemu-{load('qemu')['programs'].get(variant.arch, variant.arch)}"
    return [name, f"{name}-static"]
