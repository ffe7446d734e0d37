"""Two artifacts are unpacked into one folder, and hold libraries of the same path.

That is so when both are for one system and architecture, such as a Metal and a CPU build for macOS arm64,
or when both hold the same file name at their top. `merge-multiple` extracts them at the same time, so one
wins, or the two interleave into a file that does not load. It is a warning unless both uploads name the
same file.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from nativeship.check.wiring.naming import (
    BuildTarget,
    Kind,
    has_word,
    is_library,
    platform_of,
    systems_of_library,
    traits_of,
)
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.formats.holes import has_hole, is_literal, may_match
from nativeship.formats.paths import ANYTHING, Glob, contents, glob_of, is_file, is_known, shown
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Leg, Opaque, Write

RULE = "merge-collision"

_MAX_COMPARED = 32


class _MergedArtifact(NamedTuple):
    """An artifact that a download unpacks into a shared folder."""

    upload: ArtifactUpload
    download: ArtifactDownload
    files: set[Glob]
    platform: BuildTarget | None


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        yield from _trees_copied_over_each_other(flow)
        # Two builds for one platform are one fault, however many artifacts each has.
        reported = set()
        for reason, group in _candidate_groups(flow):
            for one, other in combinations(group[:_MAX_COMPARED], 2):
                pair = (one.download.leg, one.upload.leg, other.upload.leg, reason)
                if pair in reported or not _arrive_together(flow, one, other):
                    continue
                if _may_collide(flow, one, other, reason):
                    reported.add(pair)
                    yield _suspicion(one, other, reason)


def _trees_copied_over_each_other(flow: Flow) -> Iterator[Suspicion]:
    """Report two whole workspaces, built for one system, that are copied into one folder."""
    firsts: dict[tuple[Leg, Glob, frozenset[str]], ArtifactUpload] = {}
    for copy, files in flow.copied.items():
        trees = dict.fromkeys(
            each.origin for each in files if each.origin and not each.uncertain and () in each.origin.paths
        )
        copies_contents = copy.how == "contents" or (len(trees) == 1 and copy.source[-1:] == ("*",))
        for upload in trees if copies_contents else ():
            systems = traits_of(upload.name).systems or traits_of(upload.leg.runner).systems
            first = firsts.setdefault((copy.leg, copy.target, systems), upload)
            if first is not upload and systems:
                yield Suspicion(
                    f"job `{copy.job.id}` copies the whole build trees `{first.name}` and `{upload.name}` "
                    f"into {shown(copy.target)}, so only one library survives where both have the same path",
                    (copy.step.place.labelled("merged here"), upload.paths_at.labelled("a whole tree")),
                    "upload only the libraries, each in a folder that is named for its platform",
                )


def _candidate_groups(flow: Flow) -> Iterator[tuple[str, list[_MergedArtifact]]]:
    """Artifacts that land in one folder, grouped by why they might collide there."""
    folders: dict[tuple[Leg, Glob], list[tuple[ArtifactUpload, ArtifactDownload]]] = {}
    for download, uploads in flow.deliveries.items():
        if download.merged and is_known(download.folder) and not has_hole(download.wanted):
            binaries = [
                (each, download) for each in uploads if flow.binaries.get(each) in (Kind.LIBRARY, Kind.WHEEL)
            ]
            folders.setdefault((download.leg, download.folder), []).extend(binaries)
    for landed in (each for each in folders.values() if each[1:]):
        groups: dict[str, list[_MergedArtifact]] = {}
        files = {upload: _files_of(flow, upload) for upload, _ in landed}
        tops = Counter(top for paths in files.values() for top in {path[0] for path in paths})
        for upload, download in landed:
            if all(tops[path[0]] == 1 and is_literal(path[0]) and path[1:] for path in files[upload]):
                continue  # It has folders of its own.
            merged = _MergedArtifact(upload, download, files[upload], platform_of(upload))
            named = [path for path in sorted(merged.files) if _is_surely_in(path, upload)]
            reasons = [f"hold {shown(path)}" for path in named]
            for reason in reasons + ([f"are for {merged.platform}"] if merged.platform else []):
                groups.setdefault(reason, []).append(merged)
        yield from sorted(groups.items())


def _files_of(flow: Flow, upload: ArtifactUpload) -> set[Glob]:
    """The paths in an artifact, as exactly as its job's globs, copies or arguments show them."""
    paths = {file.path for file in flow.contents[upload] if file.origin is upload}
    if exact := {path for path in paths if is_literal(path[0])}:
        return exact
    root = upload.root
    words = (word for step in upload.leg.all(Opaque) for word in step.command.split())
    typed = (glob_of(word.rpartition("=")[2]) for word in words if root and root[-1] in word)
    below = {contents(path[len(root) :]) for path in typed if path[: len(root)] == root and path[len(root) :]}
    return {path for path in below if "*" not in path[0]} or paths


