"""Play a pipeline's jobs in order, and note where each uploaded file gets to. The rules read these notes."""

from dataclasses import dataclass, field
from os.path import commonprefix
from typing import Literal, NamedTuple

from nativeship.check.wiring.artifacts import Artifacts, surely_asks_for
from nativeship.check.wiring.github.occasions import Timetable
from nativeship.check.wiring.holes import has_hole, may_match
from nativeship.check.wiring.maven.descriptors import described_folders
from nativeship.check.wiring.maven.packing import Gap, pack
from nativeship.check.wiring.maven.pom import Poms
from nativeship.check.wiring.maven.runs import Run, read_run
from nativeship.check.wiring.model import (
    Channel,
    Copy,
    Download,
    Effect,
    Job,
    Leg,
    Maven,
    Opaque,
    Package,
    Pipeline,
    Publish,
    Remove,
    Upload,
    Write,
)
from nativeship.check.wiring.naming import Kind, has_word, kind_of
from nativeship.check.wiring.paths import ANYTHING, Glob, contents, fixed_part, is_file, is_known
from nativeship.check.wiring.workspace import Parcel, Workspace

Stage = Literal["snapshot", "release"]


@dataclass(eq=False)
class Shipment:
    """A step that publishes, or with no `channel`, a Maven run that only packs.

    It is `traced` if every download before it could be followed, and `open` if it may have built files itself.
    """

    effect: Effect
    channel: Channel | None
    stages: frozenset[Stage]
    parcels: list[Parcel]
    traced: bool
    open: bool
    run: Run | None = None
    origins: set[Upload] = field(init=False)

    def __post_init__(self) -> None:
        self.origins = {parcel.origin for parcel in self.parcels if parcel.origin}


class EmptyFolder(NamedTuple):
    effect: Effect
    gap: Gap
    opaque_steps: list[Opaque]


class Flow:
    """One pipeline, played. `earlier` holds the uploads of the workflows whose end starts it."""

    def __init__(self, pipeline: Pipeline, poms: Poms, earlier: list["Flow"]) -> None:
        self.pipeline, self.poms, self.earlier = pipeline, poms, earlier
        self.timetable = Timetable(pipeline)
        effects = pipeline.effects
        self.uploads = [effect for effect in effects if isinstance(effect, Upload)]
        self.artifacts = Artifacts(self.uploads)
        self.contents: dict[Upload, list[Parcel]] = {}
        """What each artifact holds, by paths inside it."""
        self.binaries: dict[Upload, Kind] = {}
        """The uploads of binaries that their own job built."""
        self.deliveries: dict[Download, list[Upload]] = {}
        self.landed: dict[Download, list[Parcel]] = {}
        self.runs: list[Run] = []
        self.shipments: list[Shipment] = []
        self.empty_folders: list[EmptyFolder] = []
        self.left_behind: dict[Leg, list[Parcel]] = {}
        """What a job built or staged, and no upload took."""
        self.uploaded: dict[Upload, list[Parcel]] = {}
        """What each upload took of the parcels that were there before."""
        for job in pipeline.jobs:
            for leg in job.legs:
                _Runner(self, leg).play()

    def artifacts_for(self, download: Download) -> Artifacts | None:
        """Those of the run that it reads, if that is known."""
        if not download.run:
            return self.artifacts
        if "workflow_run.id" in download.run and self.earlier:
            return Artifacts([upload for flow in self.earlier for upload in flow.uploads])
        return None

    def can_meet(self, one: Effect, other: Effect) -> bool:
        """Whether one run may execute both."""
        return not self.timetable.of_step(one.step).isdisjoint(self.timetable.of_step(other.step))

    def contents_of(self, upload: Upload) -> list[Parcel]:
        known = (flow.contents[upload] for flow in (self, *self.earlier) if upload in flow.contents)
        return next(known, None) or _own_contents(upload)

    def stages_of(self, effect: Effect) -> frozenset[Stage]:
        """By the job's name, or else by the refs on which the step runs."""
        job = effect.job
        name = f"{job.id} {job.table.get('name', '')}".lower()
        occasions = self.timetable.of_step(effect.step)
        on_branch = any(each.event in ("push", "schedule") and not each.is_release for each in occasions)
        on_tag = any(each.is_release for each in occasions)
        if has_word(job.id, "snapshots") or ("snapshot" in name and "release" not in name):
            return frozenset({"snapshot"})
        if on_tag and on_branch and "release" not in name:
            return frozenset({"snapshot", "release"})
        by_ref = on_branch and "release" not in name
        return frozenset(
            {"snapshot" if by_ref or (not on_tag and has_word(job.workflow.name, "snapshots")) else "release"}
        )


