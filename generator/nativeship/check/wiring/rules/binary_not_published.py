"""A job builds and uploads a binary that never reaches a step that publishes, although others like it do.

This is what a new platform looks like when only its build job was added, or when its artifact's name falls outside
the download's pattern. It is a warning if the artifact is unlike the published ones, but publishing waits for its
job and nobody downloads it.

Download the artifact in the job that packs or publishes, and add its job to `needs`. Artifacts named for tests,
logs or symbols are left alone.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow, Shipment
from nativeship.check.wiring.model import Download, Upload
from nativeship.check.wiring.naming import has_word, platform_of, traits_of
from nativeship.check.wiring.paths import shown
from nativeship.check.wiring.rules.download_unused import unused_downloads
from nativeship.core.findings import Finding, Severity, nearest

RULE = "binary-not-published"


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        shipments = [each for each in flow.shipments if each.channel] or [
            each for each in flow.shipments if each.origins and _uploads_jars(flow, each)
        ]
        shipments.sort(key=lambda each: ("release" not in each.stages, each.channel not in ("Maven", "PyPI")))
        if not shipments or not all(each.traced for each in shipments):
            continue
        explained = {
            parcel.origin for download in unused_downloads(chain, flow) for parcel in flow.landed[download]
        }
        shipped = chain.published.union(*(each.origins for each in shipments))
        on_pypi = {origin for each in shipments if each.channel == "PyPI" for origin in each.origins}
        for upload, kind in flow.binaries.items():
            if upload in explained or kind == "package":
                continue
            if upload not in shipped:
                yield from _unshipped(chain, flow, upload, shipments)
            elif kind == "wheel" and upload not in on_pypi and _pypi_would_take(upload):
                for shipment in [
                    each
                    for each in shipments
                    if each.channel == "PyPI"
                    and any(_alike(flow, upload, other, each) for other in each.origins)
                ][:1]:
                    yield _finding(flow, upload, shipment, "error")


def _uploads_jars(flow: Flow, shipment: Shipment) -> bool:
    return any(
        parcel.jar
        for upload, taken in flow.uploaded.items()
        if upload.leg is shipment.effect.leg
        for parcel in taken
    )


def _pypi_would_take(upload: Upload) -> bool:
    """Wheels for a GPU, or for a platform that PyPI refuses, are often published elsewhere on purpose."""
    traits = traits_of(upload.name)
    return (
        traits.backends <= {"cpu"}
        and not has_word(upload.name, "systems")
        and not has_word(upload.name, "architectures")
    )


def _unshipped(chain: Chain, flow: Flow, upload: Upload, shipments: list[Shipment]) -> Iterator[Finding]:
    """At most one finding, against the first step that should have published it."""
    is_tested = upload in chain.downloaded
    for shipment in shipments:
        if not flow.can_meet(upload, shipment.effect) and upload.job not in shipment.effect.job.upstream:
            continue
        siblings = [other for other in shipment.origins if _alike(flow, upload, other, shipment)]
        if (
            is_tested
            and any(platform_of(other) == platform_of(upload) for other in siblings)
            and not traits_of(upload.name).backends - {"metal"}
        ):
            return
        if siblings or (not is_tested and _is_expected(flow, upload, shipment)):
            yield _finding(flow, upload, shipment, "error")
            return
    waiting = [each for each in shipments if upload.job in each.effect.job.upstream and each.origins]
    if waiting and not is_tested and not has_word(upload.job.id, "diagnostics"):
        yield _finding(flow, upload, waiting[0], "warning")


def _alike(flow: Flow, upload: Upload, other: Upload, shipment: Shipment) -> bool:
    if flow.binaries.get(other) != flow.binaries[upload]:
        return False
    if upload.step.place == other.step.place or traits_of(upload.name).rest == traits_of(other.name).rest:
        return True
    if has_word(upload.job.id, "diagnostics"):
        return False
    is_awaited = upload.job in shipment.effect.job.upstream
    same_job = traits_of(upload.job.id).rest == traits_of(other.job.id).rest and upload.job is not other.job
    same_path = upload.paths == other.paths
    return (same_job and (is_awaited or same_path)) or (
        is_awaited and (same_path or bool(nearest(upload.name, [other.name], 0.85)))
    )


def _is_expected(flow: Flow, upload: Upload, shipment: Shipment) -> bool:
    """Whether a step has nothing else to publish, or names the job in `needs` for no other visible reason."""
    job, kind = shipment.effect.job, flow.binaries[upload]
    if upload.job not in job.upstream or has_word(upload.job.id, "diagnostics"):
        return False
    suits = shipment.channel == "PyPI" if kind == "wheel" else shipment.channel != "PyPI"
    if not any(origin in flow.binaries for origin in shipment.origins):
        return suits and not shipment.open
    is_idle = not any(origin.job is upload.job for origin in shipment.origins)
    return suits and is_idle and (kind == "wheel" or traits_of(upload.name).names_a_build)


def _finding(flow: Flow, upload: Upload, shipment: Shipment, severity: Severity) -> Finding:
    job = shipment.effect.job
    built = upload.name.place.labelled("built here")
    start = f"`{upload.name}`, which `{upload.leg.label}` builds, never reaches {shipment.channel or 'a jar'}"
    if download := download_of(flow, upload, shipment):
        places = (
            download.folder_at.labelled("downloaded here"),
            built,
            shipment.effect.step.place.labelled("not read here"),
        )
        message = f"{start}: `{job.id}` downloads it to {shown(download.folder)} and leaves it there"
        return Finding(RULE, message, places, f"copy `{upload.name}` to a folder that is packed", severity)
    gatherer = next(
        (
            each
            for each, uploads in flow.deliveries.items()
            if not shipment.origins.isdisjoint(uploads)
            and (each.job is job or each.job in job.upstream)
            and not each.by_name
        ),
        None,
    )
    there = gatherer.wanted.place if gatherer and gatherer.job is job else job.place
    message = f"{start}: job `{job.id}` does not download it"
    return Finding(
        RULE,
        message,
        (built, there.labelled("never downloaded here")),
        how_to_fetch(upload, shipment),
        severity,
    )


def download_of(flow: Flow, upload: Upload, shipment: Shipment) -> Download | None:
    downloads = (effect for effect in shipment.effect.leg.effects if isinstance(effect, Download))
    return next((each for each in downloads if upload in flow.deliveries[each]), None)


def how_to_fetch(upload: Upload, shipment: Shipment) -> str:
    job = shipment.effect.job
    waiting = "" if upload.job in job.upstream else f", and add `{upload.job.id}` to its `needs`"
    return f"download `{upload.name}` in `{job.id}`, or in the job that packs for it{waiting}"
