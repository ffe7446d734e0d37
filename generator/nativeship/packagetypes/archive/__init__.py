"""`type: archive`: a zip or a tarball to download."""

from collections.abc import Iterator
from dataclasses import dataclass

from nativeship.model.files import Member, PackageFile
from nativeship.model.packages import DOWNLOADS, FILE_NAME, FilePlanner, Form, PackageType
from nativeship.spec.packages import Package
from nativeship.spec.shapes import TEXT, key

_FILE = Form("file", rf"{FILE_NAME}\.(zip|tar\.gz)", "mylib-{version}-{classifier}.zip")


@dataclass(frozen=True, kw_only=True)
class Archive(Package):
    """A plain download."""

    file: str = key(TEXT, "Its name, ending in `.zip` or `.tar.gz`.", "{name}-{version}-{classifier}.zip")
    path: str | None = key(TEXT, "The folder of a variant's files inside the archive.", None)


class ArchiveType(PackageType[Archive]):
    """The package type that plans zips and tarballs."""

    keys = Archive
    ecosystem = DOWNLOADS
    packer = f"{__name__}.packing:PACKER"

    def files(self, package: Archive, planner: FilePlanner) -> Iterator[PackageFile]:
        for variant in planner.selected(package.variants):
            member = Member(variant, planner.folder(package.path or "", variant))
            yield planner.file(planner.checked(_FILE, package.file, variant), "archive", variant, member)


PACKAGE_TYPE = ArchiveType()
