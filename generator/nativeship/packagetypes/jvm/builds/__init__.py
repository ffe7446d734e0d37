"""Build a package's Java code. There is a module for each `Source`, with a function `build`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from importlib import import_module

from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, made
from nativeship.package.materials import Materials
from nativeship.package.sources import without_binaries
from nativeship.packagetypes.jvm.builds.model import JavaBuild, Request
from nativeship.packagetypes.jvm.keys import MavenPackage
from nativeship.packagetypes.jvm.loader import java_loader
from nativeship.packagetypes.jvm.names import LOADER_CLASS, holds_loader, loader_package


def java_build(file: PackageFile, materials: Materials) -> JavaBuild:
    """The Java code that a file ships. Each project is built once, however many files hold its code."""
    package = file.package
    assert isinstance(package, MavenPackage)

    def build_all() -> dict[object, JavaBuild]:
        files = {
            _key(each): each
            for each in materials.packaged.files
            if isinstance(each.package, MavenPackage) and each.package.source_kind is package.source_kind
        }
        requests = [Request(each, _loader_sources(each, materials)) for each in files.values()]
        builds = import_module(f"{__name__}.{package.source_kind.value}").build(requests, materials)
        return {key: _shipped(build, files[key], materials) for key, build in zip(files, builds, strict=True)}

    return materials.once(package.source_kind, build_all)[_key(file)]


def _key(file: PackageFile) -> object:
    return file.package_name, file.coordinate


def _loader_sources(file: PackageFile, materials: Materials) -> list[Entry]:
    package = loader_package(materials.plan, file)
    if not package or not holds_loader(materials.plan, file):
        return []
    path = f"{package.replace('.', '/')}/{LOADER_CLASS}.java"
    return [materials.once(path, lambda: made(path, java_loader(materials.plan, package), "the loader"))]


def _shipped(build: JavaBuild, file: PackageFile, materials: Materials) -> JavaBuild:
    """Without `exclude-files`, and without native libraries that are neither audited nor a dependency's."""
    assert isinstance(file.package, MavenPackage)
    excluded = {each for glob in file.package.exclude_files for each in (glob, glob.replace("**/", ""))}

    def kept(entries: Sequence[Entry]) -> list[Entry]:
        wanted = [each for each in entries if not any(fnmatchcase(each.path, glob) for glob in excluded)]
        own = [each for each in wanted if each.path not in build.shaded_libraries]
        shaded = [each for each in wanted if each.path in build.shaded_libraries]
        return [*without_binaries(own, materials.warnings), *shaded]

    return build._replace(classes=kept(build.classes), sources=kept(build.sources))
