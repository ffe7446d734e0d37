"""A Maven profile, or a jar with a classifier, reads a folder that nothing fills.

Maven skips a missing folder with one line of log, and publishes a jar with no native library in it. A folder counts
as filled if a download or a `cp` puts files there, or the repository has some. It is a warning if a script that
the analysis cannot follow might fill it, although the job's other folders are filled by plain downloads.

Download the binaries to that folder before Maven runs, or correct the folder in the POM.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import EmptyFolder, Flow
from nativeship.check.wiring.model import Download, Package, Upload
from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.check.wiring.paths import covers, is_known, shown
from nativeship.core.findings import Finding, Severity, nearest

RULE = "empty-folder"


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        for empty in flow.empty_folders:
            if (
                _is_for_natives(empty, flow)
                and _is_kept(empty, flow)
                and (severity := _severity(empty, flow))
            ):
                yield _finding(empty, flow, severity)


def _is_for_natives(empty: EmptyFolder, flow: Flow) -> bool:
    reading, classifier = empty.gap
    text = f"{classifier} {reading.profile.id if reading.profile else ''} {shown(reading.folder)}"
    is_named = traits_of(text).names_a_build or has_word(text, "libraries")
    is_filled_elsewhere = any(covers(reading.folder, download.folder) for download in flow.deliveries)
    return is_known(reading.folder) and (is_named or is_filled_elsewhere or isinstance(empty.effect, Package))


def _is_kept(empty: EmptyFolder, flow: Flow) -> bool:
    """A run that only tests the POM may go without binaries."""
    effects = empty.effect.leg.effects
    deploys = any(each.channel for each in flow.shipments if each.effect.leg is empty.effect.leg)
    uploads_jars = any(
        parcel.jar for each in effects if isinstance(each, Upload) for parcel in flow.uploaded[each]
    )
    is_asked_for = empty.gap.reading.profile or any(isinstance(each, Download) for each in effects)
    return deploys or (uploads_jars and bool(is_asked_for)) or isinstance(empty.effect, Package)


def _severity(empty: EmptyFolder, flow: Flow) -> Severity | None:
    if not empty.opaque_steps:
        return "error"
    packed = (parcel for each in flow.shipments if each.effect is empty.effect for parcel in each.parcels)
    is_mentioned = any(
        empty.gap.reading.folder[-1:][0] in step.text
        for step in empty.opaque_steps
        if empty.gap.reading.folder
    )
    return (
        "warning"
        if not is_mentioned and any(parcel.origin and not parcel.loose for parcel in packed)
        else None
    )


def _finding(empty: EmptyFolder, flow: Flow, severity: Severity) -> Finding:
    (reading, classifier), job = empty.gap, empty.effect.job
    folder = shown(reading.folder) + "".join(
        f"/{shown(glob)}" for glob in reading.includes[:1] if not glob[:1] == ("**",)
    )
    owners = [
        f"the profile `{reading.profile.id}`" if reading.profile else "",
        f"the classifier `{classifier}`" if classifier else "",
    ]
    owner = " for ".join(filter(None, owners)) or "the main package"
    downloads = {
        shown(each.folder[: len(reading.folder)]): each
        for each in flow.deliveries
        if each.leg is empty.effect.leg
    }
    close = nearest(shown(reading.folder), set(downloads) - {shown(reading.folder)}, 0.92)
    places = [
        reading.place.labelled("read here"),
        empty.effect.step.place.labelled("nothing has filled it by here"),
    ]
    places += [downloads[close].folder_at.labelled("the nearest download")] if close else []
    message = f"{owner} reads {folder}, which nothing fills in job `{job.id}`"
    return Finding(
        RULE,
        message,
        tuple(places),
        f"build those binaries, and download them to {folder} in `{job.id}`",
        severity,
    )
