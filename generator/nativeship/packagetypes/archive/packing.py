"""The contents of an archive."""

from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, arranged
from nativeship.package.materials import Materials
from nativeship.package.packer import Packer
from nativeship.package.sources import extra_files


class ArchivePacker(Packer):
    """The packer of zips and tarballs."""

    def contents(self, file: PackageFile, materials: Materials) -> list[Entry]:
        entries = [*materials.natives(file.members), *extra_files(materials, file)]
        return arranged(entries, file, defaults=materials.licences)


PACKER = ArchivePacker()
