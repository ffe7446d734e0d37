"""A project's name, version and credits, from the first of its files that gives each."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from nativeship.adopt.cmake_project import CMakeProject
from nativeship.core.findings import Failure
from nativeship.core.git import git
from nativeship.core.tomlfile import read_toml
from nativeship.core.xmlfile import read_xml
from nativeship.plan.version import version_in

_LICENCES = {
    "Apache-2.0": r"Apache (Software )?License,?\s+(Version )?2\.0|^Apache-2\.0$",
    "MIT": r"\bMIT\b|Permission is hereby granted, free of charge, to any person\s+obtaining\s+a\s+copy",
    "BSD-3-Clause": r"Neither the name|BSD.3.Clause",
    "BSD-2-Clause": r"Redistribution and use in source and binary forms|BSD.2.Clause",
    "MPL-2.0": r"Mozilla Public License,? (Version|v\.) 2\.0",
    "Zlib": r"The origin of this software must not be misrepresented",
}


class Identity(NamedTuple):
    """`version_from` is set if a file or the tags keep the version. `pom` and `pyproject` are paths."""

    name: str
    version: str
    version_from: str
    description: str
    url: str
    license: str
    developers: list[str]
    group: str
    artifact: str
    distribution: str
    pom: str
    pyproject: str


def read_identity(root: Path, files: Sequence[str], cmake: CMakeProject) -> Identity:
    pom, pyproject = _nearest(files, "pom.xml"), _nearest(files, "pyproject.toml")
    maven = _from_pom(root, pom) if pom else {}
    python = _from_pyproject(root, pyproject) if pyproject else {}
    remote = _remote_url(root)
    owner = remote.split("/")[3] if remote.count("/") > 3 else ""
    sources = [maven, python, {**cmake._asdict(), "license": _licence_file(root, files)}]

    def first(key: str) -> Any:
        return next((source[key] for source in sources if source.get(key) and "${" not in source[key]), "")

    name = re.sub(r"[^A-Za-z0-9]+", "-", first("name") or root.name).strip("-").lower() or "library"
    version = cmake.version if re.fullmatch(r"\d+(\.\d+)*", cmake.version) else ""
    kept_in = [
        path for path, fields in ((pom, maven), (pyproject, python)) if fields and _has_version(root, path)
    ]
    return Identity(
        name=name,
        version=version,
        version_from=kept_in[0] if kept_in else "" if version else "git",
        description=" ".join(first("description").split()),
        url=remote or first("url"),
        license=first("license"),
        developers=first("developers") or list(filter(None, [owner])),
        group=first("group")
        or (f"io.github.{owner.lower()}" if "//github.com/" in remote else "com.example"),
        artifact=name,
        distribution=python.get("name", name),
        pom=pom if maven.get("packaging") != "pom" else "",
        pyproject=pyproject if python else "",
    )


def _nearest(files: Sequence[str], name: str) -> str:
    """At the root, or in a folder that is plainly the binding's."""
    folders = (".", "java", "python", "bindings/java", "bindings/python")
    return next((path for folder in folders if (path := str(PurePosixPath(folder, name))) in files), "")


def _has_version(root: Path, path: str) -> bool:
    try:
        return bool(version_in(root, path))
    except Failure:
        return False


def _from_pom(root: Path, path: str) -> dict[str, Any]:
    project = read_xml(root / path, path)

    def text(element: str) -> str:
        return (project.findtext(element) or "").strip()

    return {
        "name": text("artifactId"),
        "group": text("groupId") or text("parent/groupId"),
        "packaging": text("packaging"),
        "description": text("description"),
        "url": text("url"),
        "license": _spdx(text("licenses/license/name")),
        "developers": [
            name.text.strip() for name in project.findall("developers/developer/name") if name.text
        ],
    }


def _from_pyproject(root: Path, path: str) -> dict[str, Any]:
    project = read_toml(root / path, path).get("project", {})
    if "name" not in project:
        return {}
    licence = project.get("license", "")
    people = project.get("maintainers") or project.get("authors", [])
    return {
        "name": project["name"],
        "description": project.get("description", ""),
        "url": next(iter(project.get("urls", {}).values()), ""),
        "license": licence if isinstance(licence, str) else _spdx(licence.get("text", "")),
        "developers": [person["name"] for person in people if "name" in person],
    }


def _licence_file(root: Path, files: Sequence[str]) -> str:
    names = (file for file in files if re.fullmatch(r"(LICEN[CS]E|COPYING)(\.\w+)?", file, re.IGNORECASE))
    return next((_spdx((root / name).read_text("utf-8", "replace")) for name in names), "")


def _spdx(text: str) -> str:
    """The licence that the text names first, since a licence file often goes on to quote others."""
    found = [
        (match.start(), name) for name, pattern in _LICENCES.items() if (match := re.search(pattern, text))
    ]
    first = min(found, default=(0, ""))[1]
    return "BSD-3-Clause" if first == "BSD-2-Clause" and re.search(_LICENCES["BSD-3-Clause"], text) else first


def _remote_url(root: Path) -> str:
    """The page of `origin`, without any credentials that its address holds."""
    remote = git(root, "remote", "get-url", "origin") or ""
    parts = re.fullmatch(
        r"(?:(?:https?|ssh|git)://)?(?:[^/]+@)?([\w.-]+\.\w+)(?::\d+)?[:/](.+?)(?:\.git)?/?", remote
    )
    return f"https://{parts[1]}/{parts[2]}" if parts else ""
