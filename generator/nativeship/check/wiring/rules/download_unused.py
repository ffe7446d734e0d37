"""A job that packs or publishes downloads binaries, and then nothing reads the folder that they are in.

The usual causes are a misspelt `path`, a Maven profile that is missing from `-P`, a `cp` that names another
folder or is missing for one artifact, a checkout or `mvn clean` after the download, wheels that lie in a
folder each because `merge-multiple` is off, and a pattern's only match, which gets no folder of its own. It
is a warning if a program that cannot be followed runs later, but no step, script or build file mentions the
folder.
"""

from collections.abc import Iterator

from nativeship.check.wiring.heuristics.mentions import is_mentioned
from nativeship.check.wiring.heuristics.siblings import are_siblings
from nativeship.check.wiring.losses import unused_downloads
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.check.wiring.trace.maven_runs import MavenRun
from nativeship.core.findings import listing
from nativeship.formats.paths import covers, folder_of, is_outside, shown
from nativeship.formats.workflows.model import (
    PACKED_CHANNELS,
    ArtifactDownload,
    ArtifactUpload,
    Copy,
    Effect,
    PublishStep,
)

RULE = "download-unused"

_UNREAD = "and packs or publishes nothing from there"
_UNMENTIONED = "which no later step, script or build file mentions"


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        for download, (consumer, is_sure) in unused_downloads(trace, flow).items():
            names = listing(dict.fromkeys(f"`{upload.name}`" for upload in flow.deliveries[download]))
            run = next((each for each in flow.runs if each.effect is consumer), None)
            outcome = _UNREAD if is_sure or download in flow.deleted else _UNMENTIONED
            yield Suspicion(
                f"job `{download.job.id}` downloads {names} to {shown(download.folder)}, {outcome}",
                (
                    download.folder_at.labelled("downloaded here"),
                    consumer.step.place.labelled("not read here"),
                ),
                _advice(flow, download, consumer, run),
                _proof(flow, download, consumer) if is_sure else None,
            )
        yield from _copied_to_unread_folder(flow, trace)
        yield from _not_copied(flow, trace)


def _not_copied(flow: Flow, trace: Trace) -> Iterator[Suspicion]:
    """Report a job that copies libraries out of their artifacts' folders one by one, and leaves one out."""
    for publisher in flow.publishers_to("Maven"):
        leg = publisher.effect.leg
        source_segments = {part for each in leg.all(Copy) for part in each.source}
        used = {file.origin for file in (*flow.copied_in(leg), *publisher.files) if not file.anywhere}
        for download in leg.all(ArtifactDownload):
            builds = flow.libraries_in(download)
            copied = [each for each in builds if each.name in source_segments]
            if not copied or flow.is_flat(download):
                continue
            for upload in (each for each in builds if each not in used):
                folder = (*download.folder, str(upload.name))
                has_a_copied_sibling = any(are_siblings(upload, each, publisher, flow) for each in copied)
                if has_a_copied_sibling and not is_mentioned(download, folder, trace.sources):
                    yield Suspicion(
                        f"job `{leg.job.id}` copies the files of `{copied[0].name}`, "
                        f"but not those of `{upload.name}`",
                        (
                            download.folder_at.labelled("downloaded here"),
                            upload.name.place.labelled("built here"),
                        ),
                        f"copy them from {shown(folder)} too",
                    )


def _copied_to_unread_folder(flow: Flow, trace: Trace) -> Iterator[Suspicion]:
    publishing = {each.effect.leg: each.effect for each in flow.publishers_to(*PACKED_CHANNELS)}
    for copy, files in flow.copied.items():
        placed = [each for each in files if each.origin in flow.binaries and not each.uncertain]
        if copy.leg not in publishing or copy.how == "pack" or not placed:
            continue
        folder = folder_of(copy.target)
        later = (file for each in copy.later if isinstance(each, Copy) for file in flow.copied.get(each, ()))
        is_used = any(each.download in flow.surely_used for each in placed)
        is_read = is_used or any(covers(folder, file.path) for file in later)
        if not is_read and not is_outside(folder) and not is_mentioned(copy, folder, trace.sources):
            yield Suspicion(
                f"job `{copy.job.id}` copies its binaries to {shown(folder)}, {_UNMENTIONED}",
                (
                    copy.step.place.labelled("copied here"),
                    publishing[copy.leg].step.place.labelled("not read here"),
                ),
                "copy them to a folder that the build packs",
            )


def _proof(flow: Flow, download: ArtifactDownload, consumer: Effect) -> Proof | None:
    """A proof, unless another download that is used brings the same files."""
    repeats = (each for each in download.leg.all(ArtifactDownload) if each in flow.surely_used)
    if flow.origins_in(download) <= {origin for each in repeats for origin in flow.origins_in(each)}:
        return None
    return Proof(
        download.job,
        steps=(download, consumer),
        values=(download.wanted, download.folder),
        meanwhile=download.later,
    )


def _advice(flow: Flow, download: ArtifactDownload, consumer: Effect, run: MavenRun | None) -> str:
    if download.is_wiped:
        return "move the download after actions/checkout, which empties the workspace"
    if flow.has_lone_match(download):
        return "a pattern's only match gets no folder of its own; download it by `name`, with the full `path`"
    paths = (consumer.paths or []) if isinstance(consumer, PublishStep | ArtifactUpload) else []
    if not download.merged and any(path[:-1] == download.folder for path in paths):
        return "add `merge-multiple: true`; without it each artifact gets a folder of its own"
    if download in flow.deleted and not run:
        return "a later step deletes that folder; download after it, or to another folder"
    if not run or not run.builds:
        return f"download to where that step looks: {listing(map(shown, paths))}".removesuffix(": ")
    if "clean" in run.line.goals and any(covers(build.target, download.folder) for build in run.builds):
        return "`mvn clean` removes that folder; download to one outside it"
    if any(covers(folder, download.folder) for folder in run.folders):
        return "Maven copies that folder, but into no jar: add the profile that makes the jar to `-P`"
    folders = listing(map(shown, run.folders), 4)
    return f"add the profile that reads it to `-P`, or use a folder that this run reads: {folders}"
