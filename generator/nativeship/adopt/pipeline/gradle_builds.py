"""The builds of a pipeline in which one run of Gradle compiles for all platforms."""

from collections.abc import Iterator

from nativeship.adopt.draft import Note
from nativeship.adopt.jvm.gradle_jars import GradleJars
from nativeship.adopt.jvm.spellings import Spellings
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.platform import named_platform
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.starter import Survey
from nativeship.adopt.variants import DraftVariant
from nativeship.core.findings import Place
from nativeship.facts.platforms import systems
from nativeship.formats import gradle
from nativeship.formats.workflows.model import GradleCommand


def add_gradle_builds(roles: Roles, survey: Survey) -> None:
    """If the workflow shows one build at most, and Gradle packs a folder for each of several platforms."""
    legs = [*roles.builds] or [each.effect.leg for each in roles.shipments if each.channel == "Maven"]
    if len(roles.uploads) > 1 or not legs or not legs[0].all(GradleCommand):
        return
    places = dict(_packed_platforms(survey))
    if len(places) < 2:
        return
    leg, uploads = legs[0], [each for its in roles.uploads.values() for each in its]
    found = survey.build or {}
    settings = {key: value for key, value in found.items() if key in ("system", "source", "command")}
    variants = (DraftVariant({"os": system, "arch": arch}, dict(settings)) for system, arch in places)
    builds = [Build(each, f"{leg.label}: {each.id}", leg.job.place, is_certain=False) for each in variants]
    roles.builds, roles.uploads = {leg: builds}, dict.fromkeys(builds, uploads)
    message = (
        "the targets are those that this code packs; nativeship builds them directly, so compare the options"
    )
    roles.notes.append(Note(message, next(iter(places.values()))))


def _packed_platforms(survey: Survey) -> Iterator[tuple[tuple[str, str], Place]]:
    """Those that a script spells out. What it asks of the machine that it runs on does not count."""
    root = survey.repository.root
    files = survey.repository.files_named(*gradle.SETTINGS_FILES, *gradle.BUILD_FILES)
    projects = [each for file in files[:1] for each in gradle.projects_of(root, file) if each.calls("into")]
    for system, arch in ((name, arch) for name, each in systems().items() for arch in each.ports):
        platform = Spellings(DraftVariant({"os": system, "arch": arch}, {}).axes)
        for packed in (each for project in projects for each in GradleJars(project, platform, {}).packed(())):
            named = named_platform(packed.folder or "")
            if (named.os, named.arch) == (system, arch):
                yield (system, arch), packed.place
