"""The version of a run, in the form that each ecosystem wants."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from nativeship.core.findings import Failure
from nativeship.core.git import git
from nativeship.core.yamlfile import places_of
from nativeship.spec.model import VERSION_PATTERN, Spec

_SNAPSHOT = "-SNAPSHOT"
_FIRST_VERSION = "0.1.0"
DEFAULT_TAGS = ("v*",)


class Version(NamedTuple):
    """`base` is what a release of it is called. `python` is not yet normalised.

    `declared` is the project's own version, where only `--snapshot` made this a snapshot.
    """

    base: str
    maven: str
    python: str
    snapshot: bool = False
    declared: str = ""

    @property
    def in_builds(self) -> str:
        """`{version}` in settings and steps: one build serves `package` with and without `--snapshot`."""
        return self.declared or self.base

    @classmethod
    def of_release(cls, base: str) -> "Version":
        return cls(base, base, base)

    @classmethod
    def of_snapshot(cls, base: str, commits: int) -> "Version":
        return cls(base, f"{base}{_SNAPSHOT}", f"{base}.dev{commits}", snapshot=True)


UNRESOLVED = Version.of_release("{version}")
"""For generated files, which must not change with the version."""


def version_of_tag(tag: str) -> str:
    """`v1.2` and `mylib2-v1.2` both give `1.2`."""
    found = re.search(r"(?:^|[-_/v])(\d.*)", tag)
    return found[1] if found else tag


def resolve_version(spec: Spec, root: Path, snapshot: bool = False) -> Version:
    """A version that calls itself a snapshot, or a commit past its tag, is a snapshot unasked."""
    release = spec.publish.release
    tag_globs = release.tags if release and release.tags else DEFAULT_TAGS
    declared = _declared(spec, root, tag_globs)
    base = declared.removesuffix(_SNAPSHOT)
    if not snapshot and base == declared:
        return Version.of_release(base)
    tags = (git(root, "tag", "--list") or "").split()
    released = {version_of_tag(tag) for tag in tags if any(fnmatchcase(tag, glob) for glob in tag_globs)}
    while base in released:
        base = re.sub(r"\d+(?=\D*$)", lambda last: str(int(last[0]) + 1), base)
    version = Version.of_snapshot(base, int(git(root, "rev-list", "--count", "HEAD") or 0))
    return version if declared.endswith(_SNAPSHOT) else version._replace(declared=declared)


def _declared(spec: Spec, root: Path, tag_globs: tuple[str, ...]) -> str:
    if isinstance(spec.project.version, str):
        return spec.project.version
    source = spec.project.version.from_
    return _checked(_from_git(root, tag_globs), source) if source == "git" else version_in(root, source)


def version_in(root: Path, source: str) -> str:
    """The version in a POM or a pyproject.toml."""
    if not (root / source).is_file():
        advice = "give its path from the repository's root"
        raise Failure.of("version", f"`{source}` does not exist", *places_of(source), help=advice)
    return _checked(
        (_from_pom if source.endswith(".xml") else _from_pyproject)(root / source, source), source
    )


def _checked(found: str, source: str) -> str:
    if not re.fullmatch(VERSION_PATTERN, found, re.ASCII):
        problem = f"`{found}` is not a version" if found else "no version is written there"
        advice = "write a version such as `1.4.0` there, or give it in `project.version`"
        raise Failure.of("version", f"from {source}: {problem}", *places_of(source), help=advice)
    return found


def _from_git(root: Path, tag_globs: tuple[str, ...]) -> str:
    describe = ["describe", "--tags", *(f"--match={glob}" for glob in tag_globs)]
    if exact := git(root, *describe, "--exact-match"):
        return version_of_tag(exact)
    return version_of_tag(git(root, *describe, "--abbrev=0") or _FIRST_VERSION) + _SNAPSHOT


def _from_pom(path: Path, name: str) -> str:
    from nativeship.core.xmlfile import read_xml

    project = read_xml(path, name)
    properties = {element.tag: (element.text or "").strip() for element in project.findall("properties/*")}
    written = project.findtext("version") or project.findtext("parent/version") or ""
    return re.sub(r"\$\{([^}]+)\}", lambda used: properties.get(used[1], used[0]), written.strip())


def _from_pyproject(path: Path, name: str) -> str:
    from nativeship.core.tomlfile import read_toml

    project = read_toml(path, name).get("project")
    return str(project.get("version", "")) if isinstance(project, dict) else ""
