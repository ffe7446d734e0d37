"""Guess which uploads are builds of one thing for different platforms, and so belong in one release."""

from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.core.findings import nearest
from nativeship.facts.libraries import split_library_name
from nativeship.formats.paths import shown
from nativeship.formats.workflows.model import ArtifactUpload


def siblings_in(publisher: PublishingStep, upload: ArtifactUpload, flow: Flow) -> list[ArtifactUpload]:
    """The siblings of an upload that the step publishes."""
    return [other for other in publisher.origins if are_siblings(upload, other, publisher, flow)]


def are_siblings(
    upload: ArtifactUpload, other: ArtifactUpload, publisher: PublishingStep, flow: Flow
) -> bool:
    if flow.binaries.get(other) != flow.binaries[upload]:
        return False
    if upload.step.place == other.step.place or traits_of(upload.name).rest == traits_of(other.name).rest:
        return True
    is_forgotten = upload not in flow.downloaded and flow.has_libraries(upload)
    is_a_copy = (
        is_forgotten and upload.job is not other.job and _neutral_paths(upload) == _neutral_paths(other)
    )
    signs = [
        publisher.waits_for(upload),
        upload.paths == other.paths,
        upload.job is not other.job and traits_of(upload.job.id).rest == traits_of(other.job.id).rest,
        bool(nearest(upload.name, [other.name], 0.85)),
    ]
    return (is_a_copy or sum(signs) >= 2) and not has_word(upload.job.id, "diagnostics")


def _neutral_paths(upload: ArtifactUpload) -> set[str]:
    """The upload's paths, without the prefix and extension that each system adds to a library's name."""
    stems = ((path[:-1], split_library_name(shown(path[-1:]).rstrip(".*"))[0]) for path in upload.paths)
    return {shown((*folder, stem.removeprefix("lib"))) for folder, stem in stems}
