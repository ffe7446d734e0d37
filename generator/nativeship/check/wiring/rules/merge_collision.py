"""Two artifacts are unpacked into one folder, and hold libraries of the same path.

That is so when both are for one system and architecture, such as a Metal and a CPU build for macOS arm64, or when
both hold the same file name at their top. `merge-multiple` extracts them at the same time, so one wins, or the
two interleave into a file that does not load.

Download them into folders of their own, or narrow the pattern so that it takes only one.
"""

from collections.abc import Iterator
from itertools import combinations

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow, root_of
from nativeship.check.wiring.holes import has_hole, is_literal, may_match
from nativeship.check.wiring.model import Download, Leg, Upload
from nativeship.check.wiring.naming import is_library, platform_of, traits_of
from nativeship.check.wiring.paths import ANYTHING, Glob, glob_of, is_file, shown
from nativeship.core.findings import Finding

RULE = "merge-collision"

_Arrival = tuple[Upload, Download]


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        for (_, folder), arrivals in _by_folder(flow).items():
            files = {upload: _files_of(flow, upload) for upload, _ in arrivals}
            for reason, group in _suspects(arrivals, files).items():
                for one, other in combinations(group[:32], 2):
                    if _collide(flow, one, other, files, reason):
                        yield _finding(one, other, folder, reason)


def _by_folder(flow: Flow) -> dict[tuple[Leg, Glob], list[_Arrival]]:
    folders: dict[tuple[Leg, Glob], list[_Arrival]] = {}
    for download, uploads in flow.deliveries.items():
        if download.merged and not has_hole(shown(download.folder) + download.wanted):
            libraries = [(each, download) for each in uploads if flow.binaries.get(each) == "library"]
            folders.setdefault((download.leg, download.folder), []).extend(libraries)
    return {key: arrivals for key, arrivals in folders.items() if arrivals[1:]}


def _files_of(flow: Flow, upload: Upload) -> set[Glob]:
    """The most that the job shows of the paths in its artifact."""
    paths = {parcel.path for parcel in flow.contents[upload] if parcel.origin is upload}
    root = root_of(upload)
    typed = (glob_of(word.rpartition("=")[2]) for word in upload.leg.words if root and root[-1] in word)
    below = {path[len(root) :] for path in typed if path[: len(root)] == root and path[len(root) :]}
    vague = {path for path in paths if not is_literal(path[0])}
    specific = {
        path if is_file(path) else (*path, ANYTHING)
        for path in below
        if is_literal(path[0]) or has_hole(path[0])
    }
    return (paths - vague) or specific or paths


def _suspects(arrivals: list[_Arrival], files: dict[Upload, set[Glob]]) -> dict[str, list[_Arrival]]:
    """The arrivals, grouped by why they might collide."""
    groups: dict[str, list[_Arrival]] = {}
    for upload, download in arrivals:
        platform = platform_of(upload)
        named = [path for path in files[upload] if is_library(path[-1]) and all(map(is_literal, path))]
        reasons = [f"hold {shown(path)}" for path in sorted(named)[:1]]
        for reason in reasons or ([f"are for {platform}"] if platform else []):
            groups.setdefault(reason, []).append((upload, download))
    return groups


def _collide(flow: Flow, one: _Arrival, other: _Arrival, files: dict[Upload, set[Glob]], reason: str) -> bool:
    (first, first_download), (second, second_download) = one, other
    if first.leg is second.leg or (first.name == second.name and not first.appends):
        return False
    if not flow.can_meet(first, second) or not flow.can_meet(first_download, second_download):
        return False
    if first_download is not second_download:
        start, end = sorted(map(first_download.leg.effects.index, (first_download, second_download)))
        between = first_download.leg.effects[start:end]
        if first_download.step.condition != second_download.step.condition or not all(
            isinstance(each, Download) for each in between
        ):
            return False
    if reason.startswith("hold"):
        return True
    is_stated = all((platform := platform_of(each)) and platform.stated for each in (first, second))
    same_thing = traits_of(first.name).rest == traits_of(second.name).rest
    backends_differ = traits_of(first.name).backends != traits_of(second.name).backends
    return (same_thing or (is_stated and backends_differ)) and any(
        _overlap(ours, theirs) for ours in files[first] for theirs in files[second]
    )


def _overlap(one: Glob, other: Glob) -> bool:
    """Whether both may name one library. Archives have names of their own."""
    if any(
        has_hole("".join(path)) or (is_file(path) and not is_library(path[-1]) and path[-1][-1] != "*")
        for path in (one, other)
    ):
        return False
    for ours, theirs in zip(one, other, strict=False):
        if ANYTHING in (ours, theirs):
            return ours == theirs or is_library(ours) or is_library(theirs)
        if not may_match(ours, theirs):
            return False
    return True


def _finding(one: _Arrival, other: _Arrival, folder: Glob, reason: str) -> Finding:
    (first, _), (second, download) = one, other
    return Finding(
        RULE,
        f"job `{download.job.id}` merges `{first.name}` (from `{first.job.id}`) and `{second.name}` "
        f"(from `{second.job.id}`) into {shown(folder)}, and both {reason}",
        tuple(
            dict.fromkeys(
                (
                    download.wanted.place.labelled("merged here"),
                    first.name.place.labelled("built here"),
                    second.name.place.labelled("built here"),
                )
            )
        ),
        "download each into a folder of its own, or take only one of them",
    )
