"""A job builds and uploads a binary that never reaches a step that publishes, although others like it do.

This is what a new platform looks like when only its build job was added, or when its artifact's name falls
outside the download's pattern. A project may leave out a platform on purpose, so it is an error only if
publishing waits for the build, and either loses a wheel, or takes libraries like it from other jobs and
nothing from that one. Artifacts named for tests, logs or symbols are left alone.
"""

from collections.abc import Iterator

from nativeship.check.wiring.heuristics.siblings import siblings_in
from nativeship.check.wiring.losses import explain_loss, proof_of_loss, unused_downloads
from nativeship.check.wiring.naming import (
    Kind,
    has_word,
    is_unusual_platform,
    kind_of,
    platform_of,
    traits_of,
)
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.formats.holes import has_hole, may_match
from nativeship.formats.paths import fixed_part
from nativeship.formats.workflows.model import (
    PACKED_CHANNELS,
    ArtifactDownload,
    ArtifactUpload,
    PackageCommand,
    PublishStep,
    Write,
)

RULE = "binary-not-published"

_CHANNEL_WORDING = {None: "a jar", "elsewhere": "users", "its registries": "users"}


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        publishers = flow.publishers or [each for each in flow.packers if each.origins]
        if not publishers or not all(each.traced for each in publishers):
            continue
        publishers = sorted(
            (each for each in publishers if each.origins or each.job.upstream), key=_main_release_first
        )
        shipped = _published_uploads(trace, flow, publishers)
        explained = {each for download in unused_downloads(trace, flow) for each in flow.origins_in(download)}
        for upload, kind in flow.binaries.items():
            if upload in explained or (kind == Kind.PACKAGE and not traits_of(upload.name).names_a_build):
                continue
            if upload in shipped:
                yield from _not_on_pypi(flow, upload)
            elif not _is_replaced(flow, upload, shipped):
                yield from _not_published(flow, upload, publishers)
        yield from _nothing_to_publish(flow)


def _published_uploads(trace: Trace, flow: Flow, publishers: list[PublishingStep]) -> set[ArtifactUpload]:
    shipped = trace.published.union(*(each.origins for each in publishers))
    if all(each.channel == "elsewhere" for each in publishers):
        # A called workflow may build more than this caller needs.
        steps = {each.step.place for each in trace.published}
        shipped |= {each for each in flow.binaries if each.job.caller and each.step.place in steps}
    return shipped


def _is_replaced(flow: Flow, upload: ArtifactUpload, shipped: set[ArtifactUpload]) -> bool:
    """Whether another job's upload of the same name, or a later upload of its paths, is published."""
    names = (each.name for each in shipped if each.job is not upload.job)
    if has_hole(upload.name) and any(may_match(upload.name, each) for each in names):
        return True
    later = (each for each in upload.later if isinstance(each, ArtifactUpload))
    return any(each.paths == upload.paths and each in flow.published for each in later)


def _main_release_first(publisher: PublishingStep) -> tuple[bool, bool]:
    return publisher.channel not in PACKED_CHANNELS, "release" not in publisher.stages


def _not_published(
    flow: Flow, upload: ArtifactUpload, publishers: list[PublishingStep]
) -> Iterator[Suspicion]:
    """Report an upload once, against the first step that should have published it."""
    is_tested = upload in flow.downloaded
    for publisher in publishers:
        if not publisher.waits_for(upload) and not flow.can_meet(upload, publisher.effect):
            continue
        siblings = siblings_in(publisher, upload, flow)
        if is_tested and _is_only_for_tests(upload, siblings, publisher, flow):
            return
        has_another_use = is_tested and not _lacks_the_sdist(upload, publisher)
        if siblings or (not has_another_use and _is_expected(flow, upload, publisher)):
            yield _suspicion(flow, upload, publisher, _proof(flow, upload, publisher))
            return
    if is_tested or _may_be_a_by_product(flow, upload):
        return
    for publisher in (each for each in publishers if not each.origins.isdisjoint(flow.binaries)):
        if _is_awaited_but_unused(upload, publisher) if upload.job.caller else publisher.waits_for(upload):
            yield _suspicion(flow, upload, publisher, None)
            return


def _proof(flow: Flow, upload: ArtifactUpload, publisher: PublishingStep) -> Proof | None:
    """A proof if the step waits for a build whose files it wants, and which have no other use."""
    takers = (download.job for download, uploads in flow.deliveries.items() if upload in uploads)
    has_no_other_use = all(job is publisher.job or has_word(job.id, "diagnostics") for job in takers)
    # Of a job's libraries, a project may well publish only some. A wheel is made for nothing else.
    is_for_pypi = publisher.channel == "PyPI" and _is_for_pypi(flow, upload)
    fits_in = not publisher.origins or (upload in flow.binaries and siblings_in(publisher, upload, flow))
    is_wanted = is_for_pypi or (fits_in and _is_awaited_but_unused(upload, publisher))
    return proof_of_loss(flow, upload, publisher) if has_no_other_use and is_wanted else None


