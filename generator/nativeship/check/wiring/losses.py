"""Find where a binary is lost on its way to a release. Several rules share this."""

from functools import cache
from typing import NamedTuple

from nativeship.check.wiring.heuristics.mentions import is_mentioned
from nativeship.check.wiring.naming import has_word, kind_of, platform_of, traits_of
from nativeship.check.wiring.proof import Proof
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.core.findings import Place
from nativeship.formats.holes import HOLE
from nativeship.formats.paths import shown
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    Effect,
    MavenCommand,
    Opaque,
    Write,
)


class UnusedDownload(NamedTuple):
    """The step that should read a download. `sure` means that no program may have read it either."""

    consumer: Effect
    sure: bool


@cache
def unused_downloads(trace: Trace, flow: Flow) -> dict[ArtifactDownload, UnusedDownload]:
    """The downloads of binaries that a packing or publishing job ignores."""
    passed_on = [upload for upload in flow.taken if upload in flow.downloaded and kind_of(upload)]
    consumers = [*passed_on, *(each.effect for each in flow.packers + flow.publishers[::-1])]
    by_leg = {consumer.leg: consumer for consumer in consumers}
    perhaps_used = {file.download for file in flow.passed_on}
    copied = {file.download for files in flow.copied.values() for file in files if not file.uncertain}
    unused = {}
    for download, uploads in flow.deliveries.items():
        consumer = by_leg.get(download.leg)
        holds_binaries = any(upload in flow.binaries or kind_of(upload) for upload in uploads)
        holds_binaries |= not flow.origins_in(download).isdisjoint(flow.binaries)
        if not consumer or download in flow.surely_used or not holds_binaries:
            continue
        if isinstance(consumer, ArtifactUpload) and consumer in download.earlier:
            continue  # The job has done its work.
        if download.wanted == HOLE and not download.folder:
            continue  # Neither its files nor its folder are known.
        is_untouched = (
            download not in perhaps_used and download.wanted != HOLE and not _has_another_use(download)
        )
        if is_untouched:
            unused[download] = UnusedDownload(consumer, True)
        elif download in flow.deleted or not (
            download in copied
            or has_word(shown(download.folder), "diagnostics")
            or is_mentioned(download, download.folder, trace.sources)
        ):
            unused[download] = UnusedDownload(consumer, False)
    return unused


def _has_another_use(download: ArtifactDownload) -> bool:
    """Whether the download may be a build's input, or be there for tests."""
    folder = shown(download.folder)
    for effect in download.later:
        if isinstance(effect, Opaque) or (isinstance(effect, Write) and effect.built):
            return True
        arguments = effect.arguments if isinstance(effect, MavenCommand) else []
        if download.folder and any(folder in word for word in arguments):
            return True
    return has_word(folder, "diagnostics")


def proof_of_loss(flow: Flow, upload: ArtifactUpload, publisher: PublishingStep) -> Proof | None:
    """The proof that a publishing step waits for an upload, and then publishes without its files."""
    if upload.job not in publisher.job.upstream or publisher.channel == "elsewhere":
        return None
    effect, platform = publisher.effect, platform_of(upload)
    # A program in the job may build the same files for its own platform.
    builds_it = platform and platform.system in traits_of(effect.leg.runner).systems
    programs = [*effect.earlier, effect] if builds_it and publisher.channel != "PyPI" else []
    return Proof(
        effect.job, steps=(effect, upload), values=(upload.name,), meanwhile=programs, all_downloads=True
    )


def explain_loss(flow: Flow, upload: ArtifactUpload, publisher: PublishingStep) -> tuple[str, Place, str]:
    """Why a step does not get an upload's files: in words, where that shows, and what to do."""
    job, main_download = publisher.job, _main_download(flow, publisher)
    downloads = publisher.effect.leg.all(ArtifactDownload)
    downloads += main_download.leg.all(ArtifactDownload) if main_download else []
    if download := next((each for each in downloads if upload in flow.origins_in(each)), None):
        cause = f"`{download.job.id}` downloads it to {shown(download.folder)} and leaves it there"
        place = download.folder_at.labelled("downloaded here, and never packed")
        advice = f"make `{download.job.id}` pack `{upload.name}`, or copy it to a folder that is packed"
        return cause, place, advice
    if not flow.can_meet(upload, publisher.effect):
        place = job.place_of("if").labelled("runs without it")
        advice = f"let `{upload.job.id}` upload it whenever `{job.id}` runs"
        return f"it is not uploaded when `{job.id}` runs", place, advice
    job = main_download.job if main_download else job
    place = main_download.wanted.place if main_download and not main_download.by_name else job.place
    advice = f"download `{upload.name}` in `{job.id}`"
    if main_download and not main_download.by_name and not traits_of(upload.name).backends:
        advice += f" or rename it to fit `{main_download.wanted}`"
    if upload.job not in job.upstream and upload.job in flow.schedule:
        advice += f", and add `{upload.job.id}` to its `needs`"
    return f"`{job.id}` does not download it", place.labelled("never downloaded here"), advice


def _main_download(flow: Flow, publisher: PublishingStep) -> ArtifactDownload | None:
    """The download that brings the step's other binaries from their builds, the nearest to it first."""
    job, binaries = publisher.job, publisher.origins & flow.binaries.keys()
    downloads = [
        download
        for download, uploads in flow.deliveries.items()
        if download.job is job or (download.job in job.upstream and download.job.uploads_something)
        if not binaries.isdisjoint(uploads)
    ]
    return max(downloads, key=lambda each: (len(each.job.upstream), not each.by_name), default=None)
