"""A script names most of the platforms that its job downloads, but not all.

Such a script usually has its own list of platforms, and the new one was not added to it. The binary is
downloaded and never published. It is a warning, because the script is only searched as text.

Add the platform to the script, or correct the download's `path`.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.mentions import later_texts
from nativeship.check.wiring.naming import traits_of
from nativeship.check.wiring.trace import Trace
from nativeship.core.findings import Finding, Place
from nativeship.formats.holes import has_hole
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Opaque

RULE = "script-omits-binary"


def check(trace: Trace) -> Iterator[Finding]:
    for flow in trace.flows:
        followed = {file.download for each in flow.shipments for file in each.files if not file.uncertain}
        for leg in dict.fromkeys(each.effect.leg for each in flow.publishers):
            downloads = [each for each in leg.all(ArtifactDownload) if each not in followed]
            labels = {
                label: download
                for download in downloads
                for upload in flow.deliveries[download]
                if upload in flow.binaries and (label := _label(download, upload, downloads))
            }
            if len(labels) > 1:
                yield from _omissions(labels)


def _label(download: ArtifactDownload, upload: ArtifactUpload, downloads: list[ArtifactDownload]) -> str:
    """What tells the files from their siblings: a folder of their own, or the platform in their name."""
    has_own_folder = download.by_name and [each.folder for each in downloads].count(download.folder) == 1
    name = "".join(download.folder[-1:]) if has_own_folder else upload.name
    words = [each for each in re.finditer(r"x86[-_]64|[^-_.]+", name) if traits_of(each[0]).names_a_build]
    if not traits_of(name).architectures or not words or has_hole(name):
        return ""
    return name[words[0].start() : None if has_own_folder else words[-1].end()]


def _omissions(labels: dict[str, ArtifactDownload]) -> Iterator[Finding]:
    last = [*labels.values()][-1]
    text = "\n".join(text for _, text in later_texts(last))
    named = [label for label in labels if label in text]
    if len(named) * 2 < len(labels):
        return
    reader = next(
        (each for each in last.later if isinstance(each, Opaque) and named[0] in each.text + each.step.text),
        None,
    )
    for label, download in labels.items():
        if reader and label not in named:
            has_it = reader.file and named[0] in reader.script
            line = reader.script.partition(named[0])[0].count("\n") + 1
            place = Place(reader.file, line) if has_it else reader.step.place
            yield Finding(
                RULE,
                f"{reader.file if has_it else 'a later step'} names `{named[0]}` but never `{label}`, "
                f"which job `{download.job.id}` also downloads",
                (download.folder_at.labelled("downloaded here"), place.labelled("the others are named here")),
                f"add `{label}` there, or correct the download",
                "warning",
            )
