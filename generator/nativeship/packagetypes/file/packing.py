"""Take over a file that a custom job made."""

from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, copied
from nativeship.package.materials import Materials
from nativeship.package.packer import Packer


class JobFilePacker(Packer):
    def contents(self, file: PackageFile, materials: Materials) -> Entry:
        path = materials.root / file.source
        if not path.is_file() or not materials.shippable.admits(path, named=True):
            message = f"the job `{file.package.made_by_job}` has not made {file.source}"
            advice = f"run the job's commands first, or leave it out with `--without {file.package_name}`"
            raise Failure.of("missing-source", message, *places_of(file.source), help=advice)
        return copied(file.name, path, file.source)


PACKER = JobFilePacker()