def _is_for_pypi(flow: Flow, upload: ArtifactUpload) -> bool:
    """Whether it is a wheel for PyPI. Those for a GPU or an unusual platform go elsewhere on purpose."""
    is_special = traits_of(upload.name).backends - {"cpu"} or is_unusual_platform(upload.name)
    return flow.binaries.get(upload) == Kind.WHEEL and not is_special


def _lacks_the_sdist(upload: ArtifactUpload, publisher: PublishingStep) -> bool:
    """Whether the upload is an sdist, and the step has none. Wheel builds often download it too."""
    may_have_one = (
        publisher.open
        or publisher.effect.leg.all(Write)
        or any(has_word(each.name, "sdists") for each in publisher.origins)
    )
    return has_word(upload.name, "sdists") and not may_have_one


def _may_be_a_by_product(flow: Flow, upload: ArtifactUpload) -> bool:
    """Whether the upload comes from a test job, or is a package such as a jar that a deploy makes again."""
    return has_word(upload.job.id, "diagnostics") or flow.binaries[upload] == Kind.PACKAGE


def _is_only_for_tests(
    upload: ArtifactUpload, siblings: list[ArtifactUpload], publisher: PublishingStep, flow: Flow
) -> bool:
    """Whether the upload is a second build of a published platform, such as one without Metal."""
    platform = platform_of(upload)
    is_fetched = any(
        upload in flow.origins_in(download) for download in publisher.effect.leg.all(ArtifactDownload)
    )
    if not platform or is_fetched or flow.binaries[upload] != Kind.LIBRARY:
        return False
    backends = traits_of(upload.name).backends
    twins = (other for other in siblings if platform_of(other) == platform)
    return any(backends <= traits_of(other.name).backends | {"cpu", "metal"} for other in twins)


def _not_on_pypi(flow: Flow, upload: ArtifactUpload) -> Iterator[Suspicion]:
    """Report a wheel that is only published somewhere else, while its siblings go to PyPI too."""
    pypi = flow.publishers_to("PyPI")
    is_missed = _is_for_pypi(flow, upload) and not any(upload in each.origins for each in pypi)
    if is_missed and (publisher := next((each for each in pypi if siblings_in(each, upload, flow)), None)):
        yield _suspicion(flow, upload, publisher, _proof(flow, upload, publisher))


def _nothing_to_publish(flow: Flow) -> Iterator[Suspicion]:
    """Report a step that has no files to publish, and waits for a package that nobody downloads."""
    for publisher in filter(_finds_nothing, flow.publishers):
        for upload in flow.uploads:
            is_packed = flow.binaries.get(upload, Kind.PACKAGE) == Kind.PACKAGE and kind_of(upload)
            if is_packed and publisher.waits_for(upload) and upload not in flow.downloaded:
                yield _suspicion(flow, upload, publisher, _proof(flow, upload, publisher))


def _finds_nothing(publisher: PublishingStep) -> bool:
    """Whether the step publishes files by a pattern, in a job that neither gets nor makes any."""
    if publisher.files or not isinstance(publisher.effect, PublishStep):
        return False
    if publisher.channel == "its registries":
        return not publisher.effect.leg.all(PackageCommand)
    return not publisher.open and any(fixed_part(path) != path for path in publisher.effect.paths or ())


def _is_awaited_but_unused(upload: ArtifactUpload, publisher: PublishingStep) -> bool:
    """Whether the step waits for the upload's job or called workflow, and takes nothing from it."""
    awaited = next((job for job in upload.job.callers if job not in publisher.job.callers), upload.job)
    return publisher.waits_for(upload) and not any(awaited in each.job.callers for each in publisher.origins)


def _is_expected(flow: Flow, upload: ArtifactUpload, publisher: PublishingStep) -> bool:
    """Whether the step waits for the job and has no other binary to publish, or none from that job."""
    is_wheel = flow.binaries[upload] == Kind.WHEEL
    suits = publisher.channel not in ("Maven", None) if is_wheel else publisher.channel != "PyPI"
    if not suits or not publisher.waits_for(upload) or _may_be_a_by_product(flow, upload):
        return False
    if publisher.origins.isdisjoint(flow.binaries):
        return not publisher.open and (publisher.channel in PACKED_CHANNELS or _finds_nothing(publisher))
    if is_wheel:
        return publisher.channel == "PyPI" and not any(
            origin.job is upload.job for origin in publisher.origins
        )
    return _is_awaited_but_unused(upload, publisher) and traits_of(upload.name).names_a_build


def _suspicion(
    flow: Flow, upload: ArtifactUpload, publisher: PublishingStep, proof: Proof | None
) -> Suspicion:
    cause, place, advice = explain_loss(flow, upload, publisher)
    where = _CHANNEL_WORDING.get(publisher.channel, publisher.channel)
    message = f"`{upload.name}`, which `{upload.job.id}` builds, never reaches {where}: {cause}"
    return Suspicion(message, (place, upload.name.place.labelled("built here")), advice, proof)
