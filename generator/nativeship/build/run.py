"""Build one variant: compile, collect, audit, strip, test, and only then write its manifest."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nativeship.audit.variant import audit_variant
from nativeship.build.helper_libraries import build_helpers
from nativeship.build.manifest import Manifest, describe, write_manifest
from nativeship.build.newer_system import newer_system_advice
from nativeship.build.readiness import note_built_despite, obstacle
from nativeship.build.reads import check_inputs
from nativeship.build.rpaths import drop_build_paths
from nativeship.build.runtimes import with_runtimes
from nativeship.build.strip import strip_all
from nativeship.core.findings import Failure, Finding, fail_on_errors
from nativeship.core.yamlfile import places_of
from nativeship.facts.machine import this_system
from nativeship.formats.binaries import read_binaries
from nativeship.model.build_system import BuildResult
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.fingerprint import code_digests, fingerprints
from nativeship.workspace.container import image_for, started_container
from nativeship.workspace.environment import apply_settings
from nativeship.workspace.outputs import Output
from nativeship.workspace.qemu import emulator, qemu_environment
from nativeship.workspace.shell import LocalShell, Shell
from nativeship.workspace.workspace import Progress, Workspace, log_file, remove_folder


class Built(NamedTuple):
    manifest: Manifest
    warnings: list[Finding]


def build_variant(plan: Plan, variant: Variant, root: Path, progress: Progress) -> Built:
    if (found := obstacle(variant)) and found.certain:
        message = f"{variant.id} cannot be built here: {found.reason}"
        raise Failure.of("cannot-build", message, variant.target.place, help=found.remedy)
    # Taken first: a file that is edited during the build must make the result look stale.
    fingerprint = fingerprints(plan, [variant], root)[variant.id]
    code = code_digests(plan, [variant], root).get(variant.id, "")
    with _workspace(variant, root.resolve(), progress) as workspace:
        compiled = variant.build_system.build(workspace)
        check_inputs(plan, workspace, compiled.files_read)
        outputs = _collect(workspace, compiled)
        progress("audit", "")
        files = [workspace.out / output.name for output in outputs]
        findings = audit_variant(variant, files, workspace.root, compiled.compile_commands)
        fail_on_errors([*findings, *newer_system_advice(workspace, findings)])
        outputs += build_helpers(plan, workspace)
        findings += strip_all(workspace, outputs, compiled.strip)
        shipped = [
            describe(workspace.out, output.name, output.is_library) for output in _in_load_order(outputs)
        ]
        if variant.settings.test:
            _test(workspace)
    note_built_despite(found, variant, root)
    return Built(write_manifest(root, variant, fingerprint, shipped, code), [*compiled.warnings, *findings])


@contextmanager
def _workspace(variant: Variant, root: Path, progress: Progress) -> Iterator[Workspace]:
    for folder in (variant.out_dir, variant.symbols_dir):
        remove_folder(root / folder)
    (root / log_file(variant)).parent.mkdir(parents=True, exist_ok=True)
    toolchain = variant.toolchain
    located = toolchain.locate(variant)
    tools = located if isinstance(located, Path) else None
    with ExitStack() as stack:
        log = stack.enter_context((root / log_file(variant)).open("w", encoding="utf-8", errors="replace"))
        shell: Shell = LocalShell(root)
        if image := image_for(variant):
            progress("container", f"starting {image}")
            shell = stack.enter_context(started_container(image, root, variant, tools))
        workspace = Workspace(root, variant, shell, log, progress)
        workspace.environment = qemu_environment(variant) | workspace.environment
        toolchain.enter(workspace, tools)
        workspace.environment |= variant.platform.environment(variant)
        variant.build_system.enter(workspace)
        apply_settings(workspace)
        yield workspace


def _collect(workspace: Workspace, compiled: BuildResult) -> list[Output]:
    """Copy by way of a scratch folder, since a command's files are in the variant's folder already."""
    outputs = with_runtimes(workspace, compiled.outputs, compiled.compiler)
    collected = workspace.work / "collected"
    remove_folder(collected)
    collected.mkdir()
    for output in outputs:
        file = collected / output.name
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(output.source, file)
        file.chmod(0o755 if output.is_binary or output.source.stat().st_mode & 0o100 else 0o644)
        if output.is_binary:
            drop_build_paths(workspace, file)
    remove_folder(workspace.out)
    workspace.out.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(collected, workspace.out)
    return outputs


def _in_load_order(outputs: Sequence[Output]) -> list[Output]:
    """The libraries, each after those that it needs, and then the other files."""
    waiting = {output.name: output for output in sorted(outputs) if output.is_library}
    by_file = {PurePosixPath(name).name.lower(): name for name in waiting}
    ordered = []

    def visit(name: str) -> None:
        if output := waiting.pop(name, None):
            for needed in output.needed:
                visit(by_file.get(needed.lower(), ""))
            ordered.append(output)

    for name in list(waiting):
        visit(name)
    return [*ordered, *sorted(output for output in outputs if not output.is_library)]


def _test(workspace: Workspace) -> None:
    """The shipped libraries come first on the search path, so the tested bytes are the published ones."""
    variant = workspace.variant
    command = workspace.expand_command(variant.settings.test)
    program = workspace.root / command[0]
    if program.is_file() and any(binary.arch == variant.arch for binary in read_binaries(program)):
        command = [*emulator(workspace), *command]
    further = {}
    if variant.os == this_system() and (name := variant.platform.library_path_variable):
        further[name] = os.pathsep.join(filter(None, [str(workspace.out), workspace.environment.get(name)]))
    workspace.run("test", command, further, places_of(variant.settings.test[0]))
