"""The contents of a wheel that its build yielded. Only its `.dist-info` changes."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from nativeship.build.manifest import BuiltFile, Manifest, describe
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.formats.binaries import read_binaries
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
    info = _unpacked(file, materials)
    entries = {name: copied(name, path, f"{wheel}!/{name}") for name, path in files_in(info.parent).items()}
    if wheel_name(WheelName.of(wheel).distribution) != wheel_name(file.distribution):
        _check_renaming(file, wheel)
        path = f"{info.name}/METADATA"
        entries[path] = made(path, with_fields(entries[path].read(), [("Name", file.distribution)]))
    return [*entries.values(), *extra_files(materials, file)]


def binaries(file: PackageFile, materials: Materials) -> list[BuiltFile]:
    folder = _unpacked(file, materials).parent
    found = ((name, read_binaries(path)) for name, path in files_in(folder).items())
    return [describe(folder, name, slices[0].is_library) for name, slices in found if slices]


def _unpacked(file: PackageFile, materials: Materials) -> Path:
    """The `.dist-info` folder of the unpacked wheel."""
    wheel = materials.root / file.variants[0].out_dir / _built(file, materials.manifests)
    return materials.once(wheel, lambda: unpack(wheel, Path(tempfile.mkdtemp(dir=materials.scratch))))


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
