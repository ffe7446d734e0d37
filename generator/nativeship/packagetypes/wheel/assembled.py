"""The contents of a `py3-none` wheel that is assembled from a variant's libraries and the project's code."""

from collections.abc import Iterator

from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, arranged, made
from nativeship.package.materials import Materials
from nativeship.package.sources import extra_files
from nativeship.packagetypes.loader_index import loader_index
from nativeship.packagetypes.python.loader import python_loader
from nativeship.packagetypes.python.metadata import metadata
from nativeship.packagetypes.python.names import LOADER_MODULE, has_loader, index_path, python_version
from nativeship.packagetypes.wheel.dist_info import dist_info, wheel_description
from nativeship.packagetypes.wheel.extensions import refuse_extension_modules
from nativeship.packagetypes.wheel.modules import python_code
from nativeship.packagetypes.wheel.scripts import with_scripts

_LOADER_ONLY_PACKAGE = (
    f"from .{LOADER_MODULE.removesuffix('.py')} import chosen, explain, load\n\n"
    '__all__ = ["chosen", "explain", "load"]\n'
)


def contents(file: PackageFile, materials: Materials) -> list[Entry]:
    info = dist_info(file, materials.plan.version)
    natives = list(materials.natives(file.members))
    refuse_extension_modules([*natives, *extra_files(materials, file)], file)
    entries = [
        *portable_part(file, materials),
        *natives,
        *_loader_indexes(file, materials),
        wheel_description(info, file.platform_tag),
    ]
    return with_scripts(entries, file, materials)


def portable_part(file: PackageFile, materials: Materials) -> list[Entry]:
    """All but the native files: the Python code, the loader and the metadata."""
    code, info = python_code(file, materials), dist_info(file, materials.plan.version)
    fields = dict.fromkeys([*code.fields, *(("License-File", each.path) for each in materials.licences)])
    entries = [
        *code.modules,
        *(entry.at(f"{info}/{entry.path}") for entry in code.info),
        *extra_files(materials, file),
        made(f"{info}/METADATA", metadata(materials.plan, file.distribution, list(fields), code.readme)),
    ]
    defaults = [licence.at(f"{info}/licenses/{licence.path}") for licence in materials.licences]
    if has_loader(file):
        loader = python_loader(materials.plan, file.distribution)
        entries.append(made(f"{code.package}/{LOADER_MODULE}", loader, "the generated loader"))
        defaults.append(made(f"{code.package}/__init__.py", _LOADER_ONLY_PACKAGE))
    return arranged(entries, file, defaults)


def _loader_indexes(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    if any(map(has_loader, materials.plan.files)):
        for member in file.members:
            path = index_path(member, python_version(materials.plan.version))
            yield made(path, loader_index(member, materials))
