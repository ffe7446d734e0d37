"""Report before compiling what would otherwise fail a build at its end."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from nativeship.audit.variant import audit_compile_commands
from nativeship.build.signing import sign_command, why_unsigned
from nativeship.build.watching import Watch
from nativeship.core.findings import Finding, fail_on_errors
from nativeship.core.yamlfile import places_of
from nativeship.model.pythons import pythons_of
from nativeship.workspace.shell import LocalShell, Shell
from nativeship.workspace.workspace import Configured, Workspace


def check_before_compiling(workspace: Workspace, watch: Watch, configured: Configured) -> None:
    variant, commands = workspace.variant, configured.compile_commands
    if commands:
        watch.note_configured()
    if commands and commands.is_file():
        fail_on_errors(audit_compile_commands(variant, commands, workspace.root, configured.shipped_targets))
    watch.check_inputs(configured.inputs)
    if not pythons_of(variant):  # A wheel's test has variables and programs of its own.
        missing = list(_missing_programs(workspace))
        if not variant.settings.command:  # A command may yet install them.
            fail_on_errors(missing)


def _missing_programs(workspace: Workspace) -> Iterator[Finding]:
    """It also fills in the variables of the later steps, which fails if one is unset."""
    settings = workspace.variant.settings
    for text in (*settings.libraries, *settings.files):
        workspace.expand(text)
    test = workspace.expand_command(settings.test)
    if test and _is_missing(workspace, test, workspace.shell, workspace.environment):
        yield _not_found(workspace, "test", settings.test, workspace.shell)
    if settings.sign and not why_unsigned(workspace):
        host = LocalShell(workspace.root)
        environment = host.environment() if workspace.in_container else workspace.environment
        if _is_missing(workspace, sign_command(workspace), host, environment):
            yield _not_found(workspace, "sign", settings.sign, host)


def _is_missing(
    workspace: Workspace, command: Sequence[str], shell: Shell, environment: dict[str, str]
) -> bool:
    """The build may yet make a program that is given by its path, or put one in a folder of its own."""
    folders = map(Path, environment.get("PATH", "").split(os.pathsep))
    may_be_built = any(each.is_relative_to(workspace.root / "dist") for each in folders)
    is_bare = Path(command[0]).name == command[0]
    return is_bare and not may_be_built and not shell.which(command[0], environment)


def _not_found(workspace: Workspace, key: str, written: Sequence[str], shell: Shell) -> Finding:
    message = f"{workspace.variant.id}: `{key}` runs `{written[0]}`, which is not on the PATH of {shell.name}"
    advice = (
        "install it, or give its path" if " " not in written[0] else "write a list, with one argument an item"
    )
    return Finding("missing-tool", message, places_of(written[0]), advice)
