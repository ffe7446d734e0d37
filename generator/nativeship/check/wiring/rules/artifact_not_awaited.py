"""A job downloads an artifact, but the job that uploads it is not among its `needs`, directly or through
others.

The two race. By name, the download fails whenever the build is slow. By pattern it takes what happens to be
there, and the release lacks a platform now and then. It is a warning if the job waits for some of what
its pattern takes, and may not want the rest: a test job, for example, or one that takes every artifact.

Add the uploading job to `needs`.
"""

from collections.abc import Iterator

from nativeship.check.wiring.naming import Kind, has_word, kind_of, traits_of
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.artifacts import surely_asks_for
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.core.findings import Finding
from nativeship.formats.paths import covers
from nativeship.formats.workflows.evaluate import apply
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    Copy,
    PackageCommand,
    WorkflowJob,
)
from nativeship.formats.workflows.occasions import can_hold

RULE = "artifact-not-awaited"


def check(trace: Trace) -> Iterator[Finding]:
    for flow in trace.flows:
        for download, uploads in flow.deliveries.items():
            late = [
                each
                for each in uploads
                if each.job not in download.job.upstream and each.leg is not download.leg
            ]
            if late and not download.run:
                is_partial = len(late) < len(uploads)
                for upload in _that_matter(flow, download, late, is_partial):
                    if _can_race(flow, download, upload):
                        may_be_harmless = is_partial and _may_be_unwanted(flow, download, upload)
                        yield _finding(download, upload, may_be_harmless)


def _may_be_unwanted(flow: Flow, download: ArtifactDownload, upload: ArtifactUpload) -> bool:
    """Whether the job may ignore the upload: nothing shows that it wants a binary of that kind."""
    ends = [each for each in flow.shipments if each.effect.leg is download.leg]
    passes_on = bool(ends or download.leg.all(ArtifactUpload) or download.leg.all(PackageCommand))
    is_guessed = kind_of(upload) == Kind.PACKAGE and all(each.channel == "elsewhere" for each in ends)
    if has_word(download.job.id, "diagnostics") or not kind_of(upload) or not passes_on or is_guessed:
        return True
    # With everything, it also gets what is meant for other jobs.
    others = (each for each, uploads in flow.deliveries.items() if upload in uploads)
    is_extra = download.wanted == "*" and kind_of(upload) != Kind.WHEEL
    return is_extra and any(
        upload.job in each.job.upstream and each.folder != download.folder
        for each in others
        if not has_word(each.job.id, "diagnostics")
    )


def _that_matter(
    flow: Flow, download: ArtifactDownload, late: list[ArtifactUpload], is_partial: bool
) -> list[ArtifactUpload]:
    """`is_partial` says that the job does wait for other uploads that the download takes."""
    sure = [each for each in late if surely_asks_for(download, each)]
    if not is_partial:
        return sure or (late if len({each.job for each in late}) == 1 else [])
    if download.by_name:
        return [each for each in sure if each.is_before_v4 and each in flow.binaries]
    if download.wanted == "*":
        wanted = _published_from(flow, download) | _packed_from(flow, download)
        return [each for each in sure if each in flow.binaries and each in wanted]
    return [each for each in sure if each.job is not download.job]


def _published_from(flow: Flow, download: ArtifactDownload) -> set[ArtifactUpload | None]:
    """A job that takes every artifact cares only about those that it publishes or passes on."""
    files = [file for each in flow.publishers for file in each.files if not _is_picked_from(each, download)]
    files += [
        file
        for upload in download.leg.all(ArtifactUpload)
        if upload in flow.downloaded
        for file in flow.taken[upload]
    ]
    return {file.origin for file in files if file.download is download} & flow.published


def _is_picked_from(shipment: PublishingStep, download: ArtifactDownload) -> bool:
    """Whether an unknown publisher's job copies chosen files out of the download."""
    copies = (each for each in download.later if isinstance(each, Copy))
    return shipment.channel == "elsewhere" and any(
        covers(download.folder, each.source[:-1]) for each in copies
    )


def _packed_from(flow: Flow, download: ArtifactDownload) -> set[ArtifactUpload]:
    """A job that is named for one build may pick that build's files out of all that it takes."""
    may_pick = traits_of(download.job.id).names_a_build
    files = (file for run in flow.package_runs for file in run.files if file.download is download)
    origins = {file.origin for file in files if file.origin and not (file.uncertain and may_pick)}
    return {origin for origin in origins if flow.binaries.get(origin) == Kind.LIBRARY}


def _can_race(flow: Flow, download: ArtifactDownload, upload: ArtifactUpload) -> bool:
    both = apply("&&", (flow.schedule.conditions(download.step), flow.schedule.conditions(upload.step)))
    return can_hold(both, flow.schedule.of_step(download.step)) is not None


def _peers(waiter: WorkflowJob, producer: WorkflowJob) -> tuple[WorkflowJob, WorkflowJob]:
    """The two jobs, or those that call them, in the one workflow where `needs` can join them."""
    pairs = zip(waiter.callers, producer.callers, strict=False)
    return next(((one, other) for one, other in pairs if one is not other), (waiter, waiter))


def _finding(download: ArtifactDownload, upload: ArtifactUpload, may_be_harmless: bool) -> Finding:
    waiter, producer = _peers(download.job, upload.job)
    advice = f"add `{producer.id.rpartition('/')[2]}` to the `needs` of `{waiter.id}`"
    return Finding(
        RULE,
        f"job `{download.job.id}` downloads `{upload.name}`, "
        f"but does not wait for `{upload.job.id}`, which uploads it",
        (download.wanted.place.labelled("downloaded here"), upload.name.place.labelled("uploaded here")),
        advice
        if waiter is not producer
        else "download it in a later job: a matrix's legs do not wait for each other",
        "warning" if may_be_harmless else "error",
    )
