"""A library is packed into a folder of the jar that the project's Java or Kotlin sources never look in.

Either the sources spell the platform differently, as in `linux-aarch64` for `linux-arm64`, or the folder's
name has a word that is in no source or build file, or they leave loading to JNA, which has names of its own.
Or the loader looks below its own package, or for a file that no upload's pattern takes. Where a script names
the folders after the artifacts, the matrix's names for the platforms are compared. The jar is published, and
the library fails to load. It is a warning, because the sources are only searched as text.
"""

from collections.abc import Iterator
from itertools import islice

from nativeship.check.wiring.heuristics.loaders import (
    Spelling,
    loader_package_path,
    loader_path_for_platform,
    loader_spelling,
    misspelt_for_jna,
    named_libraries,
    unknown_word,
)
from nativeship.check.wiring.heuristics.mentions import is_in_a_file, mentions
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.gradle import resource_folder
from nativeship.core.findings import Place
from nativeship.facts.wiring import listed
from nativeship.formats.holes import is_literal
from nativeship.formats.names import platform_in, words_in
from nativeship.formats.paths import Glob, folder_of, is_known, select, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.evaluate import scalars_in
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Copy, JarUpdate

RULE = "loader-path"


def check(trace: Trace) -> Iterator[Suspicion]:
    yield from list(_download_folders(trace)) or list(_folders_named_after_rows(trace)) or _jna_folders(trace)
    yield from _libraries_not_packed(trace)
    yield from _added_to_a_jar(trace)


def _folders_named_after_rows(trace: Trace) -> Iterator[Suspicion]:
    """Check the matrix's names for platforms, where a script names the jar's folders after artifacts."""
    for flow in trace.flows:
        for copy in (each for each in flow.copied if not is_known(each.target)):
            target = copy.leg.in_repository(copy.target)
            if not (resources := resource_folder(target)) or not is_known(resources):
                continue
            downloads = (each for each in copy.leg.all(ArtifactDownload) if each.wanted != "*")
            uploads = [
                upload for each in downloads for upload in flow.deliveries[each] if upload in flow.binaries
            ]
            at_top = not is_known(target[: len(resources) + 1])
            yield from _misspelt_rows(copy, uploads, "/".join(resources[:-3]), at_top, trace.sources)


def _misspelt_rows(
    copy: Copy, uploads: list[ArtifactUpload], module: str, at_top: bool, sources: Sources
) -> Iterator[Suspicion]:
    rows = {
        each: [value for value in scalars_in(each.leg.row) if _is_a_folder_name(value)] for each in uploads
    }
    # A step may rename the folders. That shows in its words, apart from the rows' own names.
    commands = (" ".join(command.words) for step, command in copy.leg.commands if command.script)
    steps = "\n".join([copy.step.text, *commands])
    for name in (name for names in rows.values() for name in names):
        steps = steps.replace(name, "")
    for upload, names in rows.items():
        if not (used := next((each for each in names if each in upload.name), None)):
            continue
        spellings = {each: loader_spelling(each, module, sources, at_top=at_top) for each in names}
        if not (right := spellings[used]) or None in spellings.values():
            continue
        new_words = set(words_in(right.name)) - set(words_in(used))
        is_renamed = new_words and new_words <= set(words_in(steps))
        if not is_renamed and not mentions(str(upload.job.table), right.name):
            subject = f"job `{copy.job.id}` names a folder of the jar after `{used}`"
            yield _suspicion(subject, upload.name.place.labelled("named here"), right)


def _is_a_folder_name(value: str) -> bool:
    """Whether the value is a system and then an architecture, unlike a runner or a target triple."""
    named = platform_in(value)
    return bool(named.arch and not named.rest and platform_in(value.replace("_", "-").split("-")[0]).os)


def _suspicion(subject: str, place: Place, right: Spelling) -> Suspicion:
    loader = right.place.file if right.place else "JNA"
    places = (place, right.place) if right.place else (place,)
    return Suspicion(
        f"{subject}, but {loader} looks in {right.name}", places, f"name the folder {right.name}"
    )


