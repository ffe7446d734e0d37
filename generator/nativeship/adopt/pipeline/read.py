"""Find a repository's release pipeline among its workflows, and read it."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePath

from nativeship.adopt.draft import Note
from nativeship.adopt.pipeline.builds import read_builds
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.contents import Contents
from nativeship.adopt.pipeline.folders import best_folder, folder_in_artifact, names_a_platform
from nativeship.adopt.pipeline.identities import merge_repeats, tell_apart
from nativeship.adopt.pipeline.jobs import custom_jobs
from nativeship.adopt.pipeline.maven_packages import MavenPackages
from nativeship.adopt.pipeline.model import Build, OldPipeline
from nativeship.adopt.pipeline.publishing import Publishing
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.pipeline.split_workflows import join_workflows
from nativeship.adopt.pipeline.tools.run import JobRow
from nativeship.adopt.pipeline.tools.wheels.variants import tidy
from nativeship.adopt.pipeline.unseen_builds import add_unseen_builds
from nativeship.adopt.starter import Survey
from nativeship.adopt.variants import default_axes
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.core.findings import Failure, Place, listing
from nativeship.formats.paths import glob_of, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import ArtifactDownload, WorkflowJob
from nativeship.model.generated import MARK


def read_pipeline(survey: Survey, file: str = "") -> OldPipeline:
    """Of the hand-written workflows that ship native builds or publish, the one that releases, or `file`."""
    sources = Sources(survey.repository.root)
    flows = [flow for flow in Trace(sources).flows if not _is_generated(flow, sources)]
    workflows = [_with_builds(flow, survey, sources) for flow in flows]
    unread = [Note(f"not read: {each.message}", each.places[0]) for each in dict.fromkeys(sources.findings)]
    candidates = [each for each in workflows if each.uploads or each.shipments]
    if file:
        candidates = [_named(file, candidates)]
    elif not survey.bindings:
        # With nothing to pack them into, builds that are never published are only there for tests.
        message = (
            "not imported, since it publishes nothing; `init --workflow` imports its builds all the same"
        )
        unread += [Note(message, Place(each.file)) for each in candidates if not each.shipments]
        candidates = [each for each in candidates if each.shipments]
    if not (chosen := max(candidates, key=_rank, default=None)):
        return OldPipeline(notes=unread)
    add_unseen_builds(chosen, survey)
    chosen.notes += unread
    joined = join_workflows(chosen, workflows)
    others = [each for each in workflows if each not in (chosen, *joined) and each.shipments]
    publishing = _publishing(chosen, joined, others, survey)
    old = OldPipeline(file=chosen.file, triggers=publishing.triggers, registries=publishing.registries)
    if any(not build.left_out for build in chosen.uploads):
        _add_builds(old, chosen, survey)
    else:
        message = "found no build to import here, so only its publishing is imported: check `targets`"
        chosen.notes.append(Note(message, Place(chosen.file)))
    old.notes = chosen.notes
    return old


def _named(file: str, candidates: Sequence[Roles]) -> Roles:
    for each in candidates:
        if PurePath(each.file).name == PurePath(file).name:
            return each
    others = listing((each.file for each in candidates), limit=len(candidates))
    advice = f"name one of {others}" if others else "leave out `--workflow`"
    raise Failure.of(
        "no-pipeline", f"{file} is no workflow that ships native builds or publishes", help=advice
    )


def _is_generated(flow: Flow, sources: Sources) -> bool:
    return MARK in "".join(sources.lines(flow.pipeline.workflow.file)[:3])


def _rank(roles: Roles) -> tuple[int, ...]:
    """Of workflows with builds, one that releases to a package registry comes first, then the largest."""
    to_registries = any(each.channel in ("Maven", "PyPI") for each in roles.shipments)
    releases = any("release" in each.stages for each in roles.shipments)
    paths = (shown(path) for each in roles.flow.uploads for path in each.paths)
    packs = any(each.makes_wheels for each in roles.uploads) or any(
        e.endswith((".jar", ".aar")) for e in paths
    )
    return bool(roles.uploads), to_registries, releases, bool(roles.shipments), packs, len(roles.uploads)


def _with_builds(
    flow: Flow, survey: Survey, sources: Sources, helpers: Collection[WorkflowJob] = ()
) -> Roles:
    """`helpers` are jobs that only compile something for the builds."""
    roles = Roles(flow)
    for leg in (leg for part in (*flow.earlier, flow) for job in part.pipeline.jobs for leg in job.legs):
        row = roles.rows[leg] = JobRow(leg, survey, sources, roles.notes)
        taken = (upload for each in leg.all(ArtifactDownload) for upload in roles.delivered(each))
        builders = {each.job for each in roles.builds}
        takes_builds = any(
            each.job in builders or not builders.isdisjoint(each.job.upstream) for each in taken
        )
        if not takes_builds and leg.job not in helpers and (builds := read_builds(row, flow)):
            roles.uploads = {**roles.uploads, **builds}
            roles.builds[leg] = list(builds)
    # If some rows of a job build, what its other rows download is an input too.
    builders = {each.job for each in roles.builds}
    downloads = (each for each in flow.deliveries if each.job in builders)
    feeding = {upload.job for each in downloads for upload in roles.delivered(each)} & builders
    return _with_builds(flow, survey, sources, {*helpers, *feeding}) if feeding else roles


def _publishing(roles: Roles, joined: Sequence[Roles], others: Sequence[Roles], survey: Survey) -> Publishing:
    publishing = Publishing(survey.repository, roles.notes)
    for each in (roles, *joined):
        publishing.add(each)
    for other in others:
        # Snapshots often have a workflow of their own, and some pipelines publish from a second workflow.
        only_snapshots = all(each.stages == {"snapshot"} for each in other.shipments)
        if not roles.shipments or (only_snapshots and "snapshot" not in publishing.triggers):
            publishing.add(other)
        roles.notes.append(
            Note(
                "it publishes too, and is not imported; `init --workflow` chooses another", Place(other.file)
            )
        )
    return publishing


def _add_builds(old: OldPipeline, roles: Roles, survey: Survey) -> None:
    notes = roles.notes
    merge_repeats(roles)
    for build, uploads in roles.uploads.items():
        tidy(build.variant)
        if uploads and not (build.makes_wheels or build.folder):
            staged = best_folder([file.path for file in roles.flow.contents.get(uploads[0], ())], build)
            build.folder = (
                staged
                or _copied_to(build, roles)
                or folder_in_artifact(build, uploads[0].root, survey.repository, notes)
            )
    tell_apart(roles.uploads)
    contents = _contents(roles, survey)
    notes += _fill_in_levels(roles.uploads, contents)
    for job in sorted((each for each in roles.builders if not each.matrix.size), key=lambda each: each.place):
        notes.append(Note(f"only a run can tell the matrix of `{job.id}`: add its other targets", job.place))
    old.builds, old.packages, old.files = list(roles.uploads), contents.packages, contents.files
    old.jobs = custom_jobs(roles)
    notes += roles.changes()


def _contents(roles: Roles, survey: Survey) -> Contents:
    """Also marks the builds that are in no file as not published."""
    contents = Contents(survey, roles)
    shipped = contents.reaching(contents.shipments)
    if wheels := [each for each in roles.uploads if each.makes_wheels and each in (*shipped, *roles.joined)]:
        contents.add_wheels(wheels)
    if libraries := [build for build in shipped if not build.makes_wheels]:
        MavenPackages(contents).add(libraries)
        contents.add_downloads(libraries)
    for build in roles.uploads:
        build.published = any(build in file.members for file in contents.files)
    return contents


def _copied_to(build: Build, roles: Roles) -> str:
    """The folder inside its upload to which a job copies, in a container or a script that is not traced."""
    upload = roles.uploads[build][0]
    copies = (
        call
        for call in roles.rows[upload.leg].calls
        if call.runs("cp", "mv", "install") or _is_cmake_copy(call)
    )
    targets = [glob_of(call.words[-1], call.folder) for call in copies]
    inside = [path[len(upload.root) :] for path in targets if path[: len(upload.root)] == upload.root]
    folder = best_folder(sorted(inside, key=len)[-1:], build) or ""
    return folder if names_a_platform(folder) else ""


def _is_cmake_copy(call: ProgramRun) -> bool:
    return call.runs("cmake") and call.option("-E").startswith("copy")


def _fill_in_levels(builds: Iterable[Build], contents: Contents) -> list[Note]:
    """A build that states no API level gets that of the project's Android library, or the default."""
    stated = [str(entry["min-sdk"]) for entry in contents.packages.values() if "min-sdk" in entry]
    notes = []
    for build in (each for each in builds if each.variant.axes.get("api") == "" and not each.left_out):
        axes = build.variant.axes
        axes["api"] = min(stated, default=default_axes(axes["os"])["api"])
        notes.append(Note(f"`{build.job}` states no API level; {axes['api']} is assumed", build.place))
    return notes
