"""Custom jobs that GitHub would refuse, or that could never run."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError
from pathlib import PurePosixPath

from nativeship.core.findings import Finding, listing, suggest
from nativeship.core.yamlfile import Items, Table, Text, places_of
from nativeship.model.jobs import PlannedJob
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.graph import (
    AFTER_BUILD,
    AFTER_PACKAGE,
    AFTER_PUBLISH,
    BEFORE_BUILD,
    GATE,
    PACKAGE,
    PACKAGE_FILES,
    PLAN,
    REUSE,
    Graph,
    written_needs,
)
from nativeship.plan.publications import plan_publications, plan_registries
from nativeship.spec.model import STAGES, Spec

_MAX_ID_LENGTH = 99
_FOR_CALLS_ONLY = ("with", "secrets")
_NOT_FOR_CALLS = (
    *("runs-on", "environment", "outputs", "env", "defaults"),
    *("timeout-minutes", "continue-on-error", "container", "services"),
)


def job_faults(spec: Spec, variants: Sequence[Variant], jobs: Sequence[PlannedJob]) -> Iterator[Finding]:
    """The faults in the custom jobs' ids, keys, artifacts and `needs`."""
    if not jobs:
        return
    graph = Graph(variants, jobs, plan_publications(spec.publish, plan_registries(spec.publish)).values())
    # For each job, the first stage that may wait for it.
    generated = {PLAN: BEFORE_BUILD, **dict.fromkeys(graph.build_jobs, AFTER_BUILD), PACKAGE: AFTER_PACKAGE}
    generated |= dict.fromkeys(graph.publish_and_pages_jobs, AFTER_PUBLISH)
    if id_faults := list(
        _id_faults(jobs, [*generated, REUSE, GATE, *([PACKAGE_FILES] if graph.late_packages else [])])
    ):
        yield from id_faults
        return
    first_stage = generated | {job.id: job.job.stage for job in jobs}
    for job in jobs:
        yield from _key_faults(job)
        yield from _artifact_faults(job)
        yield from _needs_faults(job, graph, first_stage)
        if job.job.stage == AFTER_PUBLISH and not graph.publish_jobs:
            message = f"`{job.name}` would never run, since nothing is published"
            yield Finding(
                "job-invalid", message, places_of(job.job.stage), "add `publish`, or change its stage"
            )
    yield from _cycle_faults(graph)


def job_file_faults(plan: Plan) -> Iterator[Finding]:
    """Packages whose file would never get from its job to packaging."""
    for file in plan.files:
        if not (name := file.package.made_by_job):
            continue
        if not (job := plan.spec.jobs.get(name)):
            message = f"`{name}` is not one of the spec's `jobs`"
            yield Finding("unknown-job", message, places_of(name), suggest(name, plan.spec.jobs))
        elif job.stage == AFTER_PUBLISH:
            message = f"`{name}` runs after publishing, too late to make {file.name}"
            yield Finding("job-invalid", message, places_of(job.stage, name), "give it an earlier stage")
        elif not any(
            each.name == name
            and each.restores_at
            and PurePosixPath(file.source).is_relative_to(each.restores_at)
            for each in plan.jobs
        ):
            message = f"{file.source} is not in the `artifact` of `{name}`, so packaging would not get it"
            advice = "set the job's `artifact` to this file, or to a folder that holds it"
            yield Finding("job-invalid", message, places_of(file.source, job.artifact), advice)


def _id_faults(jobs: Sequence[PlannedJob], generated: Sequence[str]) -> Iterator[Finding]:
    """Ids that are taken or too long. GitHub ignores case in job ids."""
    owners = {id.lower(): "a job that nativeship generates" for id in generated}
    for job in jobs:
        if owner := owners.get(job.id.lower()):
            message = f"`{job.id}` is already the id of {owner}"
            yield Finding("name-taken", message, places_of(job.name), "choose another name")
        elif len(job.id) > _MAX_ID_LENGTH:
            message = (
                f"`{job.id}` is longer than the {_MAX_ID_LENGTH} characters that GitHub allows a job's id"
            )
            yield Finding("job-invalid", message, places_of(job.name), "choose a shorter name")
        owners.setdefault(job.id.lower(), f"a job of `{job.name}`")


def _key_faults(job: PlannedJob) -> Iterator[Finding]:
    keys = job.github
    if bool(keys.get("steps")) == ("uses" in keys):
        message = f"`{job.name}` needs either `steps` or `uses`"
        yield Finding("job-invalid", message, places_of(job.name), "give exactly one of them")
        return
    kind, refused = ("uses", _NOT_FOR_CALLS) if "uses" in keys else ("steps", _FOR_CALLS_ONLY)
    for key in filter(keys.__contains__, refused):
        message = f"GitHub allows no `{key}` in a job with `{kind}`"
        yield Finding("job-invalid", message, places_of(keys[key], job.name)[:1], "remove it")
    if not isinstance(keys.get("if", ""), str):
        advice = "put it in quotes or in `${{ }}`"
        yield Finding("job-invalid", "`if` must be an expression", places_of(keys["if"]), advice)


def _artifact_faults(job: PlannedJob) -> Iterator[Finding]:
    if not (path := job.restores_at):
        return
    strategy = job.github.get("strategy")
    if "uses" in job.github:
        problem, advice = "a job with `uses` has no workspace to take it from", "write its `steps` here"
    elif isinstance(strategy, Table) and "matrix" in strategy:
        problem, advice = (
            "each job of the matrix would upload it under one name",
            "use `variants` or several jobs",
        )
    elif re.match(r"[/~]|\w:|\.\.?(/|$)", posixpath.normpath(path)) or re.search(r"[*?\n]", path):
        problem, advice = (
            "it is not a single path inside the repository",
            "name one file or folder, as in `web/dist`",
        )
    else:
        return
    yield Finding("job-invalid", f"`{path}` cannot be an artifact: {problem}", places_of(path), advice)


def _needs_faults(job: PlannedJob, graph: Graph, first_stage: Mapping[str, str]) -> Iterator[Finding]:
    written = job.github.get("needs", Items())
    if not all(isinstance(need, Text) for need in (written if isinstance(written, Items) else [written])):
        yield Finding(
            "job-invalid", "`needs` takes names of jobs", places_of(written), "write `needs: [a, b]`"
        )
    for need in written_needs(job):
        first = graph.ids_of(need, job.variant)[0]
        if first not in first_stage:
            names = dict.fromkeys(
                [*(each.name for each in graph.custom_jobs.values()), PLAN, PACKAGE, *graph.publish_jobs]
            )
            message = f"`{job.name}` needs `{need}`, which is not a job that it can wait for"
            yield Finding("unknown-job", message, places_of(need), suggest(need, names))
        elif STAGES.index(first_stage[first]) > STAGES.index(job.job.stage):
            message = f"`{job.name}` is at {job.job.stage}, so it cannot wait for `{need}`, which comes later"
            advice = f"give it `stage: {first_stage[first]}`, or remove the need"
            yield Finding("job-cycle", message, places_of(need), advice)


def _cycle_faults(graph: Graph) -> Iterator[Finding]:
    try:
        graph.in_order()
    except CycleError as error:
        cycle = {graph.custom_jobs[id].name: graph.custom_jobs[id] for id in error.args[1]}
        message = f"{listing(f'`{name}`' for name in cycle)} would wait forever: their `needs` form a cycle"
        needs = (job.github["needs"] for job in cycle.values())
        yield Finding("job-cycle", message, places_of(*needs), "remove one need of the cycle")
