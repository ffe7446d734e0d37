"""Find the jobs that build native code, and what each of them builds."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from nativeship.adopt.pipeline.build_steps import BuildSteps
from nativeship.adopt.pipeline.commands import command_runs
from nativeship.adopt.pipeline.machine import Machine
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.platform import (
    backend_of,
    named_platform,
    platform_axes,
    ports_of,
    runner_platform,
)
from nativeship.adopt.pipeline.tools import tool_runs
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun, turned_on
from nativeship.adopt.pipeline.tools.wheels import sdist_steps
from nativeship.adopt.variants import DraftVariant
from nativeship.check.wiring.naming import Kind, is_diagnostic, is_library
from nativeship.check.wiring.trace.flow import Flow
from nativeship.facts.cpus import UnknownMarch, guaranteed_march, parse_march
from nativeship.facts.platforms import systems
from nativeship.formats.paths import shown
from nativeship.formats.workflows.evaluate import scalars_in
from nativeship.formats.workflows.model import ArtifactUpload
from nativeship.formats.workflows.nodes import text_at

_MARCH = re.compile(r"\s*(?:-march=|-C\s*target-cpu=)(?!native)([\w.+-]+)")
_SWITCH = re.compile(r"-P[\w.-]+=(true|false)")
_NAMED_FOR_AN_SDIST = re.compile(r"(?!.*wheel).*sdist")
_SDIST = "*.tar.gz"


def read_builds(job: JobRow, flow: Flow) -> dict[Build, list[ArtifactUpload]]:
    """The builds of one row of a job's matrix, each with the uploads that hold it. Empty for other jobs."""
    uploads = [
        each for each in job.leg.all(ArtifactUpload) if not is_diagnostic(each) and not _is_sdist(each, job)
    ]
    notes, job.notes = job.notes, []
    runs = tool_runs(job)
    about_the_tool, job.notes = job.notes, notes
    if runs and runs[0].makes_wheels and not uploads:
        # The name of an artifact may look like that of a report, as `wheels-pyodide` does.
        uploads = [each for each in job.leg.all(ArtifactUpload) if re.search("wheel|whl", _name_of(each))]
    if not _ships_a_build(job, flow, uploads, runs):
        return {}
    chosen, builds = command_runs(job, runs, uploads), {}
    notes += about_the_tool if chosen is runs else []
    paths = [shown(path) for each in uploads for path in each.paths]
    for run in chosen:
        variant = _variant(job, run, run.uploads or uploads, flow)
        build = Build(variant, job.leg.label, job.leg.job.place, run.makes_wheels, keeps_step=run.keeps_step)
        build.left_out = run.left_out or ("" if _is_declared(run) else variant.why_unsupported)
        if paths and all(each.endswith(".a") for each in paths) and _packs_with_java(flow):
            build.left_out = build.left_out or "a jar cannot load a static library"
        build.folder = run.folder
        build.is_certain = run.is_certain and bool(job.leg.job.matrix.size)
        build.passed = dict(re.findall(r"-D(\w+)=(\S+)", " ".join(run.call.typed.words if run.call else ())))
        builds[build] = (
            run.uploads or [each for each in uploads if may_hold(_name_of(each), variant)] or uploads
        )
    return builds


def _packs_with_java(flow: Flow) -> bool:
    return {each.channel for each in flow.publishers} == {"Maven"}


def _is_declared(run: ToolRun) -> bool:
    """Whether it builds wheels for a system that the spec will declare under `platforms`."""
    return run.makes_wheels and "runner" in run.settings and run.axes.get("os") not in systems()


def may_hold(name: str, variant: DraftVariant) -> bool:
    """Whether a name says nothing against a variant's platform."""
    named = named_platform(name)
    # A feature may be named like a system, as `wasi-nn` is.
    others = [each for each in named.systems if each == variant.axes["os"] or f"-{each}-" not in variant.id]
    pairs = ((others, variant.axes["os"]), (named.architectures, variant.axes["arch"]))
    is_for_musl_only = named.libc == "musl" and variant.axes.get("libc") != "musl"
    return not is_for_musl_only and all(value in values for values, value in pairs if values)


def _name_of(upload: ArtifactUpload) -> str:
    return " ".join([upload.name.replace(upload.leg.runner, ""), *map(shown, upload.paths)])


def _is_sdist(upload: ArtifactUpload, job: JobRow) -> bool:
    is_named_so = bool(_NAMED_FOR_AN_SDIST.match(upload.name))
    return bool(sdist_steps(job)) and (
        is_named_so or all(fnmatchcase(shown(path), _SDIST) for path in upload.paths)
    )


