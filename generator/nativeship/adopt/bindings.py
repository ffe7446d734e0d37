"""What a project's POM and pyproject.toml say about it."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from nativeship.adopt.licences import spdx
from nativeship.adopt.project_files import own_files_named
from nativeship.core.findings import Failure
from nativeship.core.tomlfile import read_toml
from nativeship.formats.maven.pom import Pom
from nativeship.package.python import read_python
from nativeship.plan.python import import_name

_NATIVE_METHOD = re.compile(rb"\bnative\s+[\w.<>\[\] ]+\(|\bexternal\s+fun\b")
_URL_LABELS = ("repository", "source", "source code", "homepage")


class Credits(NamedTuple):
    """Fields are empty where `file` does not say. `has_code` is whether a package can be made `from` it."""

    file: str = ""
    has_code: bool = False
    name: str = ""
    group: str = ""
    description: str = ""
    url: str = ""
    license: str = ""
    developers: Sequence[str] = ()


def java_binding(root: Path, files: Sequence[str]) -> Credits:
    """Of several modules, the one that declares native methods."""
    poms = {path: Pom(root, path) for path in own_files_named("pom.xml", files)}
    if not poms:
        return Credits()
    jars = [path for path, pom in poms.items() if pom.own("packaging") in ("", "jar", "bundle")]
    path = next((path for path in jars if _has_native_methods(root, path)), [*jars, *poms][0])
    pom = poms[path]

    def first(element: str) -> str:
        return next(iter(pom.inherited(element)), "")

    return Credits(
        file=path,
        has_code=path in jars,
        name=pom.own("artifactId") if path in jars else "",
        group=pom.coordinate("groupId"),
        description=first("description"),
        url=first("url"),
        license=spdx(first("licenses/license/name")),
        developers=list(filter(None, pom.inherited("developers/developer/name"))),
    )


def _has_native_methods(root: Path, pom: str) -> bool:
    main = root / PurePosixPath(pom).with_name("src") / "main"
    sources = (*main.rglob("*.java"), *main.rglob("*.kt"))
    return any(_NATIVE_METHOD.search(source.read_bytes()) for source in sources if source.is_file())


def python_binding(root: Path, files: Sequence[str]) -> Credits:
    """From the nearest pyproject.toml that describes a project. In a subfolder, it must have a package."""
    for path in own_files_named("pyproject.toml", files):
        project = _typed(read_toml(root / path, path), "project", dict)
        name = _typed(project, "name", str)
        has_code = bool(name) and _has_package(root, path, name)
        if has_code or (name and "/" not in path):
            urls = {label.lower(): str(url) for label, url in _typed(project, "urls", dict).items()}
            people = _typed(project, "maintainers", list) or _typed(project, "authors", list)
            return Credits(
                file=path,
                has_code=has_code,
                name=name,
                description=_typed(project, "description", str),
                url=next((urls[label] for label in _URL_LABELS if label in urls), ""),
                license=_typed(project, "license", str) or spdx(_typed(project.get("license"), "text", str)),
                developers=list(filter(None, (_typed(person, "name", str) for person in people))),
            )
    return Credits()


def _has_package(root: Path, pyproject: str, distribution: str) -> bool:
    try:
        return bool(read_python(root, pyproject, import_name(distribution, pyproject), []).modules)
    except Failure:
        return False


def _typed(table: object, key: str, kind: type) -> Any:
    """Empty if it is missing or of another kind."""
    value = table.get(key) if isinstance(table, dict) else None
    return value if isinstance(value, kind) else kind()
