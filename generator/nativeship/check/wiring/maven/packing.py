"""Play one module's build on a workspace: which files end up in which jar, and which folders are empty."""

from collections.abc import Iterator
from typing import NamedTuple

from nativeship.check.wiring.workspace import Parcel, Workspace
from nativeship.formats.maven.build import Build, Jar, Reading
from nativeship.formats.paths import ANYTHING, Glob, covers, relative_to, select
from nativeship.formats.sources import Sources


class Gap(NamedTuple):
    """A folder that holds nothing when Maven reads it for a profile or a classifier."""

    reading: Reading
    classifier: str


def pack(
    build: Build, workspace: Workspace, sources: Sources, checkout: Glob
) -> tuple[list[Parcel], list[Gap]]:
    """One parcel for each jar and one for each download in it, and the gaps."""
    folders, gaps = Workspace(), []
    folders.add(workspace.parcels)
    jars, resources = build.jars, build.resources
    own_folders = [jar for jar in jars if jar.classifier and jar.reading.folder != build.classes]

    def read(reading: Reading) -> list[Parcel]:
        folders.add(_checked_in(reading.folder, sources, checkout))
        return list(_take(folders, reading))

    for reading, target in resources:
        found = read(reading)
        folders.add([parcel.at(target + parcel.path) for parcel in found])
        if not _is_empty(found) or reading.folder == build.classes:
            continue
        classifier = next((jar.classifier for jar in own_folders if covers(jar.reading.folder, target)), "")
        if reading.profile or classifier:
            gaps.append(Gap(reading, classifier))
    packed, sources_are_empty = [], bool(gaps)
    for jar in jars:
        found = read(jar.reading)
        packed += [Parcel(jar.file, jar=jar), *(_in_jar(parcel, jar) for parcel in found if parcel.download)]
        # What is attached from Maven's own folder is the work of another plugin.
        is_made = jar.file == jar.reading.folder and covers(build.target, jar.file)
        if _is_empty(found) and jar.classifier and not is_made:
            is_fed = any(select(jar.reading.folder, (*target, ANYTHING)) for _, target in resources)
            if not is_fed or (jar.reading.includes and not sources_are_empty):
                gaps.append(Gap(jar.reading, jar.classifier))
    if not gaps and not any(parcel.download for parcel in workspace.parcels):
        return packed, []
    foreign = build.folders_of_other_plugins()
    for folder in foreign | build.folders_in_properties():
        maybe = (parcel._replace(loose=True) for parcel in workspace.parcels if covers(folder, parcel.path))
        packed += [_in_jar(parcel, jars[0]) for parcel in maybe if parcel.download]
    return packed, [gap for gap in gaps if not any(covers(gap.reading.folder, each) for each in foreign)]


def _is_empty(found: list[Parcel]) -> bool:
    """What an opaque step may have moved anywhere does not count."""
    return all(parcel.anywhere for parcel in found)


def _in_jar(parcel: Parcel, jar: Jar) -> Parcel:
    return parcel._replace(path=jar.file, jar=jar, inside=parcel.path)


def _take(folders: Workspace, reading: Reading) -> Iterator[Parcel]:
    """The parcels that it reads, with paths relative to its folder."""
    for parcel, depth in folders.take(reading.folder):
        below = parcel.path[depth:] or parcel.path[-1:]
        included = not reading.includes or any(select(glob, below) for glob in reading.includes)
        if included and not any(covers(glob, below) for glob in reading.excludes):
            yield parcel.at(below)


def _checked_in(folder: Glob, sources: Sources, checkout: Glob) -> list[Parcel]:
    return [Parcel(checkout + path) for path in sources.files_at(relative_to(checkout, folder))]
