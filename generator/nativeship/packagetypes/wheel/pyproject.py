"""What a wheel takes from the `[project]` table of the user's pyproject.toml."""

from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from packaging.version import Version
from pyproject_metadata import ConfigurationError, StandardMetadata
from trove_classifiers import classifiers

from nativeship.core.findings import Failure, Place, nearest
from nativeship.core.tomlfile import read_toml
from nativeship.packagetypes.python.metadata import Field

_TAKEN = (
    "Summary",
    "Keywords",
    "Author",
    "Author-Email",
    "Maintainer",
    "Maintainer-Email",
    "License-Expression",
    "Classifier",
    "Project-URL",
    "Requires-Python",
    "Requires-Dist",
    "Provides-Extra",
)
_NEEDED_AS_WRITTEN = ("dependencies", "optional-dependencies", "scripts", "gui-scripts", "entry-points")


class Pyproject(NamedTuple):
    fields: list[Field]
    readme: Field | None
    entry_points: str
    tools: dict[str, Any]


def read_pyproject(path: Path, name: str) -> Pyproject:
    content = read_toml(path, name)
    tools = content.get("tool", {})
    if "project" not in content:
        advice = "move the metadata there, or let `from` name the package's folder"
        raise Failure.of("pyproject", "the file has no [project] table", Place(name), help=advice)
    try:
        project = StandardMetadata.from_pyproject(content, path.parent)
        project.version = project.version or Version("0")
        project.dynamic[:] = [key for key in project.dynamic if key != "version"]
        message = project.as_rfc822()
    except (ConfigurationError, UnicodeError) as error:
        raise Failure.of("pyproject", str(error), Place(name), help="mend its [project] table") from None
    _check(project, name)
    fields = [
        (key.replace("-Email", "-email"), str(value)) for key, value in message.items() if key in _TAKEN
    ]
    readme = (project.readme.content_type, project.readme.text.lstrip("\ufeff")) if project.readme else None
    return Pyproject(fields, readme, _entry_points(project), tools)


def _check(project: StandardMetadata, name: str) -> None:
    for key in _NEEDED_AS_WRITTEN:
        if key in project.dynamic:
            message = f"`{key}` is dynamic, and the build backend that would fill it in does not run"
            raise Failure.of("pyproject", message, Place(name), help=f"write `{key}` into [project]")
    for requirement in chain(project.dependencies, *project.optional_dependencies.values()):
        if requirement.url:
            message = f"PyPI refuses a dependency with a direct address, as `{requirement.name}` has"
            raise Failure.of("pyproject", message, Place(name), help="depend on it by name and version")
    for classifier in project.classifiers:
        if classifier not in classifiers and not classifier.startswith("Private ::"):
            close = nearest(classifier, classifiers, cutoff=0.9)
            advice = f"did you mean `{close}`?" if close else "remove it"
            raise Failure.of(
                "pyproject", f"PyPI knows no classifier `{classifier}`", Place(name), help=advice
            )


def _entry_points(project: StandardMetadata) -> str:
    groups = {"console_scripts": project.scripts, "gui_scripts": project.gui_scripts, **project.entrypoints}
    return "\n".join(
        f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in entries.items())
        for group, entries in groups.items()
        if entries
    )
