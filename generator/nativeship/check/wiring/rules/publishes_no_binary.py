"""A job that publishes waits for builds of native binaries, and takes none of them. Or it downloads only a
finished jar, and then publishes with Maven or Gradle, which build the jar again.

The release then has no native code, or only what the publishing runner builds for itself. It is a warning,
because the job may get the binaries in a way that the files do not show. `deploy:deploy-file` publishes a
finished jar as it is.
"""

from collections.abc import Iterator

from nativeship.check.wiring.heuristics.mentions import mentions
from nativeship.check.wiring.naming import (
    Kind,
    has_word,
    is_diagnostic,
    is_for_one_platform,
    is_named_for_publishing,
)
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.core.findings import Place, listing
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    Channel,
    Copy,
    GradleCommand,
    MavenCommand,
    Opaque,
    WorkflowJob,
)

RULE = "publishes-no-binary"

_KINDS = {"Maven": (Kind.LIBRARY,), "PyPI": (Kind.WHEEL,)}
"""The kinds of binaries that a registry should get, even if the binaries are published somewhere else too."""

_TAKE_WHEELS = ("PyPI", "GitHub Releases", "elsewhere", "its registries")


_OWN_FOLDERS = frozenset({".m2", "build", "target"})


def check(trace: Trace) -> Iterator[Suspicion]:
    yield from _not_downloaded(trace)
    yield from _rebuilt(trace)


def _not_downloaded(trace: Trace) -> Iterator[Suspicion]:
    for flow in (each for each in trace.flows if each.binaries):
        for job, channel, place in _publishing_jobs(flow):
            awaited = [
                each for each in flow.binaries if each.job in job.upstream and is_for_one_platform(each)
            ]
            missed = [
                each
                for each in (awaited if _takes_none(flow, job, awaited) else ())
                if _is_expected(trace, flow, each, channel) or _another_deploy_has(flow, job, each)
            ]
            if missed:
                builders = listing(dict.fromkeys(f"`{each.job.id}`" for each in missed), 3)
                names = listing(dict.fromkeys(f"`{each.name}`" for each in missed), 3)
                to = "" if channel == "elsewhere" else f" to {channel}"
                yield Suspicion(
                    f"job `{job.id}` waits for {builders}, but publishes{to} without their binaries",
                    (place.labelled("published here"), missed[0].name.place.labelled("built here")),
                    f"download {names} in `{job.id}`",
                )


def _publishing_jobs(flow: Flow) -> Iterator[tuple[WorkflowJob, Channel, Place]]:
    """The jobs that publish. One with no known step counts if it is named for it and runs some program."""
    for job in flow.pipeline.jobs:
        if len({leg.runner for leg in job.legs}) != 1 or has_word(job.id, "diagnostics"):
            continue
        builds = [upload for upload in flow.binaries if upload.job is job]
        if builds and (job.legs[1:] or not flow.downloaded.isdisjoint(builds)):
            continue  # It is one of several builds that each publish their own files.
        uploads = flow.delivered_to(job.legs[0])
        own = [each for each in flow.publishers if each.job is job]
        if uploads and all(map(is_diagnostic, uploads)) and all(each.channel == "elsewhere" for each in own):
            continue  # It publishes reports.
        if own:
            yield from ((job, each.channel, each.effect.step.place) for each in own[:1] if each.channel)
        elif _is_named_as_a_publisher(flow, job) and (programs := job.legs[0].all(Opaque)):
            yield job, "elsewhere", programs[-1].step.place


def _is_named_as_a_publisher(flow: Flow, job: WorkflowJob) -> bool:
    """Whether the job is named for publishing, and no job before it has published the binaries."""
    earlier = (each for each in flow.publishers if each.job in job.upstream)
    return is_named_for_publishing(job) and all(each.origins.isdisjoint(flow.binaries) for each in earlier)


