"""A download names an artifact, or gives a pattern, that no job of the run uploads.

By name, the step fails, often in a job that runs only for a release. By pattern it passes with nothing, and the
packages go out empty. This also covers an upload that never runs on the events on which the download does.

Correct the name, or add the upload.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow, may_upload_unseen
from nativeship.check.wiring.holes import HOLE
from nativeship.check.wiring.model import Download, Upload
from nativeship.core.findings import Finding, listing, nearest

RULE = "artifact-missing"


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        for download, delivered in flow.deliveries.items():
            artifacts = flow.artifacts_for(download)
            if delivered or not artifacts or download.step.optional or HOLE in download.wanted:
                continue
            if (
                "workflow_call" in flow.pipeline.workflow.triggers
                and len(flow.pipeline.workflow.triggers) == 1
            ):
                continue
            if not flow.timetable.of_step(download.step):
                continue
            uploads = [upload for each in artifacts.by_name.values() for upload in each]
            close = _closest(download, [each for each in uploads if each not in chain.downloaded])
            if close or not _may_come_unseen(flow, download):
                yield _finding(
                    download, artifacts.asked_for(download), close or _closest(download, uploads), uploads
                )


def _closest(download: Download, uploads: list[Upload]) -> Upload | None:
    by_name = {str(upload.name): upload for upload in uploads}
    return by_name.get(nearest(download.wanted, by_name, 0.8 if download.by_name else 0.6) or "")


def _may_come_unseen(flow: Flow, download: Download) -> bool:
    jobs = (
        [job for each in flow.earlier for job in each.pipeline.jobs]
        if download.run
        else download.job.upstream
    )
    return any(map(may_upload_unseen, jobs))


def _finding(
    download: Download, asked_for: list[Upload], close: Upload | None, uploads: list[Upload]
) -> Finding:
    wanted = f"the artifact `{download.wanted}`" if download.by_name else f"the pattern `{download.wanted}`"
    start, here = (
        f"job `{download.leg.label}` downloads {wanted}",
        download.wanted.place.labelled("downloaded here"),
    )
    if asked_for:
        upload = asked_for[0]
        message = f"{start}, but `{upload.job.id}` does not upload `{upload.name}` before it in the same run"
        advice = f"make `{upload.job.id}` upload it first, whenever `{download.job.id}` runs"
        return Finding(RULE, message, (here, upload.name.place.labelled("uploaded here")), advice)
    message = f"{start}, which no job uploads"
    if close:
        places = (here, close.name.place.labelled("the nearest upload"))
        return Finding(RULE, message, places, f"`{close.job.id}` uploads `{close.name}`; make the two agree")
    names = listing(dict.fromkeys(f"`{upload.name}`" for upload in uploads))
    return Finding(
        RULE,
        message,
        (here,),
        f"upload `{download.wanted}`" + (f"; the run has only {names}" if names else " first"),
    )
