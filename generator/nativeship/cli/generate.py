"""The `generate` command."""

from collections.abc import Sequence
from pathlib import Path

import click

from nativeship.cli.options import directory_option
from nativeship.cli.report import say
from nativeship.render.tree import Change, generate
from nativeship.spec.load import load_spec


@click.command("generate")
@directory_option
def command() -> None:
    """Write .github/workflows/ and packaging/.

    The workflow goes to the root of the repository, even for a spec in a subfolder. Removes generated
    files that are no longer needed, and never touches a file that it did not write.
    """
    root = Path.cwd()
    print_changes(generate(load_spec(root), root))


def print_changes(changes: Sequence[Change]) -> None:
    for change in changes:
        verb = "removed" if change.new is None else "created" if change.old is None else "updated"
        say(f"{verb} {change.path}")
    if not changes:
        say("Generated files are up to date.")
