"""The contents of the project's own sdist. It is packed again, so that its bytes are reproducible."""

import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_version

from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.formats.python.project import PythonProject
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, arranged, copied, made
from nativeship.package.materials import Materials
from nativeship.package.packer import Packer
from nativeship.package.sources import extra_files, missing_source
from nativeship.packagetypes.python.backend import project_of, run_backend
from nativeship.packagetypes.python.names import distributions, has_loader, python_version, wheel_name
from nativeship.packagetypes.python.source_files import check_link, source_files


class SdistPacker(Packer):
    """The packer of the sdist that the project's own backend makes."""

    def contents(self, file: PackageFile, materials: Materials) -> list[Entry]:
        if any(map(has_loader, distributions(materials.plan.files).get(file.distribution, ()))):
            message = f"pip could not install {file.name}: the project's backend does not add the loader"
            advice = "remove this package, and set `sdist: true` on the wheels"
            raise Failure.of("sdist", message, *places_of(file.package_name), help=advice)
        return backend_sdist(file, materials, list(extra_files(materials, file)))


def backend_sdist(file: PackageFile, materials: Materials, further: list[Entry]) -> list[Entry]:
    project = project_of(file.source, materials.root) or PythonProject(materials.root, file.source)
    if not project.exists:
        raise missing_source("from", file.source, "has no pyproject.toml or setup.py")
    # In a repository that was started from an sdist, maturin refuses to replace the old PKG-INFO.
    files = [
        name for name in source_files(file, materials) if materials.root / name != project.folder / "PKG-INFO"
    ]
    sdist = run_backend(project, files, ["--sdist"], file, materials)
    _check_name(sdist.name, file, python_version(materials.plan.version))
    top = file.name.removesuffix(".tar.gz")
    return [entry.at(f"{top}/{entry.path}") for entry in arranged([*_entries(sdist, file), *further], file)]


def _check_name(built: str, file: PackageFile, planned: str) -> None:
    name, _, version = built.removesuffix(".tar.gz").rpartition("-")
    if (wheel_name(name), canonicalize_version(version, strip_trailing_zero=False)) != (
        wheel_name(file.distribution),
        planned,
    ):
        message = f"the project's backend makes {built}, and the plan names {file.name}"
        advice = "give the spec the name and the version that the project has"
        raise Failure.of("sdist", message, *places_of(file.package_name), help=advice)


def _entries(sdist: Path, file: PackageFile) -> Iterator[Entry]:
    """Its files and links, without their top folder."""
    with tarfile.open(sdist) as archive:
        for number, member in enumerate(archive):
            path = member.name.partition("/")[2]
            if member.issym():
                check_link(path, member.linkname, file)
                yield made(path, b"", path)._replace(link=member.linkname)
            elif stream := archive.extractfile(member):
                with sdist.with_name(str(number)).open("wb") as extracted:
                    shutil.copyfileobj(stream, extracted)
                yield copied(path, Path(extracted.name), path)._replace(executable=bool(member.mode & 0o100))


PACKER = SdistPacker()