def _is_surely_in(path: Glob, upload: ArtifactUpload) -> bool:
    """Whether the upload surely finds that library. One step often lists its name for every system."""
    if not is_library(path[-1]) or not all(map(is_literal, path)):
        return False
    platform = platform_of(upload)
    systems = systems_of_library(path[-1])
    return len(upload.paths) == 1 or bool(platform and platform.system.split()[0] in systems)


def _arrive_together(flow: Flow, one: _MergedArtifact, other: _MergedArtifact) -> bool:
    first, second = one.upload, other.upload
    if first.leg is second.leg or (first.name == second.name and not first.is_before_v4):
        return False
    if one.download is not other.download:
        # A step between two downloads may use or move the first one's files.
        between = one.download.later[: one.download.later.index(other.download)]
        if not all(isinstance(each, ArtifactDownload) for each in between):
            return False
    return one.download.step.condition == other.download.step.condition and flow.can_meet(first, second)


def _may_collide(flow: Flow, one: _MergedArtifact, other: _MergedArtifact, reason: str) -> bool:
    if reason.startswith("hold"):
        return True
    if one.download is not other.download or one.upload.name == other.upload.name:
        return False  # Whoever names two uploads for one folder knows what they hold.
    ours, theirs = traits_of(one.upload.name), traits_of(other.upload.name)
    backends_differ = ours.backends != theirs.backends
    if Kind.WHEEL in (flow.binaries[one.upload], flow.binaries[other.upload]):
        # No wheel tag tells backends apart, but the builds may rename their distributions.
        may_clash = any(may_match(first[0], second[0]) for first in one.files for second in other.files)
        return backends_differ and ours.rest == theirs.rest and may_clash
    if any(each.built for each in one.download.leg.all(Write)) or has_word(one.download.job.id, "wheels"):
        return False  # A wheel often holds a library for each backend, under names of their own.
    is_stated = all(each.platform and each.platform.stated for each in (one, other))
    signs = [is_stated, backends_differ, one.upload.paths == other.upload.paths]
    names_differ = has_word(f"{one.upload.name} {other.upload.name}", "file-names") and not backends_differ
    if names_differ or not (ours.rest == theirs.rest or sum(signs) >= 2):
        return False
    return any(_overlap(first, second) for first in one.files for second in other.files)


def _overlap(one: Glob, other: Glob) -> bool:
    """Whether both may name one library. Archives have names of their own."""
    for path in (one, other):
        if not is_known(path) or (is_file(path) and not is_library(path[-1]) and path[-1][-1] != "*"):
            return False
    for ours, theirs in zip(one, other, strict=False):
        if ANYTHING in (ours, theirs):
            return ours == theirs or is_library(ours) or is_library(theirs)
        if not may_match(ours, theirs):
            return False
    return True


def _suspicion(one: _MergedArtifact, other: _MergedArtifact, reason: str) -> Suspicion:
    first, second, download = one.upload, other.upload, other.download
    built = dict.fromkeys(upload.name.place.labelled("built here") for upload in (first, second))
    systems = systems_of_library(reason)
    may_lack_it = any(
        each.platform and each.platform.system.split()[0] not in systems and not each.upload.strict
        for each in (one, other)
    )
    unless = "one of the uploads may find no such file" if systems and may_lack_it else ""
    proof = Proof(download.job, steps=(download, first, second), unless=unless)
    return Suspicion(
        f"job `{download.job.id}` merges `{first.name}` (from `{first.job.id}`) and `{second.name}` "
        f"(from `{second.job.id}`) into {shown(download.folder)}, and both {reason}",
        (download.wanted.place.labelled("merged here"), *built),
        "download each into a folder of its own, or take only one of them",
        proof if reason.startswith("hold") else None,
    )
