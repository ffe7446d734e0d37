"""Simulate one matrix leg's effects on a workspace, and record the outcome in the pipeline's flow."""

from nativeship.check.wiring.naming import Kind, has_word, is_diagnostic, is_named_for_publishing, kind_of
from nativeship.check.wiring.trace.artifacts import surely_asks_for
from nativeship.check.wiring.trace.cargo import packed_by_cargo
from nativeship.check.wiring.trace.files import RunnerFiles, TrackedFile
from nativeship.check.wiring.trace.flow import EmptyFolder, Flow, PublishingStep
from nativeship.check.wiring.trace.generated_poms import unfilled_variants
from nativeship.check.wiring.trace.gradle import packed_by_gradle
from nativeship.check.wiring.trace.maven_packing import pack
from nativeship.check.wiring.trace.maven_runs import MavenRun, read_run
from nativeship.formats.maven.reactor import Poms
from nativeship.formats.paths import ANYTHING, Glob, contents, fixed_part, glob_of, is_outside
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    CargoCommand,
    Channel,
    Copy,
    Effect,
    GradleCommand,
    Leg,
    MavenCommand,
    Opaque,
    PackageCommand,
    PublishStep,
    Remove,
    Write,
)

_SEGMENTS_PER_STEP = 4
_PASS_FILES_ON = (ArtifactDownload, ArtifactUpload, MavenCommand, Write)


