"""The Python code of a wheel, from a package's folder or from its pyproject.toml."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nativeship.core.findings import Failure, Finding
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, copied, copied_folder
from nativeship.package.materials import Materials
from nativeship.package.sources import missing_source, without_binaries
from nativeship.packagetypes.python.metadata import Field
from nativeship.packagetypes.python.names import import_name

_ROOTS = ("src", "python", ".")
_NOT_SHIPPED = ("benchmarks", "build", "ci", "doc", "docs", "examples", "scripts", "test", "tests", "tools")
_PACKAGE_LISTS = ("hatch.build.targets.wheel.packages", "scikit-build.wheel.packages", "setuptools.packages")


class PythonCode(NamedTuple):
    """`package` is the one that gets the loader. `readme` is a content type and a text."""

    package: str
    modules: Sequence[Entry] = ()
    fields: Sequence[Field] = ()
    readme: Field | None = None
    entry_points: str = ""


def python_code(file: PackageFile, materials: Materials) -> PythonCode:
    job = file.source, import_name(file.distribution, file.source)
    return materials.once(job, lambda: read_python(materials.root, *job, materials.warnings))


def read_python(root: Path, source: str, package: str, warnings: list[Finding]) -> PythonCode:
    """`package` is the name that the plan expects."""
    if not source:
        return PythonCode(package)
    path = root / source
    if not path.exists():
        raise missing_source("from", source)
    code = PythonCode(package)
    pyproject = path if path.is_file() else path / "pyproject.toml"
    if (path / "__init__.py").is_file():
        tops = {package: path}
    elif pyproject.is_file():
        from nativeship.packagetypes.wheel.pyproject import read_pyproject

        fields, readme, entry_points, tools = read_pyproject(pyproject, source)
        code = PythonCode(package, (), fields, readme, entry_points)
        tops = _top_level(pyproject.parent, package, tools)
    else:
        tops = _top_level(path, package, {})
    if not tops:
        advice = "name the folder that holds `__init__.py`"
        raise Failure.of(
            "missing-source", f"`from`: {source} has no Python package", *places_of(source), help=advice
        )
    modules = [entry for name, top in tops.items() for entry in _entries(root, name, top)]
    packages = [name for name, top in tops.items() if top.is_dir()]
    main = package if package in packages or not packages else packages[0]
    return code._replace(package=main, modules=without_binaries(modules, warnings))


def _entries(root: Path, name: str, top: Path) -> list[Entry]:
    origin = top.relative_to(root).as_posix() if top.is_relative_to(root) else str(top)
    entries = copied_folder(top, name, origin) if top.is_dir() else [copied(name, top, origin)]
    return [entry for entry in entries if not entry.path.endswith(".pyc")]


def _top_level(project: Path, expected: str, tools: dict[str, Any]) -> dict[str, Path]:
    """Packages and modules by installed name: those that the project lists, or else those that lie there."""
    moved = _setting(tools, "setuptools.package-dir", dict)
    roots = [
        *filter(None, [moved.get("")]),
        *_setting(tools, "setuptools.packages.find.where", list),
        *_ROOTS,
    ]
    listed = [str(each) for key in _PACKAGE_LISTS for each in _setting(tools, key, list)]
    listed = [each for each in listed if "/" in each or "." not in each]
    listed += [f"{module}.py" for module in _setting(tools, "setuptools.py-modules", list)]
    for folder in (project / str(each) for each in roots):
        found = {Path(each).name: project / str(moved.get(each, folder / each)) for each in listed}
        found = found or _discovered(folder, expected, among_other_things=folder == project)
        if all(each.exists() for each in found.values()):
            return found
    return {}


def _discovered(folder: Path, expected: str, among_other_things: bool) -> dict[str, Path]:
    names = [each.parent.name for each in sorted(folder.glob("*/__init__.py"))]
    if among_other_things and expected in names:
        names = [expected]
    return {
        name: folder / name
        for name in [each for each in names if each not in _NOT_SHIPPED] or [f"{expected}.py"]
    }


def _setting(table: Any, dotted_key: str, kind: type) -> Any:
    for key in dotted_key.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, kind) else kind()
