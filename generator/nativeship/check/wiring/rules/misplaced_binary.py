"""A binary is published, but in the wrong place.

Its artifact names one platform or backend, and its folder or its jar's classifier names another. Or a `cp`
misspells its extension. Or one job packs it at another path than the others do, so that a snapshot loads and
the release does not. It is a warning if the download's folder only differs from the upload's by a letter.
"""

from collections.abc import Iterator

from nativeship.check.wiring.naming import has_word, is_a_typo, is_library, traits_of
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.core.findings import Place
from nativeship.formats.maven.build import ModuleJar
from nativeship.formats.paths import Glob, fixed_part, is_file, is_known, shown
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Copy

RULE = "misplaced-binary"


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        yield from list(_misplaced_in_jars(flow)) or _misplaced_downloads(flow)
    for job in trace.release_jobs:
        for copy in (each for leg in job.legs for each in leg.all(Copy)):
            if is_library(shown(copy.source)) and copy.how == "as-cp" and (fault := _wrong_copy(copy)):
                message = f"job `{job.id}` copies {shown(copy.source)} to {shown(copy.target)}, {fault}"
                yield Suspicion(message, (copy.step.place,), "correct the command")


def _misplaced_in_jars(flow: Flow) -> Iterator[Suspicion]:
    spots: dict[tuple[ArtifactUpload, Glob], dict[ArtifactDownload, set[Glob]]] = {}
    jars: dict[tuple[ArtifactUpload, ArtifactDownload], list[ModuleJar]] = {}
    for origin, download, jar, inside in _packed_binaries(flow):
        spots.setdefault((origin, jar.file), {}).setdefault(download, set()).add(fixed_part(inside))
        jars.setdefault((origin, download), []).append(jar)
    for (origin, download), its_jars in jars.items():
        if where := _wrong_folder(origin, download) or _wrong_jar(origin, download, its_jars):
            # An artifact may be named for the runner that cross-compiled it.
            is_stated = traits_of(origin.name).architectures or traits_of(origin.name).backends
            suspicion = _suspicion(origin, download, where)
            yield suspicion if is_stated else suspicion._replace(proof=None)
        elif _misspells_the_folder(origin, download):
            where = f"in {shown(download.folder)}, though it uploads from {shown(origin.root)}"
            yield _suspicion(origin, download, where)._replace(proof=None)
    for (origin, _), by_download in spots.items():
        yield from _inconsistent_paths(origin, by_download)


def _misplaced_downloads(flow: Flow) -> Iterator[Suspicion]:
    """Report a download to a folder that is named for another architecture, wherever the files go later."""
    for download, uploads in flow.deliveries.items():
        folder = traits_of(shown(download.folder[-1:])).architecture_only
        for upload in uploads if download.by_name and not has_word(download.job.id, "diagnostics") else ():
            if upload in flow.binaries and traits_of(upload.name).contradicts(folder):
                where = f"in {shown(download.folder)}, which is for another build"
                yield _suspicion(upload, download, where)._replace(proof=None)


def _wrong_copy(copy: Copy) -> str | None:
    stem, _, extension = copy.source[-1].rpartition(".")
    new_stem, _, typed = shown(copy.target[-1:]).rpartition(".")
    is_misspelt = stem == new_stem and extension[:1] == typed[:1] and abs(len(extension) - len(typed)) <= 1
    if is_misspelt and not is_library(shown(copy.target)) and not is_file(copy.target):
        return "which is no library's name"
    source, target = (traits_of(shown(each)) for each in (copy.source, copy.target))
    is_stated = copy.certain and all(
        len(each.systems) == 1 == len(each.architectures) for each in (source, target)
    )
    differ = source.contradicts(target) and target.contradicts(source)
    return "which is for another platform" if is_stated and differ else None


def _packed_binaries(flow: Flow) -> Iterator[tuple[ArtifactUpload, ArtifactDownload, ModuleJar, Glob]]:
    """Each binary that a Maven run surely puts into a jar that is published."""
    for file in (file for each in flow.shipments if each.run for file in each.files):
        is_sure = not file.uncertain and is_known(file.inside) and file.jar in flow.published_jars
        if is_sure and file.origin and file.origin in flow.binaries and file.download and file.jar:
            yield file.origin, file.download, file.jar, file.inside


def _wrong_folder(origin: ArtifactUpload, download: ArtifactDownload) -> str | None:
    folder = shown(download.folder)
    is_wrong = download.by_name and traits_of(origin.name).contradicts(traits_of(folder))
    return f"in {folder}, which is for another build" if is_wrong else None


def _misspells_the_folder(origin: ArtifactUpload, download: ArtifactDownload) -> bool:
    folder, root = download.folder, origin.root
    differing = [pair for pair in zip(folder, root, strict=False) if pair[0] != pair[1]]
    return len(root) == len(folder) > 2 and len(differing) == 1 and is_a_typo(*differing[0])


def _wrong_jar(origin: ArtifactUpload, download: ArtifactDownload, jars: list[ModuleJar]) -> str | None:
    """Words for the wrong jar, if a backend's build is only in jars whose classifiers contradict it.

    A jar for one backend may hold the CPU build as well, and filters may leave a platform out.
    """
    built = traits_of(origin.name)
    named = [jar for jar in jars if jar.classifier and not (jar.reading.includes or jar.reading.excludes)]
    wrong = [jar for jar in named if built.contradicts(traits_of(jar.classifier))]
    if download.by_name and built.backends - {"cpu"} and wrong and wrong == named:
        return f"in the jar with the classifier `{wrong[0].classifier}`"
    return None


def _inconsistent_paths(
    origin: ArtifactUpload, by_download: dict[ArtifactDownload, set[Glob]]
) -> Iterator[Suspicion]:
    """Report a job that packs a binary at another path in the jar than most jobs do."""
    spots = list(by_download.values())
    usual, expected = max(by_download.items(), key=lambda each: spots.count(each[1]))
    for download, found in by_download.items():
        if download.job is not usual.job and found.isdisjoint(expected):
            where = f"at {shown(min(found))} in the jar, and `{usual.job.id}` at {shown(min(expected))}"
            yield _suspicion(origin, download, where, usual.folder_at.labelled("another path here"))


def _suspicion(origin: ArtifactUpload, download: ArtifactDownload, where: str, *others: Place) -> Suspicion:
    return Suspicion(
        f"job `{download.job.id}` puts `{origin.name}` {where}",
        (download.folder_at.labelled("downloaded here"), *others, origin.paths_at.labelled("built here")),
        "correct the download's `path`, or the artifact that it asks for",
        Proof(download.job, steps=(download,), values=(origin.name,), meanwhile=download.later),
    )
