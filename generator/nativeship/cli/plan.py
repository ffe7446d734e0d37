import json
from pathlib import Path

import click

from nativeship.cli.options import directory_option, format_option, only_option
from nativeship.cli.plan_view import plan_as_json, plan_as_tables
from nativeship.cli.report import say
from nativeship.plan.fingerprint import fingerprints
from nativeship.plan.make import load_plan


@click.command("plan")
@directory_option
@only_option
@click.option("--snapshot", is_flag=True, help="Name the files as a snapshot would.")
@format_option()
def command(only: tuple[str, ...], snapshot: bool, report_format: str) -> None:
    """List the variants, files and destinations."""
    root = Path.cwd()
    plan = load_plan(root, snapshot)
    variants = plan.select(only)
    if report_format == "json":
        say(json.dumps(plan_as_json(plan, variants, fingerprints(plan, variants, root)), indent=2))
    else:
        say(plan_as_tables(plan, variants, report_format))
