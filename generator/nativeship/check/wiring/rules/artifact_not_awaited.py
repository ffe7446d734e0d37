"""A job downloads an artifact, but the job that uploads it is not among its `needs`, directly or through others.

The two race. By name, the download fails whenever the build is slow. By pattern it takes what happens to be
there, and the release lacks a platform now and then.

Add the uploading job to `needs`.
"""

from collections.abc import Iterator

from nativeship.check.wiring.artifacts import surely_asks_for
from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow
from nativeship.check.wiring.github.evaluate import apply
from nativeship.check.wiring.github.occasions import can_hold
from nativeship.check.wiring.model import Download, Job, Upload
from nativeship.core.findings import Finding

RULE = "artifact-not-awaited"


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        for download, uploads in flow.deliveries.items():
            for upload in _racing(flow, download, uploads) if not download.run else ():
                waiter, producer = _peers(download.job, upload.job)
                yield Finding(
                    RULE,
                    f"job `{download.job.id}` downloads `{upload.name}`, but does not wait for "
                    f"`{upload.job.id}`, which uploads it",
                    (
                        download.wanted.place.labelled("downloaded here"),
                        upload.name.place.labelled("uploaded here"),
                    ),
                    f"add `{producer.id.rpartition('/')[2]}` to the `needs` of `{waiter.id}`"
                    if waiter is not producer
                    else "move the download to a later job: the legs of a matrix do not wait for each other",
                )


def _racing(flow: Flow, download: Download, uploads: list[Upload]) -> list[Upload]:
    racing = [
        each for each in uploads if each.job not in download.job.upstream and each.leg is not download.leg
    ]
    if not racing:
        return []
    none_awaited = len(racing) == len(uploads)
    if download.by_name:
        racing = (
            racing if none_awaited else [each for each in racing if each.appends and each in flow.binaries]
        )
    elif download.wanted == "*" and not none_awaited:
        passed_on = _passed_on(flow, download)
        racing = [each for each in racing if each in flow.binaries and each in passed_on]
    elif not none_awaited:
        racing = [each for each in racing if each.job is not download.job]
    timetable = flow.timetable
    return [
        each
        for each in racing
        if (
            surely_asks_for(download, each)
            or (none_awaited and len({each.job for each in uploads}) == 1 and download.by_name)
        )
        and can_hold(
            apply("&&", (timetable.conditions(download.step), timetable.conditions(each.step))),
            timetable.of_step(download.step),
        )
    ]


def _passed_on(flow: Flow, download: Download) -> set[Upload | None]:
    """A job that takes every artifact cares only about those that go on to be published."""
    onward = [download.job, *(job for job in flow.pipeline.jobs if download.job in job.upstream)]
    shipments = (each for each in flow.shipments if each.channel and each.effect.job in onward)
    is_forwarded = any(
        parcel.download is download
        for upload, taken in flow.uploaded.items()
        if upload.leg is download.leg
        for parcel in taken
    )
    return {
        parcel.origin
        for each in shipments
        for parcel in each.parcels
        if parcel.download is download or is_forwarded
    }


def _peers(waiter: Job, producer: Job) -> tuple[Job, Job]:
    """The two jobs, or those that call them, in the one workflow where `needs` can join them."""

    def callers(job: Job) -> list[Job]:
        return [*(callers(job.caller) if job.caller else ()), job]

    pairs = zip(callers(waiter), callers(producer), strict=False)
    return next(((one, other) for one, other in pairs if one is not other), (waiter, waiter))
