"""Find the version of a run: in the spec, in a project file or in git's tags."""

import re
from pathlib import Path

from nativeship.core.findings import Failure
from nativeship.core.git import git
from nativeship.core.yamlfile import places_of
from nativeship.model.version import SNAPSHOT, Version
from nativeship.plan.ref_filters import passes
from nativeship.spec.model import VERSION_PATTERN, Spec

_FIRST_VERSION = "0.1.0"
_PRERELEASES = ("-", "a", "b", "rc")
DEFAULT_TAGS = ("v*",)


def version_of_tag(tag: str) -> str:
    """`v1.2` and `mylib2-v1.2` both give `1.2`."""
    found = re.search(r"(?:^|[-_/v])(\d.*)", tag)
    return found[1] if found else tag


def resolve_version(spec: Spec, root: Path, snapshot: bool = False) -> Version:
    """A version that calls itself a snapshot, or a commit past its tag, is a snapshot unasked."""
    declared = _declared(spec, root)
    if not snapshot and not declared.endswith(SNAPSHOT):
        return Version.of_release(declared)
    base = re.sub(rf"({SNAPSHOT}|\.dev\d*)$", "", declared)
    released = _tagged_versions(spec, root)
    while base in released:
        base = re.sub(r"\d+(?=\D*$)", lambda last: str(int(last[0]) + 1), base)
    version = Version.of_snapshot(base, int(git(root, "rev-list", "--count", "HEAD") or 0))
    return version if declared.endswith(SNAPSHOT) else version._replace(declared=declared)


def _declared(spec: Spec, root: Path) -> str:
    if isinstance(spec.project.version, str):
        return spec.project.version
    if (source := spec.project.version.from_) != "git":
        return version_in(root, source, spec.project.version.pattern)
    if exact := _tagged_versions(spec, root, "--points-at=HEAD"):
        return exact[0]
    return [*_tagged_versions(spec, root, "--merged=HEAD"), _FIRST_VERSION][0] + SNAPSHOT


def _tagged_versions(spec: Spec, root: Path, *narrowing: str) -> list[str]:
    """Those of the release tags, the highest first."""
    release = spec.publish.release
    filters = release.tags if release and release.tags else DEFAULT_TAGS
    order = [word for suffix in _PRERELEASES for word in ("-c", f"versionsort.suffix={suffix}")]
    tags = git(root, *order, "tag", "--list", "--no-column", "--sort=-version:refname", *narrowing) or ""
    versions = (version_of_tag(tag) for tag in tags.split() if passes(tag, filters))
    return list(filter(_is_version, versions))


def _is_version(text: str) -> bool:
    return bool(re.fullmatch(VERSION_PATTERN, text, re.ASCII))


def version_in(root: Path, source: str, pattern: str = "") -> str:
    """The version in one of the project's files."""
    from nativeship.formats.versions import read_version

    if not (root / source).is_file():
        advice = "give its path from the repository's root"
        raise Failure.of("version", f"`{source}` does not exist", *places_of(source), help=advice)
    found = (
        _from_pom(root, source)
        if source.endswith(".xml") and not pattern
        else read_version(root, source, pattern)
    )
    if not _is_version(found):
        problem = f"`{found}` is not a version" if found else "no version is written there"
        advice = "write one like `1.4.0` there or in `project.version`, or add a `pattern`"
        raise Failure.of("version", f"from {source}: {problem}", *places_of(source), help=advice)
    return found


def _from_pom(root: Path, name: str) -> str:
    from nativeship.formats.maven.pom import Pom

    return Pom(root, name).coordinate("version")
