"""A plain download."""

from nativeship.package.entries import Entry, arranged
from nativeship.package.materials import Materials
from nativeship.package.sources import extra_files
from nativeship.plan.model import PackageFile


def contents(file: PackageFile, materials: Materials) -> list[Entry]:
    entries = [*materials.natives(file.members), *extra_files(materials.root, file)]
    return arranged(entries, file, defaults=materials.licences)
