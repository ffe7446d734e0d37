"""A job downloads binaries to a folder above the one that the build reads, and nothing moves them down.

An artifact does not keep the folder that it was uploaded from, so its files land right where the download
puts them. The usual causes are a download with no `path`, and `merge-multiple` of libraries that were each
uploaded from their platform's folder. It is a warning unless the upload or another job shows where they
belong.
"""

from collections.abc import Iterator
from itertools import dropwhile

from nativeship.check.wiring.naming import traits_of
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.check.wiring.trace.gradle import resource_folder
from nativeship.core.findings import Place
from nativeship.formats.paths import ANYTHING, Glob, covers, shown
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    Copy,
    GradleCommand,
    MavenCommand,
    Opaque,
)

RULE = "download-too-high"


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        yield from _lost_platform_folders(flow)
        yield from _uneven_uploads(flow)
        for publisher in flow.packers + flow.publishers:
            folders = publisher.run.folders if publisher.run else _gradle_folders(flow, publisher)
            for download in publisher.effect.leg.all(ArtifactDownload) if folders else ():
                below = [each for each in folders if _is_above(download.folder, each)]
                is_unread = below and flow.is_flat(download) and not _is_read(download.folder, folders)
                if is_unread and _is_never_moved(download):
                    yield from _above_the_read_folders(flow, download, below, publisher)


def _lost_platform_folders(flow: Flow) -> Iterator[Suspicion]:
    for download, uploads in flow.deliveries.items():
        folder = download.folder
        for upload in uploads if download.merged and folder and uploads[1:] else ():
            is_below = flow.has_libraries(upload) and _is_above(folder, upload.root)
            lost = shown(upload.root[len(folder) :]) if is_below and _has_no_layout(flow, upload) else ""
            if traits_of(lost).architectures:
                yield Suspicion(
                    f"job `{download.job.id}` merges `{upload.name}` into {shown(folder)}, "
                    f"without its folder `{lost}`",
                    (upload.paths_at.labelled("not kept"), download.folder_at.labelled("merged here")),
                    f"upload {shown(folder)} instead",
                )


def _uneven_uploads(flow: Flow) -> Iterator[Suspicion]:
    """Report a build that loses its platform's folder, while others in the same download keep theirs."""
    for download in flow.deliveries:
        builds = [each for each in flow.libraries_in(download) if each.root]
        keeping = {each.root: each for each in builds if _keeps_platform_folders(each)}
        for upload in builds if keeping else ():
            is_nested = any(file.path[0] == upload.root[-1] for file in flow.contents[upload])
            other = keeping.get(upload.root[:-1])
            if other and traits_of(upload.root[-1]).systems and not is_nested:
                yield Suspicion(
                    f"job `{download.job.id}` gets `{upload.name}` without its folder `{upload.root[-1]}`, "
                    f"while `{other.name}` keeps its own",
                    (upload.paths_at.labelled("not kept"), other.paths_at.labelled("kept by its wildcard")),
                    f"upload {shown(other.root)} instead",
                )


def _keeps_platform_folders(upload: ArtifactUpload) -> bool:
    paths = (path[len(upload.root) :] for path in upload.paths)
    return all(len(path) > 1 and traits_of(shown(path[:1])).systems for path in paths)


def _has_no_layout(flow: Flow, upload: ArtifactUpload) -> bool:
    return all(file.path == (ANYTHING,) for file in flow.contents.get(upload, ()))


def _gradle_folders(flow: Flow, publisher: PublishingStep) -> list[Glob]:
    """The resource folders that the binaries are uploaded from, or that other jobs download them to."""
    if publisher.channel != "Maven" or not publisher.effect.leg.all(GradleCommand):
        return []
    paths = [*(upload.root for upload in publisher.origins), *(each.folder for each in flow.deliveries)]
    return [folder for path in paths if (folder := resource_folder(path))]


def _is_above(folder: Glob, other: Glob) -> bool:
    return len(folder) < len(other) and other[: len(folder)] == folder


def _is_read(path: Glob, folders: list[Glob]) -> bool:
    return any(covers(each, path) for each in folders)


def _is_never_moved(download: ArtifactDownload) -> bool:
    """Whether the download's files are still where they landed when Maven or Gradle last runs."""
    until_maven = dropwhile(
        lambda each: not isinstance(each, MavenCommand | GradleCommand), reversed(download.later)
    )
    return not any(type(each) in (Copy, Opaque) for each in until_maven)


def _above_the_read_folders(
    flow: Flow, download: ArtifactDownload, folders: list[Glob], publisher: PublishingStep
) -> Iterator[Suspicion]:
    for upload in flow.deliveries[download]:
        may_bring_its_folders = not _has_no_layout(flow, upload) and not resource_folder(upload.root)
        if upload not in flow.binaries or may_bring_its_folders:
            continue
        twins = (each for each, uploads in flow.deliveries.items() if upload in uploads and each.merged)
        shown_at = [(each.folder, each.folder_at.labelled(f"`{each.job.id}` puts it here")) for each in twins]
        shown_at.append((upload.root, upload.paths_at.labelled("built here")))
        if flow.has_lone_match(download):
            label = "its only match gets no folder of its own"
            shown_at.append(((*download.folder, str(upload.name)), download.wanted.place.labelled(label)))
        right = [(path, place) for path, place in shown_at if _is_read(path, folders)]
        if right:
            yield _suspicion(download, upload, *right[0])
        elif upload.root and not download.folder:
            yield _suspicion(download, upload, None, publisher.effect.step.place.labelled("read here"))


def _suspicion(
    download: ArtifactDownload, upload: ArtifactUpload, right: Glob | None, place: Place
) -> Suspicion:
    where = shown(download.folder) if download.folder else "the top of the workspace"
    proof = Proof(download.job, steps=(download,), values=(download.folder,), meanwhile=download.later)
    return Suspicion(
        f"job `{download.job.id}` downloads `{upload.name}` to {where}, "
        "above the folders that the build reads",
        (download.folder_at.labelled("downloaded here"), place),
        f"give the download `path: {shown(right)}`" if right else "give it the `path` that the build reads",
        proof if right else None,
    )
