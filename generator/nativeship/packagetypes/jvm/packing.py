"""Packing that jars and AARs share, and the POM, sources and javadoc that accompany them."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

from nativeship.build.manifest import BuiltFile
from nativeship.core.findings import Failure
from nativeship.facts.platforms import library_file
from nativeship.model.files import Member, PackageFile
from nativeship.model.obstacle import Obstacle
from nativeship.package.entries import Entry, arranged, folders_of, made
from nativeship.package.materials import Materials
from nativeship.package.packer import Contents, Packer
from nativeship.packagetypes.jvm.compiling import java_build
from nativeship.packagetypes.jvm.keys import MavenPackage
from nativeship.packagetypes.jvm.loader import DEVICE_PROBE, needs_device_probe
from nativeship.packagetypes.jvm.names import index_folder, loader_package
from nativeship.packagetypes.jvm.pom import pom
from nativeship.packagetypes.jvm.tools import missing_tool
from nativeship.packagetypes.loader_index import loader_index
from nativeship.spec.packages import Package

_MANIFEST = "META-INF/MANIFEST.MF"
_DROPPED_BY_APP_BUILDS = ("LICENSE", "LICENSE.txt", "NOTICE", "NOTICE.txt")


class MavenPacker(Packer):
    """Fills the companions of a coordinate. A subclass fills the files that users install."""

    @abstractmethod
    def artifact(self, file: PackageFile, materials: Materials) -> list[Entry]: ...

    def obstacle(self, package: Package) -> Obstacle | None:
        assert isinstance(package, MavenPackage)
        return missing_tool(package)

    def contents(self, file: PackageFile, materials: Materials) -> Contents:
        if not file.is_companion:
            return self.artifact(file, materials)
        build = java_build(file, materials)
        if file.is_descriptor:
            return made(file.name, pom(materials.packaged, file, build.inherited))
        entries = build.sources if file.kind == "sources" else build.javadoc
        return as_jar(entries or [_placeholder(file, materials)], file, licences(file, materials))


def as_jar(entries: Iterable[Entry], file: PackageFile, defaults: Iterable[Entry] = ()) -> list[Entry]:
    """With folders, which class path scanners look for, and the manifest first, where streams look for it."""
    files = arranged(entries, file, defaults=[made(_MANIFEST, "Manifest-Version: 1.0\r\n\r\n"), *defaults])
    folders = {folder for entry in files for folder in folders_of(entry.path)}
    listed = [*files, *(made(folder, b"") for folder in folders)]
    return sorted(listed, key=lambda entry: (entry.path not in ("META-INF/", _MANIFEST), entry.path))


def loader_files(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    """What the loader reads: each variant's index, and its device probe."""
    if loader := loader_package(materials.plan, file):
        folder = index_folder(loader, materials.plan.version.maven)
        for member in file.members:
            probes = _device_probes(member, materials)
            yield made(f"{folder}/{member.variant.id}", loader_index(member, materials, probes))
            yield from (materials.built(member, each, member.path_of(each.path, False)) for each in probes)


def _device_probes(member: Member, materials: Materials) -> list[BuiltFile]:
    variant = member.variant
    name = library_file(DEVICE_PROBE, variant.os)
    probes = [each for each in materials.manifests[variant.id].files if each.path == name]
    if not probes and needs_device_probe(materials.plan, variant):
        message = f"{variant.id} was built without the device probe that the Java loader needs"
        raise Failure.of("stale-build", message, help=f"run `nativeship build --only {variant.id}`")
    return probes


def licences(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    """An Android app's build fails on a path that two jars have, unless it is one that the build drops."""
    for licence in materials.licences:
        own_folder = "" if licence.path in _DROPPED_BY_APP_BUILDS else f"licenses/{file.name}/"
        yield licence.at(f"META-INF/{own_folder}{licence.path}")


def _placeholder(file: PackageFile, materials: Materials) -> Entry:
    home = materials.plan.spec.project.url or "the project's repository"
    return made("README.txt", f"{file.coordinate} is a native library. For its {file.kind}, see {home}\n")
