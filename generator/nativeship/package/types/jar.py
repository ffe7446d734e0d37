"""The main jar, classifier jars, and the sources and javadoc that Central asks for."""

from collections.abc import Iterable, Iterator

from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, arranged, folders_of, made
from nativeship.package.materials import Materials
from nativeship.package.sources import extra_files
from nativeship.plan.java import index_folder, loader_package
from nativeship.spec.packages import Jar

_MANIFEST = "META-INF/MANIFEST.MF"
_DROPPED_BY_APP_BUILDS = ("LICENSE", "LICENSE.txt", "NOTICE", "NOTICE.txt")


def contents(file: PackageFile, materials: Materials) -> list[Entry]:
    assert isinstance(file.package, Jar)
    classes = materials.java(file).classes if file.package.classes or not file.classifier else ()
    natives = [*materials.natives(file.members), *loader_indexes(file, materials)]
    return as_jar([*classes, *natives, *extra_files(materials.root, file)], file, licences(file, materials))


def sources(file: PackageFile, materials: Materials) -> list[Entry]:
    entries = materials.java(file).sources or [_placeholder(file, materials)]
    return as_jar(entries, file, licences(file, materials))


def javadoc(file: PackageFile, materials: Materials) -> list[Entry]:
    entries = materials.java(file).javadoc or [_placeholder(file, materials)]
    return as_jar(entries, file, licences(file, materials))


def as_jar(entries: Iterable[Entry], file: PackageFile, defaults: Iterable[Entry] = ()) -> list[Entry]:
    """With folders, which class path scanners look for, and the manifest first, where streams look for it."""
    files = arranged(entries, file, defaults=[made(_MANIFEST, "Manifest-Version: 1.0\r\n\r\n"), *defaults])
    folders = {folder for entry in files for folder in folders_of(entry.path)}
    listed = [*files, *(made(folder, b"") for folder in folders)]
    return sorted(listed, key=lambda entry: (entry.path not in ("META-INF/", _MANIFEST), entry.path))


def loader_indexes(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    if loader := loader_package(materials.plan, file):
        folder = index_folder(loader, materials.plan.version.maven)
        for member in file.members:
            yield made(f"{folder}/{member.variant.id}", materials.index(member))


def licences(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    """An Android app's build fails on a path that two jars have, unless it is one that the build drops."""
    for licence in materials.licences:
        own_folder = "" if licence.path in _DROPPED_BY_APP_BUILDS else f"licenses/{file.name}/"
        yield licence.at(f"META-INF/{own_folder}{licence.path}")


def _placeholder(file: PackageFile, materials: Materials) -> Entry:
    home = materials.plan.spec.project.url or "the project's repository"
    return made("README.txt", f"{file.coordinate} is a native library. For its {file.kind}, see {home}\n")
