"""The entry point: finds the command, and turns every failure into findings and an exit code."""

import atexit
import gc
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from nativeship import __version__
from nativeship.cli.options import chosen_format, directory_option
from nativeship.cli.report import print_findings
from nativeship.core.findings import Failure, Finding, Place

COMMANDS = (
    "init",
    "compare",
    "add",
    "plan",
    "generate",
    "check",
    "build",
    "audit",
    "package",
    "publish",
    "ship",
    "ci",
)


class _Commands(click.Group):
    """The group of commands. It imports each one's module only when it is called, to start quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"nativeship.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # A command makes many small values and keeps them all, so looking for cycles only costs time.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
        # A pipe on Windows would get a code page, which cannot hold every name.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except Failure as failure:
            findings = failure.findings
        except BrokenPipeError:
            raise
        except OSError as error:
            places = (Place(str(error.filename)),) if error.filename else ()
            findings = (Finding("system", error.strerror or str(error), places),)
        report_format = chosen_format(ctx)
        print_findings(findings, report_format, err=report_format == "text")
        sys.exit(1)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@directory_option
@click.version_option(__version__, prog_name="nativeship", message="%(prog)s %(version)s")
def main() -> None:
    """Ship a native library to Android, Java and Python users from one matrix.yaml.

    \b
    Examples:
      nativeship init     write a first matrix.yaml
      nativeship plan     see the variants and files that it yields
      nativeship ship     build, package and publish to dist/local/
      nativeship check    find missing wiring, with or without a matrix.yaml
    """
