"""A job's libraries land below the folder where Maven, Gradle or the loader looks for them.

Without `merge-multiple`, each artifact gets a folder of its own name. And an upload of several paths keeps
all their folders below the one that they share, such as `tone/build/`. The jar is published, and the
libraries are missing from it or fail to load. It is a warning, and is left out if a later step or a loader
knows those folders.
"""

from collections.abc import Iterator
from itertools import chain

from nativeship.check.wiring.heuristics.mentions import is_in_a_file, later_texts, mentions
from nativeship.check.wiring.naming import traits_of
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.check.wiring.trace.gradle import resource_folder
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import Glob, covers, folder_of, is_known, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    Copy,
    GradleCommand,
    MavenCommand,
    Opaque,
)

RULE = "download-too-deep"

_BUILD_FOLDERS = frozenset({"build", "release", "target"})


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        yield from _not_merged(flow, trace)
        yield from _build_folders_kept(flow, trace.sources)


def _build_folders_kept(flow: Flow, sources: Sources) -> Iterator[Suspicion]:
    for download in flow.deliveries:
        for upload in flow.libraries_in(download):
            kept = _kept_build_folder(upload)
            if not kept or not (target := _platform_folder(download, upload, flow)):
                continue
            texts = chain(later_texts(download), sources.texts("jvm"))
            if not any(f"{shown(kept)}/" in text for _, text in texts):
                yield Suspicion(
                    f"job `{download.job.id}` gets the libraries of `{upload.name}` "
                    f"in {shown(target + kept)}, and not right in {shown(target)}",
                    (
                        upload.paths_at.labelled("their folders are kept"),
                        download.folder_at.labelled("downloaded here"),
                    ),
                    "copy the libraries into one folder, and upload that",
                )


def _kept_build_folder(upload: ArtifactUpload) -> Glob | None:
    """The first path's folder in the artifact, if it is a build's and no path lies at the artifact's top."""
    folders = [folder_of(path)[len(upload.root) :] for path in upload.paths]
    if len(folders) < 2 or () in folders:
        return None
    return folders[0] if is_known(folders[0]) and not _BUILD_FOLDERS.isdisjoint(folders[0]) else None


def _platform_folder(download: ArtifactDownload, upload: ArtifactUpload, flow: Flow) -> Glob | None:
    """The platform's folder that gets the whole artifact before a JVM build, if there is one."""
    if not download.precedes(GradleCommand, MavenCommand):
        return None
    copies = [
        copy for copy in download.leg.all(Copy) if any(file.origin is upload for file in flow.read_by(copy))
    ]
    if not all(each.source[-1:] == ("*",) or each.how == "contents" for each in copies):
        return None
    if not copies and not download.merged:
        return None
    folder = copies[-1].target if copies else download.folder
    return folder if traits_of(shown(folder[-1:])).names_a_build else None


def _not_merged(flow: Flow, trace: Trace) -> Iterator[Suspicion]:
    for download in flow.deliveries:
        builds = flow.libraries_in(download)
        if download.merged or len(builds) < 2 or not _is_final_folder(download, builds):
            continue
        if not _goes_straight_to_the_build(download, flow):
            continue
        if not any(_may_be_looked_up(each.name, download, trace.sources) for each in builds):
            yield Suspicion(
                f"job `{download.job.id}` gets its libraries in folders such as "
                f"{shown((*download.folder, builds[0].name))}, which nothing mentions",
                (download.folder_at.labelled("downloaded here"),),
                "add `merge-multiple: true`",
            )


def _is_final_folder(download: ArtifactDownload, builds: list[ArtifactUpload]) -> bool:
    """Whether the download's folder is packed into a jar, or is the one that the libraries were built in."""
    folder = download.folder
    return bool(folder) and bool(resource_folder(folder) or all(each.root == folder for each in builds))


def _goes_straight_to_the_build(download: ArtifactDownload, flow: Flow) -> bool:
    copied = (file for files in flow.copied.values() for file in files if file.download is download)
    if any(covers(download.folder, file.path) for file in copied):
        return False
    if not download.precedes(GradleCommand, MavenCommand):
        return False
    programs = (each for each in download.later if isinstance(each, Opaque))
    texts = (each.text for each in programs if not isinstance(each, GradleCommand))
    return not any(mentions(text, download.folder[-1]) for text in texts)


def _may_be_looked_up(name: str, download: ArtifactDownload, sources: Sources) -> bool:
    """Whether a step or a loader may know the folder's name. A loader can compute a plain platform name."""
    return (
        has_hole(name)
        or not sources.names_of("jvm")
        or not traits_of(name).rest
        or any(mentions(text, name) for _, text in later_texts(download))
        or any(is_in_a_file(name, kind, sources) for kind in ("build", "jvm"))
    )
