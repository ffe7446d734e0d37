"""What a repository's Python code calls for."""

from typing import Any

from nativeship.adopt.bindings import Bindings
from nativeship.adopt.licences import spdx
from nativeship.adopt.repository import Repository
from nativeship.core.tomlfile import read_toml

_URL_LABELS = ("repository", "source", "source code", "homepage")


def find_bindings(repository: Repository) -> Bindings | None:
    """Wheels from the nearest pyproject.toml that describes a project."""
    for path in repository.files_named("pyproject.toml"):
        project = _typed(read_toml(repository.root / path, path), "project", dict)
        if name := _typed(project, "name", str):
            urls = {label.lower(): str(url) for label, url in _typed(project, "urls", dict).items()}
            people = _typed(project, "maintainers", list) or _typed(project, "authors", list)
            return Bindings(
                name=name,
                description=_typed(project, "description", str),
                url=next((urls[label] for label in _URL_LABELS if label in urls), ""),
                license=_typed(project, "license", str) or spdx(_typed(project.get("license"), "text", str)),
                developers=list(filter(None, (_typed(person, "name", str) for person in people))),
                version_from=path,
                packages={"python": {"type": "wheel", "distribution": name, "from": path, "loader": True}},
                registries=["pypi"],
            )
    return None


def _typed(table: object, key: str, kind: type) -> Any:
    """Empty if it is missing or of another kind."""
    value = table.get(key) if isinstance(table, dict) else None
    return value if isinstance(value, kind) else kind()
