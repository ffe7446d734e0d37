"""Packing that jars and AARs share, and the POM, sources and javadoc that accompany them."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

from nativeship.build.manifest import BuiltFile
from nativeship.core.findings import Failure, fail_on_errors
from nativeship.model.files import Member, PackageFile
from nativeship.model.obstacle import Obstacle
from nativeship.package.entries import Entry, arranged, folders_of, made
from nativeship.package.materials import Materials
from nativeship.package.packer import Contents, Packer
from nativeship.packagetypes.jvm.builds import java_build
from nativeship.packagetypes.jvm.builds.tools import missing_tool
from nativeship.packagetypes.jvm.consumer_pom import PomOptions
from nativeship.packagetypes.jvm.keys import MavenPackage
from nativeship.packagetypes.jvm.loader import DEVICE_PROBE, needs_device_probe
from nativeship.packagetypes.jvm.manifest import MANIFEST
from nativeship.packagetypes.jvm.names import index_folder, loader_package
from nativeship.packagetypes.jvm.native_methods import check_symbols
from nativeship.packagetypes.jvm.pom import adapted_pom, generated_pom, pom_faults, publication_of
from nativeship.packagetypes.loader_index import java_loader_index
from nativeship.spec.packages import Package

_DROPPED_BY_APP_BUILDS = ("LICENSE", "LICENSE.txt", "NOTICE", "NOTICE.txt")


class MavenPacker(Packer):
    """Fills the companions of a coordinate. A subclass fills the files that users install."""

    @abstractmethod
    def artifact(self, file: PackageFile, materials: Materials) -> list[Entry]: ...

    def obstacle(self, package: Package) -> Obstacle | None:
        assert isinstance(package, MavenPackage)
        return missing_tool(package)

    def contents(self, file: PackageFile, materials: Materials) -> Contents:
        materials.once(check_symbols, lambda: check_symbols(materials))
        if file.kind == "pom":
            return made(file.name, published_pom(file, materials))
        if not file.is_companion:
            return self.artifact(file, materials)
        build = java_build(file, materials)
        entries = build.sources if file.kind == "sources" else build.javadoc
        content = [each for each in entries if each.path != MANIFEST] or [_placeholder(file, materials)]
        return as_jar(content, file, licences(file, materials))


def published_pom(file: PackageFile, materials: Materials) -> str:
    """The POM of the file's coordinate."""
    files = materials.packaged.files
    file = next((each for each in files if each.coordinate == file.coordinate and each.kind == "pom"), file)

    def make() -> str:
        if (own := java_build(file, materials).pom) is None:
            return generated_pom(materials.packaged, file)
        fail_on_errors(pom_faults(own, publication(file, materials)))
        return adapted_pom(materials.packaged, file, own, publication(file, materials))

    return materials.once(("pom", file.coordinate), make)


def publication(file: PackageFile, materials: Materials) -> PomOptions:
    poms = (
        (each, java_build(each, materials).pom) for each in materials.packaged.files if each.kind == "pom"
    )
    return publication_of(materials.plan, file, [(each, pom) for each, pom in poms if pom])


def as_jar(entries: Iterable[Entry], file: PackageFile, defaults: Iterable[Entry] = ()) -> list[Entry]:
    """With folders, which class path scanners look for, and the manifest first, where streams look for it."""
    files = arranged(entries, file, defaults=[made(MANIFEST, "Manifest-Version: 1.0\r\n\r\n"), *defaults])
    folders = {folder for entry in files for folder in folders_of(entry.path)}
    listed = [*files, *(made(folder, b"") for folder in folders)]
    return sorted(listed, key=lambda entry: (entry.path not in ("META-INF/", MANIFEST), entry.path))


def loader_files(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    """What the loader reads: each variant's index, and its device probe."""
    if loader := loader_package(materials.plan, file):
        folder = index_folder(loader, materials.plan.version.maven)
        for member in file.members:
            probes = _device_probes(member, materials)
            yield made(f"{folder}/{member.variant.id}", java_loader_index(member, materials, probes))
            yield from (materials.built(member, each, member.path_of(each.path, False)) for each in probes)


def licences(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    """An Android app's build fails on a path that two jars have, unless it is one that the build drops."""
    for licence in materials.licences:
        own_folder = "" if licence.path in _DROPPED_BY_APP_BUILDS else f"licenses/{file.name}/"
        yield licence.at(f"META-INF/{own_folder}{licence.path}")


def _device_probes(member: Member, materials: Materials) -> list[BuiltFile]:
    variant = member.variant
    if not needs_device_probe(materials.plan, variant):
        return []
    name = variant.platform.facts.library_file(DEVICE_PROBE)
    if probes := [each for each in materials.manifests[variant.id].files if each.path == name]:
        return probes
    message = f"{variant.id} was built without the device probe that the Java loader needs"
    raise Failure.of("stale-build", message, help=f"run `nativeship build --only {variant.id}`")


def _placeholder(file: PackageFile, materials: Materials) -> Entry:
    home = materials.plan.spec.project.url or "the project's repository"
    return made("README.txt", f"For the {file.kind} of {file.coordinate}, see {home}\n")
