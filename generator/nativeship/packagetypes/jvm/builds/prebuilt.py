"""Take a jar that another tool built, such as sbt, with its POM."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nativeship.formats.maven.pom import Pom
from nativeship.package.entries import Entry
from nativeship.package.materials import Materials
from nativeship.package.sources import missing_source
from nativeship.packagetypes.jvm.builds.jdk import completed
from nativeship.packagetypes.jvm.builds.model import JavaBuild, Request, jar_entries
from nativeship.packagetypes.jvm.java_project import pom_of_jar


def build(requests: Sequence[Request], materials: Materials) -> Iterator[JavaBuild]:
    for request in requests:
        jar, pom = request.file.source, pom_of_jar(materials.plan, request.file)
        for key, name in (("from", jar), ("pom", pom)):
            if not (materials.root / name).is_file():
                raise missing_source(key, name)
        parts = (
            _entries(f"{jar.removesuffix('.jar')}{end}.jar", materials)
            for end in ("", "-sources", "-javadoc")
        )
        materials.shippable.admits(materials.root / pom, named=True)
        classes, sources, javadoc = parts
        yield completed(JavaBuild(classes, sources, javadoc, Pom(materials.root, pom)), request, materials)


def _entries(name: str, materials: Materials) -> list[Entry]:
    path: Path = materials.root / name
    return jar_entries(path, name) if materials.shippable.admits(path, named=True) else []
