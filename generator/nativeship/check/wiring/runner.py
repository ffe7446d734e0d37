"""Play one matrix leg's effects on a workspace, and note the outcome in the pipeline's flow."""

from nativeship.check.wiring.artifacts import surely_asks_for
from nativeship.check.wiring.flow import EmptyFolder, Flow, Shipment
from nativeship.check.wiring.maven.descriptors import unfilled_variants
from nativeship.check.wiring.maven.packing import pack
from nativeship.check.wiring.maven.runs import Run, read_run
from nativeship.check.wiring.naming import has_word, is_diagnostic, kind_of
from nativeship.check.wiring.workspace import Parcel, Workspace
from nativeship.formats.maven.reactor import Poms
from nativeship.formats.paths import ANYTHING, Glob, contents, fixed_part, glob_of, is_outside
from nativeship.formats.workflows.model import (
    Channel,
    Copy,
    Download,
    Effect,
    Leg,
    Maven,
    Opaque,
    Package,
    Publish,
    Remove,
    Upload,
    Write,
)

_SEGMENTS_A_STEP = 4


class Runner:
    def __init__(self, leg: Leg, flow: Flow, poms: Poms) -> None:
        self.leg, self.flow, self.poms = leg, flow, poms
        self.workspace = Workspace()
        self.traced = True
        self.has_published = False
        self.collected: set[Effect | None] = {None}

    def play(self) -> None:
        for effect in self.leg.effects:
            self._apply(effect)
        left = [parcel for parcel in self.workspace.parcels if parcel.staged_by not in self.collected]
        self.flow.left_behind[self.leg] = left
        self._ship_by_unknown_means()

    def _apply(self, effect: Effect) -> None:
        match effect:
            case Download():
                self._download(effect)
            case Upload():
                self._upload(effect)
            case Copy(source=source):
                self._take([source])
                exists = is_outside(source) or self.poms.sources.locate(fixed_part(source))
                self.workspace.copy(effect, source_exists=bool(exists))
            case Remove():
                self.workspace.remove(effect.path)
            case Write():
                self.workspace.add(
                    [Parcel(contents(effect.path), staged_by=effect if effect.built else None)]
                )
            case Maven():
                self._maven(read_run(effect, self.poms))
            case Package():
                self._package(effect)
            case Publish(channel=channel):
                self._ship(effect, channel, self._take(effect.paths or [()], folders=channel != "PyPI"))
            case Opaque():
                self.traced &= not effect.may_download
                self.workspace.blur(effect)

    def _take(self, globs: list[Glob], *, folders: bool = True) -> list[Parcel]:
        taken = [parcel for glob in globs for parcel, _ in self.workspace.take(glob, folders=folders)]
        self.collected.update(parcel.staged_by for parcel in taken)
        self._spend(taken)
        return taken

    def _spend(self, parcels: list[Parcel]) -> None:
        """Copies of copies multiply, and their paths grow."""
        segments = sum(len(parcel.path) for parcel in parcels)
        self.poms.sources.spend(self.leg.job.place, segments // _SEGMENTS_A_STEP)

    def _download(self, download: Download) -> None:
        artifacts = self.flow.artifacts_for(download)
        asked_for = artifacts.asked_for(download) if artifacts else []
        uploads = [upload for upload in asked_for if self._may_precede(upload, download)]
        self.flow.deliveries[download] = uploads
        is_flat = download.merged or self.flow.has_lone_match(download)
        landed = []
        for upload in uploads:
            folders = [] if is_flat else [(*download.folder, str(upload.name))]
            if is_flat or len(uploads) == 1:
                folders.append(download.folder)
            parcels = self.flow.contents.get(upload) or _guessed_contents(upload)
            loose = not surely_asks_for(download, upload)
            for folder in folders:
                landed += [parcel.carried(folder + parcel.path, download, loose=loose) for parcel in parcels]
        if not asked_for or (
            not download.by_name and any(job.may_upload_unseen for job in download.job.upstream)
        ):
            landed.append(Parcel((*download.folder, ANYTHING), download=download))
        self.traced &= bool(asked_for)
        self._spend(landed)
        self.workspace.add(landed)

    def _may_precede(self, upload: Upload, download: Download) -> bool:
        is_later = download.job in upload.job.upstream or (
            upload.leg is self.leg and upload in download.later
        )
        return not is_later and self.flow.can_meet(upload, download)

    def _upload(self, upload: Upload) -> None:
        taken, depth = self._take(upload.paths), len(upload.root)
        inside = [(parcel, parcel.path[depth:] or parcel.path[-1:]) for parcel in taken]
        carried = [parcel.carried(path) for parcel, path in inside if parcel.download or parcel.jar]
        own = [Parcel(path, upload) for parcel, path in inside if parcel.staged_by]
        holds_a_whole_build = any(isinstance(parcel.staged_by, Write) for parcel in taken)
        if not holds_a_whole_build and (self.workspace.open or not carried + own):
            own += _guessed_contents(upload)
        self.flow.taken[upload] = taken
        self.flow.contents[upload] = list(dict.fromkeys(carried + own))
        is_repacked = any(parcel.origin in self.flow.binaries for parcel in carried)
        if own and not is_repacked and (kind := kind_of(upload)):
            self.flow.binaries[upload] = kind

    def _maven(self, run: Run) -> None:
        self.flow.runs.append(run)
        effect = run.effect
        if files := run.line.deployed_files:
            self._ship(effect, "Maven", self._take([glob_of(file, effect.folder) for file in files]))
            return
        for build in run.builds if "clean" in run.line.goals else ():
            self.workspace.remove(build.target)
        if run.is_opaque:
            self.workspace.blur(Opaque(effect.step, run.opaque_text))
        if not run.line.packs:
            return
        parcels = [] if self._shows_what_it_packs(run) else self.workspace.blurred()
        for build in run.builds:
            packed, gaps = pack(build, self.workspace, self.poms.sources, effect.checkout)
            self.workspace.add(packed)
            parcels += packed
            steps = tuple(self.workspace.opaque_steps)
            self.flow.empty_folders += [EmptyFolder(effect, gap, steps) for gap in gaps]
        self._ship(effect, "Maven" if run.line.deploys else None, parcels, run)

    def _shows_what_it_packs(self, run: Run) -> bool:
        """Not if the POM names no folder and no download aims at Maven's own: it has other means."""
        folders = {part for download in self.flow.pipeline.all(Download) for part in download.folder}
        aims_there = not folders.isdisjoint(("src", "main", "resources", "target"))
        return any(aims_there or build.names_folders for build in run.builds)

    def _package(self, effect: Package) -> None:
        variants = glob_of("dist/variants", effect.folder)
        taken = self._take([variants])
        if effect.whole and any(write.built for write in self.flow.pipeline.all(Write)):
            present = {name for parcel in taken for name in parcel.path[len(variants) :][:1]}
            gaps = unfilled_variants(self.poms, present - {ANYTHING})
            self.flow.empty_folders += [EmptyFolder(effect, gap, ()) for gap in gaps]
        packages = glob_of(f"dist/packages/{ANYTHING}", effect.folder)
        self.workspace.add([parcel.at(packages) for parcel in taken])

    def _ship(
        self, effect: Effect, channel: Channel | None, parcels: list[Parcel], run: Run | None = None
    ) -> None:
        stages = self.flow.stages_of(effect)
        self.flow.shipments.append(
            Shipment(effect, channel, stages, parcels, self.traced, self.workspace.open, run)
        )
        self.has_published |= channel is not None
        # Where a file ends up says more about it than its name does.
        for origin in {parcel.origin for parcel in parcels if not parcel.loose}:
            if not origin or is_diagnostic(origin):
                continue
            if channel == "PyPI" and origin in self.flow.binaries:
                self.flow.binaries[origin] = "wheel"
            elif (run or channel == "PyPI") and not any(
                each.download for each in self.flow.taken.get(origin, ())
            ):
                self.flow.binaries.setdefault(origin, "library" if run else "wheel")

    def _ship_by_unknown_means(self) -> None:
        """A job that is named for publishing, or holds secrets, may publish whatever it downloaded."""
        job, downloads = self.leg.job, self.leg.all(Download)
        passes_on = not self.workspace.open and bool(self.leg.all(Upload) or self.leg.all(Maven))
        if self.has_published or passes_on or (self.traced and not downloads):
            return
        if has_word(job.title, "publishing") or (self.workspace.open and job.holds_secrets):
            self._ship(self.leg.effects[-1], "elsewhere", self.workspace.blurred())


def _guessed_contents(upload: Upload) -> list[Parcel]:
    """What the upload's own globs say of its files."""
    inside = [contents(path)[len(upload.root) :] for path in upload.paths]
    return [Parcel(path, upload) for path in inside or [(ANYTHING,)]]
