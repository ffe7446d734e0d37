"""A release job and the repository's other files spell one platform's folder differently.

The job fills or reads `natives/macos-x86_64`, say, while a build file or a script has only
`natives/macosx64`. Gradle and Maven skip a folder that is missing, so the package lacks that platform. It is
a warning, and is left out if the workflow or the other files have both spellings.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.core.findings import Place
from nativeship.formats.holes import is_literal
from nativeship.formats.names import platform_in
from nativeship.formats.paths import Glob, folder_of
from nativeship.formats.sources import Sources, place_of_match
from nativeship.formats.workflows.model import ArtifactDownload, Copy, Effect, GradleCommand

RULE = "platform-spelling"


def check(trace: Trace) -> Iterator[Suspicion]:
    sources, seen = trace.sources, set()
    jvm_flows = [each for each in trace.flows if each.runs or each.pipeline.all(GradleCommand)]
    legs = (leg for job in trace.release_jobs if trace.flow_of(job) in jvm_flows for leg in job.legs)
    for effect in (each for leg in legs for each in leg.effects):
        for folder in _platform_folders(effect):
            if folder in seen or sources.locate(folder):
                continue
            seen.add(folder)
            other = next(_other_spellings(folder, sources), None)
            if other and not _knows_both_spellings(folder, other[0], trace):
                name, place = other
                yield Suspicion(
                    f"job `{effect.job.id}` uses {folder[-2]}/{folder[-1]}, "
                    f"but {place.file} has {folder[-2]}/{name}",
                    (effect.paths_place.labelled("spelt here"), place.labelled("and here")),
                    "spell the platform the same way in both",
                )


def _platform_folders(effect: Effect) -> Iterator[Glob]:
    """The folders on a step's paths that have a parent, and are named for a system and an architecture."""
    paths = [*map(folder_of, effect.paths_read)]
    if isinstance(effect, ArtifactDownload):
        paths.append(effect.folder)
    elif isinstance(effect, Copy):
        paths.append(folder_of(effect.target))
    for path in (effect.leg.in_repository(each) for each in paths):
        for depth, (parent, name) in enumerate(pairwise(path), 2):
            if parent != "target" and is_literal(parent + name) and _platform_key(name):
                yield path[:depth]


def _platform_key(name: str) -> tuple[object, ...] | None:
    named = platform_in(name)
    return (named.systems, named.architectures, named.libc, named.rest) if named.os and named.arch else None


def _other_spellings(folder: Glob, sources: Sources) -> Iterator[tuple[str, Place]]:
    for name, place in _folders_named_in(folder[-2], sources).items():
        if name != folder[-1] and _platform_key(name) == _platform_key(folder[-1]):
            yield name, place


@cache
def _folders_named_in(parent: str, sources: Sources) -> dict[str, Place]:
    """The platforms' folders that build files and scripts name below a parent, each at its first place."""
    # A pattern that starts with plain text is searched far faster, so the look-behind comes after it.
    literal = re.escape(parent)
    child = re.compile(rf"{literal}(?<![\w-]{literal})[/\\]+([\w-]+)(?![\w$*{{%.-])")
    places: dict[str, Place] = {}
    for file, text in sources.texts("build"):
        for found in child.finditer(text):
            if found[1] not in places and _platform_key(found[1]):
                places[found[1]] = place_of_match(file, found)
    return places


def _knows_both_spellings(folder: Glob, other: str, trace: Trace) -> bool:
    """Whether either side knows the other's spelling, and so may rename the folder."""
    sources = trace.sources
    if any(other in sources.text(file) for file in {job.place.file for job in trace.release_jobs}):
        return True
    return any(folder[-1] in text for kind in ("build", "jvm") for _, text in sources.texts(kind))
