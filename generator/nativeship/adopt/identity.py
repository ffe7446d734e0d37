"""A project's name, version and credits, from the first of its files that gives each."""

import re
from collections.abc import Sequence
from contextlib import suppress
from keyword import iskeyword
from pathlib import Path
from typing import Any, NamedTuple

from packaging.version import VERSION_PATTERN

from nativeship.adopt.bindings import Credits, java_binding, python_binding
from nativeship.adopt.cmake_project import CMakeProject
from nativeship.adopt.licences import licence_of
from nativeship.core.findings import Failure
from nativeship.core.git import git
from nativeship.plan.version import version_in

PLACEHOLDER_GROUP = "com.example"


class Identity(NamedTuple):
    """`version` is as the spec has it. `pom` and `pyproject` are what packages are made `from`.

    `distribution` is empty if no wheel can have the version.
    """

    name: str
    version: str | dict[str, str]
    description: str
    url: str
    license: str
    developers: Sequence[str]
    group: str
    artifact: str
    distribution: str
    pom: str
    pyproject: str


def read_identity(root: Path, files: Sequence[str], cmake: CMakeProject) -> Identity:
    java, python = java_binding(root, files), python_binding(root, files)
    native = Credits(
        name=cmake.name, description=cmake.description, url=cmake.url, license=licence_of(root, files)
    )
    remote = _remote_url(root)
    owner = remote.split("/")[3] if remote.count("/") > 3 else ""

    def first(key: str, sources: Sequence[Credits] = (java, python, native)) -> Any:
        values = (getattr(source, key) for source in sources)
        return next((value for value in values if value and "${" not in value), "")

    name = re.sub(r"[^A-Za-z0-9]+", "-", first("name") or root.name).strip("-").lower() or "library"
    written, version = _version(root, [java.file, python.file], cmake)
    suits_wheels = re.fullmatch(
        VERSION_PATTERN, version.removesuffix("-SNAPSHOT"), re.VERBOSE | re.IGNORECASE
    )
    return Identity(
        name=name,
        version=written,
        description=" ".join(first("description").split()),
        url=remote or first("url"),
        license=first("license"),
        developers=first("developers") or list(filter(None, [owner])),
        group=first("group")
        or (f"io.github.{owner.lower()}" if "//github.com/" in remote else PLACEHOLDER_GROUP),
        artifact=first("name", [java]) or name,
        distribution=(python.name or _importable(name)) if suits_wheels else "",
        pom=java.file if java.has_code else "",
        pyproject=python.file if python.has_code else "",
    )


def _importable(name: str) -> str:
    return f"lib{name}" if name[0].isdigit() or iskeyword(name) else name


def _version(root: Path, keepers: list[str], cmake: CMakeProject) -> tuple[str | dict[str, str], str]:
    """What the spec is to say, and the version that this gives."""
    for file in filter(None, keepers):
        with suppress(Failure):
            return {"from": file}, version_in(root, file)
    if re.fullmatch(r"\d+(\.\d+)*", cmake.version):
        return cmake.version, cmake.version
    return {"from": "git"}, "0"


def _remote_url(root: Path) -> str:
    """The page of `origin`, without any credentials that its address holds."""
    remote = git(root, "remote", "get-url", "origin") or ""
    parts = re.fullmatch(
        r"(?:(?:https?|ssh|git)://)?(?:[^/]+@)?([\w.-]+\.\w+)(?::\d+)?[:/](.+?)(?:\.git)?/?", remote
    )
    return f"https://{parts[1]}/{parts[2]}" if parts else ""
