"""A wheel for one platform."""

import base64
import csv
import io
from collections.abc import Iterable, Iterator

from nativeship import __version__
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, arranged, made
from nativeship.package.materials import Materials
from nativeship.package.sbom import sbom
from nativeship.package.sources import extra_files
from nativeship.packagetypes.loader_index import loader_index
from nativeship.packagetypes.python.loader import python_loader
from nativeship.packagetypes.python.metadata import metadata
from nativeship.packagetypes.python.names import (
    LOADER_MODULE,
    has_loader,
    index_path,
    python_version,
    wheel_name,
)
from nativeship.packagetypes.wheel.modules import python_code

_LOADER_ONLY_PACKAGE = (
    f"from .{LOADER_MODULE.removesuffix('.py')} import chosen, explain, load\n\n"
    '__all__ = ["chosen", "explain", "load"]\n'
)


def contents(file: PackageFile, materials: Materials) -> list[Entry]:
    info = dist_info(file, materials)
    entries = [
        *portable_part(file, materials),
        *materials.natives(file.members),
        *_loader_indexes(file, materials),
        made(f"{info}/sboms/nativeship.cdx.json", sbom([file], {}, materials)),
    ]
    return as_wheel(arranged(entries, file), info, file.platform_tag)


def as_wheel(entries: Iterable[Entry], info: str, platform_tag: str) -> list[Entry]:
    """Adds WHEEL and RECORD to the folder `info`, which goes last."""
    description = (
        f"Wheel-Version: 1.0\nGenerator: nativeship {__version__}\n"
        f"Root-Is-Purelib: {str(platform_tag == 'any').lower()}\nTag: py3-none-{platform_tag}\n"
    )
    listed = [*entries, made(f"{info}/WHEEL", description)]
    listed.sort(key=lambda entry: (entry.path.startswith(info), entry.path))
    rows = [(entry.path, f"sha256={_urlsafe(entry.sha256)}", entry.size) for entry in listed]
    record = io.StringIO()
    csv.writer(record, lineterminator="\n").writerows([*rows, (f"{info}/RECORD", "", "")])
    return [*listed, made(f"{info}/RECORD", record.getvalue())]


def dist_info(file: PackageFile, materials: Materials) -> str:
    return f"{wheel_name(file.distribution)}-{python_version(materials.plan.version)}.dist-info"


def portable_part(file: PackageFile, materials: Materials) -> list[Entry]:
    """All but the native files: the Python code, the loader and the metadata."""
    code, info = python_code(file, materials), dist_info(file, materials)
    fields = [*code.fields, *(("License-File", licence.path) for licence in materials.licences)]
    entries = [
        *code.modules,
        *extra_files(materials, file),
        *(licence.at(f"{info}/licenses/{licence.path}") for licence in materials.licences),
        made(f"{info}/METADATA", metadata(materials.plan, file.distribution, fields, code.readme)),
    ]
    defaults = []
    if code.entry_points:
        entries.append(made(f"{info}/entry_points.txt", code.entry_points))
    if has_loader(file):
        loader = python_loader(materials.plan, file.distribution)
        entries.append(made(f"{code.package}/{LOADER_MODULE}", loader, "the generated loader"))
        defaults.append(made(f"{code.package}/__init__.py", _LOADER_ONLY_PACKAGE))
    return arranged(entries, file, defaults)


def _loader_indexes(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    if any(map(has_loader, materials.plan.files)):
        for member in file.members:
            yield made(
                index_path(member, python_version(materials.plan.version)), loader_index(member, materials)
            )


def _urlsafe(sha256: str) -> str:
    return base64.urlsafe_b64encode(bytes.fromhex(sha256)).rstrip(b"=").decode()
