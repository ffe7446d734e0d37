"""A job that packs or publishes downloads binaries, and then nothing reads the folder that they are in.

The usual causes are a misspelt `path`, a Maven profile that is missing from `-P`, a `cp` that names another
folder, a checkout or `mvn clean` after the download, and wheels that lie in a folder each because
`merge-multiple` is off.

Download them to where the packaging step looks.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow
from nativeship.check.wiring.model import Download, Effect, Maven, Opaque, Publish, Remove, Upload
from nativeship.check.wiring.naming import has_word, kind_of
from nativeship.check.wiring.paths import covers, shown
from nativeship.core.findings import Finding, listing

RULE = "download-unused"


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        for download, consumer in unused_downloads(chain, flow).items():
            names = listing(dict.fromkeys(f"`{upload.name}`" for upload in flow.deliveries[download]))
            yield Finding(
                RULE,
                f"job `{download.leg.label}` downloads {names} to {shown(download.folder)}, "
                "where nothing packs or publishes it",
                (
                    download.folder_at.labelled("downloaded here"),
                    consumer.step.place.labelled("not read here"),
                ),
                _advice(flow, download, consumer),
            )


def unused_downloads(chain: Chain, flow: Flow) -> dict[Download, Effect]:
    """Each with the step that should have taken its files."""
    onward = {
        upload: taken
        for upload, taken in flow.uploaded.items()
        if kind_of(upload) or upload in chain.published
    }
    consumers: list[Effect] = [each.effect for each in flow.shipments if each.channel]
    consumers += [
        each for each in onward if each in chain.downloaded or any(parcel.jar for parcel in onward[each])
    ]
    packers = [
        each.effect
        for each in flow.shipments
        if any(consumer.leg is each.effect.leg for consumer in consumers)
    ]
    by_leg = {consumer.leg: consumer for consumer in reversed(packers + consumers)}
    parcels = [*(each.parcels for each in flow.shipments), *flow.uploaded.values()]
    used = {parcel.download for each in parcels for parcel in each}
    return {
        download: by_leg[download.leg]
        for download, uploads in flow.deliveries.items()
        if download.leg in by_leg
        and download not in used
        and any(kind_of(upload) or upload in chain.published for upload in uploads)
        and not _has_another_use(download)
    }


def _has_another_use(download: Download) -> bool:
    later = download.leg.effects[download.leg.effects.index(download) :]
    folder = shown(download.folder)
    for_maven = download.folder and any(
        folder in word for each in later if isinstance(each, Maven) for word in each.arguments
    )
    return (
        bool(for_maven) or has_word(folder, "diagnostics") or any(isinstance(each, Opaque) for each in later)
    )


def _advice(flow: Flow, download: Download, consumer: Effect) -> str:
    later = download.leg.effects[download.leg.effects.index(download) :]
    if any(isinstance(each, Remove) and not each.path for each in later):
        return "move the download after actions/checkout, which empties the workspace"
    if (
        isinstance(consumer, Publish)
        and consumer.paths
        and not download.merged
        and covers(consumer.paths[0][:-1], download.folder)
    ):
        return "add `merge-multiple: true`; without it each artifact gets a folder of its own"
    if isinstance(consumer, Publish | Upload):
        return f"download it to where that step looks: {listing(map(shown, consumer.paths or ()))}"
    builds = [build for run in flow.runs if run.effect is consumer for build in run.builds]
    if any(covers(build.target, download.folder) for build in builds) and "clean" in getattr(
        consumer, "arguments", ()
    ):
        return "`mvn clean` removes that folder; download to one outside it"
    folders = dict.fromkeys(
        shown(resource.reading.folder) for build in builds for resource in build.resources()
    )
    return f"add the profile that reads it to `-P`, or use a folder that this run reads, such as {listing(folders, 4)}"