def _is_expected(trace: Trace, flow: Flow, upload: ArtifactUpload, channel: Channel) -> bool:
    kind = flow.binaries[upload]
    if upload not in trace.published:
        return channel in _TAKE_WHEELS if kind == Kind.WHEEL else channel != "PyPI"
    others = flow.publishers_to(channel, "elsewhere")
    is_served = any(upload in each.origins or each.job is upload.job for each in others)
    return kind in _KINDS.get(channel, ()) and not is_served and not has_word(upload.name, "programs")


def _another_deploy_has(flow: Flow, job: WorkflowJob, upload: ArtifactUpload) -> bool:
    """Whether another job deploys the same build with the upload, to a second repository for example."""
    deploys = flow.publishers_to("Maven")
    own = [(each.stages, each.project) for each in deploys if each.job is job]
    return any(upload in each.origins and (each.stages, each.project) in own for each in deploys)


def _takes_none(flow: Flow, job: WorkflowJob, built: list[ArtifactUpload]) -> bool:
    downloads = [each for leg in job.legs for each in leg.all(ArtifactDownload)]
    may_fetch = "uses" in job.table or any(each.may_download for leg in job.legs for each in leg.all(Opaque))
    is_unseen = may_fetch or not all(flow.deliveries[each] for each in downloads)
    publishes_itself = not {each.job for each in flow.publishers}.isdisjoint(each.job for each in built)
    return (
        not is_unseen
        and not publishes_itself
        and all(flow.origins_in(each).isdisjoint(built) for each in downloads)
    )


def _rebuilt(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        for publisher in (each for each in flow.publishers_to("Maven") if each.traced):
            downloads = publisher.effect.leg.all(ArtifactDownload)
            uploads = flow.delivered_to(publisher.effect.leg)
            gets_only_jars = uploads and all(_holds_finished_jars(flow, each) for each in uploads)
            if gets_only_jars and _rebuilds(publisher, trace):
                yield Suspicion(
                    f"job `{publisher.job.id}` builds its jar again, without the binaries that "
                    f"`{uploads[0].job.id}` packed into `{uploads[0].name}`",
                    (
                        publisher.effect.step.place.labelled("built again here"),
                        downloads[0].wanted.place.labelled("only the finished jar is downloaded"),
                    ),
                    f"gather the binaries in `{publisher.job.id}` as `{uploads[0].job.id}` does",
                )


def _holds_finished_jars(flow: Flow, upload: ArtifactUpload) -> bool:
    """Whether the upload holds jars that its job built from the binaries of other jobs."""
    is_packed = any(isinstance(each, GradleCommand | MavenCommand) for each in upload.earlier)
    is_jars = has_word(upload.name, "jars") or all(
        path[-1].endswith((".jar", ".aar")) for path in upload.paths if path
    )
    return is_packed and is_jars and any(file.origin in flow.binaries for file in flow.taken.get(upload, ()))


def _rebuilds(publisher: PublishingStep, trace: Trace) -> bool:
    """Whether the step runs a build that shows no way to take the downloaded files."""
    earlier = publisher.effect.earlier
    gradle = [each for each in earlier if isinstance(each, GradleCommand)]
    if not (publisher.run or gradle) or publisher.has_sure_artifacts:
        return False
    folders = [each.folder for each in earlier if isinstance(each, ArtifactDownload)]
    folders += (each.target for each in earlier if isinstance(each, Copy))
    steps = "\n".join(each.text for each in earlier if isinstance(each, Opaque))
    if ".jar" in steps or " -x " in steps or any(not _OWN_FOLDERS.isdisjoint(each) for each in folders):
        return False
    files = (
        text for name, text in trace.sources.texts("build") if name.endswith((".gradle", ".kts", "pom.xml"))
    )
    strings = [word for text in files for word in text.split() if "/" in word or '"' in word or "'" in word]
    return not mentions(" ".join([steps, *strings]), *(each[-1] for each in folders if each))