def root_of(upload: Upload) -> Glob:
    """The folder that becomes the top of the artifact."""
    folders = [
        path[:-1] if is_file(path) and fixed_part(path) == path else fixed_part(path) for path in upload.paths
    ]
    return tuple(commonprefix(folders)) if folders else ()


def _own_contents(upload: Upload) -> list[Parcel]:
    depth = len(root_of(upload))
    return [Parcel(contents(path)[depth:], upload) for path in upload.paths] or [Parcel((ANYTHING,), upload)]


class _Runner:
    def __init__(self, flow: Flow, leg: Leg) -> None:
        self.flow, self.leg = flow, leg
        self.workspace = Workspace()
        self.traced = True
        self.collected: set[Effect | None] = set()

    def play(self) -> None:
        for effect in self.leg.effects:
            self._apply(effect)
        left = [
            parcel
            for parcel in self.workspace.parcels
            if parcel.staged_by and parcel.staged_by not in self.collected
        ]
        self.flow.left_behind[self.leg] = left
        self._ship_by_unknown_means()

    def _apply(self, effect: Effect) -> None:
        match effect:
            case Download():
                self._download(effect)
            case Upload():
                self._upload(effect)
            case Copy():
                self.collected.update(parcel.staged_by for parcel, _ in self.workspace.take(effect.source))
                outside = effect.source[:1] in (("",), ("~",)) or not is_known(effect.source)
                self.workspace.copy(
                    effect, outside or bool(self.flow.poms.sources.locate(fixed_part(effect.source)))
                )
            case Remove():
                self.workspace.remove(effect.path)
            case Write():
                self.workspace.add(
                    [Parcel(contents(effect.path), staged_by=effect if effect.built else None)]
                )
            case Maven():
                self._maven(effect)
            case Package():
                self._package(effect)
            case Publish():
                self._ship(
                    effect,
                    effect.channel,
                    self._taken(effect.paths or [()], folders=effect.channel != "PyPI"),
                )
            case Opaque():
                self.traced &= not effect.may_download
                self.workspace.blur(effect)

    def _download(self, download: Download) -> None:
        flow, artifacts = self.flow, self.flow.artifacts_for(download)
        uploads = artifacts.asked_for(download) if artifacts else []
        if not download.run:
            later = self.leg.effects[self.leg.effects.index(download) :]
            uploads = [
                each
                for each in uploads
                if download.job not in each.job.upstream
                and each not in later
                and flow.can_meet(download, each)
            ]
        flow.deliveries[download] = uploads
        landed = []
        for upload in uploads:
            # A pattern's only match lands in the folder itself, since version 5 of the action.
            own_folder = [] if download.merged else [(*download.folder, str(upload.name))]
            for folder in own_folder + ([download.folder] if download.merged or len(uploads) == 1 else []):
                loose = not surely_asks_for(download, upload)
                landed += [
                    each._replace(
                        path=(*folder, *each.path),
                        download=download,
                        loose=each.loose or loose,
                        staged_by=None,
                    )
                    for each in flow.contents_of(upload)
                ]
        if not uploads or (not download.by_name and _may_have_unseen_uploads(download)):
            landed.append(Parcel((*download.folder, ANYTHING), download=download))
            self.traced &= bool(uploads)
        flow.landed[download] = landed
        self.workspace.add(landed)

    def _upload(self, upload: Upload) -> None:
        depth = len(root_of(upload))
        taken = self._taken(upload.paths)
        inside = [parcel._replace(path=parcel.path[depth:] or parcel.path[-1:]) for parcel in taken]
        carried = [parcel for parcel in inside if parcel.download or parcel.jar]
        staged = [Parcel(parcel.path, upload) for parcel in inside if parcel.staged_by]
        is_whole = any(isinstance(parcel.staged_by, Write) for parcel in taken) or (
            inside and not self.workspace.open
        )
        own = staged + ([] if is_whole else _own_contents(upload))
        self.flow.uploaded[upload] = taken
        self.flow.contents[upload] = list(dict.fromkeys(carried + own))
        is_repacked = any(parcel.origin in self.flow.binaries for parcel in carried)
        if own and not is_repacked and (kind := kind_of(upload)):
            self.flow.binaries[upload] = kind

    def _taken(self, globs: list[Glob], *, folders: bool = True) -> list[Parcel]:
        taken = [parcel for glob in globs for parcel, _ in self.workspace.take(glob, folders=folders)]
        self.collected.update(parcel.staged_by for parcel in taken)
        return taken

    def _maven(self, effect: Maven) -> None:
        run = read_run(effect, self.flow.poms)
        self.flow.runs.append(run)
        if files := run.line.deployed_files:
            self._ship(
                effect,
                "Maven",
                self._taken(
                    [
                        (*effect.folder, *file.split("/")) if not file.startswith(("/", "«")) else (ANYTHING,)
                        for file in files
                    ]
                ),
                run,
            )
            return
        for build in run.builds if "clean" in run.line.goals else ():
            self.workspace.remove(build.target)
        if run.is_opaque:
            self.workspace.blur(Opaque(effect.step, " ".join(effect.arguments)))
        if not run.line.packs:
            return
        jars = [parcel for parcel in self.workspace.parcels if parcel.loose and not run.builds]
        for build in run.builds:
            packed = pack(build, self.workspace, self.flow.poms.sources, effect.checkout)
            jars += packed.parcels
            if not run.is_opaque:
                self.flow.empty_folders += [
                    EmptyFolder(effect, gap, [*self.workspace.opaque_steps]) for gap in packed.gaps
                ]
        self.workspace.add([jar for jar in jars if jar.jar])
        self._ship(effect, "Maven" if run.line.deploys else None, jars, run)

    def _package(self, effect: Package) -> None:
        variants = (*effect.folder, "dist", "variants")
        taken = self._taken([variants])
        ids = {parcel.path[len(variants)] for parcel in taken if parcel.path[len(variants) :]} - {ANYTHING}
        vague = [id for id in ids if has_hole(id) or "*" in id]
        is_followed = any(isinstance(each, Write) and each.built for each in self.flow.pipeline.effects)
        for gap in described_folders(self.flow.poms, effect.folder) if effect.whole and is_followed else ():
            id = gap.reading.folder[-1]
            if id not in ids and not any(may_match(each, id) for each in vague):
                self.flow.empty_folders.append(EmptyFolder(effect, gap, []))
        self.workspace.add(
            [parcel._replace(path=(*effect.folder, "dist", "packages", ANYTHING)) for parcel in taken]
        )

    def _ship(
        self, effect: Effect, channel: Channel | None, parcels: list[Parcel], run: Run | None = None
    ) -> None:
        stages = self.flow.stages_of(effect)
        self.flow.shipments.append(
            Shipment(effect, channel, stages, parcels, self.traced, self.workspace.open, run)
        )

    def _ship_by_unknown_means(self) -> None:
        """A job that is named for publishing, or holds secrets, may publish with any step that is opaque."""
        job, steps = self.leg.job, self.workspace.opaque_steps
        if not steps or any(each.channel for each in self.flow.shipments if each.effect.leg is self.leg):
            return
        has_downloads = not self.traced or any(parcel.download for parcel in self.workspace.parcels)
        if has_downloads and (
            has_word(f"{job.id} {job.table.get('name')}", "publishing") or "secrets." in str(job.table)
        ):
            self._ship(steps[-1], "elsewhere", [parcel for parcel in self.workspace.parcels if parcel.loose])


def _may_have_unseen_uploads(download: Download) -> bool:
    return any(map(may_upload_unseen, download.job.upstream))


def may_upload_unseen(job: Job) -> bool:
    """Whether it uses an action or a workflow that may upload, and shows no upload of its own."""
    effects = job.legs[0].effects if job.legs else []
    return any(isinstance(each, Opaque) and each.may_upload for each in effects) and not any(
        isinstance(each, Upload) for each in effects
    )
