"""How many binaries were followed to a registry, and where each of the others went out of sight."""

from collections.abc import Iterator
from typing import NamedTuple

from nativeship.check.wiring.heuristics.mentions import later_texts, mentions
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.core.findings import Place, counted, listing
from nativeship.formats.workflows.model import (
    PACKED_CHANNELS,
    ArtifactDownload,
    ArtifactUpload,
    Channel,
    Opaque,
    Step,
)


class BlindSpot(NamedTuple):
    """A step at which binaries went out of sight."""

    place: Place
    message: str


class Trail(NamedTuple):
    """The names of the artifacts of binaries, by what became of them.

    `reached` lists, for each channel, the artifacts that surely get there.
    """

    followed: list[str]
    lost: list[str]
    unpublished: list[str]
    reached: dict[Channel, list[str]]
    blind_spots: list[BlindSpot]

    @property
    def summary(self) -> str:
        total = len(self.followed) + len(self.lost) + len(self.unpublished)
        if not total:
            return "No artifact of binaries was seen, so none was followed."
        parts = [f"Followed {len(self.followed)} of {counted(total, 'artifact')} of binaries to a registry"]
        if len(self.reached) > 1:
            counts = (f"{len(names)} to {channel}" for channel, names in self.reached.items())
            parts[0] += f" ({', '.join(counts)})"
        parts += [f"{len(self.lost)} went out of sight"] if self.lost else []
        parts += [f"{len(self.unpublished)} reached no publishing step"] if self.unpublished else []
        return "; ".join(parts) + "."


def trail_of(trace: Trace) -> Trail:
    """Summarise a trace. Artifacts of one name count once, although several workflows may make them."""
    reached: dict[Channel, dict[str, None]] = {}
    doubtful: dict[tuple[Channel, str], tuple[Flow, ArtifactUpload, PublishingStep]] = {}
    for flow in trace.flows:
        for publisher in flow.publishers:
            channel = publisher.channel or ""
            sure = reached.setdefault(channel, {})
            for file in publisher.files:
                if not file.origin or file.origin not in flow.binaries:
                    continue
                if file.uncertain:
                    doubtful.setdefault((channel, file.origin.name), (flow, file.origin, publisher))
                else:
                    sure[file.origin.name] = None
    followed = dict.fromkeys(name for names in reached.values() for name in names)
    in_a_package = {name for channel in PACKED_CHANNELS for name in reached.get(channel, ())}
    lost: dict[str, Step] = {}
    for (channel, name), way in doubtful.items():
        # That a release's page has the file says nothing about the jar or the wheel.
        if name not in lost and name not in (in_a_package if channel in PACKED_CHANNELS else followed):
            lost[name] = _lost_at(*way)
    names = dict.fromkeys(upload.name for flow in trace.flows for upload in flow.binaries)
    by_step: dict[Place, list[str]] = {}
    for name, step in lost.items():
        by_step.setdefault(step.place, []).append(f"`{name}`")
    spots = [
        BlindSpot(place, f"lost sight of {listing(each, 4)} at this step") for place, each in by_step.items()
    ]
    spots += dict.fromkeys(spot for flow in trace.flows for spot in _unseen_sources(flow))
    return Trail(
        [name for name in followed if name not in lost],
        list(lost),
        [str(name) for name in names if name not in followed and name not in lost],
        {each: list(reached[each]) for each in sorted(reached) if reached[each] or each in PACKED_CHANNELS},
        sorted(spots),
    )


def _lost_at(flow: Flow, upload: ArtifactUpload, publisher: PublishingStep) -> Step:
    """A step after the last sure download that may move the files, preferably one that names the folder."""
    downloads = [
        download
        for download, uploads in flow.deliveries.items()
        if download.leg is publisher.effect.leg or download.job in publisher.job.upstream
        if any(
            file.origin is upload and not file.uncertain
            for each in uploads
            for file in flow.contents.get(each, ())
        )
    ]
    if not downloads:
        return publisher.effect.step
    download = max(downloads, key=lambda each: (each.leg is publisher.effect.leg, len(each.job.upstream)))
    naming = [
        step for step, text in later_texts(download) if mentions(text, *filter(None, download.folder[-2:]))
    ]
    if naming or download.leg is publisher.effect.leg:
        return [*naming, publisher.effect.step][0]
    return [download.step, *(step for step, _ in later_texts(download))][-1]


def _unseen_sources(flow: Flow) -> Iterator[BlindSpot]:
    """Steps that may give a publishing job files which no upload shows."""
    for publisher in flow.publishers:
        leg = publisher.effect.leg
        for step in (each for each in leg.all(Opaque) if each.may_download):
            yield BlindSpot(step.step.place, "cannot see what this step downloads")
        for download in leg.all(ArtifactDownload):
            if flow.artifacts_for(download) is None:
                yield BlindSpot(download.step.place, "cannot see the run that this step downloads from")
            elif not flow.deliveries[download] or not download.by_name:
                for job in (each for each in leg.job.upstream if each.may_upload_unseen):
                    if "uses" in job.table or not flow.deliveries[download]:
                        yield BlindSpot(job.place, f"cannot see what job `{job.id}` uploads")
        builds_its_own = publisher.open and not publisher.origins and len(leg.job.legs) > 1
        if builds_its_own and publisher.channel != "elsewhere":
            yield BlindSpot(
                publisher.effect.step.place, "cannot see what this job builds and publishes itself"
            )
