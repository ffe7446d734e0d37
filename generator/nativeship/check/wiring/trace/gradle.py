"""Which downloads a Gradle build packs: those in its usual folders, and those that its build files name."""

from functools import cache

from nativeship.check.wiring.trace.files import RunnerFiles, TrackedFile
from nativeship.facts.wiring import listed
from nativeship.formats.paths import ANYTHING, Glob, fixed_part, glob_of, is_file, relative_to
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import GradleCommand

GRADLE_BUILD_FILES = ("build.gradle", "build.gradle.kts")
JVM_BUILD_FILES = (*GRADLE_BUILD_FILES, "pom.xml")


def resource_folder(path: Glob) -> Glob | None:
    """The folder such as `lib/src/main/resources` that holds the path.

    https://docs.gradle.org/current/userguide/java_plugin.html#sec:java_project_layout
    """
    for index, part in enumerate(path):
        if part in listed("words", "packed-folders") and path[max(index - 2, 0)] == "src" and index >= 2:
            return None if "test" in path[index - 1].lower() else path[: index + 1]
    return None


def is_module(folder: Glob, sources: Sources) -> bool:
    """Whether the repository has the folder. Any counts if there are only workflows and no build file."""
    return bool(sources.locate(folder)) or not any(sources.texts("build"))


def packed_by_gradle(command: GradleCommand, workspace: RunnerFiles, sources: Sources) -> list[TrackedFile]:
    downloads, packed = [], []
    for file in (each for each in workspace.files if each.download and not each.anywhere):
        usual = resource_folder(file.path)
        if usual and is_module(command.leg.in_repository(usual[:-3]), sources):
            packed.append(_in_build_of(usual[:-3], file, file.path[len(usual) :]))
        else:
            downloads.append(file)
    for module, path, is_source_folder in inputs_of(command, sources) if downloads else []:
        # Of a download far above the path, nothing shows that it has such files.
        near = RunnerFiles()
        near.add(
            each for each in downloads if len(fixed_part(each.path)) >= len(fixed_part(path)) - is_file(path)
        )
        for file, depth in near.take(path):
            # A copy may put its files anywhere in the jar.
            packed.append(_in_build_of(module, file, file.path[depth:] if is_source_folder else (ANYTHING,)))
    return packed


def _in_build_of(module: Glob, file: TrackedFile, inside: Glob) -> TrackedFile:
    return file._replace(path=(*module, "build", ANYTHING), inside=inside or file.path[-1:])


def inputs_of(command: GradleCommand, sources: Sources) -> list[tuple[Glob, Glob, bool]]:
    """The paths that a build's files name, each as (project, path, whether it is a source folder)."""
    return _named_inputs(command.folder, command.leg.checkout, tuple(command.properties.items()), sources)


@cache
def _named_inputs(
    folder: Glob, checkout: Glob, properties: tuple[tuple[str, str], ...], sources: Sources
) -> list[tuple[Glob, Glob, bool]]:
    from nativeship.check.wiring.trace.gradle_inputs import BuildFile

    inputs: list[tuple[Glob, Glob, bool]] = []
    modules = modules_of(folder, checkout, sources)
    for module in modules:
        if file := next(filter(None, (sources.file((*module, name)) for name in GRADLE_BUILD_FILES)), None):
            build_file = BuildFile(
                sources.text(file), checkout + module, checkout + modules[0], dict(properties)
            )
            inputs += ((checkout + module, *each) for each in build_file.inputs())
    return inputs


@cache
def modules_of(folder: Glob, checkout: Glob, sources: Sources) -> list[Glob]:
    """The projects that Gradle builds from a folder, as folders of the repository, the root first."""
    from nativeship.formats.gradle import projects_of

    start = relative_to(checkout, folder)
    projects = projects_of(sources.root, "/".join((*start, "build.gradle"))) if sources.locate(start) else ()
    return [glob_of(str(each.folder)) for each in projects]
