"""Simulate one module's build: which files end up in which jar, and which folders are empty."""

from collections.abc import Iterator
from typing import NamedTuple

from nativeship.check.wiring.naming import traits_of
from nativeship.check.wiring.trace.files import RunnerFiles, TrackedFile
from nativeship.formats.maven.build import FileSet, ModuleBuild, ModuleJar
from nativeship.formats.paths import ANYTHING, Glob, covers, fixed_part, relative_to, select
from nativeship.formats.sources import Sources


class Gap(NamedTuple):
    """A folder that holds nothing when Maven reads it for a profile or a classifier."""

    reading: FileSet
    classifier: str


def pack(
    build: ModuleBuild, workspace: RunnerFiles, sources: Sources, checkout: Glob
) -> tuple[list[TrackedFile], list[Gap]]:
    """One tracked file for each jar and for each download in it, and the folders that are empty."""
    folders, gaps = RunnerFiles(), []
    folders.add(workspace.files)
    jars, resources = build.jars, build.resources
    own_folders = [jar for jar in jars if jar.classifier and jar.reading.folder != build.classes]

    def read(reading: FileSet) -> list[TrackedFile]:
        folders.add(_checked_in(reading.folder, sources, checkout))
        return list(_files_in(folders, reading))

    for reading, target in resources:
        found = read(reading)
        folders.add([file.at(target + file.path) for file in found])
        if not _is_empty(found) or reading.folder == build.classes:
            continue
        classifier = next((jar.classifier for jar in own_folders if covers(jar.reading.folder, target)), "")
        if reading.profile or classifier:
            gaps.append(Gap(reading, classifier))
    packed, sources_are_empty = [], bool(gaps)
    for jar in jars:
        found = read(jar.reading)
        packed += [TrackedFile(jar.file, jar=jar), *(_in_jar(file, jar) for file in found if file.download)]
        if _is_empty(found) and jar.classifier and not _is_made_by_a_plugin(jar, build):
            is_fed = any(select(jar.reading.folder, (*target, ANYTHING)) for _, target in resources)
            if not is_fed or (jar.reading.includes and not sources_are_empty):
                gaps.append(Gap(jar.reading, jar.classifier))
    if not gaps and not any(file.download for file in workspace.files):
        return packed, []
    foreign = build.folders_of_other_plugins()
    named = set(map(fixed_part, foreign | build.folders_in_properties()))
    for file in (each for each in workspace.files if each.download and not each.anywhere):
        if any(file.path[:depth] in named for depth in range(1, len(file.path) + 1)):
            packed.append(_in_jar(file._replace(uncertain=True), jars[0]))
    return packed, [gap for gap in gaps if not any(covers(gap.reading.folder, each) for each in foreign)]


def _is_made_by_a_plugin(jar: ModuleJar, build: ModuleBuild) -> bool:
    """Whether the jar is attached from Maven's own folder, and is not one of a set for several systems."""
    attached = [each for each in build.jars if each.file == each.reading.folder]
    systems = {system for each in attached for system in traits_of(each.classifier).systems}
    may_be_downloaded = len(systems) > 1 and traits_of(jar.classifier).systems
    return jar in attached and covers(build.target, jar.file) and not may_be_downloaded


def _is_empty(found: list[TrackedFile]) -> bool:
    """Whether nothing was found, apart from files that an opaque step may have moved anywhere."""
    return all(file.anywhere for file in found)


def _in_jar(file: TrackedFile, jar: ModuleJar) -> TrackedFile:
    return file._replace(path=jar.file, jar=jar, inside=file.path)


def _files_in(folders: RunnerFiles, reading: FileSet) -> Iterator[TrackedFile]:
    """The files that a file set reads, with paths relative to its folder."""
    for file, depth in folders.take(reading.folder):
        below = file.path[depth:] or file.path[-1:]
        included = not reading.includes or any(select(glob, below) for glob in reading.includes)
        if included and not any(covers(glob, below) for glob in reading.excludes):
            yield file.at(below)


def _checked_in(folder: Glob, sources: Sources, checkout: Glob) -> list[TrackedFile]:
    return [TrackedFile(checkout + path) for path in sources.files_at(relative_to(checkout, folder))]
