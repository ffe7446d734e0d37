"""A job downloads an artifact, but the job that uploads it is not among its `needs`, directly or through
others.

The two race. By name, the download fails whenever the build is slow. By pattern it takes what happens to be
there, and the release lacks a platform now and then. A job that waits for some of what its pattern takes is
only reported for binaries that it passes on.

A download of the GitHub release's assets gets a warning if a job that the same event starts uploads them,
unless it sleeps or polls first.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.naming import (
    Kind,
    has_word,
    is_diagnostic,
    is_for_one_platform,
    kind_of,
    traits_of,
)
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.artifacts import surely_asks_for
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.formats.paths import covers
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    Copy,
    Effect,
    ReleaseDownload,
    WorkflowJob,
)
from nativeship.formats.workflows.occasions import can_hold

RULE = "artifact-not-awaited"


_WAITS = re.compile(r"(?i)\bsleep\b|\buntil\b|wait|run watch|retry")


def check(trace: Trace) -> Iterator[Suspicion]:
    yield from _artifact_races(trace)
    yield from _release_asset_races(trace)


def _artifact_races(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        # One entry in `needs` fixes every download from that job.
        reported = set()
        for download, uploads in flow.deliveries.items():
            job, leg = download.job, download.leg
            unawaited = [each for each in uploads if each.job not in job.upstream and each.leg is not leg]
            if not unawaited or download.run:
                continue
            racing = _racing_if_some_awaited if len(unawaited) < len(uploads) else _racing_if_none_awaited
            for upload, is_needed in racing(flow, download, unawaited):
                if (job, upload.job) not in reported and _can_race(flow, download, upload):
                    reported.add((job, upload.job))
                    # An earlier step may wait for the artifact.
                    proof = Proof(job, steps=(download, upload), meanwhile=download.earlier)
                    yield _suspicion(download, upload, proof if is_needed else None)


def _racing_if_none_awaited(
    flow: Flow, download: ArtifactDownload, unawaited: list[ArtifactUpload]
) -> Iterator[tuple[ArtifactUpload, bool]]:
    """The uploads to report if the job waits for none at all, each with whether it surely needs it."""
    job = download.job
    only_builds = traits_of(job.id).names_a_build and not any(each.job is job for each in flow.publishers)
    if download.wanted == "*" and only_builds and "universal" not in job.id:
        return  # One platform's build has no use for the others. The step is left over.
    if sure := [each for each in unawaited if surely_asks_for(download, each)]:
        yield from ((each, download.by_name or each in flow.binaries) for each in sure)
    elif len({each.job for each in unawaited}) == 1:
        yield from ((each, False) for each in unawaited)


def _racing_if_some_awaited(
    flow: Flow, download: ArtifactDownload, unawaited: list[ArtifactUpload]
) -> Iterator[tuple[ArtifactUpload, bool]]:
    """The uploads to report if the job waits for others: only the binaries that it passes on."""
    steps = [each for each in flow.publishers + flow.package_runs if each.effect.leg is download.leg]
    lists = [each.files for each in steps]
    lists += (flow.taken[each] for each in download.leg.all(ArtifactUpload) if each in flow.downloaded)
    files = [file for each in lists for file in each if file.download is download]
    on_pypi = {file.origin for each in steps if each.channel == "PyPI" for file in each.files}
    for upload in unawaited:
        origins = {file.origin for file in flow.contents.get(upload, ())}
        used = [file for file in files if file.origin in origins]
        is_asked_for = surely_asks_for(download, upload) and (upload.is_before_v4 or not download.by_name)
        holds_binaries = kind_of(upload) or upload in flow.binaries or upload in on_pypi
        if used and is_asked_for and upload.job is not download.job and holds_binaries:
            is_sure = not all(file.uncertain for file in used)
            if not is_sure and kind_of(upload) == Kind.PACKAGE and not is_for_one_platform(upload):
                continue  # The pattern may fit it by chance, and an unknown program picks the files.
            is_wanted = download.wanted != "*" or (is_sure and kind_of(upload) == Kind.WHEEL)
            if is_wanted or not _is_for_another_job(flow, download, upload):
                yield upload, is_sure and not _has_its_own_publisher(flow, upload)


def _has_its_own_publisher(flow: Flow, upload: ArtifactUpload) -> bool:
    """Whether the upload goes only to GitHub releases, and a job that attaches it does wait for it."""
    takers = [each for each in flow.publishers if upload in each.origins]
    is_awaited = any(upload.job in each.job.upstream for each in takers)
    return is_awaited and all(each.channel == "GitHub Releases" for each in takers)


def _is_for_another_job(flow: Flow, download: ArtifactDownload, upload: ArtifactUpload) -> bool:
    """Whether a download of every artifact gets this upload only by chance, and has no use for it."""
    is_a_build = traits_of(download.job.id).names_a_build or any(
        each.job is download.job for each in flow.binaries
    )
    channels = {each.channel for each in flow.publishers if each.job is download.job}
    if upload not in flow.binaries or is_a_build or (channels == {"PyPI"} and kind_of(upload) != Kind.WHEEL):
        return True
    copies = (each for each in download.later if isinstance(each, Copy))
    picks_files = any(covers(download.folder, each.source[:-1]) for each in copies)
    takers = (each for each, uploads in flow.deliveries.items() if upload in uploads)
    others = (each for each in takers if each.folder != download.folder)
    return picks_files or any(
        upload.job in each.job.upstream and not has_word(each.job.id, "diagnostics") for each in others
    )


def _can_race(flow: Flow, download: ArtifactDownload, upload: ArtifactUpload) -> bool:
    both = flow.schedule.conditions(download.step, upload.step)
    return can_hold(both, flow.schedule.of_step(download.step)) is not None


def _jobs_in_one_workflow(waiter: WorkflowJob, producer: WorkflowJob) -> tuple[WorkflowJob, WorkflowJob]:
    """The two jobs, or those that call them, in the one workflow where `needs` can join them."""
    pairs = zip(waiter.callers, producer.callers, strict=False)
    return next(((one, other) for one, other in pairs if one is not other), (waiter, waiter))


def _suspicion(download: ArtifactDownload, upload: ArtifactUpload, proof: Proof | None) -> Suspicion:
    waiter, producer = _jobs_in_one_workflow(download.job, upload.job)
    advice = f"add `{producer.id.rpartition('/')[2]}` to the `needs` of `{waiter.id}`"
    if is_diagnostic(upload) and not download.by_name:
        advice += ", or narrow the download's `pattern`"
    return Suspicion(
        f"job `{download.job.id}` downloads `{upload.name}`, "
        f"but does not wait for `{upload.job.id}`, which uploads it",
        (download.wanted.place.labelled("downloaded here"), upload.name.place.labelled("uploaded here")),
        advice
        if waiter is not producer
        else "download it in a later job: a matrix's legs do not wait for each other",
        proof,
    )


def _release_asset_races(trace: Trace) -> Iterator[Suspicion]:
    uploads = [(flow, each) for flow in trace.flows for each in flow.publishers_to("GitHub Releases")]
    for flow in trace.flows if uploads else ():
        for download in flow.pipeline.all(ReleaseDownload):
            job = download.job
            has_waited = any(each.job is job or each.job in job.upstream for _, each in uploads)
            if has_waited or any(_WAITS.search(str(each.table)) for each in (job, *job.upstream)):
                continue
            if racing := [
                each for other, each in uploads if _run_on_the_same_event(flow, download, other, each)
            ]:
                yield Suspicion(
                    f"job `{job.id}` downloads the release's assets, but does not wait for "
                    f"`{racing[0].job.id}` of {racing[0].job.workflow.file}, "
                    "which uploads them on the same event",
                    (
                        download.step.place.labelled("downloaded here"),
                        racing[0].effect.step.place.labelled("uploaded here"),
                    ),
                    "do both in one workflow, joined by `needs`, or start this one with `workflow_run`",
                )


def _run_on_the_same_event(flow: Flow, download: Effect, other: Flow, upload: PublishingStep) -> bool:
    return download.job not in upload.job.upstream and bool(
        _release_events(flow, download) & _release_events(other, upload.effect)
    )


def _release_events(flow: Flow, effect: Effect) -> set[str]:
    return {each.event for each in flow.schedule.of_step(effect.step) if each.is_release}
