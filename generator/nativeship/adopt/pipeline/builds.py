"""Find the jobs that build native code, and what each of them builds."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from nativeship.adopt.draft import Entry
from nativeship.adopt.pipeline.build_steps import BuildSteps
from nativeship.adopt.pipeline.commands import command_runs, runs_whole_step
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.platform import (
    backend_of,
    glibc_of,
    manylinux_glibc,
    named_platform,
    platform_axes,
    runner_platform,
)
from nativeship.adopt.pipeline.tools import tool_runs
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun
from nativeship.adopt.pipeline.tools.wheels import makes_sdist
from nativeship.adopt.variants import DraftVariant
from nativeship.check.wiring.naming import is_diagnostic
from nativeship.check.wiring.trace.flow import Flow
from nativeship.facts.hosts import cross_runner
from nativeship.facts.platforms import systems
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import shown
from nativeship.formats.workflows.evaluate import interpolate, scalars_in
from nativeship.formats.workflows.model import ArtifactUpload
from nativeship.formats.workflows.nodes import table_at, text_at
from nativeship.registry import PLATFORMS

_MARCH = re.compile(r"\s*(?:-march=|-C\s*target-cpu=)(?!native)([\w.+-]+)")
_API = re.compile(r"android(?:eabi)?(\d\d)-clang")
_SDIST = "*.tar.gz"


def read_builds(job: JobRow, flow: Flow) -> dict[Build, list[ArtifactUpload]]:
    """The builds of one row of a job's matrix, each with the uploads that hold it. Empty for other jobs."""
    uploads = [
        each for each in job.leg.all(ArtifactUpload) if not is_diagnostic(each) and not _is_sdist(each, job)
    ]
    notes, job.notes = job.notes, []
    runs = tool_runs(job)
    about_the_tool, job.notes = job.notes, notes
    if not _ships_a_build(job, flow, uploads, runs):
        return {}
    chosen, builds = command_runs(job, runs, uploads), {}
    notes += about_the_tool if chosen is runs else []
    for run in chosen:
        variant = _variant(job, run, run.uploads or uploads, flow)
        build = Build(variant, job.leg.label, job.leg.job.place, run.makes_wheels)
        build.passed = dict(re.findall(r"-D(\w+)=(\S+)", " ".join(run.call.typed.words if run.call else ())))
        builds[build] = (
            run.uploads or [each for each in uploads if may_hold(_name_of(each), variant)] or uploads
        )
    return builds


def may_hold(name: str, variant: DraftVariant) -> bool:
    """Whether a name says nothing against a variant's platform."""
    named = named_platform(name)
    pairs = ((named.systems, variant.axes["os"]), (named.architectures, variant.axes["arch"]))
    is_for_musl_only = named.libc == "musl" and variant.axes.get("libc") != "musl"
    return not is_for_musl_only and all(value in values for values, value in pairs if values)


def _name_of(upload: ArtifactUpload) -> str:
    return " ".join([upload.name, *map(shown, upload.paths)])


def _is_sdist(upload: ArtifactUpload, job: JobRow) -> bool:
    return makes_sdist(job) and all(fnmatchcase(shown(path), _SDIST) for path in upload.paths)


def _ships_a_build(
    job: JobRow, flow: Flow, uploads: Sequence[ArtifactUpload], runs: Sequence[ToolRun]
) -> bool:
    """Whether the job compiles something that leaves it. A build that is only tested is a custom job."""
    leg = job.leg
    if not leg.steps:
        return False
    publishes = any(shipment.effect.leg is leg for shipment in flow.publishers)
    kinds = {flow.binaries.get(each) for each in uploads if each in flow.binaries or each in flow.published}
    if runs:
        return publishes or bool(kinds) or (runs[0].makes_wheels and bool(uploads))
    if makes_sdist(job) or any(each.job in leg.job.upstream for each, kind in flow.binaries.items() if kind):
        return False
    texts = [*map(_name_of, uploads), *_row(job), leg.job.id]
    names_a_platform = any(named_platform(text).os or named_platform(text).arch for text in texts)
    return bool(kinds & {"library", "wheel"}) or (names_a_platform and (publishes or bool(kinds)))


def _row(job: JobRow) -> list[str]:
    return [
        value
        for value in scalars_in(job.leg.row)
        if value != job.leg.runner and not re.search("^-|[ =]", value)
    ]


