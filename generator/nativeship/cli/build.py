"""The `build` command."""

import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click

from nativeship.build.compiler_cache import shared_compiler_cache
from nativeship.build.readiness import likely_cause, obstacle
from nativeship.build.run import build_variant
from nativeship.cli.options import directory_option, format_option, only_option
from nativeship.cli.report import print_findings, print_left_out, say
from nativeship.core.findings import Failure, Finding, counted, fail_on_errors, listing
from nativeship.core.lock import locked_dist
from nativeship.facts.machine import in_ci
from nativeship.model.obstacle import Obstacle
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.make import load_plan
from nativeship.workspace.workspace import Progress

_COUNTER = re.compile(r"\[ *\d+(/\d+|%)\]")
_SECONDS_BETWEEN_LINES = 10


@click.command("build")
@directory_option
@only_option
@format_option("text", "json", "github")
@click.option("-v", "--verbose", is_flag=True, help="Show the compiler's output. The default in CI.")
def command(only: tuple[str, ...], report_format: str, verbose: bool) -> None:
    """Compile, audit and test variants, into dist/variants/<id>/.

    Without --only, it builds what this machine can and names the rest.

    \b
    Examples:
      nativeship build
      nativeship build --only cpu-linux-x86_64
      nativeship build --only '*-android-*' --verbose
    """
    root = Path.cwd()
    plan = load_plan(root)
    with locked_dist(root, partial(say, err=True)), shared_compiler_cache(plan.select(only), root):
        build_variants(
            plan, plan.select(only), root, required=bool(only), report_format=report_format, verbose=verbose
        )


def build_variants(
    plan: Plan,
    variants: Sequence[Variant],
    root: Path,
    required: bool = False,
    named: bool = False,
    report_format: str = "text",
    verbose: bool = False,
) -> dict[str, Obstacle]:
    """Build each, and return by id those that this machine had to leave out. `required` leaves out none.

    If the user `named` them, it leaves out only those that surely cannot be built.
    A failure does not stop the other builds; all are raised together at the end.
    """
    to_stderr = report_format == "json"
    findings: list[Finding] = []
    left_out: dict[str, Obstacle] = {}
    for variant in variants:
        found = obstacle(variant)
        # One that is not certain is tried only on request: a failure could then have either cause.
        if found and not required and (found.certain or not named):
            hint = "" if found.certain else "; if the project does not need that, build it with `--only`"
            left_out[variant.id] = found._replace(remedy=found.remedy + hint)
            continue
        started = time.monotonic()
        try:
            with _progress(variant, verbose or in_ci()) as progress:
                built = build_variant(plan, variant, root, progress)
        except Failure as failure:
            say(f"{click.style('failed', fg='red')} {variant.id}", to_stderr)
            findings += [*failure.findings, *_likely_cause(variant, likely_cause(variant))]
            continue
        findings += built.warnings
        files = listing(file.path for file in built.manifest.files)
        seconds = time.monotonic() - started
        say(f"{click.style('built', fg='green')} {variant.id} in {seconds:.1f} s: {files}", to_stderr)
    _print_left_out(left_out, to_stderr)
    if len(left_out) == len(variants):
        advice = "enable one of those that it left out, or let CI build them"
        findings.append(Finding("cannot-build", "this machine can build none of the variants", help=advice))
    fail_on_errors(findings)
    print_findings(findings, report_format, err=report_format == "text")
    return left_out


def _likely_cause(variant: Variant, found: Obstacle | None) -> Iterator[Finding]:
    if found and not found.certain:
        message = f"{variant.id} may have failed because {found.reason}"
        yield Finding("cannot-build", message, help=found.remedy, severity="warning")


def _print_left_out(left_out: dict[str, Obstacle], to_stderr: bool) -> None:
    by_obstacle: dict[Obstacle, list[str]] = {}
    for id, found in left_out.items():
        by_obstacle.setdefault(found, []).append(id)
    for found, ids in by_obstacle.items():
        what = f"{counted(len(ids), 'variant')}: {', '.join(ids)}"
        print_left_out(what, found.reason, found.remedy, to_stderr)


@contextmanager
def _progress(variant: Variant, verbose: bool) -> Iterator[Progress]:
    """Every line, a line that updates itself on a terminal, or else a line now and then."""
    if verbose:
        yield lambda _, line: say(line, err=True) if line else None
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(variant.id) as status:
            yield lambda step, line: status.update(Text(_summary(variant, step, line)))
    else:
        due = time.monotonic() + _SECONDS_BETWEEN_LINES

        def now_and_then(step: str, line: str) -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + _SECONDS_BETWEEN_LINES
                say(_summary(variant, step, line), err=True)

        yield now_and_then


def _summary(variant: Variant, step: str, line: str) -> str:
    counter = _COUNTER.match(line)
    return f"building {variant.id}: {step} {counter[0] if counter else ''}".rstrip()
