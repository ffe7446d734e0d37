"""A binary is wired into packaging or snapshots, but not into the release, or into the release but not into
snapshots.

Snapshot and release jobs are copies of each other, and the release runs least. A platform that was added to
one copy passes every pull request and every snapshot, and is missed on the day of the release.

Give the job the same download, `needs` entry and profile as its twin. Jobs that each publish their own part
of one release are fine.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow, Shipment, Stage
from nativeship.check.wiring.holes import has_hole
from nativeship.check.wiring.losses import explain_loss, unused_downloads
from nativeship.check.wiring.model import Channel, Upload
from nativeship.core.findings import Finding

RULE = "release-incomplete"


def check(chain: Chain) -> Iterator[Finding]:
    for flow in (each for each in chain.flows if each.publishers):
        explained = {
            (each.job, origin) for each in unused_downloads(flow) for origin in flow.origins_in(each)
        }
        for title, group, twins in _comparisons(chain, flow):
            if not all(each.traced for each in group) or all(
                each.open and not each.origins for each in group
            ):
                continue
            present = {origin.name for each in group for origin in each.origins}
            for twin, binaries in twins:
                for upload in binaries:
                    if upload.name not in present and not any(
                        (each.job, upload) in explained for each in group
                    ):
                        present.add(upload.name)
                        yield _finding(flow, upload, twin, group, title)


def _comparisons(
    chain: Chain, flow: Flow
) -> Iterator[tuple[str, list[Shipment], list[tuple[Shipment, list[Upload]]]]]:
    """Each group of steps that make one publication, with its twins and the binaries that they have."""
    groups: dict[tuple[Channel | None, Stage], list[Shipment]] = {}
    for shipment in flow.publishers:
        for stage in sorted(shipment.stages):
            groups.setdefault((shipment.channel, stage), []).append(shipment)
    for (_, stage), group in groups.items():
        twins = [*_twins_in_run(flow, stage, group)]
        if stage == "release":
            twins += [twin for other in chain.flows if other is not flow for twin in _twins_in(other, group)]
        yield stage, group, twins
    if packers := [each for each in flow.packers if not each.open and each.jars & flow.published_jars]:
        poms = {build.pom for each in packers if each.run for build in each.run.builds}
        deploys = (
            each
            for each in flow.publishers
            if each.run and poms.issuperset(build.pom for build in each.run.builds)
        )
        yield "packaged jars", packers, [(each, _binaries(flow, each)) for each in deploys]


def _twins_in_run(flow: Flow, stage: Stage, group: list[Shipment]) -> Iterator[tuple[Shipment, list[Upload]]]:
    def is_built(upload: Upload) -> bool:
        return stage == "release" or any(flow.can_meet(upload, each.effect) for each in group)

    for twin in flow.publishers:
        if _is_twin(twin, stage, group):
            yield twin, list(filter(is_built, _binaries(flow, twin)))
    # A jar that is too large for a Maven repository may be meant for the GitHub release alone.
    otherwise = {origin for each in flow.publishers if stage in each.stages for origin in each.origins}
    for packer in flow.packers if group[0].channel == "Maven" else ():
        yield packer, [each for each in _binaries(flow, packer) if is_built(each) and each not in otherwise]


def _twins_in(other: Flow, group: list[Shipment]) -> Iterator[tuple[Shipment, list[Upload]]]:
    """Another workflow's snapshots, if the release has only artifacts that they have too."""
    present = {origin.name for each in group for origin in each.origins}
    for twin in (each for each in other.publishers if _is_twin(each, "release", group)):
        names = {upload.name for upload in twin.origins}
        if present and present < names and not any(map(has_hole, names)):
            yield twin, _binaries(other, twin)


def _is_twin(shipment: Shipment, stage: Stage, group: list[Shipment]) -> bool:
    if shipment.channel != group[0].channel or stage in shipment.stages:
        return False
    # Unknown scripts may publish to unrelated places, unless they share files or their names pair them.
    shares = any(not each.origins.isdisjoint(shipment.origins) for each in group)
    return shipment.channel != "elsewhere" or shares


def _binaries(flow: Flow, shipment: Shipment) -> list[Upload]:
    """Those that it is meant to publish: a script that is given every artifact may pick among them."""
    meant = (
        each for each in shipment.parcels if not each.loose or (each.download and each.download.wanted != "*")
    )
    return [
        origin
        for origin in dict.fromkeys(each.origin for each in meant)
        if origin and origin in flow.binaries
    ]


def _finding(flow: Flow, upload: Upload, twin: Shipment, group: list[Shipment], title: str) -> Finding:
    shipment = max(group, key=lambda each: len(each.origins & twin.origins))
    cause, place, advice = explain_loss(flow, upload, shipment)
    theirs = next(parcel.download for parcel in twin.parcels if parcel.origin is upload)
    taken = (theirs.wanted.place if theirs else twin.effect.step.place).labelled(
        f"`{twin.job.id}` takes it here"
    )
    message = (
        f"`{upload.name}`, which `{upload.job.id}` builds, is wired into `{twin.job.id}`, "
        f"but not into the {title}: {cause}"
    )
    return Finding(RULE, message, (place, upload.name.place.labelled("built here"), taken), advice)
