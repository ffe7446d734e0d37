"""Decide whether a suspected fault is an error or a warning. No rule decides that itself.

A rule says what its suspicion rests on. It is an error only if the files show all of that: the steps run,
their names and paths are known, nothing unseen could change the outcome, and a job fails or a release is
harmed. Whatever a rule does not prove, and whatever the analysis does not understand, gives a warning.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nativeship.check.wiring.naming import is_diagnostic
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.core.findings import Finding, Place
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import Glob, is_known, is_outside, shown
from nativeship.formats.workflows.evaluate import SAME_ALL_RUN, apply
from nativeship.formats.workflows.expressions import references_in
from nativeship.formats.workflows.model import Copy, Effect, MavenCommand, Opaque, Remove, WorkflowJob
from nativeship.formats.workflows.occasions import can_hold, when_all_succeeds


class Proof(NamedTuple):
    """The facts that the files must show for a suspected fault to be real."""

    # Where the fault does its harm, or None if GitHub refuses the whole workflow.
    job: WorkflowJob | None
    # Whether it fails that job. A fault that does not must be on the way to a known publishing step.
    fails: bool = False
    # Steps that all happen in one run.
    steps: Sequence[Effect] = ()
    # Names and paths that were compared.
    values: Sequence[str | Glob] = ()
    # Steps that could put things right, unless all that they do is known.
    meanwhile: Sequence[Effect] = ()
    # A path in the job's workspace that the checkout does not bring.
    absent: Glob | None = None
    # Whether it rests on knowing every upload before the job, or every download.
    all_uploads: bool = False
    all_downloads: bool = False
    # A doubt that the rule itself has.
    unless: str = ""


class Suspicion(NamedTuple):
    """A fault that a rule suspects. With no `proof`, the files can only suggest it."""

    message: str
    places: tuple[Place, ...]
    help: str
    proof: Proof | None = None


def to_finding(rule: str, suspicion: Suspicion, trace: Trace) -> Finding:
    message, places, advice, proof = suspicion
    finding = Finding(rule, message, places, advice, "warning")
    if proof is None:
        return finding
    if doubt := next(_doubts(proof, trace), None):
        return replace(finding, detail=f"This is a warning because {doubt}.")
    return replace(finding, severity="error")


def _doubts(proof: Proof, trace: Trace) -> Iterator[str]:
    """The reasons why the files do not prove the fault."""
    if proof.job is None:
        return
    if proof.unless:
        yield proof.unless
    job, flow = proof.job, trace.flow_of(proof.job)
    if flow.pipeline.workflow.is_only_called:
        yield "the workflows that call this one cannot be seen"
    reads_another_run = any(each.run for each in flow.deliveries if each.job is job)
    if reads_another_run and "workflow_run" not in flow.pipeline.workflow.triggers:
        yield "the job downloads from another run, which may be of another commit"
    if not proof.fails and not _leads_to_a_release(job, flow, trace):
        yield f"no known publishing step depends on `{job.id}` for its files"
    yield from _doubts_about_running(proof, flow)
    for value in proof.values:
        text = value if isinstance(value, str) else shown(value)
        if has_hole(text.replace("«github.", "")):
            yield f"only a run can tell `{text}`"
    for effect in proof.meanwhile:
        if unknown := _unknown_part(effect, flow):
            yield f"{unknown} at {effect.step.place} cannot be followed"
    if proof.absent is not None:
        yield from _doubts_about_checkout(proof.absent, job, trace)
    if proof.all_uploads or proof.all_downloads:
        yield from _doubts_about_artifacts(proof, job, flow, trace)


def _leads_to_a_release(job: WorkflowJob, flow: Flow, trace: Trace) -> bool:
    """Whether the job has a known publishing step, or uploads files that are downloaded before one."""
    jobs = {job, *job.called}
    flows = [each for each in trace.flows if each is flow or flow in each.earlier]
    publishers = {step.job for each in flows for step in each.publishers if step.channel != "elsewhere"}
    on_the_way = publishers.union(*(each.upstream for each in publishers))
    return not jobs.isdisjoint(publishers) or any(
        upload.job in jobs and not is_diagnostic(upload)
        for each in flows
        for download, uploads in each.deliveries.items()
        if download.job in on_the_way
        for upload in uploads
    )


def _doubts_about_running(proof: Proof, flow: Flow) -> Iterator[str]:
    effects = [each for each in proof.steps if each.job in flow.schedule]
    for effect in effects:
        if not effect.certain:
            yield f"the script at {effect.step.place} may skip the command, or go on if it fails"
        if proof.fails and (effect.step.optional or "continue-on-error" in effect.job.table):
            yield f"the step at {effect.step.place} may fail without harm"
    if not effects:
        return
    occasions = frozenset.intersection(*(flow.schedule.of_step(each.step) for each in effects))
    conditions = tuple({when_all_succeeds(flow.schedule.conditions(each.step)): 0 for each in effects})
    together = apply("&&", conditions)
    for reference in references_in(together):
        if reference.path[0] not in SAME_ALL_RUN:
            yield f"it depends on `{reference}`"
    if not can_hold(together, occasions):
        yield "no successful run gets that far"
    # Two switches that are independent in the files may never be on together in practice.
    if all(can_hold(apply("&&", (each, apply("!", (together,)))), occasions) for each in conditions):
        yield "the steps have different conditions, which may never hold together"


def _unknown_part(effect: Effect, flow: Flow) -> str:
    """Words for the part of a step that may make, move or rename files unseen. Empty if it has none."""
    match effect:
        case Opaque(command=command):
            return f"`{command.split()[0]}`" if command.strip() and not has_hole(command[0]) else "the step"
        case MavenCommand():
            return next((run.unknown_part for run in flow.runs if run.effect is effect), "")
        case Copy(source=source, target=target) if not is_known(source + target):
            return "the copy"
        case Remove(path=path) if not is_known(path):
            return "the removal"
    return ""


def _doubts_about_checkout(path: Glob, job: WorkflowJob, trace: Trace) -> Iterator[str]:
    leg = job.legs[0]
    if is_outside(path):
        yield f"{shown(path)} may be outside the workspace"
    if "self-hosted" in leg.runner:
        yield "a self-hosted runner may have kept it"
    if submodule := trace.sources.submodule_at(leg.in_repository(path)):
        yield f"the submodule {submodule} may have it"
    for use in leg.actions:
        if use.action == "actions/checkout" and (ref := use.text("ref")) and not has_hole(ref):
            yield f"the job checks out `{ref}`"


def _doubts_about_artifacts(proof: Proof, job: WorkflowJob, flow: Flow, trace: Trace) -> Iterator[str]:
    if trace.sources.findings:
        yield "not every file could be read"
    earlier = [each for other in flow.earlier for each in other.pipeline.jobs]
    legs = [leg for each in (job, *job.upstream, *earlier) for leg in each.legs]
    for step in sorted((step for leg in legs for step in leg.all(Opaque)), key=lambda each: each.step.place):
        if proof.all_uploads and step.may_upload:
            yield f"the step at {step.step.place} may upload artifacts"
        if proof.all_downloads and step.may_download and step.job is job:
            yield f"the step at {step.step.place} may download artifacts"
    for download in flow.deliveries if proof.all_downloads else ():
        if download.job is job and (download.run or has_hole(download.wanted.replace("«github.", ""))):
            yield f"only a run can tell what the step at {download.step.place} downloads"
