"""The contents of an AAR, made without the Android SDK."""

import io
from collections.abc import Iterator

from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, arranged, made
from nativeship.package.materials import Materials
from nativeship.package.sources import extra_files
from nativeship.package.zips import write_zip
from nativeship.packagetypes.aar import android_manifest
from nativeship.packagetypes.aar.prefab import prefab
from nativeship.packagetypes.jvm.compiling import java_build
from nativeship.packagetypes.jvm.packing import MavenPacker, as_jar, licences, loader_files


class AarPacker(MavenPacker):
    def artifact(self, file: PackageFile, materials: Materials) -> list[Entry]:
        entries = [
            made("AndroidManifest.xml", android_manifest(file)),
            _classes(file, materials),
            *_natives(file, materials),
            *(prefab(file, materials) if file.headers else ()),
            *extra_files(materials, file),
        ]
        return arranged(entries, file, defaults=[made("R.txt", ""), *licences(file, materials)])


def _classes(file: PackageFile, materials: Materials) -> Entry:
    entries = as_jar([*java_build(file, materials).classes, *loader_files(file, materials)], file)
    jar = io.BytesIO()
    write_zip(jar, entries, materials.compressor)
    return made("classes.jar", jar.getvalue())


def _natives(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    """An app's build takes nothing but libraries from jni/."""
    for member in file.members:
        assets = f"assets/{materials.plan.spec.project.name}/{member.variant.id}"
        for built in materials.built_files(member):
            path = member.path_of(built.path) if built.library else f"{assets}/{built.path}"
            yield materials.built(member, built, path)


PACKER = AarPacker()
