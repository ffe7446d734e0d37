"""The record of one pipeline: where each uploaded file goes. The rules read it."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple

from nativeship.check.wiring.naming import Kind, has_word
from nativeship.check.wiring.trace.artifacts import Artifacts, surely_asks_for
from nativeship.check.wiring.trace.files import TrackedFile
from nativeship.check.wiring.trace.maven_packing import Gap
from nativeship.check.wiring.trace.maven_runs import MavenRun
from nativeship.formats.holes import has_hole, may_match
from nativeship.formats.maven.build import ModuleJar
from nativeship.formats.maven.pom import Pom
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    Channel,
    Copy,
    Effect,
    GradleCommand,
    Leg,
    Opaque,
    Pipeline,
    WorkflowJob,
)
from nativeship.formats.workflows.occasions import Occasion, Schedule

Stage = Literal["snapshot", "release"]


@dataclass(eq=False)
class PublishingStep:
    """A step that publishes or, with no `channel`, a Maven run that only packs.

    It is `traced` if every download before it could be followed, and `open` if its job may have built files
    of its own.
    """

    effect: Effect
    channel: Channel | None
    stages: frozenset[Stage]
    files: list[TrackedFile]
    traced: bool
    open: bool
    run: MavenRun | None = None

    @property
    def job(self) -> WorkflowJob:
        return self.effect.job

    @property
    def poms(self) -> list[Pom]:
        """The POMs of the modules that it builds, and their parents."""
        return [pom for build in (self.run.builds if self.run else ()) for pom in build.pom.lineage]

    @property
    def project(self) -> object:
        """A value that is equal for the steps that publish one Maven or Gradle build."""
        return self.poms or {each.folder for each in self.effect.leg.all(GradleCommand)} or self

    def waits_for(self, upload: ArtifactUpload) -> bool:
        return upload.job in self.job.upstream

    @cached_property
    def origins(self) -> set[ArtifactUpload]:
        return {file.origin for file in self.files if file.origin}

    @property
    def has_sure_artifacts(self) -> bool:
        """Whether it surely takes some file that came from an upload."""
        return any(file.origin and not file.uncertain for file in self.files)

    @cached_property
    def jars(self) -> set[ModuleJar]:
        return {file.jar for file in self.files if file.jar}


class EmptyFolder(NamedTuple):
    """A folder that holds nothing when a step packs it."""

    effect: Effect
    gap: Gap
    opaque_steps: tuple[Opaque, ...]


class Flow:
    """A record of where one pipeline's files go. `earlier` holds the flows whose runs it downloads from."""

    def __init__(self, pipeline: Pipeline, earlier: list["Flow"]) -> None:
        self.pipeline, self.earlier = pipeline, earlier
        self.schedule = Schedule(pipeline)
        self.uploads = pipeline.all(ArtifactUpload)
        self.artifacts = Artifacts(self.uploads)
        # The uploads of binaries that their own job built.
        self.binaries: dict[ArtifactUpload, Kind] = {}
        # What each upload took of the files that other steps had placed, and all that its artifact holds.
        self.taken: dict[ArtifactUpload, list[TrackedFile]] = {}
        self.contents: dict[ArtifactUpload, list[TrackedFile]] = {}
        self.deliveries: dict[ArtifactDownload, list[ArtifactUpload]] = {}
        self.copied: dict[Copy, list[TrackedFile]] = {}
        # The downloads whose files are all deleted before any program runs.
        self.deleted: set[ArtifactDownload | None] = set()
        self.runs: list[MavenRun] = []
        self.shipments: list[PublishingStep] = []
        self.empty_folders: list[EmptyFolder] = []
        # What a job built or staged, and no later step took.
        self.not_collected: dict[Leg, list[TrackedFile]] = {}
        for flow in earlier:
            self.binaries |= flow.binaries
            self.contents |= flow.contents

    @cached_property
    def publishers(self) -> list[PublishingStep]:
        return [publisher for publisher in self.shipments if publisher.channel]

    def publishers_to(self, *channels: Channel) -> list[PublishingStep]:
        return [each for each in self.publishers if each.channel in channels]

    @cached_property
    def packers(self) -> list[PublishingStep]:
        """The Maven runs that do not deploy, but whose jars are uploaded or published."""
        kept = {file.jar for taken in self.taken.values() for file in taken} | self.published_jars
        return [each for each in self.shipments if not each.channel and not each.jars.isdisjoint(kept)]

    @cached_property
    def package_runs(self) -> list[PublishingStep]:
        """The Maven runs that are there to pack binaries, even if nothing keeps their jars."""
        return [
            each
            for each in self.shipments
            if each.run and not each.channel and not has_word(each.job.id, "diagnostics")
            if has_word(each.job.id, "packages")
            or ("package" in each.run.line.goals and not has_word(each.job.title, "diagnostics"))
            if any(upload.job in each.job.upstream for upload in self.binaries)
        ]

    @cached_property
    def published(self) -> set[ArtifactUpload]:
        """The uploads whose files reach, or may reach, a step that publishes."""
        return {origin for publisher in self.publishers for origin in publisher.origins}

    @cached_property
    def published_jars(self) -> set[ModuleJar]:
        return {jar for publisher in self.publishers for jar in publisher.jars}

    @cached_property
    def downloaded(self) -> set[ArtifactUpload]:
        return {upload for uploads in self.deliveries.values() for upload in uploads}

    @cached_property
    def passed_on(self) -> list[TrackedFile]:
        """The files that some step packs, publishes or uploads."""
        lists = (*(each.files for each in self.shipments), *self.taken.values())
        return [file for files in lists for file in files]

    @cached_property
    def surely_used(self) -> set[ArtifactDownload | None]:
        return {file.download for file in self.passed_on if not file.anywhere}

    def artifacts_for(self, download: ArtifactDownload) -> Artifacts | None:
        """The artifacts of the run that the download reads, or None if that run is unknown."""
        if not download.run:
            return self.artifacts
        if "workflow_run" in self.pipeline.workflow.triggers:
            flows = self.earlier if "workflow_run." in download.run else []
        else:
            flows = [each for each in self.earlier if each.may_supply(download)]
        return Artifacts([upload for flow in flows for upload in flow.uploads]) if flows else None

    def may_supply(self, download: ArtifactDownload) -> bool:
        """Whether a download from another run names this workflow, or an artifact of it."""
        if not may_match(download.workflow, self.pipeline.workflow.file.rpartition("/")[2]):
            return False
        named = (each for each in self.artifacts.asked_for(download) if surely_asks_for(download, each))
        return download.workflow != "*" or (download.wanted != "*" and any(named))

    def has_lone_match(self, download: ArtifactDownload) -> bool:
        """Whether the pattern surely takes just one artifact, which since version 5 gets no folder."""
        uploads = self.deliveries[download]
        if download.merged or download.run or (download.major or 0) < 5 or len(uploads) != 1:
            return False
        may_be_more = has_hole(uploads[0].name) or any(job.may_upload_unseen for job in download.job.upstream)
        return not may_be_more

    def is_flat(self, download: ArtifactDownload) -> bool:
        """Whether a download's files land right in its folder, and not in one for each artifact."""
        return download.merged or self.has_lone_match(download)

    def has_libraries(self, upload: ArtifactUpload | None) -> bool:
        return upload is not None and self.binaries.get(upload) == Kind.LIBRARY

    def libraries_in(self, download: ArtifactDownload) -> list[ArtifactUpload]:
        return [upload for upload in self.deliveries[download] if self.has_libraries(upload)]

    def read_by(self, copy: Copy) -> list[TrackedFile]:
        """The files that a copy reads, apart from those that may be anywhere."""
        return [file for file in self.copied.get(copy, ()) if not file.anywhere]

    def copied_in(self, leg: Leg) -> list[TrackedFile]:
        return [file for copy in leg.all(Copy) for file in self.read_by(copy)]

    def delivered_to(self, leg: Leg) -> list[ArtifactUpload]:
        return [upload for download in leg.all(ArtifactDownload) for upload in self.deliveries[download]]

    def origins_in(self, download: ArtifactDownload) -> set[ArtifactUpload]:
        files = (file for upload in self.deliveries[download] for file in self.contents.get(upload, ()))
        return {file.origin for file in files if file.origin}

    def can_meet(self, one: Effect, other: Effect) -> bool:
        """Whether one run may execute both. A step of an earlier workflow has always run."""
        if one.job not in self.schedule or other.job not in self.schedule:
            return True
        return not self.schedule.of_step(one.step).isdisjoint(self.schedule.of_step(other.step))

    def stages_of(self, effect: Effect) -> frozenset[Stage]:
        """Whether a step publishes snapshots, releases or both: by its job's name, or else its refs."""
        return _stages(effect.job, self.schedule.of_step(effect.step))


@cache
def _stages(job: WorkflowJob, occasions: frozenset[Occasion]) -> frozenset[Stage]:
    title = job.title.lower()
    if ("release" not in title and has_word(job.id, "snapshots")) or "snapshot" in job.id:
        return frozenset({"snapshot"})
    stages: set[Stage] = {"release"} if any(each.is_release for each in occasions) else set()
    on_branches = any(each.event in ("push", "schedule") and not each.is_release for each in occasions)
    is_named_so = not stages and has_word(f"{title} {job.workflow.name}", "snapshots")
    if (on_branches or is_named_so) and "release" not in job.id:
        stages.add("snapshot")
    return frozenset(stages or {"release"})
