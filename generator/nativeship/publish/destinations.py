"""Create the destinations of a run, in the order in which they commit.

A type is imported only when a run uses it: requests and twine take longer to load than a local run takes.
"""

from collections.abc import Iterator, Sequence

from nativeship.facts.registries import Registry
from nativeship.publish.destination import Destination
from nativeship.publish.model import Run, Upload
from nativeship.publish.python.variants import variant_indexes
from nativeship.publish.record import PublishRecord, RecordFile, RecordStore


def destinations_of(registries: Sequence[Registry], uploads: Sequence[Upload], run: Run) -> list[Destination]:
    """Central is slow to commit, so it follows the other registries. GitHub's release announces them all."""
    on_github = list(_on_github(registries, uploads, run))
    stores = [each for each in on_github if isinstance(each, RecordStore)][:1]
    record = PublishRecord(RecordFile(run.root, run.plan.version.maven), *stores)
    others = (
        destination
        for registry in sorted(registries, key=lambda each: each.type == "central")
        if (files := _going_to([registry], uploads))
        for destination in _elsewhere(registry, files, run, record)
    )
    return [*others, *on_github]


def _elsewhere(
    registry: Registry, files: Sequence[Upload], run: Run, record: PublishRecord
) -> Iterator[Destination]:
    snapshot = run.plan.version.snapshot
    match registry.type:
        case "local":
            from nativeship.publish.local import Local

            yield from (Local(registry, group, run) for group in _by_channel(files, run))
        case "maven":
            from nativeship.publish.maven.repository import MavenRepository
            from nativeship.publish.maven.snapshots import MavenSnapshots

            yield (MavenSnapshots if snapshot else MavenRepository)(registry, files, run)
        case "central":
            from nativeship.publish.maven.central import Central, CentralSnapshots

            yield (
                CentralSnapshots(registry, files, run) if snapshot else Central(registry, files, run, record)
            )
        case "pypi":
            from nativeship.publish.python.index import PythonIndex

            yield PythonIndex(registry, files, run)


def _on_github(registries: Sequence[Registry], uploads: Sequence[Upload], run: Run) -> Iterator[Destination]:
    """The index on Pages links to the repository's releases, so its files go there too."""
    github, pages = run.plan.registries["github"], run.plan.registries["pages"]
    publication = run.plan.publications.get("snapshot" if run.plan.version.snapshot else "release")
    # A release may lock when it is published, so `--to` must not make one with only some of its files.
    sharing = {github, pages} & {*registries, *(publication.registries if publication else ())}
    hosts = [each for each in registries if each.type == "github"]
    for host in dict.fromkeys([*hosts, github] if pages in registries else hosts):
        from nativeship.publish.github.api import Releases
        from nativeship.publish.github.pages import Pages
        from nativeship.publish.github.release import GitHubRelease

        releases = Releases(host, run.plan, run.progress)
        files = _going_to([*sharing] if host == github else [host], uploads)
        yield from (GitHubRelease(host, group, run, releases) for group in _by_channel(files, run))
        if host == github and pages in registries and (listed := _going_to([pages], uploads)):
            yield Pages(pages, listed, run, releases)


def _going_to(registries: Sequence[Registry], uploads: Sequence[Upload]) -> list[Upload]:
    return [upload for upload in uploads if any(map(upload.file.goes_to, registries))]


def _by_channel(uploads: Sequence[Upload], run: Run) -> Iterator[list[Upload]]:
    """The files of each channel, with the index files that its variant wheels need."""
    for channel in sorted({upload.file.channel for upload in uploads}):
        files = [upload for upload in uploads if upload.file.channel == channel]
        yield [*files, *variant_indexes(files, run.scratch)]
