"""The builds that a workflow does not show, because one run of Gradle makes them or they are committed."""

import posixpath
from collections.abc import Iterator

from nativeship.adopt.draft import Note
from nativeship.adopt.jvm.android import AndroidBuild
from nativeship.adopt.jvm.gradle_jars import GradleJars
from nativeship.adopt.jvm.gradle_modules import published_projects
from nativeship.adopt.jvm.spellings import Spellings
from nativeship.adopt.pipeline.folders import committed_libraries
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.platform import named_platform, platform_axes, runner_platform
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.pipeline.tools import tool_runs
from nativeship.adopt.starter import Survey
from nativeship.adopt.variants import DraftVariant
from nativeship.core.findings import Place
from nativeship.facts.load import load
from nativeship.facts.platforms import architectures, systems
from nativeship.formats import gradle


def add_unseen_builds(roles: Roles, survey: Survey) -> None:
    _add_for_a_jar(roles, survey)
    _add_of_the_publisher(roles, survey)
    _add_for_aars(roles, survey)


def _add_for_aars(roles: Roles, survey: Survey) -> None:
    """Unless a job compiles for Android by itself. One that only runs Gradle is no build of its own."""
    legs = [leg for leg, builds in roles.builds.items() if any("api" in each.variant.axes for each in builds)]
    rows = [roles.rows[leg] for leg in legs]
    if any(tool_runs(row) or not any(call.runs("gradle", "gradlew") for call in row.calls) for row in rows):
        return
    publishes = any(each.channel == "Maven" and not each.run for each in roles.shipments)
    if (legs or publishes) and (found := list(_for_aars(roles, survey))):
        replaced = {build for leg in legs for build in roles.builds.pop(leg)}
        places = {step.place for leg in legs for step in leg.steps}
        roles.notes[:] = [each for each in roles.notes if each.place not in places]
        kept = {build: uploads for build, uploads in roles.uploads.items() if build not in replaced}
        roles.uploads = kept | {each: [] for each in found}


def _add_of_the_publisher(roles: Roles, survey: Survey) -> None:
    """The job that deploys may let Maven compile for its own platform, and download the others."""
    for step in (each for each in roles.shipments if each.run and each.effect.leg not in roles.builds):
        leg, (system, arch) = step.effect.leg, runner_platform(step.effect.leg.runner)
        builds = [each for each in roles.uploads if not each.makes_wheels]
        has_it = any(
            (each.variant.axes["os"], each.variant.axes["arch"]) == (system, arch) for each in builds
        )
        executions = (each for module in (step.run.builds if step.run else ()) for each in module.executions)
        plugins = [e for e in executions if e.goals and e.plugin in load("importing")["compiling-plugins"]]
        if builds and plugins and not has_it:
            shared = ("system", "source", "libraries", "features")
            settings = {key: value for key, value in builds[0].variant.settings.items() if key in shared}
            variant = DraftVariant({"os": system, "arch": arch}, settings)
            build = Build(variant, leg.label, leg.job.place, is_certain=False, by_publisher=True)
            roles.uploads = {**roles.uploads, build: []}
            message = f"this plugin compiles `{variant.id}` in `{leg.job.id}`: compare the options and tools"
            roles.notes.append(Note(message, plugins[0].place))


def _for_aars(roles: Roles, survey: Survey) -> Iterator[Build]:
    """The builds that Gradle makes as it publishes an Android library."""
    repository = survey.repository
    for file in repository.files_named(*gradle.SETTINGS_FILES):
        for project in (each for each in published_projects(repository, file) if each.is_android):
            for variant in AndroidBuild(project, roles.notes).variants():
                job = f"{project.name} ({architectures()[variant.axes['arch']].abi})"
                yield Build(variant, job, Place(project.file), by_publisher=True, module=str(project.folder))


def _add_for_a_jar(roles: Roles, survey: Survey) -> None:
    """If the workflow shows one build at most, and the jar has a path for each of several platforms."""
    legs = [*roles.builds] or [each.effect.leg for each in roles.shipments if each.channel == "Maven"]
    if len(roles.uploads) > 1 or not legs:
        return
    paths = dict(_packed_by_gradle(survey)) or dict(_committed(survey))
    found = {
        key: value for key, value in (survey.build or {}).items() if key in ("system", "source", "command")
    }
    variants = {path: DraftVariant(platform_axes([path], ""), dict(found)) for path in paths}
    by_id = {variant.id: path for path, variant in variants.items()}
    if len(by_id) < 2:
        return
    leg, uploads, builds = legs[0], [each for its in roles.uploads.values() for each in its], []
    for path, variant in ((each, variants[each]) for each in by_id.values()):
        builds.append(build := Build(variant, f"{leg.label}: {path}", leg.job.place, is_certain=False))
        build.left_out = variant.why_unsupported
    roles.builds, roles.uploads = {leg: builds}, dict.fromkeys(builds, uploads)
    message = "the targets follow the jar's folders, such as this one: check how nativeship builds each"
    roles.notes.append(Note(message, next(iter(paths.values()))))


def _packed_by_gradle(survey: Survey) -> Iterator[tuple[str, Place]]:
    """The folders that a script spells out. What it asks of the machine that it runs on does not count."""
    root = survey.repository.root
    files = survey.repository.files_named(*gradle.SETTINGS_FILES, *gradle.BUILD_FILES)
    projects = [each for file in files[:1] for each in gradle.projects_of(root, file) if each.calls("into")]
    for system, arch in ((name, arch) for name, each in systems().items() for arch in each.ports):
        platform = Spellings(DraftVariant({"os": system, "arch": arch}, {}).axes)
        for packed in (each for project in projects for each in GradleJars(project, platform, {}).packed(())):
            named = named_platform(packed.folder or "")
            if packed.folder and (named.os, named.arch) == (system, arch):
                yield packed.folder, packed.place


def _committed(survey: Survey) -> Iterator[tuple[str, Place]]:
    """Each library's folder, or its whole path if only that names a platform."""
    for file, path in committed_libraries(survey.repository).items():
        for named in [each for each in (posixpath.dirname(path), path) if named_platform(each).os][:1]:
            yield named, Place(file)