class Runner:
    """The machine that runs one leg."""

    def __init__(self, leg: Leg, flow: Flow, poms: Poms) -> None:
        self.leg, self.flow, self.poms = leg, flow, poms
        self.workspace = RunnerFiles()
        self.traced = True
        self.has_published = False
        # What the last Gradle or Cargo command put into its packages.
        self.packed: list[TrackedFile] = []
        self.collected: set[Effect | None] = {None}

    def simulate(self) -> None:
        # Without a download, an upload or Maven, it makes no difference where a job copies its files.
        is_isolated = not any(isinstance(each, _PASS_FILES_ON) for each in self.leg.effects)
        is_isolated &= not any(job.uploads_something for job in self.leg.job.upstream)
        for effect in self.leg.effects:
            if not (is_isolated and isinstance(effect, Copy | Remove)):
                self._apply(effect)
        left = [file for file in self.workspace.files if file.staged_by not in self.collected]
        self.flow.not_collected[self.leg] = left
        self._record_unknown_publishing()

    def _apply(self, effect: Effect) -> None:
        match effect:
            case ArtifactDownload():
                self._download(effect)
            case ArtifactUpload():
                self._upload(effect)
            case Copy(source=source):
                exists = is_outside(source) or self.poms.sources.locate(
                    self.leg.in_repository(fixed_part(source))
                )
                read = self.workspace.copy(effect, source_exists=bool(exists))
                self.flow.copied[effect] = self._collect(read)
            case Remove():
                self._remove(effect.path)
            case Write():
                self._write(effect)
            case MavenCommand():
                self._maven(read_run(effect, self.poms))
            case PackageCommand():
                self._package(effect)
            case PublishStep(channel=channel, paths=None):
                self._take([()])
                self._record_shipment(effect, channel, [*self.packed, *self.workspace.moved_anywhere()])
            case PublishStep(channel=channel, paths=[*paths]):
                self._record_shipment(effect, channel, self._take(paths, folders=channel != "PyPI"))
            case Opaque():
                self._program(effect)

    def _program(self, program: Opaque) -> None:
        if isinstance(program, GradleCommand):
            self.packed = packed_by_gradle(program, self.workspace, self.poms.sources)
            self.workspace.add(self.packed)
        elif isinstance(program, CargoCommand):
            self.packed = packed_by_cargo(program, self.workspace, self.poms.sources)
        self.traced &= not program.may_download
        self.workspace.lose_track(program)

    def _remove(self, path: Glob) -> None:
        before = {file.download for file in self.workspace.files}
        self.workspace.remove(path)
        self.flow.deleted |= before - {file.download for file in self.workspace.files}

    def _write(self, write: Write) -> None:
        path = contents(write.path)
        self.workspace.add([TrackedFile(path, staged_by=write if write.built else None)])
        if write.built:
            # A wheel may hold whatever its job has downloaded, except other wheels and sdists.
            inputs = self.workspace.moved_anywhere()
            self.workspace.add(
                [each.at(path) for each in inputs if not each.origin or kind_of(each.origin) != Kind.WHEEL]
            )

    def _take(self, globs: list[Glob], *, folders: bool = True) -> list[TrackedFile]:
        return self._collect(
            [file for glob in globs for file, _ in self.workspace.take(glob, folders=folders)]
        )

    def _collect(self, taken: list[TrackedFile]) -> list[TrackedFile]:
        self.collected.update(file.staged_by for file in taken)
        self._count_work(taken)
        return taken

    def _count_work(self, files: list[TrackedFile]) -> None:
        """Count files against the limit on work, since copies of copies multiply and their paths grow."""
        segments = sum(len(file.path) for file in files)
        self.poms.sources.spend(self.leg.job.place, segments // _SEGMENTS_PER_STEP)

    def _download(self, download: ArtifactDownload) -> None:
        artifacts = self.flow.artifacts_for(download)
        asked_for = artifacts.asked_for(download) if artifacts else []
        uploads = [upload for upload in asked_for if self._may_precede(upload, download)]
        self.flow.deliveries[download] = uploads
        is_flat = self.flow.is_flat(download)
        landed = []
        for upload in uploads:
            folders = [] if is_flat else [(*download.folder, str(upload.name))]
            if is_flat or (len(uploads) == 1 and (download.major or 5) >= 5):
                folders.append(download.folder)
            files = self.flow.contents.get(upload) or _guessed_contents(upload)
            uncertain = not surely_asks_for(download, upload)
            for folder in folders:
                landed += [file.carried(folder + file.path, download, uncertain=uncertain) for file in files]
        may_get_more = not download.by_name and any(job.may_upload_unseen for job in download.job.upstream)
        if not asked_for or may_get_more:
            landed.append(TrackedFile((*download.folder, ANYTHING), download=download))
        self.traced &= bool(asked_for)
        self._count_work(landed)
        self.workspace.add(landed)

    def _may_precede(self, upload: ArtifactUpload, download: ArtifactDownload) -> bool:
        is_a_later_job = download.job in upload.job.upstream
        is_a_later_step = upload.leg is self.leg and upload in download.later
        return not is_a_later_job and not is_a_later_step and self.flow.can_meet(upload, download)

    def _upload(self, upload: ArtifactUpload) -> None:
        taken = [file for file in self._take(upload.paths) if not file.anywhere or _may_pass_on(upload, file)]
        depth = len(upload.root)
        inside = [(file, file.path[depth:] or file.path[-1:]) for file in taken]
        carried = [file.carried(path) for file, path in inside if file.download or file.jar]
        own = [TrackedFile(path, upload) for file, path in inside if file.staged_by]
        holds_a_whole_build = any(isinstance(file.staged_by, Write) for file in taken)
        if not holds_a_whole_build and (self.workspace.open or () in upload.paths or not carried + own):
            own += _guessed_contents(upload)
        self.flow.taken[upload] = taken
        self.flow.contents[upload] = list(dict.fromkeys(carried + own))
        is_repacked = not holds_a_whole_build and any(file.origin in self.flow.binaries for file in carried)
        has_wheels = holds_a_whole_build and any(file.path[-1] == "*.whl" for file in own)
        kind = kind_of(upload) or (Kind.WHEEL if has_wheels and not is_diagnostic(upload) else None)
        if own and kind and not is_repacked and self.flow.schedule.of_step(upload.step):
            self.flow.binaries[upload] = kind

    def _maven(self, run: MavenRun) -> None:
        self.flow.runs.append(run)
        effect = run.effect
        if deployed := run.line.deployed_files:
            self._record_shipment(
                effect, "Maven", self._take([glob_of(file, effect.folder) for file in deployed])
            )
            return
        for build in run.builds if "clean" in run.line.goals else ():
            self._remove(build.target)
        if run.is_opaque:
            self.workspace.lose_track(Opaque(effect.step, run.opaque_text))
        if not run.line.packs:
            return
        files = [] if self._shows_what_it_packs(run) else self.workspace.moved_anywhere()
        for build in run.builds:
            packed, gaps = pack(build, self.workspace, self.poms.sources, effect.checkout)
            self.workspace.add(packed)
            files += packed
            steps = tuple(self.workspace.opaque_steps)
            self.flow.empty_folders += [EmptyFolder(effect, gap, steps) for gap in gaps]
        self._record_shipment(effect, "Maven" if run.line.deploys else None, files, run)

    def _shows_what_it_packs(self, run: MavenRun) -> bool:
        """Whether the POM names a folder to pack, or a download is put into one of Maven's own."""
        folders = {part for download in self.flow.pipeline.all(ArtifactDownload) for part in download.folder}
        for copy in self.leg.all(Copy):
            if any(file.download for file in self.flow.read_by(copy)):
                folders.update(copy.target)
        aims_there = not folders.isdisjoint(("src", "main", "resources", "target"))
        return any(aims_there or build.names_folders for build in run.builds)

    def _package(self, effect: PackageCommand) -> None:
        variants = glob_of("dist/variants", effect.folder)
        taken = self._take([variants])
        if effect.whole and any(write.built for write in self.flow.pipeline.all(Write)):
            present = {name for file in taken for name in file.path[len(variants) :][:1]}
            gaps = unfilled_variants(self.poms, present - {ANYTHING})
            self.flow.empty_folders += [EmptyFolder(effect, gap, ()) for gap in gaps]
        packages = glob_of(f"dist/packages/{ANYTHING}", effect.folder)
        self.workspace.add([file.at(packages) for file in taken])

    def _record_shipment(
        self, effect: Effect, channel: Channel | None, files: list[TrackedFile], run: MavenRun | None = None
    ) -> None:
        stages = self.flow.stages_of(effect)
        self.flow.shipments.append(
            PublishingStep(effect, channel, stages, files, self.traced, self.workspace.open, run)
        )
        self.has_published |= channel is not None
        # Where a file ends up says more about it than its name does.
        for origin in {file.origin for file in files if not file.uncertain}:
            if not origin or is_diagnostic(origin):
                continue
            has_downloads = any(each.download for each in self.flow.taken.get(origin, ()))
            if channel == "PyPI" and origin in self.flow.binaries:
                self.flow.binaries[origin] = Kind.WHEEL
            elif (run or channel == "PyPI") and not has_downloads:
                self.flow.binaries.setdefault(origin, Kind.LIBRARY if run else Kind.WHEEL)

    def _record_unknown_publishing(self) -> None:
        """Assume that a job which is named for publishing, or holds secrets, publishes its downloads."""
        job, downloads = self.leg.job, self.leg.all(ArtifactDownload)
        uploads_or_packs = any(isinstance(each, ArtifactUpload | MavenCommand) for each in self.leg.effects)
        passes_on = uploads_or_packs and not self.workspace.open
        if self.has_published or passes_on or (self.traced and not downloads):
            return
        builds = any(map(kind_of, self.leg.all(ArtifactUpload)))
        is_suspected = self.workspace.open and job.holds_secrets and not builds
        if (is_named_for_publishing(job) or is_suspected) and not has_word(job.id, "diagnostics"):
            self._record_shipment(self.leg.effects[-1], "elsewhere", self.workspace.moved_anywhere())


def _may_pass_on(upload: ArtifactUpload, file: TrackedFile) -> bool:
    """Whether an opaque step may have put the file into the upload. Reports and sibling builds do not."""
    is_awaited = (
        not file.origin or file.origin.job in upload.job.upstream or bool(file.download and file.download.run)
    )
    return is_awaited and not is_diagnostic(upload)


def _guessed_contents(upload: ArtifactUpload) -> list[TrackedFile]:
    """The files of an upload, as far as its own globs show them."""
    inside = [contents(path)[len(upload.root) :] for path in upload.paths]
    return [TrackedFile(path, upload) for path in inside or [(ANYTHING,)]]
