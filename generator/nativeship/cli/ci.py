import json
import os
from pathlib import Path

import click

from nativeship.ci import runner
from nativeship.ci.builder import set_up
from nativeship.ci.install import Installer
from nativeship.ci.java import choose_jdk
from nativeship.ci.reuse import Reuse
from nativeship.cli.options import directory_option
from nativeship.cli.report import print_findings, say
from nativeship.core.tables import table
from nativeship.model.plan import Plan
from nativeship.plan.graph import PACKAGE, variants_by_job
from nativeship.plan.installs import sdk_of
from nativeship.plan.make import load_plan


@click.group("ci")
@directory_option
def command() -> None:
    """Steps of the generated workflow. They run only in GitHub Actions."""


@command.command()
@directory_option
@click.option("--generated-by", metavar="VERSION", required=True, help="Fail unless it is this version.")
def setup(generated_by: str) -> None:
    """Put nativeship on the path. In a job that builds or packages, get its toolchain too."""
    runner.check_version(generated_by)
    runner.put_tool_on_path()
    # Other jobs do not read the spec here, so that `check` is the one to annotate its faults.
    job, root = os.environ.get("GITHUB_JOB", ""), Path.cwd()
    if job == PACKAGE:
        choose_jdk(load_plan(root), root)
    elif job.startswith("build-"):
        plan = load_plan(root)
        for variant in (each for each in plan.variants if each.job == job):
            print_findings(list(set_up(plan, variant, root, say)), "github")


@command.command()
@directory_option
@click.argument("variant_id", metavar="ID")
def sdk(variant_id: str) -> None:
    """Install the SDK of a variant's backend, unless the runner has it."""
    for variant in load_plan(Path.cwd()).select([variant_id]):
        if name := sdk_of(variant):
            print_findings(list(Installer(variant, say).install(name)), "github")


@command.command("plan")
@directory_option
def decide() -> None:
    """Output the version, and whether this run publishes a snapshot or a release."""
    plan = load_plan(Path.cwd())
    mode = runner.publishing(plan)
    if mode == "release":
        runner.check_tag(plan)
    runner.set_outputs({"version": plan.version.in_builds, "publish": mode or ""})
    say(f"This run is for {f'a {mode}' if mode else 'testing'}.")


@command.command()
@directory_option
def keys() -> None:
    """Output the cache key of each variant that may be reused, under its artifact's name."""
    plan = load_plan(Path.cwd())
    reuse = _reuse(plan)
    runner.set_outputs({variant.artifact: reuse.key(variant) for variant in plan.variants})


@command.command()
@directory_option
def verify() -> None:
    """Check the restored builds and remove the unusable ones. Output the variants and jobs to skip."""
    plan = load_plan(Path.cwd())
    decisions = list(_reuse(plan).verify())
    reused = [each.variant.id for each in decisions if not each.why_built]
    needed = {each.variant.job for each in decisions if each.why_built}
    jobs = [id for id in variants_by_job(plan.variants) if id not in needed]
    runner.set_outputs({"reused": json.dumps(reused) if reused else "", "reused-jobs": json.dumps(jobs)})
    rows = [(variant.id, f"built: {why}" if why else "reused") for variant, why in decisions]
    say(table(("Variant", "This run"), rows, "text"))
    runner.add_to_summary(table(("Variant", "This run"), rows, "markdown"))


def _reuse(plan: Plan) -> Reuse:
    return Reuse(plan, Path.cwd(), is_release=runner.publishing(plan) == "release")
