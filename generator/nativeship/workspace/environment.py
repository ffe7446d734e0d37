"""Add the spec's `env` and `prepare` to a build's environment."""

import codecs
import json
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.model.variables import unset_variables
from nativeship.workspace.shell import parse_environment
from nativeship.workspace.workspace import Workspace

_SAVE_ENVIRONMENT = """\
import json, os, pathlib, sys
pathlib.Path(sys.argv[1]).write_text(json.dumps(dict(os.environ)))
"""


def apply_settings(workspace: Workspace) -> None:
    """Set `env` and run `prepare`. An entry that reads a variable from `prepare` is set after it."""
    settings, waiting = workspace.variant.settings, {}
    for name, value in settings.env.items():
        if unset_variables(value, workspace.variables):
            waiting[name] = value
        else:
            workspace.environment[name] = workspace.expand(value)
    if settings.prepare:
        _prepare(workspace, workspace.expand(settings.prepare))
    for name, value in waiting.items():
        workspace.environment[name] = workspace.expand(value)


def _prepare(workspace: Workspace, name: str) -> None:
    script = workspace.sources / name
    if not script.is_file():
        advice = "give the path of a script, from the folder of matrix.yaml"
        raise Failure.of("missing-file", f"`prepare`: {name} does not exist", *places_of(name), help=advice)
    if script.suffix.lower() in (".bat", ".cmd", ".ps1"):
        _run_windows_script(workspace, script, name)
    else:
        _source(workspace, script, name)


def _run_windows_script(workspace: Workspace, script: Path, name: str) -> None:
    """The script, and then in its shell a Python that saves the environment."""
    saver, saved = workspace.work / "save_environment.py", workspace.work / "environment"
    saver.write_text(_SAVE_ENVIRONMENT, "utf-8")
    save = [sys.executable, "-I", str(saver), str(saved)]
    if script.suffix.lower() == ".ps1":
        folder, path, *words = (
            "'{}'".format(str(word).replace("'", "''")) for word in (workspace.sources, script, *save)
        )
        lines = ["$ErrorActionPreference = 'Stop'", f"Set-Location -LiteralPath {folder}", f". {path}"]
        lines.append("if ($LASTEXITCODE) { exit $LASTEXITCODE }")
        shell = workspace.which("pwsh") or "powershell"
        command = [
            shell,
            "-NoProfile",
            "-ExecutionPolicy",
            "Bypass",
            "-Command",
            "; ".join([*lines, f"& {' '.join(words)}"]),
        ]
    else:
        command = ["cmd", "/d", "/c", "cd", "/d", str(workspace.sources), "&&"]
        command += ["call", str(script), "&&", *save]
    try:
        workspace.run("prepare", command, places=places_of(name), shown_as=[name])
        workspace.environment = json.loads(saved.read_bytes())
    finally:
        saved.unlink(missing_ok=True)


def _source(workspace: Workspace, script: Path, name: str) -> None:
    printed = workspace.work / "environment"
    report = f"{shlex.join(workspace.shell.print_environment)} > {shlex.quote(printed.as_posix())}"
    try:
        with _with_unix_line_ends(script, name) as readable:
            # The trap is for a script that ends with `exit`; the last line, for one with a trap of its own.
            lines = [shlex.join(["trap", report, "EXIT"]), shlex.join(["source", readable.as_posix()])]
            enter = shlex.join(["cd", workspace.sources.as_posix()])
            command = ["bash", "-e", "-c", "\n".join([enter, *lines, report])]
            workspace.run("prepare", command, places=places_of(name), shown_as=["source", name])
        if printed.exists():
            exported = parse_environment(os.fsdecode(printed.read_bytes()))
            workspace.environment = exported | {"PWD": workspace.environment["PWD"]}
    finally:
        printed.unlink(missing_ok=True)


@contextmanager
def _with_unix_line_ends(script: Path, name: str) -> Iterator[Path]:
    """A copy if it was saved with CRLF or a byte-order mark: beside it, for `dirname $BASH_SOURCE`."""
    saved = script.read_bytes()
    if b"\0" in saved:
        raise Failure.of(
            "invalid-value", f"`prepare`: {name} is not UTF-8", *places_of(name), help="save it as UTF-8"
        )
    if (plain := saved.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")) == saved:
        yield script
        return
    copy = script.with_name(f".{script.name}.{os.urandom(4).hex()}")
    try:
        copy.write_bytes(plain)
        yield copy
    finally:
        copy.unlink(missing_ok=True)
