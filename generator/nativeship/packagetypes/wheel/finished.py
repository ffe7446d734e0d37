"""The contents of a wheel that its build yielded. Only its `.dist-info` changes."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from nativeship.build.manifest import Manifest
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.formats.python.wheel import WheelName, files_in, unpack, with_fields
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, copied, made
from nativeship.package.materials import Materials
from nativeship.package.sources import extra_files
from nativeship.packagetypes.python.keys import DEFAULT_DISTRIBUTION, Wheel, details_of
from nativeship.packagetypes.python.names import wheel_name


def built_name(file: PackageFile, manifests: Mapping[str, Manifest]) -> str:
    """A build on a laptop may lack this Python, or need a newer glibc than the plan's."""
    wheel = _built(file, manifests)
    return file.name.replace(file.platform_tag, WheelName.of(wheel).platform) if wheel else ""


def contents(file: PackageFile, materials: Materials) -> list[Entry]:
    wheel = _built(file, materials.manifests)
    folder = Path(tempfile.mkdtemp(dir=materials.scratch))
    info = unpack(materials.root / file.variants[0].out_dir / wheel, folder)
    entries = {name: copied(name, path, f"{wheel}!/{name}") for name, path in files_in(folder).items()}
    if wheel_name(WheelName.of(wheel).distribution) != wheel_name(file.distribution):
        _check_renaming(file, wheel)
        path = f"{info.name}/METADATA"
        entries[path] = made(path, with_fields(entries[path].read(), [("Name", file.distribution)]))
    return [*entries.values(), *extra_files(materials, file)]


def _built(file: PackageFile, manifests: Mapping[str, Manifest]) -> str:
    python = details_of(file).python
    assert python
    names = (each.path for each in manifests[file.variants[0].id].files)
    return next((name for name in names if f"-{python.tag}-" in name), "")


def _check_renaming(file: PackageFile, wheel: str) -> None:
    assert isinstance(file.package, Wheel)
    if file.package.distribution is DEFAULT_DISTRIBUTION:
        message = f"the build yields {wheel}, and the project's name is `{file.distribution}`"
        advice = (
            f"set `distribution` to `{WheelName.of(wheel).distribution}`, or to a name that is to replace it"
        )
        raise Failure.of("wheel-name", message, *places_of(file.package_name), help=advice)
