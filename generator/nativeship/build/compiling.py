"""The two ways to compile a variant: with CMake, or with the spec's own `command`."""

from pathlib import Path
from typing import NamedTuple

from nativeship.build import reads
from nativeship.build.cmake import CMakeProject
from nativeship.build.lending import lend
from nativeship.build.machine import find_program
from nativeship.build.outputs import Output
from nativeship.build.rpaths import unfound_siblings
from nativeship.build.sdks import SDKS
from nativeship.build.selection import cmake_outputs, command_outputs, targets_to_build
from nativeship.build.workspace import Workspace
from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.model.plan import Plan
from nativeship.plan.cmake import command_line
from nativeship.plan.flags import compile_flags, link_flags
from nativeship.plan.staging import staged_sdk


class Compiled(NamedTuple):
    """`compiler` and `strip` are programs where the build runs. `strip` is empty if none is known."""

    outputs: list[Output]
    compiler: str
    strip: str = ""
    compile_commands: Path | None = None
    warnings: tuple[Finding, ...] = ()


def compile_variant(plan: Plan, workspace: Workspace) -> Compiled:
    return (_with_command if workspace.variant.settings.command else _with_cmake)(plan, workspace)


def _with_cmake(plan: Plan, workspace: Workspace) -> Compiled:
    variant = workspace.variant
    lend(workspace, "ninja", find_program("ninja"))
    if "CCACHE_DIR" in workspace.environment:
        lend(workspace, "ccache", find_program("ccache"))
    if backend := staged_sdk(variant):
        SDKS[backend].stage(workspace)
    source = workspace.root / workspace.expand(variant.settings.source)
    project = CMakeProject(workspace, variant, source, workspace.build)
    project.configure()
    targets = targets_to_build(workspace, project.reply())
    project.build(targets)
    reply = project.reply()  # The build may have configured again.
    reads.check_inputs(plan, workspace, reads.read_by_cmake(workspace, reply, targets))
    commands = workspace.build / "compile_commands.json"
    return Compiled(
        cmake_outputs(workspace, reply, targets),
        reply.cache.get("CMAKE_C_COMPILER") or reply.cache.get("CMAKE_CXX_COMPILER") or "cc",
        reply.cache.get("CMAKE_STRIP", ""),
        commands if commands.is_file() else None,
    )


def _with_command(plan: Plan, workspace: Workspace) -> Compiled:
    variant, settings = workspace.variant, workspace.variant.settings
    flags = {"NATIVESHIP_CFLAGS": compile_flags(variant, "C"), "NATIVESHIP_LDFLAGS": link_flags(variant)}
    workspace.environment |= {
        name: command_line(variant, map(workspace.expand, each), workspace.variables)
        for name, each in flags.items()
    }
    workspace.out.mkdir(parents=True, exist_ok=True)
    tracer = reads.file_tracer(workspace)
    command = workspace.expand_command(settings.command)
    workspace.run("command", [*tracer, *command], places=places_of(settings.command[0]), shown_as=command)
    warnings = []
    if tracer:
        reads.check_inputs(plan, workspace, reads.read_by_command(workspace))
    elif settings.inputs:
        message = f"{variant.id}: what the command read could not be held against `inputs`"
        advice = "build it once on Linux with strace installed, or remove `inputs`"
        warnings.append(
            Finding("inputs-unchecked", message, places_of(settings.inputs[0]), advice, "warning")
        )
    outputs = command_outputs(workspace)
    warnings += unfound_siblings(variant, outputs)
    return Compiled(outputs, workspace.environment.get("CC", "cc"), warnings=tuple(warnings))
