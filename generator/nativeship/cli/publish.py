"""The `publish` command."""

import json
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import click

from nativeship.cli.options import directory_option, format_option
from nativeship.cli.publish_progress import shown_progress
from nativeship.cli.publish_view import receipt_as_json, receipt_as_tables
from nativeship.cli.report import print_findings, say
from nativeship.core.findings import has_errors
from nativeship.core.lock import locked_dist
from nativeship.model.publication import Mode
from nativeship.publish.run import DEFAULT_WAIT, Step, publish
from nativeship.spec.load import load_spec


@click.command("publish")
@directory_option
@click.argument("mode", type=click.Choice(["snapshot", "release"]))
@click.option("--to", metavar="NAME", multiple=True, help="This registry, in place of the spec's. Repeats.")
@click.option("--dry-run", is_flag=True, help="Check everything and list what would go where; send nothing.")
@click.option("--stage", is_flag=True, help="Stop before anything becomes public. A later run finishes.")
@click.option("--allow-dirty", is_flag=True, help="Publish packages made from uncommitted files.")
@click.option(
    "--wait",
    metavar="SECONDS",
    type=click.IntRange(min=0),
    default=DEFAULT_WAIT,
    show_default=True,
    help="How long a registry gets to serve what it accepted.",
)
@format_option()
def command(
    mode: Mode,
    to: tuple[str, ...],
    dry_run: bool,
    stage: bool,
    allow_dirty: bool,
    wait: int,
    report_format: str,
) -> None:
    """Upload dist/packages/.

    Checks all that can be known before it sends anything. If it is cut off, run it again: it sends only
    what is missing.

    \b
    Examples:
      nativeship publish release --to local    write dist/local/maven/ and dist/local/simple/
      nativeship publish release --dry-run     see what would go where
      nativeship publish snapshot              publish what `package --snapshot` made
    """
    root = Path.cwd()
    until: Step = "check" if dry_run else "stage" if stage else "commit"
    spec = load_spec(root)
    lock = nullcontext() if dry_run else locked_dist(root, partial(say, err=True))
    with lock, shown_progress() as progress:
        receipt = publish(root, spec, mode, to, until, wait, progress, allow_dirty)
    if report_format == "json":
        say(json.dumps(receipt_as_json(receipt), indent=2))
    else:
        print_findings(receipt.findings, report_format, err=report_format == "text")
        say(receipt_as_tables(receipt, until, "markdown" if report_format == "markdown" else "text"))
    if has_errors(receipt.findings):
        sys.exit(1)
