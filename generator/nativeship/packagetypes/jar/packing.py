"""The contents of the main jar and the classifier jars."""

from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry
from nativeship.package.materials import Materials
from nativeship.package.sources import extra_files
from nativeship.packagetypes.jar import Jar
from nativeship.packagetypes.jvm.compiling import java_build
from nativeship.packagetypes.jvm.packing import MavenPacker, as_jar, licences, loader_files


class JarPacker(MavenPacker):
    def artifact(self, file: PackageFile, materials: Materials) -> list[Entry]:
        assert isinstance(file.package, Jar)
        classes = java_build(file, materials).classes if file.package.classes or not file.classifier else ()
        natives = [*materials.natives(file.members), *loader_files(file, materials)]
        return as_jar([*classes, *natives, *extra_files(materials, file)], file, licences(file, materials))


PACKER = JarPacker()