def _jna_folders(trace: Trace) -> Iterator[Suspicion]:
    """Check the folders that a step or a build file names, in a project that leaves loading to JNA."""
    if any(each.channel in ("Maven", "elsewhere") for each in trace.publishers):
        workflows = sorted({job.place.file for job in trace.release_jobs})
        for name, place, right in islice(misspelt_for_jna(workflows, trace.sources), 1):
            yield _suspicion(f"{place.file} packs libraries at {name}", place, right)


def _folders_in_jars(trace: Trace) -> Iterator[tuple[Glob, ArtifactDownload]]:
    """Where the libraries of each download surely lie, unless Android loads them itself."""
    for flow in trace.flows:
        for file in (file for each in flow.publishers + flow.packers for file in each.files):
            is_sure = not file.uncertain and is_known(file.inside)
            if is_sure and file.download and flow.has_libraries(file.origin):
                folder = folder_of(file.inside)
                if folder[1:] or (folder and "jniLibs" not in file.download.folder):
                    yield folder, file.download


def _download_folders(trace: Trace) -> Iterator[Suspicion]:
    sources = trace.sources
    for folder, download in dict.fromkeys(_folders_in_jars(trace)):
        if not sources.names_of("jvm"):
            return
        subject = f"job `{download.job.id}` packs libraries at {shown(folder)} in the jar"
        here = download.folder_at.labelled("downloaded here")
        module = _module_of(download)
        spellings = (loader_spelling(each, module, sources, at_top=not folder[1:]) for each in folder)
        if other := loader_path_for_platform(folder, sources) or loader_package_path(folder, module, sources):
            path, place = other
            yield Suspicion(
                f"{subject}, but {place.file} names {path}", (here, place), f"download them to {path}"
            )
        elif right := next(filter(None, spellings), None):
            yield _suspicion(subject, here, right)
        elif word := unknown_word(_segments_in_workflow(folder, download), sources):
            message = f"{subject}, but no source or build file has the word `{word}`"
            yield Suspicion(message, (here,), "download them to where the loader looks")


def _module_of(download: ArtifactDownload) -> str:
    resources = resource_folder(download.leg.in_repository(download.folder))
    return "/".join(resources[:-3]) if resources else ""


def _libraries_not_packed(trace: Trace) -> Iterator[Suspicion]:
    """Report a library that a loader names in a downloaded folder, if no file there can be it."""
    for publisher in (each for each in trace.publishers if each.channel == "Maven" and each.traced):
        files = [each for each in publisher.files if each.download and each.inside and not each.anywhere]
        if not files or not files[0].download or publisher.effect.earlier_unknown_programs:
            continue
        for path, place in named_libraries(_module_of(files[0].download), trace.sources):
            beside = next((each for each in files if each.inside[:-1] == path[:-1]), None)
            if not beside or not beside.origin or any(select(path, each.inside) for each in files):
                continue
            if not any(name.endswith(f"/{shown(path)}") for name in trace.sources.all_names):
                yield Suspicion(
                    f"{place.file} loads {shown(path)}, but job `{publisher.job.id}` "
                    f"packs only {beside.inside[-1]} there",
                    (beside.origin.paths_at.labelled("uploaded here"), place),
                    f"upload and copy {path[-1]} too, or correct its name",
                )


def _added_to_a_jar(trace: Trace) -> Iterator[Suspicion]:
    for update in (each for flow in trace.flows for each in flow.pipeline.all(JarUpdate)):
        downloads = {each.folder[:1] for each in update.leg.all(ArtifactDownload)}
        folders = (path[0] for path in update.entries if path[1:] and path[:1] in downloads)
        folder = next(filter(is_literal, folders), None)
        if not folder or listed("words", "loader-folders").issuperset(platform_in(folder).rest):
            continue
        if not is_in_a_file(folder, "jvm", trace.sources):
            yield Suspicion(
                f"job `{update.job.id}` adds libraries to the jar below {folder}/, which no source mentions",
                (update.step.place,),
                f"write `-C {folder}` before each file's name",
            )


def _segments_in_workflow(folder: Glob, download: ArtifactDownload) -> list[str]:
    """The segments of the folder that the download's `path` or a copy names."""
    copied = (part for each in download.leg.all(Copy) for part in each.target if "." not in part)
    typed = {*download.folder, *copied}
    return [part for part in folder if part in typed]
