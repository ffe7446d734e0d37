"""A job downloads several artifacts to where Maven or Gradle reads them, without `merge-multiple`.

Each artifact then gets a folder of its own name, so the libraries lie one level too deep. The jar is
published, and they are missing from it or fail to load. It is a warning, and is left out if a later step, a
build file or a loader knows those names.
"""

from collections.abc import Iterator

from nativeship.check.wiring.mentions import is_in_a_file, later_texts, mentions
from nativeship.check.wiring.naming import traits_of
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.check.wiring.trace.gradle import resource_folder
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import covers, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    GradleCommand,
    MavenCommand,
    Opaque,
)

RULE = "download-not-merged"


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        for download, uploads in flow.deliveries.items():
            builds = [each for each in uploads if flow.has_libraries(each)]
            if download.merged or len(builds) < 2 or not _is_where_they_belong(download, builds):
                continue
            if _goes_straight_to_the_build(download, flow) and not any(
                _is_known(each.name, download, trace.sources) for each in builds
            ):
                yield Suspicion(
                    f"job `{download.job.id}` gets its libraries in folders such as "
                    f"{shown((*download.folder, builds[0].name))}, which nothing mentions",
                    (download.folder_at.labelled("downloaded here"),),
                    "add `merge-multiple: true`",
                )


def _is_where_they_belong(download: ArtifactDownload, builds: list[ArtifactUpload]) -> bool:
    """Whether the folder is packed into a jar, or is the one that they were built in."""
    folder = download.folder
    return bool(folder) and bool(resource_folder(folder) or all(each.root == folder for each in builds))


def _goes_straight_to_the_build(download: ArtifactDownload, flow: Flow) -> bool:
    copied = (file for files in flow.copied.values() for file in files if file.download is download)
    if any(covers(download.folder, file.path) for file in copied):
        return False
    programs = [each for each in download.later if isinstance(each, Opaque | MavenCommand)]
    others = [each for each in programs if not isinstance(each, GradleCommand | MavenCommand)]
    return len(others) < len(programs) and not any(
        mentions(each.text, download.folder[-1]) for each in others
    )


def _is_known(name: str, download: ArtifactDownload, sources: Sources) -> bool:
    """A loader may compute a name that is only a platform's, and one that cannot be seen may know any."""
    return (
        has_hole(name)
        or not sources.names_of("jvm")
        or not traits_of(name).rest
        or any(mentions(text, name) for _, text in later_texts(download))
        or any(is_in_a_file(name, kind, sources) for kind in ("build", "jvm"))
    )
