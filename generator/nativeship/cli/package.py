"""The `package` command."""

import json
from functools import partial
from pathlib import Path

import click

from nativeship.cli.options import directory_option, format_option, only_option
from nativeship.cli.report import finding_as_json, print_findings, say
from nativeship.core.findings import counted, listing, suggest
from nativeship.core.lock import locked_dist
from nativeship.core.tables import table
from nativeship.model.layout import PACKAGES_DIR
from nativeship.package.add import add_packages
from nativeship.package.make import Packed, make_packages
from nativeship.plan.make import load_plan


@click.command("package")
@directory_option
@click.option("--snapshot", is_flag=True, help="Make a snapshot's files: X-SNAPSHOT and X.devN.")
@only_option
@click.option("--without", metavar="PACKAGE", multiple=True, help="Leave out this package. Repeats.")
@click.option("--add", metavar="PACKAGE", multiple=True, help="Only add this `type: file` package. Repeats.")
@format_option()
def command(
    snapshot: bool, only: tuple[str, ...], without: tuple[str, ...], add: tuple[str, ...], report_format: str
) -> None:
    """Make every file of the plan in dist/packages/.

    Takes the builds in dist/variants/. Files made with --only or --without can go to `local` only.

    \b
    Examples:
      nativeship package
      nativeship package --snapshot
      nativeship package --only '*-linux-x86_64' --without jars
    """
    root = Path.cwd()
    plan = load_plan(root, snapshot)
    for name in without:
        if name not in plan.spec.packages:
            problem = f"there is no package `{name}`; {suggest(name, plan.spec.packages)}"
            raise click.BadParameter(problem, param_hint="--without")
    for name in add:
        if name not in plan.spec.packages or not plan.spec.packages[name].made_by_job:
            raise click.BadParameter(f"`{name}` is no package of `type: file`", param_hint="--add")
    if add and (snapshot or only or without):
        raise click.UsageError("--add takes the version and the other files from the earlier run")
    left_out = {each.id for each in plan.variants} - {each.id for each in plan.select(only)}
    with locked_dist(root, partial(say, err=True)):
        if add:
            packed = add_packages(plan.spec, root, add)
        else:
            packed = make_packages(plan, root, left_out, without, partial(say, err=True))
        print_packed(packed, report_format)


def print_packed(packed: Packed, report_format: str = "text") -> None:
    manifest = packed.manifest
    if report_format == "json":
        report = {
            "files": [{"path": file.path, **manifest.files[file.key]._asdict()} for file in packed.files],
            "left_out": manifest.left_out,
            "without": manifest.without,
            "findings": [finding_as_json(finding) for finding in packed.warnings],
        }
        say(json.dumps(report, indent=2))
        return
    rows = [(file.key, f"{manifest.files[file.key].size / 1000:,.1f} kB") for file in packed.files]
    say(table(("File", "Size"), rows, report_format) + "\n")
    print_findings(packed.warnings, report_format)
    say(f"Made {counted(len(rows), 'file')} in {PACKAGES_DIR}/.")
    if manifest.is_partial:
        say(f"They lack {listing([*manifest.without, *manifest.left_out])}, so they can go to `local` only.")
    for reason in manifest.local_only:
        say(f"They can go to `local` only: {reason}.")
