"""Add the spec's `env` and `prepare` to a build's environment."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.model.variables import unset_variables
from nativeship.workspace.shell import parse_environment
from nativeship.workspace.workspace import Workspace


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
    report = f"{shlex.join(workspace.shell.print_environment)} > {shlex.quote(printed.as_posix())}"
    try:
        with _as_bash_reads_it(script) as readable:
            # The trap is for a script that ends with `exit`; the last line, for one with a trap of its own.
            lines = [shlex.join(["trap", report, "EXIT"]), shlex.join(["source", readable.as_posix()])]
            command = ["bash", "-e", "-c", "\n".join([*lines, report])]
            workspace.run("prepare", command, places=places_of(name), shown_as=["source", name])
        if printed.exists():
            exported = parse_environment(os.fsdecode(printed.read_bytes()))
            workspace.environment = exported | {"PWD": workspace.environment["PWD"]}
    finally:
        printed.unlink(missing_ok=True)


@contextmanager
def _as_bash_reads_it(script: Path) -> Iterator[Path]:
    """A copy if it was saved with CRLF, a BOM or as UTF-16: beside it, for `dirname $BASH_SOURCE`."""
    saved = script.read_bytes()
    text = saved.decode(json.detect_encoding(saved), "surrogateescape").replace("\r\n", "\n")
    if (plain := text.encode("utf-8", "surrogateescape")) == saved:
        yield script
        return
    copy = script.with_name(f".{script.name}.{os.urandom(4).hex()}")
    try:
        copy.write_bytes(plain)
        yield copy
    finally:
        copy.unlink(missing_ok=True)