def _variant(job: JobRow, run: ToolRun, uploads: Sequence[ArtifactUpload], flow: Flow) -> DraftVariant:
    leg, settings = job.leg, dict(run.settings)
    image = (run.call and not runs_whole_step(settings) and run.call.image) or _job_container(job)
    names = [*(str(each.name) for each in uploads), *_row(job), leg.job.id]
    targets = [shown(each.folder) for each in flow.deliveries if each.by_name and each.wanted in names]
    typed = " ".join(run.call.typed.words[1:]) if run.call else ""
    paths = [shown(path) for each in uploads for path in each.paths]
    hints = [*run.hints, *names[:-1], run.policy, image, *paths, names[-1], typed, *targets]
    axes = platform_axes(hints, leg.runner) | run.axes
    axes.setdefault("backend", "")
    variant = DraftVariant({**axes, "backend": backend_of(names, run.switches) or axes["backend"]}, settings)
    steps = BuildSteps(job, run, in_container=bool(_job_container(job)))
    for key, value in steps.settings().items():
        settings[key] = {**value, **settings[key]} if key == "env" and key in settings else value
    _take_march(variant)
    if variant.is_supported:
        _take_minimum(job, run, variant, image)
        _take_machine(job, run, variant, image)
    if (minutes := text_at(leg.job.table, "timeout-minutes")) and minutes.isdigit():
        settings["timeout-minutes"] = str(minutes)
    variant.settings = {key: value for key, value in settings.items() if value or value is False}
    return variant


def _job_container(job: JobRow) -> str:
    table = job.leg.job.table
    image = text_at(table, "container") or text_at(table_at(table.get("container")), "image") or ""
    return interpolate(image, job.leg.steps[0].scope)


def _take_march(variant: DraftVariant) -> None:
    """Move a `-march` from the flags to the axis."""
    for values in (variant.settings.get("defines", {}), variant.settings.get("env", {})):
        for name, flags in list(values.items()):
            if name.endswith("FLAGS") and (found := _MARCH.search(flags)):
                variant.axes["march"] = found[1]
                values[name] = _MARCH.sub("", flags).strip()
                if not values[name]:
                    del values[name]


def _take_minimum(job: JobRow, run: ToolRun, variant: DraftVariant, image: str) -> None:
    key = PLATFORMS[variant.axes["os"]].minimum_key
    variant.settings.get("env", {}).pop("MACOSX_DEPLOYMENT_TARGET", None)
    env = {**run.step.env, **(run.call.env if run.call else {})}
    compilers = _API.search(" ".join(text_at(each.table, "run") or "" for each in job.leg.steps))
    stated = {
        "glibc": variant.axes.get("libc") == "glibc" and (manylinux_glibc(run.policy) or glibc_of(image)),
        "macos": env.get("MACOSX_DEPLOYMENT_TARGET"),
        "api": run.axes.get("api") or (compilers and compilers[1]),
    }.get(key)
    if key in variant.axes:
        # An empty level is filled in from the project's Android library, once that is known.
        variant.axes[key] = stated if stated and stated.isdigit() else ""
    elif stated and not has_hole(stated):
        variant.settings.setdefault(key, stated)


def _take_machine(job: JobRow, run: ToolRun, variant: DraftVariant, image: str) -> None:
    """Name the runner, container and toolchain only where nativeship would not choose as well by itself."""
    settings, axes, runner = variant.settings, variant.axes, job.leg.runner
    platform, (runner_system, runner_arch) = PLATFORMS[axes["os"]], runner_platform(runner)
    usual = platform.default_container(axes, settings.get(platform.minimum_key))
    is_replaced = "command" not in settings and (
        platform.name != runner_system or glibc_of(image) or named_platform(image).libc == "musl"
    )
    if has_hole(image):
        job.note(run.step, "its container is left out: only a run can tell the image")
    elif image and not is_replaced:
        settings["container"] = image
    elif image and not run.makes_wheels:
        job.note(run.step, f"nativeship's own image or toolchain for this platform replaces `{image}`")
    is_cross = platform.runs_under_qemu and runner_arch != axes["arch"]
    labels: Entry = {"runner": runner.split() if " " in runner else runner}
    if "container" in settings or "command" in settings:
        settings |= labels if "-latest" not in runner else {"runner": cross_runner()} if is_cross else {}
    elif is_cross:
        if not usual and not run.makes_wheels and axes.get("libc") == "glibc":
            # The distribution's cross compiler cannot promise an older glibc than its own.
            settings.setdefault("toolchain", "zig" if "glibc" in settings else "cross")
    elif "-latest" not in runner and runner not in (
        systems()[axes["os"]].ports[axes["arch"]].runner,
        cross_runner(),
    ):
        settings |= labels
    if has_hole(runner):
        settings.pop("runner", None)
        job.note(run.step, "its runner is left out: only a run can tell the label")
