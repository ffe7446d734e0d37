"""A script, build file or loader names most of the platforms that a job downloads, but not all.

Either its list of platforms lacks the new one, or the download misspells its folder. The binary is then
not published, or not found in the jar. It is a warning, because the files are only searched as text.
"""

import re
from collections.abc import Iterator
from itertools import chain

from nativeship.check.wiring.heuristics.mentions import is_in_a_file, later_texts, mentions
from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.core.findings import Place
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import Glob, is_known, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.evaluate import scalars_in
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Leg, Opaque

RULE = "script-omits-binary"

_MIN_SIBLINGS = 3
_RUNNER_LABEL = re.compile(r"ubuntu|latest|(macos|windows)-\d")


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        packed = (each for each in flow.shipments if each.channel != "GitHub Releases")
        followed = {file.download for each in packed for file in each.files if not file.uncertain}
        publishers = (each for each in flow.publishers if not has_word(each.job.id, "inspections"))
        for leg in dict.fromkeys(each.effect.leg for each in publishers):
            downloads = [each for each in leg.all(ArtifactDownload) if each not in followed]
            labels = {
                label: (download, upload)
                for download in downloads
                for upload in flow.deliveries[download]
                if upload in flow.binaries and (label := _platform_label(download, upload, downloads))
            }
            found = list(_unmentioned_labels(labels)) if len(labels) > 1 else []
            yield from found or _unmentioned_folder(leg, flow, trace.sources)


def _unmentioned_folder(leg: Leg, flow: Flow, sources: Sources) -> Iterator[Suspicion]:
    """Report the one folder among several siblings that a file, or the job's own scripts, leave out."""
    siblings: dict[Glob, dict[str, ArtifactDownload]] = {}
    for each in leg.all(ArtifactDownload):
        if each.folder and is_known(each.folder) and not flow.origins_in(each).isdisjoint(flow.binaries):
            siblings.setdefault(each.folder[:-1], {})[each.folder[-1]] = each
    for parent, folders in siblings.items():
        scripts = "\n".join(" ".join(command.words) for _, command in leg.commands)
        # A loader may well compute a plain platform name, and spell out only the special ones.
        special = (each for each in folders if traits_of(each).rest and len(folders) >= _MIN_SIBLINGS)
        for odd in special:
            if mentions(scripts, odd) or any(is_in_a_file(odd, kind, sources) for kind in ("build", "jvm")):
                continue
            texts = chain([("a later step", scripts)], sources.texts("build"), sources.texts("jvm"))
            others = folders.keys() - {odd}
            naming_others = (name for name, text in texts if all(mentions(text, each) for each in others))
            if witness := next(naming_others, ""):
                yield Suspicion(
                    f"{witness} names all the folders that job `{leg.job.id}` fills in {shown(parent)} "
                    f"except `{odd}`",
                    (folders[odd].folder_at.labelled("downloaded here"),),
                    f"correct the download's `path`, or add `{odd}` there",
                )


def _platform_label(
    download: ArtifactDownload, upload: ArtifactUpload, downloads: list[ArtifactDownload]
) -> str:
    """The text that tells the files from their siblings: their own folder, or the platform in their name."""
    has_own_folder = download.by_name and [each.folder for each in downloads].count(download.folder) == 1
    name = "".join(download.folder[-1:]) if has_own_folder else upload.name
    words = [each for each in re.finditer(r"x86[-_]64|[^-_.]+", name) if traits_of(each[0]).names_a_build]
    if not traits_of(name).architectures or not words or has_hole(name) or _RUNNER_LABEL.search(name):
        return ""
    return name[words[0].start() : None if has_own_folder else words[-1].end()]


def _has_an_alias(label: str, upload: ArtifactUpload, text: str) -> bool:
    """Whether the text has another name that the upload's matrix row gives to the same platform."""
    return any(traits_of(each) == traits_of(label) and each in text for each in scalars_in(upload.leg.row))


def _unmentioned_labels(labels: dict[str, tuple[ArtifactDownload, ArtifactUpload]]) -> Iterator[Suspicion]:
    last, _ = [*labels.values()][-1]
    text = "\n".join(text for _, text in later_texts(last))
    named = [label for label in labels if label in text]
    if len(named) * 2 < len(labels):
        return
    reader = next(
        (each for each in last.later if isinstance(each, Opaque) and named[0] in each.text + each.step.text),
        None,
    )
    for label, (download, upload) in labels.items():
        if reader and label not in named and not _has_an_alias(label, upload, text):
            has_it = reader.file and named[0] in reader.script
            line = reader.script.partition(named[0])[0].count("\n") + 1
            place = Place(reader.file, line) if has_it else reader.step.place
            yield Suspicion(
                f"{reader.file if has_it else 'a later step'} names `{named[0]}` but never `{label}`, "
                f"which job `{download.job.id}` also downloads",
                (download.folder_at.labelled("downloaded here"), place.labelled("the others are named here")),
                f"add `{label}` there, or correct the download",
            )
