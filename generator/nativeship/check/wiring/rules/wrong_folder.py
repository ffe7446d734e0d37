"""A step puts files for Maven or Gradle into a folder that narrowly misses the one that the build reads.

Its path is one letter away from a folder of the repository, from a usual one such as `target` or
`src/main/resources`, or from one that the workflow, a build file or a loader names. Or binaries lie in a
source set such as `src/main`, but outside `resources` and `jniLibs`, or in a module that is gone. The step
makes the folder and passes, and the package lacks those files. It is a warning, and is left out if a later
step or a build file names that path.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from nativeship.check.wiring.heuristics.folder_names import corrected_path, texts_that_may_name
from nativeship.check.wiring.heuristics.mentions import mentions
from nativeship.check.wiring.losses import unused_downloads
from nativeship.check.wiring.naming import has_word, is_diagnostic, is_library
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.check.wiring.trace.gradle import JVM_BUILD_FILES, resource_folder
from nativeship.core.findings import Place
from nativeship.facts.wiring import listed, mapped
from nativeship.formats.holes import is_literal
from nativeship.formats.paths import Glob, covers, fixed_part, folder_of, is_outside, shown, upwards_from
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import ArtifactUpload, Copy, Effect, GradleCommand, Leg, MavenCommand

RULE = "wrong-folder"


class _Placement(NamedTuple):
    """A step that fills a folder. It is `bare` if its libraries come with no folder such as `jniLibs`."""

    effect: Effect
    place: Place
    folder: Glob
    has_libraries: bool
    bare: bool


def check(trace: Trace) -> Iterator[Suspicion]:
    # A file that cannot be read may name any folder.
    for flow in () if trace.sources.findings else trace.flows:
        for each in _placements(flow, trace):
            effect, path = each.effect, each.effect.leg.in_repository(each.folder)
            copied = (fixed_part(later.source) for later in effect.later if isinstance(later, Copy))
            if not path or is_outside(path) or any(covers(each.folder, source) for source in copied):
                continue
            if meant := (
                corrected_path(effect, path, trace.sources)
                or _meant_packed_folder(each, path, trace.sources)
                or _meant_module_folder(each, path, trace.sources)
            ):
                message = f"job `{effect.job.id}` puts files in {shown(path)}, which nothing reads"
                places = (each.place, effect.job.place.labelled("in this job"))
                yield Suspicion(message, places, f"did you mean {shown(meant)}?")


def _placements(flow: Flow, trace: Trace) -> Iterator[_Placement]:
    builds = (each for each in flow.pipeline.effects if isinstance(each, GradleCommand | MavenCommand))
    legs = {each.leg for each in builds if not has_word(each.job.id, "diagnostics")}
    yield from _download_placements(flow, legs, trace)
    yield from _copy_placements(flow, legs)


def _download_placements(flow: Flow, legs: set[Leg], trace: Trace) -> Iterator[_Placement]:
    """The downloads that are neither surely packed nor surely unused."""
    packed = {each.download for each in flow.passed_on if each.jar and not each.uncertain}
    for download, uploads in flow.deliveries.items():
        if download.leg not in legs or download in packed or download in unused_downloads(trace, flow):
            continue
        if uploads and all(map(is_diagnostic, uploads)):
            continue
        is_from_resources = any(resource_folder(each.root) for each in uploads)
        has_libraries = is_from_resources or any(map(flow.has_libraries, flow.origins_in(download)))
        bare = all(_is_bare(each, flow.is_flat(download)) for each in uploads)
        yield _Placement(download, download.folder_at, download.folder, has_libraries, bare)


def _copy_placements(flow: Flow, legs: set[Leg]) -> Iterator[_Placement]:
    for copy, files in flow.copied.items():
        bare = is_library(shown(copy.source))
        has_libraries = bare or any(flow.has_libraries(each.origin) for each in files if not each.anywhere)
        # Whatever runs the build, a resource folder is there for it.
        fills_resources = resource_folder(copy.target) and not has_word(copy.job.id, "diagnostics")
        if has_libraries and (copy.leg in legs or fills_resources) and copy.how != "pack":
            folder = tuple(takewhile(is_literal, folder_of(copy.target)))
            yield _Placement(copy, copy.step.place, folder, True, bare)


def _is_bare(upload: ArtifactUpload, is_flat: bool) -> bool:
    packed = listed("words", "packed-folders")
    if not is_flat:
        return is_literal(upload.name) and upload.name not in packed
    may_make_one = any(f"/{each}" in str(upload.job.table) for each in packed)
    return not packed.isdisjoint(upload.root) or not (may_make_one or _is_a_source_set(upload.root))


def _meant_packed_folder(placement: _Placement, path: Glob, sources: Sources) -> Glob | None:
    """The right folder for libraries that lie in a source set, outside the folders that are packed."""
    ends = (at for at in range(2, len(path) + 1) if path[at - 2] == "src" and _is_a_source_set(path[:at]))
    if not placement.has_libraries or not (at := next(ends, 0)):
        return None
    is_wrong = _is_unknown_folder(placement.effect, path, at, sources) if path[at:] else placement.bare
    words, folders = f"{placement.effect.job.id} {shown(path)}".lower(), mapped("words", "abi-folders")
    packed = next((folder for system, folder in folders.items() if system in words), "resources")
    return (*path[:at], packed, *path[at:]) if is_wrong else None


def _meant_module_folder(placement: _Placement, path: Glob, sources: Sources) -> Glob | None:
    """The right folder for libraries that lie in the layout of a module which the repository lacks."""
    layouts = (
        at for at, pair in enumerate(pairwise(path)) if pair in (("target", "classes"), ("src", "main"))
    )
    module = path[: next(layouts, 0)]
    is_gone = module and sources.locate(module[:-1]) and not sources.locate(module)
    if not is_gone or not placement.has_libraries or sources.submodule_at(module):
        return None
    name = shown(path[max(len(module) - 2, 0) : len(module)])
    if any(mentions(text, name) for text in texts_that_may_name(placement.effect, module, 0, sources)):
        return None
    parents = upwards_from(module[:-1])
    builds = (each for each in parents for name in JVM_BUILD_FILES if sources.file((*each, name)))
    return next(((*each, *path[len(module) :]) for each in builds), None)


def _is_a_source_set(path: Glob) -> bool:
    return bool(re.fullmatch(r"main|\w+Main", shown(path[-1:])))


def _is_unknown_folder(effect: Effect, path: Glob, at: int, sources: Sources) -> bool:
    """Whether neither the usual layout nor the repository has that folder of a source set."""
    is_usual = path[at] in ("java", "kotlin", *listed("words", "packed-folders"))
    if is_usual or not is_literal(path[at]) or sources.locate(path[: at + 1]):
        return False
    return not any(
        shown(path[at - 1 : at + 1]) in text for text in texts_that_may_name(effect, path, at, sources)
    )
