"""The Python code of an assembled wheel, from a package's folder or from the project's build backend."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nativeship.core.files import named_from
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.formats.python.wheel import installed_path
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, copied
from nativeship.package.materials import Materials
from nativeship.package.sources import missing_source, without_binaries
from nativeship.packagetypes.python.backend import project_of
from nativeship.packagetypes.python.metadata import Field
from nativeship.packagetypes.python.names import import_name
from nativeship.packagetypes.wheel.extensions import refuse_extension_modules
from nativeship.packagetypes.wheel.from_backend import backend_wheel

_ROOTS = ("src", "python", ".")
_NOT_SHIPPED = ("benchmarks", "build", "ci", "doc", "docs", "examples", "scripts", "test", "tests", "tools")


class PythonCode(NamedTuple):
    """The part of a wheel that comes from `from`.

    `package` is the one that gets the loader. `readme` is a content type and a text. `info` has further
    files of `.dist-info`.
    """

    package: str
    modules: Sequence[Entry] = ()
    fields: Sequence[Field] = ()
    readme: Field | None = None
    info: Sequence[Entry] = ()


def python_code(file: PackageFile, materials: Materials) -> PythonCode:
    package = import_name(file.distribution, file.source)
    if not file.source:
        return PythonCode(package)
    return materials.once((PythonCode, file.source, package), lambda: _read(file, package, materials))


def _read(file: PackageFile, expected: str, materials: Materials) -> PythonCode:
    path = materials.root / file.source
    if not path.exists():
        raise missing_source("from", file.source)
    if project := project_of(file.source, materials.root):
        code = PythonCode(expected, *backend_wheel(project, file, materials))
        refuse_extension_modules(code.modules, file)
    else:
        tops = {expected: path} if (path / "__init__.py").is_file() else _top_level(path, expected)
        code = PythonCode(
            expected, [each for name, top in tops.items() for each in _entries(materials, name, top)]
        )
    paths = sorted(filter(None, (installed_path(each.path) for each in code.modules)))
    if not paths:
        message = f"`from`: {file.source} has no Python package"
        advice = "name the folder that holds `__init__.py`, or list the packages in pyproject.toml"
        raise Failure.of("missing-source", message, *places_of(file.source), help=advice)
    packages = [path.split("/")[0] for path in paths if path.partition("/")[2] == "__init__.py"]
    main = expected if expected in packages or not packages else packages[0]
    return code._replace(package=main, modules=without_binaries(code.modules, materials.warnings))


def _entries(materials: Materials, name: str, top: Path) -> list[Entry]:
    origin = named_from(materials.root, top)
    if top.is_dir():
        return [
            each for each in materials.project_folder(top, name, origin) if not each.path.endswith(".pyc")
        ]
    return [copied(name, top, origin)] if materials.shippable.admits(top) else []


def _top_level(project: Path, expected: str) -> dict[str, Path]:
    """The packages in a folder without a pyproject.toml, or else its one module, by installed name."""
    for folder in (project / each for each in _ROOTS):
        names = [each.parent.name for each in sorted(folder.glob("*/__init__.py"))]
        if folder == project and expected in names:
            names = [expected]
        names = [each for each in names if each not in _NOT_SHIPPED] or [f"{expected}.py"]
        if all((folder / name).exists() for name in names):
            return {name: folder / name for name in names}
    return {}
