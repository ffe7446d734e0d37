"""The contents of main jars and classifier jars."""

import json
import re
from collections.abc import Iterator, Sequence

from nativeship.core.findings import Finding, fail_on_errors, listing
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, made
from nativeship.package.materials import Materials
from nativeship.package.packer import Contents
from nativeship.package.sources import extra_files
from nativeship.packagetypes.jar.gradle_metadata import gradle_metadata
from nativeship.packagetypes.jar.headers import manifest_of
from nativeship.packagetypes.jvm.builds import java_build
from nativeship.packagetypes.jvm.keys import JarPackage
from nativeship.packagetypes.jvm.manifest import MANIFEST
from nativeship.packagetypes.jvm.native_methods import own_r8_rules, r8_rules
from nativeship.packagetypes.jvm.packing import MavenPacker, as_jar, licences, loader_files, published_pom
from nativeship.packagetypes.jvm.reactor import coordinate_in

_SIGNATURE = re.compile(r"META-INF/[^/]+\.(SF|RSA|DSA|EC)")


class JarPacker(MavenPacker):
    """The packer of jars."""

    def contents(self, file: PackageFile, materials: Materials) -> Contents:
        if file.kind == "module":
            return made(file.name, gradle_metadata(file, materials, self.artifact))
        return super().contents(file, materials)

    def artifact(self, file: PackageFile, materials: Materials) -> list[Entry]:
        assert isinstance(file.package, JarPackage)
        fail_on_errors(_renaming_faults(file, materials))
        natives = [*materials.natives(file.members), *loader_files(file, materials)]
        classes = list(_classes(file, materials)) if file.package.has_classes(file.classifier) else []
        own = [*classes, *_extra_files(file, materials)]
        manifest = manifest_of(file, own, materials)
        generated = [manifest, *_graalvm_resources(file, natives, own), *_r8_rules(file, own, materials)]
        entries = [*(each for each in own if each.path != MANIFEST), *natives]
        return as_jar(entries, file, [*generated, *licences(file, materials)])


def _renaming_faults(file: PackageFile, materials: Materials) -> Iterator[Finding]:
    for member in (each for each in file.members if each.library_file):
        libraries = [each.path for each in materials.built_files(member) if each.library]
        if sum(map(member.renames, libraries)) != 1:
            message = f"{member.variant.id}: which of {listing(libraries)} gets the `library-name`?"
            advice = "put that library's file name first in `libraries`"
            yield Finding("missing-library", message, places_of(file.package_name), advice)


def _classes(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    """With the published POM as Maven's copy, and without a signature, which would no longer be valid."""
    assert file.coordinate
    build = java_build(file, materials)
    old = "META-INF/maven/{}/{}/".format(*coordinate_in(build.pom)) if build.pom else None
    has_own_manifest = MANIFEST in file.extra_files
    for entry in build.classes:
        is_replaced = (old and entry.path.startswith(old)) or (has_own_manifest and entry.path == MANIFEST)
        if not is_replaced and not _SIGNATURE.fullmatch(entry.path):
            yield entry
    if old and any(entry.path.startswith(old) for entry in build.classes):
        (group, artifact), version = file.coordinate, materials.plan.version.maven
        folder = f"META-INF/maven/{group}/{artifact}"
        yield made(f"{folder}/pom.xml", published_pom(file, materials))
        yield made(f"{folder}/pom.properties", f"artifactId={artifact}\ngroupId={group}\nversion={version}\n")


def _extra_files(file: PackageFile, materials: Materials) -> list[Entry]:
    """Android's classifiers leave out those of the main jar: an app's build fails on a repeated path."""
    assert isinstance(file.package, JarPackage)
    entries = list(extra_files(materials, file))
    if file.package.has_classes(file.classifier) or not any(each.abi for each in file.variants):
        return entries
    mains = (each for each in _jars_beside(file, materials) if not each.classifier)
    in_main = {(entry.path, entry.sha256) for main in mains for entry in extra_files(materials, main)}
    return [entry for entry in entries if (entry.path, entry.sha256) not in in_main]


def _r8_rules(file: PackageFile, own: Sequence[Entry], materials: Materials) -> Iterator[Entry]:
    assert file.coordinate
    android = [one for each in _jars_beside(file, materials) for one in each.members if one.variant.abi]
    if android and not own_r8_rules(own) and (rules := r8_rules(own, android, materials)):
        yield made(f"META-INF/proguard/{file.coordinate.artifact}.pro", rules)


def _graalvm_resources(file: PackageFile, natives: Sequence[Entry], own: Sequence[Entry]) -> Iterator[Entry]:
    """https://www.graalvm.org/jdk21/reference-manual/native-image/dynamic-features/Resources/"""
    assert file.coordinate
    has_own = any(re.fullmatch(r"META-INF/native-image/.*resource-config\.json", each.path) for each in own)
    android = tuple(f"{member.folder}/" for member in file.members if member.variant.abi)
    if not has_own and not all(variant.abi for variant in file.variants):
        includes = [{"pattern": rf"\Q{each.path}\E"} for each in natives if not each.path.startswith(android)]
        folder = "/".join(["META-INF/native-image", *file.coordinate, file.classifier or "main"])
        content = json.dumps({"resources": {"includes": includes}}, indent=2)
        yield made(f"{folder}/resource-config.json", content + "\n")


def _jars_beside(file: PackageFile, materials: Materials) -> list[PackageFile]:
    return [
        each for each in materials.packaged.files if each.coordinate == file.coordinate and each.kind == "jar"
    ]


PACKER = JarPacker()
