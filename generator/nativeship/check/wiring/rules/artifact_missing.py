"""A download names an artifact, or gives a pattern, that no job of the run uploads.

By name, the step fails, often in a job that runs only for a release. By pattern it passes with nothing, and
the packages go out empty. This also covers an upload that never runs on the events on which the download
does. A download from another run gets a warning if the repository's workflows have only a similar name.
"""

from collections.abc import Iterator

from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.artifacts import Artifacts
from nativeship.check.wiring.trace.flow import Flow
from nativeship.core.findings import listing, nearest
from nativeship.formats.holes import HOLE
from nativeship.formats.workflows.expressions import Reference, references_in
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload

RULE = "artifact-missing"


def check(trace: Trace) -> Iterator[Suspicion]:
    # A workflow that only other repositories call gets its artifacts from them.
    for flow in (each for each in trace.flows if not each.pipeline.workflow.is_only_called):
        for download, delivered in flow.deliveries.items():
            if delivered or HOLE in download.wanted or not flow.schedule.of_step(download.step):
                continue
            if not (artifacts := flow.artifacts_for(download)):
                yield from _missing_from_workflows(download, trace)
            elif not download.step.optional:
                yield from _missing_from_the_run(download, artifacts, flow)


def _may_come_from_a_caller(download: ArtifactDownload, flow: Flow) -> bool:
    """Whether the step needs an input that only a calling workflow can give."""
    contexts = {each.path[0] for each in references_in(flow.schedule.conditions(download.step))}
    runs_by_hand = any(each.event == "workflow_dispatch" for each in flow.schedule.of_step(download.step))
    return "workflow_call" in flow.pipeline.workflow.triggers and "inputs" in contexts and not runs_by_hand


def _missing_from_workflows(download: ArtifactDownload, trace: Trace) -> Iterator[Suspicion]:
    """Report a download from an unknown run of this repository, if jobs upload only a similar name."""
    others = (each for flow in trace.flows for each in flow.uploads if each.job is not download.job)
    uploads = [each for each in others if download.job not in each.job.upstream]
    is_missing = download.workflow and not Artifacts(uploads).asked_for(download)
    if is_missing and (close := _closest_upload(download, uploads, 0.6)):
        yield _no_upload(download, close, uploads)


def _missing_from_the_run(
    download: ArtifactDownload, artifacts: Artifacts, flow: Flow
) -> Iterator[Suspicion]:
    uploads = [upload for each in artifacts.by_name.values() for upload in each]
    cutoff = 0.8 if download.by_name else 0.6
    unclaimed = _closest_upload(download, [each for each in uploads if each not in flow.downloaded], cutoff)
    # A pattern that finds nothing may be left over, if other downloads bring the job its files.
    has_others = any(flow.deliveries[each] for each in download.leg.all(ArtifactDownload))
    proof = None
    if download.by_name or unclaimed or not has_others:
        proof = Proof(
            download.job,
            fails=download.by_name,
            steps=(download,),
            values=(download.wanted,),
            all_uploads=True,
        )
    if asked_for := artifacts.asked_for(download):
        if not _is_for_a_rerun(download, asked_for[0]):
            yield _late_upload(download, asked_for[0])._replace(proof=proof)
    elif unclaimed or not _may_be_uploaded_unseen(flow, download):
        close = unclaimed or _closest_upload(download, uploads, cutoff)
        yield _no_upload(download, close, uploads)._replace(proof=proof)


def _is_for_a_rerun(download: ArtifactDownload, upload: ArtifactUpload) -> bool:
    """Whether the download is for what its own job uploaded in an earlier attempt of the run."""
    asks_for_the_attempt = Reference(("github", "run_attempt")) in references_in(download.step.condition)
    return upload.leg is download.leg and (asks_for_the_attempt or not download.by_name)


def _closest_upload(
    download: ArtifactDownload, uploads: list[ArtifactUpload], cutoff: float
) -> ArtifactUpload | None:
    by_name = {str(upload.name): upload for upload in uploads}
    return by_name.get(nearest(download.wanted, by_name, cutoff) or "")


def _may_be_uploaded_unseen(flow: Flow, download: ArtifactDownload) -> bool:
    earlier = [job for each in flow.earlier for job in each.pipeline.jobs]
    jobs = earlier if download.run else download.job.upstream or [download.job]
    return any(job.may_upload_unseen for job in jobs) or _may_come_from_a_caller(download, flow)


def _subject(download: ArtifactDownload) -> str:
    noun = "artifact" if download.by_name else "pattern"
    return f"job `{download.job.id}` downloads the {noun} `{download.wanted}`"


def _late_upload(download: ArtifactDownload, upload: ArtifactUpload) -> Suspicion:
    return Suspicion(
        f"{_subject(download)}, but in no run does `{upload.job.id}` upload `{upload.name}` before that",
        (download.wanted.place.labelled("downloaded here"), upload.name.place.labelled("uploaded here")),
        f"make `{upload.job.id}` upload it first, whenever `{download.job.id}` runs",
    )


def _no_upload(
    download: ArtifactDownload, close: ArtifactUpload | None, uploads: list[ArtifactUpload]
) -> Suspicion:
    places = [download.wanted.place.labelled("downloaded here")]
    advice = f"upload `{download.wanted}` in a job that `{download.job.id}` needs"
    if download.by_name and "*" in download.wanted:
        advice = "`name` takes no wildcards; use `pattern`, with `merge-multiple: true`"
    elif close:
        places.append(close.name.place.labelled("the nearest upload"))
        advice = f"`{close.job.id}` uploads `{close.name}`; make the two agree"
    elif uploads:
        advice += f"; the run has only {listing(dict.fromkeys(f'`{upload.name}`' for upload in uploads))}"
    return Suspicion(f"{_subject(download)}, which no job uploads", tuple(places), advice)