def _ships_a_build(
    job: JobRow, flow: Flow, uploads: Sequence[ArtifactUpload], runs: Sequence[ToolRun]
) -> bool:
    """Whether the job compiles something that leaves it. A build that is only tested is a custom job."""
    leg = job.leg
    if not leg.steps:
        return False
    # Some pipelines commit their binaries, for another workflow to pack, or hand them on in a cache.
    commits = any(call.words[:2] == ("git", "add") for call in job.calls) and bool(leg.row)
    commits |= any(
        each.action == "actions/cache/save" and is_library(each.text("path")) for each in leg.actions
    )
    publishes = commits or any(
        each.effect.leg is leg and each.channel != "elsewhere" for each in flow.publishers
    )
    kinds = {flow.binaries.get(each) for each in uploads if each in flow.binaries or each in flow.published}
    if runs:
        return publishes or bool(kinds) or (runs[0].makes_wheels and bool(uploads))
    only_writes_files = all(call.is_passive or call.moves_files for call in job.calls)
    if sdist_steps(job) or (
        kinds == {Kind.WHEEL} and only_writes_files and ".whl" not in " ".join(map(_name_of, uploads))
    ):
        return False
    texts = [*map(_name_of, uploads), *_row(job), leg.job.id]
    names_a_platform = any(named_platform(text).os or named_platform(text).arch for text in texts)
    names_a_platform |= len({runner_platform(each.runner) for each in leg.job.legs}) > 1
    return bool(kinds & {Kind.LIBRARY, Kind.WHEEL}) or (names_a_platform and (publishes or bool(kinds)))


def _row(job: JobRow) -> list[str]:
    return [
        value
        for value in scalars_in(job.leg.row)
        if value != job.leg.runner and not re.search("^-|[ =]", value)
    ]


def _variant(job: JobRow, run: ToolRun, uploads: Sequence[ArtifactUpload], flow: Flow) -> DraftVariant:
    variant = DraftVariant(_axes(job, run, uploads, flow), dict(run.settings))
    settings = variant.settings
    # A tool's own options, such as cibuildwheel's, come on top of the job's.
    of_the_job = BuildSteps(job, run, in_container=bool(job.container)).settings()
    settings["env"] = {**of_the_job.pop("env", {}), **settings.get("env", {})}
    settings["setup"] = [*of_the_job.pop("setup"), *settings.get("setup", ())]
    settings |= {key: value for key, value in of_the_job.items() if key not in settings}
    _take_march(variant)
    if variant.is_supported:
        Machine(job, run, variant).describe()
    if (minutes := text_at(job.leg.job.table, "timeout-minutes")) and minutes.isdigit():
        settings["timeout-minutes"] = str(minutes)
    variant.settings = {key: value for key, value in settings.items() if value or value is False}
    return variant


def _axes(job: JobRow, run: ToolRun, uploads: Sequence[ArtifactUpload], flow: Flow) -> dict[str, str]:
    """What the tool does not state comes from the texts around it, the most reliable first."""
    # In a runner's label, `arm` means 64 bits. `platform_axes` reads that.
    names = [*(each.name.replace(job.leg.runner, "") for each in uploads), *_row(job)]
    hints = [
        *run.hints,
        *names,
        named_platform(run.policy).libc,
        (run.call and run.call.image) or job.container,
    ]
    hints += (shown(path) for each in uploads for path in each.paths)
    # A switch such as `-Pandroid=true` adds to what a job builds, and does not replace it.
    words = (word for word in (run.call.typed.words[1:] if run.call else ()) if not _SWITCH.fullmatch(word))
    hints += (job.leg.job.id, " ".join(words))
    hints += (
        shown(each.folder)
        for each in flow.deliveries
        if each.by_name and any(each.wanted == one.name for one in uploads)
    )
    backend = backend_of([*names, job.leg.job.id], [*run.switches, *turned_on(run.step.env)])
    axes = platform_axes(hints, job.leg.runner)
    joins_architectures = any(
        call.runs("lipo") and call.has("-create") and call.certain for call in job.calls
    )
    if joins_architectures and "command" in run.settings and "universal2" in ports_of(axes["os"]):
        axes["arch"] = "universal2"
    return {**axes, **run.axes, **({"backend": backend} if backend else {})}


def _take_march(variant: DraftVariant) -> None:
    """Move a `-march` from the flags to the axis."""
    for values in (variant.settings.get("defines", {}), variant.settings.get("env", {})):
        for name, flags in list(values.items()):
            if name.endswith("FLAGS") and (found := _MARCH.search(flags)) and _is_level(variant, found[1]):
                variant.axes["march"] = found[1]
                values[name] = _MARCH.sub("", flags).strip()
                if not values[name]:
                    del values[name]


def _is_level(variant: DraftVariant, march: str) -> bool:
    """Whether it is a known march. Beside other wheels, one that every machine has would be a duplicate."""
    system, arch = variant.axes["os"], variant.axes["arch"]
    try:
        level = parse_march(arch, march)
    except UnknownMarch:
        return False
    is_wheel = "python" in variant.settings and variant.is_supported
    return not is_wheel or not level.features <= guaranteed_march(system, arch).features
