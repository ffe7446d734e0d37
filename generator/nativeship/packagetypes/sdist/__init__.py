"""`type: sdist`: the source distribution that the project's own build backend makes."""

from collections.abc import Iterator
from dataclasses import dataclass

from nativeship.model.files import PackageFile
from nativeship.model.packages import FilePlanner, PackageType
from nativeship.packagetypes.python.ecosystem import PYTHON
from nativeship.packagetypes.python.keys import DEFAULT_DISTRIBUTION, DISTRIBUTION
from nativeship.packagetypes.python.names import planned_version, wheel_name
from nativeship.spec.packages import Package
from nativeship.spec.shapes import TEXT, key


@dataclass(frozen=True, kw_only=True)
class Sdist(Package):
    """The project's own source distribution. Snapshots have none."""

    distribution: str = key(
        TEXT, "The name that the backend gives it. Default: the project's.", DEFAULT_DISTRIBUTION
    )
    from_: str = key(
        TEXT, "The Python project's folder, or its `pyproject.toml`. Default: the spec's folder.", "."
    )


class SdistType(PackageType[Sdist]):
    """The package type `sdist`."""

    keys = Sdist
    ecosystem = PYTHON
    packer = f"{__name__}.packing:PACKER"
    takes_variants = False

    def files(self, package: Sdist, planner: FilePlanner) -> Iterator[PackageFile]:
        # A backend takes the version from the project's files, so its sdist cannot be a snapshot.
        if not planner.version.snapshot and (version := planned_version(package, planner)):
            distribution = planner.checked(DISTRIBUTION, package.distribution, None)
            name, source = f"{wheel_name(distribution)}-{version}.tar.gz", planner.text(package.from_, None)
            yield planner.file(
                name, "sdist", None, distribution=distribution, source=source, needs_variants=False
            )


PACKAGE_TYPE = SdistType()
