"""Play one Maven run on a workspace: which parcels end up in which jar, and which folders it finds empty."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from nativeship.check.wiring.maven.build import Build, Reading
from nativeship.check.wiring.paths import ANYTHING, Glob, covers, select
from nativeship.check.wiring.sources import Sources
from nativeship.check.wiring.workspace import Parcel, Workspace

_PLACEHOLDERS = (".gitkeep", ".gitignore", ".keep", "readme", "readme.md", "readme.txt")
_MOST_LISTED = 200


class Gap(NamedTuple):
    """A folder that holds nothing when Maven reads it for a profile or a classifier."""

    reading: Reading
    classifier: str


class Packed(NamedTuple):
    """There is a parcel without an origin for each jar, and one for each thing in it."""

    parcels: list[Parcel]
    gaps: list[Gap]


def pack(build: Build, workspace: Workspace, sources: Sources, checkout: Glob) -> Packed:
    folders, packed = Workspace(), Packed([], [])
    folders.add(workspace.parcels)

    def read(reading: Reading) -> list[Parcel]:
        folders.add([Parcel(path) for path in _checked_in(reading.folder, sources, checkout)])
        return list(_take(folders, reading))

    jars = list(build.jars())
    resources = list(build.resources())
    for reading, target in resources:
        found = read(reading)
        folders.add([parcel._replace(path=(*target, *parcel.path)) for parcel in found])
        fed = (
            jar
            for jar in jars
            if jar.classifier and jar.reading.folder != build.classes and covers(jar.reading.folder, target)
        )
        classifier = next((jar.classifier for jar in fed), "")
        if (
            all(parcel.loose for parcel in found)
            and (reading.profile or classifier)
            and reading.folder != build.classes
        ):
            packed.gaps.append(Gap(reading, classifier))
    for jar in jars:
        found = read(jar.reading)
        packed.parcels.append(Parcel(jar.file, jar=jar))
        packed.parcels.extend(
            parcel._replace(path=jar.file, jar=jar, inside=parcel.path) for parcel in found if parcel.download
        )
        is_fed = any(select(jar.reading.folder, (*target, ANYTHING)) for _, target in resources)
        if (
            all(parcel.loose for parcel in found)
            and jar.classifier
            and (not is_fed or (jar.reading.includes and not packed.gaps))
        ):
            packed.gaps.append(Gap(jar.reading, jar.classifier))
    return packed


def _take(folders: Workspace, reading: Reading) -> Iterator[Parcel]:
    """The parcels that it reads, with paths relative to its folder."""
    for parcel, depth in folders.take(reading.folder):
        below = parcel.path[depth:] or parcel.path[-1:]
        included = [found.path for glob in reading.includes if (found := select(glob, below))]
        if (included or not reading.includes) and not any(covers(glob, below) for glob in reading.excludes):
            yield parcel._replace(path=below)


def _checked_in(folder: Glob, sources: Sources, checkout: Glob) -> list[Glob]:
    located = sources.locate(folder[len(checkout) :])
    if not located:
        return []
    if located.is_file():
        return [folder]
    files = (
        (base, name)
        for base, _, names in os.walk(located)
        for name in names
        if name.lower() not in _PLACEHOLDERS
    )
    listed = [
        (*folder, *located.joinpath(base, name).relative_to(located).parts)
        for base, name in islice(files, _MOST_LISTED)
    ]
    return listed if len(listed) < _MOST_LISTED else [(*folder, ANYTHING)]
