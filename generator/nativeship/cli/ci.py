"""The `ci` command."""

import json
import os
from pathlib import Path

import click

from nativeship.ci import runner
from nativeship.ci.builder import set_up_grouped, set_up_job
from nativeship.ci.install import Installer
from nativeship.ci.java import choose_jdk
from nativeship.ci.reuse import Reuse
from nativeship.cli.options import directory_option
from nativeship.cli.report import print_findings, say
from nativeship.core.tables import table
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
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
    """Put nativeship on PATH. In a job that builds or packages, install its tools too."""
    runner.check_version(generated_by)
    runner.put_tool_on_path()
    # Other jobs do not read the spec here, so that `check` is the one to annotate its faults.
    job, root = os.environ.get("GITHUB_JOB", ""), Path.cwd()
    if job == PACKAGE:
        plan = load_plan(root)
        if not plan.spec.packaging.jdk:
            choose_jdk(plan, root)
    elif job.startswith("build-"):
        plan = load_plan(root)
        if variants := variants_by_job(plan.variants).get(job):
            print_findings(list(set_up_job(plan, variants, root, say)), "github")


@command.command()
@directory_option
@click.argument("variant_id", metavar="ID")
@click.pass_context
def build(context: click.Context, variant_id: str) -> None:
    """Build one variant of a group, unless it is reused.

    Later steps find `built`, `failed` or `reused` in NATIVESHIP_RESULT.
    """
    from nativeship.cli.build import command as build_command

    is_reused = variant_id in json.loads(os.environ.get("NATIVESHIP_REUSED") or "[]")
    runner.export(
        {"NATIVESHIP_VARIANT": variant_id, "NATIVESHIP_RESULT": "reused" if is_reused else "failed"}
    )
    if is_reused:
        say(f"{variant_id} is reused.")
        return
    root = Path.cwd()
    plan = load_plan(root)
    for variant in plan.select([variant_id]):
        print_findings(list(set_up_grouped(plan, variant, root, say)), "github")
    arguments = ["--only", variant_id, "--format", "github"]
    build_command.invoke(build_command.make_context("build", arguments, parent=context))
    runner.export({"NATIVESHIP_RESULT": "built"})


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
    variants = (variant for variant in plan.variants if not _must_sign(plan, variant))
    runner.set_outputs({variant.artifact: reuse.key(variant) for variant in variants})


@command.command()
@directory_option
def verify() -> None:
    """Check the restored builds and remove the unusable ones. Output the variants and jobs to skip."""
    plan = load_plan(Path.cwd())
    decisions = [
        each._replace(why_built="a run that publishes signs it") if _must_sign(plan, each.variant) else each
        for each in _reuse(plan).verify()
    ]
    reused = [each.variant.id for each in decisions if not each.why_built]
    needed = {each.variant.job for each in decisions if each.why_built}
    jobs = [id for id in variants_by_job(plan.variants) if id not in needed]
    runner.set_outputs({"reused": json.dumps(reused) if reused else "", "reused-jobs": json.dumps(jobs)})
    rows = [(variant.id, f"built: {why}" if why else "reused") for variant, why in decisions]
    say(table(("Variant", "This run"), rows, "text"))
    runner.add_to_summary(table(("Variant", "This run"), rows, "markdown"))


@command.command()
@directory_option
def pages() -> None:
    """Write the package index for GitHub Pages, from the repository's releases."""
    from nativeship.publish.github.pages import write_site

    write_site(load_plan(Path.cwd()), Path.cwd())


def _must_sign(plan: Plan, variant: Variant) -> bool:
    """Whether it must be built again because a cached build may be unsigned."""
    return bool(variant.settings.sign and runner.publishing(plan))


def _reuse(plan: Plan) -> Reuse:
    return Reuse(plan, Path.cwd(), is_release=runner.publishing(plan) == "release")
