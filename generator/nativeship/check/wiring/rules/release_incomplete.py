"""A binary is wired into packaging or snapshots, but not into the release, or into the release but not into
snapshots.

Snapshot and release jobs are copies of each other, and the release runs least. A platform that was added to
one copy passes every pull request and every snapshot, and is missed on the day of the release. It is a
warning if the job does not wait for that build, since a platform may be meant for only one of the two. Jobs
that each publish their own part of one release are fine.
"""

from collections.abc import Iterator

from nativeship.check.wiring.losses import explain_loss, proof_of_loss, unused_downloads
from nativeship.check.wiring.naming import kind_of, platform_of, traits_of
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep, Stage
from nativeship.formats.holes import has_hole
from nativeship.formats.workflows.model import ArtifactUpload, Channel

RULE = "release-incomplete"

_Expected = dict[ArtifactUpload, PublishingStep]


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in (each for each in trace.flows if each.publishers and each.deliveries):
        # The jobs that are known to lose an upload. Those behind them are not blamed as well.
        known_losses = {
            (each.job, origin) for each in unused_downloads(trace, flow) for origin in flow.origins_in(each)
        }
        yield from _snapshots_without_binaries(trace, flow)
        for title, group, expected in _comparisons(trace, flow):
            present = _artifact_names(group)
            involved = {job for each in group for job in (each.job, *each.job.upstream)}
            for upload, twin in expected.items():
                if upload.name in present or _may_have_it_anyway(group, upload, twin):
                    continue
                if not any((job, upload) in known_losses for job in involved - twin.job.upstream):
                    known_losses.update((each.job, upload) for each in group)
                    yield _suspicion(flow, upload, twin, group, title)


def _snapshots_without_binaries(trace: Trace, flow: Flow) -> Iterator[Suspicion]:
    """Report another workflow's snapshots of the same build, if they lack what this release packs."""
    for release in (each for each in flow.publishers_to("Maven") if "release" in each.stages):
        packed = [each.origin for each in release.files if each.origin and each.inside and not each.uncertain]
        libraries = [each for each in packed if flow.has_libraries(each)]
        other_flows = (each for each in trace.flows if each is not flow)
        last_by_job = {each.job: each for other in other_flows for each in other.publishers_to("Maven")}
        for snapshot in last_by_job.values() if libraries else ():
            is_same = snapshot.stages == {"snapshot"} and snapshot.project == release.project
            if is_same and snapshot.traced and not snapshot.origins and len(snapshot.job.legs) == 1:
                yield Suspicion(
                    f"`{libraries[0].name}`, which `{libraries[0].job.id}` builds, is wired into "
                    f"`{release.job.id}`, but not into the snapshot: "
                    f"`{snapshot.job.id}` downloads no binaries",
                    (
                        snapshot.effect.step.place.labelled("published without it"),
                        release.effect.step.place.labelled("published with it"),
                    ),
                    f"build the binaries in that workflow too, and download them in `{snapshot.job.id}`",
                )


def _may_have_it_anyway(group: list[PublishingStep], upload: ArtifactUpload, twin: PublishingStep) -> bool:
    """Whether the steps may get the binary from an unknown download, or from another build of it."""
    if all(each.open and not each.origins and upload.job not in each.job.upstream for each in group):
        return True
    build = platform_of(upload), traits_of(upload.name).backends
    own = filter(kind_of, _origins(group) - twin.origins)
    has_counterpart = any((platform_of(each), traits_of(each.name).backends) == build for each in own)
    return has_counterpart or not all(each.traced for each in group)


def _comparisons(trace: Trace, flow: Flow) -> Iterator[tuple[str, list[PublishingStep], _Expected]]:
    """Each group of steps that make one publication, with the binaries that its twins have."""
    groups: dict[tuple[Channel | None, Stage], list[PublishingStep]] = {}
    for publisher in flow.publishers:
        for stage in sorted(publisher.stages):
            groups.setdefault((publisher.channel, stage), []).append(publisher)
    for (_, stage), group in groups.items():
        expected: _Expected = {}
        for other in trace.flows if stage == "release" else ():
            expected |= _expected_by_workflow(other, group) if other is not flow else {}
        yield stage, group, expected | _expected_in_run(flow, stage, group)
    if packers := [each for each in flow.packers if not each.open and each.jars & flow.published_jars]:
        poms = {pom for each in packers for pom in each.poms}
        deploys = [each for each in flow.publishers if each.run and poms.issuperset(each.poms)]
        yield "packaged jars", packers, _intended_binaries(flow, deploys)


def _expected_in_run(flow: Flow, stage: Stage, group: list[PublishingStep]) -> _Expected:
    packed = _intended_binaries(flow, flow.packers if group[0].channel == "Maven" else [])
    # A jar that is too large for a Maven repository may be meant for the GitHub release alone.
    otherwise = {origin for each in flow.publishers if stage in each.stages for origin in each.origins}
    expected = {upload: packer for upload, packer in packed.items() if upload not in otherwise}
    expected |= _intended_binaries(flow, [each for each in flow.publishers if _is_twin(each, stage, group)])
    return {
        upload: twin
        for upload, twin in expected.items()
        if stage == "release" or any(flow.can_meet(upload, each.effect) for each in group)
    }


def _expected_by_workflow(other: Flow, group: list[PublishingStep]) -> _Expected:
    """What another workflow's snapshots have, if the release has only artifacts that they have too."""
    twins = [each for each in other.publishers if _is_twin(each, "release", group)]
    ours, theirs = _artifact_names(group), _artifact_names(twins)
    return (
        _intended_binaries(other, twins) if ours and ours < theirs and not any(map(has_hole, theirs)) else {}
    )


def _is_twin(publisher: PublishingStep, stage: Stage, group: list[PublishingStep]) -> bool:
    """Whether the step publishes the same thing as the group, for the other stage."""
    if publisher.channel != group[0].channel or stage in publisher.stages:
        return False
    # Two steps may publish unrelated things. Shared files make them twins, and so does a lack of any.
    shares_files = bool(_artifact_names(group) & _artifact_names([publisher]))
    return shares_files or (publisher.channel != "elsewhere" and not any(map(kind_of, _origins(group))))


def _origins(group: list[PublishingStep]) -> set[ArtifactUpload]:
    return {origin for each in group for origin in each.origins}


def _artifact_names(group: list[PublishingStep]) -> set[str]:
    return {origin.name for origin in _origins(group)}


def _intended_binaries(flow: Flow, shipments: list[PublishingStep]) -> _Expected:
    """The binaries that the steps mean to publish. A script that gets every artifact may take only some."""
    return {
        file.origin: publisher
        for publisher in shipments
        for file in publisher.files
        if file.origin and file.origin in flow.binaries
        if not file.uncertain or (file.download and file.download.wanted != "*")
    }


def _suspicion(
    flow: Flow, upload: ArtifactUpload, twin: PublishingStep, group: list[PublishingStep], title: str
) -> Suspicion:
    publisher = max(group, key=lambda each: len(each.origins & twin.origins))
    cause, place, advice = explain_loss(flow, upload, publisher)
    theirs = next(file.download for file in twin.files if file.origin is upload)
    taken = (theirs.wanted.place if theirs else twin.effect.step.place).labelled(
        f"`{twin.job.id}` takes it here"
    )
    message = (
        f"`{upload.name}`, which `{upload.job.id}` builds, is wired into `{twin.job.id}`, "
        f"but not into the {title}: {cause}"
    )
    places = (place, upload.name.place.labelled("built here"), taken)
    return Suspicion(message, places, advice, proof_of_loss(flow, upload, publisher))
