"""The contents of an AAR, made without the Android SDK."""

import io
import re
from collections.abc import Iterator

from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, arranged, made
from nativeship.package.materials import Materials
from nativeship.package.sources import extra_files
from nativeship.package.zips import write_zip
from nativeship.packagetypes.aar import android_manifest
from nativeship.packagetypes.aar.prefab import prefab
from nativeship.packagetypes.jvm.builds import java_build
from nativeship.packagetypes.jvm.manifest import JarManifest
from nativeship.packagetypes.jvm.native_methods import own_r8_rules, r8_rules
from nativeship.packagetypes.jvm.packing import MavenPacker, as_jar, licences, loader_files

_NOT_FOR_ANDROID = re.compile(
    r"(META-INF/versions/\d+/)?module-info\.class|META-INF/(maven/.*|native-image/.*|[^/]+\.(MF|SF|RSA|DSA|EC))"
)


class AarPacker(MavenPacker):
    """The packer of AARs."""

    def artifact(self, file: PackageFile, materials: Materials) -> list[Entry]:
        entries = [
            _classes(file, materials),
            *materials.natives(file.members),
            *(prefab(file, materials) if file.headers else ()),
            *extra_files(materials, file),
        ]
        generated = [made("AndroidManifest.xml", android_manifest(file)), made("R.txt", "")]
        return arranged(
            entries, file, defaults=[*generated, *_r8_rules(file, materials), *licences(file, materials)]
        )


def _classes(file: PackageFile, materials: Materials) -> Entry:
    classes = java_build(file, materials).classes
    kept = [entry for entry in classes if not _NOT_FOR_ANDROID.fullmatch(entry.path)]
    entries = as_jar([*kept, JarManifest(classes).as_entry(), *loader_files(file, materials)], file)
    jar = io.BytesIO()
    write_zip(jar, entries, materials.compressor)
    return made("classes.jar", jar.getvalue())


def _r8_rules(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    classes = java_build(file, materials).classes
    own = b"\n".join(entry.read() for entry in own_r8_rules(classes))
    if rules := own or r8_rules(classes, file.members, materials):
        yield made("proguard.txt", rules)


PACKER = AarPacker()
