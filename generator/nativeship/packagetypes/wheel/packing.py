"""The packer of wheels and their sdists."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from nativeship.build.manifest import BuiltFile, Manifest
from nativeship.core.findings import Finding
from nativeship.model.files import Member, PackageFile
from nativeship.package.entries import Entry, arranged, made
from nativeship.package.materials import Materials
from nativeship.package.packer import Contents, Packer
from nativeship.package.sbom import sbom
from nativeship.packagetypes.python.keys import details_of
from nativeship.packagetypes.python.names import is_assembled
from nativeship.packagetypes.wheel import assembled, finished, sdist
from nativeship.packagetypes.wheel.conflicts import Install, install_conflicts
from nativeship.packagetypes.wheel.dist_info import as_planned, dist_info, with_record
from nativeship.packagetypes.wheel.importing import check_imports


class WheelPacker(Packer):
    """The packer of wheels: finished ones, those assembled from libraries, and the sdist of the latter."""

    def built_name(self, file: PackageFile, manifests: Mapping[str, Manifest]) -> str:
        return finished.built_name(file, manifests) if details_of(file).python else file.name

    def contents(self, file: PackageFile, materials: Materials) -> Contents:
        if file.is_companion:
            return sdist.contents(file, materials)
        entries = (assembled if is_assembled(file) else finished).contents(file, materials)
        info = dist_info(file, materials.plan.version)
        bill = made(f"{info}/sboms/nativeship.cdx.json", sbom([file], {}, materials))
        return with_record(arranged([*as_planned(entries, file, materials.plan), bill], file), info)

    def native_files(self, file: PackageFile, member: Member, materials: Materials) -> Sequence[BuiltFile]:
        return materials.built_files(member) if is_assembled(file) else finished.binaries(file, materials)

    def conflicts(self, archives: Sequence[tuple[PackageFile, Sequence[Entry]]]) -> Iterable[Finding]:
        wheels = ((file, entries) for file, entries in archives if is_assembled(file))
        return install_conflicts(Install(each.path, file) for file, entries in wheels for each in entries)

    def test(self, staged: Mapping[str, Path], materials: Materials) -> None:
        # Finished wheels were tested where they were built.
        for file in materials.packaged.files:
            if is_assembled(file) and file.source:
                materials.warnings += check_imports(file, staged[file.key], materials)


PACKER = WheelPacker()
