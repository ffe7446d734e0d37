"""What a Java build is asked for, and what it gives."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nativeship.core.findings import Failure, Place
from nativeship.formats.maven.pom import Pom
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, made


class Request(NamedTuple):
    """A coordinate whose Java code is wanted. `file` is any of its files."""

    file: PackageFile
    loader_sources: Sequence[Entry]
    """Empty if the loader is not among its classes."""


class JavaBuild(NamedTuple):
    """The Java code of one module."""

    classes: Sequence[Entry] = ()
    """All that its jar holds."""
    sources: Sequence[Entry] = ()
    javadoc: Sequence[Entry] = ()
    pom: Pom | None = None
    gradle_metadata: Mapping[str, Any] | None = None
    shaded_libraries: frozenset[str] = frozenset()
    """The paths of the native libraries that the build copied from its dependencies."""


def jar_entries(jar: Path, name: str = "") -> list[Entry]:
    """The files in a jar. Empty if there is no such jar."""
    name = name or jar.name
    if not jar.is_file():
        return []
    try:
        with zipfile.ZipFile(jar) as archive:
            files = (path for path in archive.namelist() if not path.endswith("/"))
            return [made(path, archive.read(path), f"{name}!/{path}") for path in files]
    except zipfile.BadZipFile as error:
        raise Failure.of(
            "java-build", f"{name} is damaged: {error}", Place(name), help="build it again"
        ) from None
