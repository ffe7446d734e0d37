"""A binary is wired into packaging or snapshots, but not into the release, or into the release but not into snapshots.

Snapshot and release jobs are copies of each other, and the release runs least. A platform that was added to one
copy passes every pull request and every snapshot, and is missed on the day of the release.

Give the job the same download, `needs` entry and profile as its twin. Jobs that each publish their own part of
one release are fine.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow, Shipment, Stage
from nativeship.check.wiring.holes import has_hole
from nativeship.check.wiring.model import Upload
from nativeship.check.wiring.paths import shown
from nativeship.check.wiring.rules.binary_not_published import download_of, how_to_fetch
from nativeship.check.wiring.rules.download_unused import unused_downloads
from nativeship.core.findings import Finding

RULE = "release-incomplete"


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        groups: dict[tuple[str, Stage], list[Shipment]] = {}
        for shipment in flow.shipments:
            for stage in shipment.stages if shipment.channel else ():
                groups.setdefault((shipment.channel or "", stage), []).append(shipment)
        explained = {
            (each.job, parcel.origin)
            for each in (unused_downloads(chain, flow) if groups else ())
            for parcel in flow.landed[each]
        }
        for (_, stage), group in groups.items():
            builds_its_own = all(each.open and not each.origins for each in group)
            if all(each.traced for each in group) and not builds_its_own:
                for upload, twin in _missing(chain, flow, stage, group).items():
                    if not any((each.effect.job, upload) in explained for each in group):
                        yield _finding(flow, upload, twin, group, stage)
        yield from _thinner_jars(chain, flow)


def _binaries(flow: Flow, shipment: Shipment) -> list[Upload]:
    """Those that it is meant to publish: a job that takes all artifacts through a script may pick among them."""
    meant = (
        parcel
        for parcel in shipment.parcels
        if not parcel.loose or (parcel.download and parcel.download.wanted != "*")
    )
    origins = dict.fromkeys(parcel.origin for parcel in meant)
    return [
        each
        for each in origins
        if each and (each in flow.binaries or (shipment.run and not flow.uploaded.get(each)))
    ]


def _missing(chain: Chain, flow: Flow, stage: Stage, group: list[Shipment]) -> dict[Upload, Shipment]:
    """What the group's twins publish and it does not, each with the twin."""
    channel = group[0].channel
    present = {origin.name for each in group for origin in each.origins}
    otherwise = {
        origin for each in flow.shipments if each.channel and stage in each.stages for origin in each.origins
    }
    missing = {}
    for other in chain.flows if stage == "release" else [flow]:
        for twin in other.shipments:
            is_packaging = (
                not twin.channel and channel == "Maven" and other is flow and _uploads_jars(flow, twin)
            )
            if not is_packaging and (
                twin.channel != channel or stage in twin.stages or channel == "elsewhere"
            ):
                continue
            binaries = _binaries(other, twin)
            names = {each.name for each in binaries}
            if other is not flow and not (present and present < names and not any(map(has_hole, names))):
                continue
            for upload in binaries:
                is_built = stage == "release" or any(flow.can_meet(upload, each.effect) for each in group)
                if upload.name not in present and is_built and not (is_packaging and upload in otherwise):
                    missing[upload] = twin
    return missing


def _uploads_jars(flow: Flow, shipment: Shipment) -> bool:
    return any(
        parcel.jar
        for upload, taken in flow.uploaded.items()
        if upload.leg is shipment.effect.leg
        for parcel in taken
    )


def _thinner_jars(chain: Chain, flow: Flow) -> Iterator[Finding]:
    """Jars that a packaging job makes, and that are published too, must hold what the deployed ones hold."""
    published = {parcel.jar for each in flow.shipments if each.channel for parcel in each.parcels}
    deploys = [each for each in flow.shipments if each.channel and each.run]
    packers = [
        each
        for each in flow.shipments
        if not each.channel
        and each.traced
        and not each.open
        and any(parcel.jar in published for parcel in each.parcels)
    ]
    present = {origin for each in packers for origin in each.origins}
    explained = {
        parcel.origin
        for each in (unused_downloads(chain, flow) if packers else ())
        for parcel in flow.landed[each]
    }
    for twin in deploys[-1:] if packers else ():
        for upload in _binaries(flow, twin):
            if upload not in present and upload not in explained and not twin.run.line.deployed_files:
                yield _finding(flow, upload, twin, packers, "packaging")


def _finding(flow: Flow, upload: Upload, twin: Shipment, group: list[Shipment], stage: str) -> Finding:
    shipment = max(group, key=lambda each: len(each.origins & twin.origins))
    job = shipment.effect.job
    theirs = next(parcel.download for parcel in twin.parcels if parcel.origin is upload)
    start = f"`{upload.name}`, which `{upload.job.id}` builds, is wired into `{twin.effect.job.id}`, but not into the {stage}"
    others = [
        upload.name.place.labelled("built here"),
        (theirs.wanted.place if theirs else twin.effect.step.place).labelled(
            f"`{twin.effect.job.id}` takes it here"
        ),
    ]
    if download := download_of(flow, upload, shipment):
        message = f"{start}: `{job.id}` downloads it to {shown(download.folder)} and leaves it there"
        places = (download.folder_at.labelled("downloaded here, and never packed"), *others)
        return Finding(RULE, message, places, f"pack `{upload.name}` as `{twin.effect.job.id}` does")
    if upload in flow.contents and not flow.can_meet(upload, shipment.effect):
        message = f"{start}: it is not uploaded when `{job.id}` runs"
        return Finding(RULE, message, tuple(others), f"build and upload `{upload.name}` for the {stage} too")
    places = (job.place.labelled("never downloaded here"), *others)
    return Finding(RULE, f"{start}: `{job.id}` does not download it", places, how_to_fetch(upload, shipment))
