"""The packer of wheels and their sdists."""

from collections.abc import Iterable, Sequence

from nativeship.core.findings import Finding
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry
from nativeship.package.materials import Materials
from nativeship.package.packer import Contents, Packer
from nativeship.packagetypes.wheel import contents, sdist
from nativeship.packagetypes.wheel.conflicts import Install, install_conflicts


class WheelPacker(Packer):
    def contents(self, file: PackageFile, materials: Materials) -> Contents:
        return sdist.contents(file, materials) if file.kind == "sdist" else contents.contents(file, materials)

    def conflicts(self, archives: Sequence[tuple[PackageFile, Sequence[Entry]]]) -> Iterable[Finding]:
        wheels = ((file, entries) for file, entries in archives if file.kind == "wheel")
        return install_conflicts(Install(each.path, file) for file, entries in wheels for each in entries)


PACKER = WheelPacker()
