"""The part of a package type that fills its files."""

import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from nativeship.build.manifest import BuiltFile, Manifest
from nativeship.core.findings import Finding
from nativeship.model.files import Member, PackageFile
from nativeship.model.obstacle import Obstacle
from nativeship.model.packages import type_of
from nativeship.package.entries import Entry
from nativeship.package.materials import Materials
from nativeship.spec.packages import Package

Contents = list[Entry] | Entry
"""The entries of a zip or a tarball, in order; or one entry that is the whole, finished file."""


class Packer(Protocol):
    """Fills the files of one package type. Implementations subclass it, to inherit the defaults."""

    def obstacle(self, package: Package) -> Obstacle | None:
        """Why this machine cannot make the package."""
        return None

    def built_name(self, file: PackageFile, manifests: Mapping[str, Manifest]) -> str:
        """The name that these builds allow: the planned one, another, or none if the file cannot be made."""
        return file.name

    def contents(self, file: PackageFile, materials: Materials) -> Contents: ...

    def native_files(self, file: PackageFile, member: Member, materials: Materials) -> Sequence[BuiltFile]:
        """What the SBOM lists of a variant in the file."""
        return materials.built_files(member)

    def conflicts(self, archives: Sequence[tuple[PackageFile, Sequence[Entry]]]) -> Iterable[Finding]:
        """Faults among the files of this type that show only once their entries are known."""
        return ()

    def test(self, staged: Mapping[str, Path], materials: Materials) -> None:
        """Try the finished files of this type, before they are delivered. `staged` is by file key."""
        return


def packer_of(package: Package) -> Packer:
    packer: Packer = pkgutil.resolve_name(type_of(package).packer)
    return packer
