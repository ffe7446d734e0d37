"""Add the spec's `env` and `prepare` to a build's environment."""

import json
import os
import shlex
from pathlib import Path

from nativeship.build.shell import parse_environment
from nativeship.build.workspace import Workspace
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.plan.variables import unset_variables


def apply_settings(workspace: Workspace) -> None:
    """`prepare` sees `env`, except for the entries that wait for a variable of its own."""
    settings, waiting = workspace.variant.settings, {}
    for name, value in settings.env.items():
        if unset_variables(value, workspace.variables):
            waiting[name] = value
        else:
            workspace.environment[name] = workspace.expand(value)
    if settings.prepare:
        _source(workspace, workspace.expand(settings.prepare))
    for name, value in waiting.items():
        workspace.environment[name] = workspace.expand(value)


def _source(workspace: Workspace, name: str) -> None:
    script = workspace.root / name
    if not script.is_file():
        advice = "give the path of a bash script, from the repository's root"
        raise Failure.of("missing-file", f"`prepare`: {name} does not exist", *places_of(name), help=advice)
    printed = workspace.work / "environment"
    source = shlex.join(["source", _as_bash_reads_it(script, workspace.work).as_posix()])
    report = f"{shlex.join(workspace.shell.print_environment)} > {shlex.quote(printed.as_posix())}"
    try:
        workspace.run("prepare", ["bash", "-e", "-c", f"{source}\n{report}"], places=places_of(name))
        if printed.exists():
            exported = parse_environment(os.fsdecode(printed.read_bytes()))
            workspace.environment = exported | {"PWD": workspace.environment["PWD"]}
    finally:
        printed.unlink(missing_ok=True)


def _as_bash_reads_it(script: Path, scratch: Path) -> Path:
    """A copy, if it was saved with CRLF, a BOM or as UTF-16."""
    saved = script.read_bytes()
    text = saved.decode(json.detect_encoding(saved), "surrogateescape").replace("\r\n", "\n")
    if (plain := text.encode("utf-8", "surrogateescape")) == saved:
        return script
    (scratch / script.name).write_bytes(plain)
    return scratch / script.name
