"""Read a project's version from one of its files, without running anything."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nativeship.core.files import named_from
from nativeship.formats import gradle
from nativeship.formats.python.project import PythonProject, lookup, parse_python, text_assignments

_VERSION_NAMES = ("__version__", "VERSION", "version", "_version")
_IN_MESON_PROJECT = re.compile(r"(?ms)^\s*project\s*\(.*?(?<!\w)version\s*:\s*(files\s*\(\s*)?'([^']+)'")


def read_version(root: Path, name: str, pattern: str = "") -> str:
    """The version in the file, or in the one that it points to. Empty if none is written there.

    With a `pattern`, it is the group `version` or `value` of the first match, or else the first group.
    """
    if not pattern and Path(name).suffix in (".properties", ".gradle", ".kts"):
        return gradle.version_in(root / name)
    # https://peps.python.org/pep-0440/#preceding-v-character
    return re.sub(r"^[vV](?=\d)", "", _as_written(root, name, pattern))


def _as_written(root: Path, name: str, pattern: str) -> str:
    path = root / name
    project = PythonProject(root, named_from(root, path.parent))
    if pattern:
        found = _search(pattern, project.text(path.name))
        groups = (
            [*map(found.groupdict().get, ("version", "value")), *found.groups(), found[0]] if found else []
        )
        return next(filter(None, groups), "")
    match path.name, path.suffix:
        case "Cargo.toml", _:
            return _of_crate(project)
        case "meson.build", _:
            found = _IN_MESON_PROJECT.search(re.sub(r"(?m)#.*", "", project.text(path.name)))
            return (project.text(found[2]).strip() if found[1] else found[2]) if found else ""
        case "setup.py" | "setup.cfg", _:
            return next(filter(None, _of_setuptools(project)), "")
        case "PKG-INFO", _:
            return read_version(root, name, r"^Version: (\S+)")
        case _, ".toml":
            return next(filter(None, _of_pyproject(project, project.toml(path.name))), "")
        case _, ".py" | ".pyx" | ".pyi":
            return _assigned(project.text(path.name), _VERSION_NAMES)
    lines = project.text(path.name).split()
    return lines[0] if len(lines) == 1 else ""


def _search(pattern: str, text: str) -> re.Match[str] | None:
    try:
        return re.search(pattern, text, re.MULTILINE)
    except re.error:  # In a backend's settings. The spec's own pattern was checked when it was read.
        return None


def _of_crate(crate: PythonProject) -> str:
    package = lookup(crate.toml("Cargo.toml"), "package", dict)
    if isinstance(package.get("version"), str):
        return str(package["version"])
    # `version.workspace = true`, or the manifest of the workspace itself.
    for folder in (crate.folder.resolve(), *crate.folder.resolve().parents):
        manifest = PythonProject(crate.root, str(folder)).toml("Cargo.toml")
        if "workspace" in manifest:
            return str(lookup(manifest, "workspace.package.version"))
    return ""


def _of_pyproject(project: PythonProject, table: dict[str, Any]) -> Iterator[str]:
    """The static version, and then what each backend's settings for a dynamic one lead to."""

    def in_file(name: str, pattern: str = "") -> str:
        is_there = name and (project.folder / name).is_file() and not name.endswith("pyproject.toml")
        return read_version(project.root, str(project.folder / name), pattern) if is_there else ""

    yield lookup(table, "project.version") or lookup(table, "tool.poetry.version")
    for key in ("tool.hatch.version", "tool.pdm.version"):
        yield in_file(lookup(table, f"{key}.path"), lookup(table, f"{key}.pattern"))
    plugins = [
        each for each in lookup(table, "tool.dynamic-metadata", list) if lookup(each, "field") == "version"
    ]
    for plugin in (lookup(table, "tool.scikit-build.metadata.version", dict), *plugins):
        if not lookup(plugin, "result"):
            yield in_file(lookup(plugin, "input"), lookup(plugin, "regex"))
    if project.backend == "maturin":
        yield in_file(lookup(table, "tool.maturin.manifest-path") or "Cargo.toml")
    if project.backend == "mesonpy":
        yield in_file("meson.build")
    if project.uses_setuptools:
        yield from _of_setuptools(project)


def _of_setuptools(project: PythonProject) -> Iterator[str]:
    dynamic = project.get("tool.setuptools.dynamic.version", dict)
    written = project.setup_cfg.get("metadata", "version", fallback="")
    directive, _, argument = (part.strip() for part in written.partition(":"))
    if argument:
        dynamic = {directive: argument}
    else:
        yield written or project.setup_arguments.get("version", "")
    if file := lookup(dynamic, "file") or "".join(map(str, lookup(dynamic, "file", list)[:1])):
        yield project.text(file).strip()
    if attribute := lookup(dynamic, "attr"):
        module, _, name = attribute.rpartition(".")
        yield from (_assigned(project.text(path), (name,)) for path in project.module_files(module))


def _assigned(source: str, names: tuple[str, ...]) -> str:
    values = dict(text_assignments(parse_python(source)))
    return next(filter(None, map(values.get, names)), "")
