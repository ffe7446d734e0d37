"""A package's `from` names a path that does not exist, so packaging would fail after all the builds.

Give the path from the repository's root. One that may be made or fetched later is not reported: in a job's
`artifact`, in `dist/`, in a submodule that is not checked out, ignored by git, or named in a `command`.
It is only a warning where the CMake project is not there either, as for a spec that is read by itself.
"""

import posixpath
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from nativeship.core.findings import Finding, Severity
from nativeship.core.git import git
from nativeship.core.yamlfile import places_of
from nativeship.model.layout import BUILD_DIR
from nativeship.model.plan import Plan

RULE = "missing-source"
_ADVICE = "give its path from the repository's root; if a job makes it, name it as that job's `artifact`"
_SAMPLES = ("", "Any.java", "any.py")
"""git may ignore a generated folder itself, or the sources in it."""


def check(plan: Plan, root: Path) -> Iterator[Finding]:
    for source, places in dict.fromkeys((file.source, places_of(file.source)) for file in plan.files):
        if not (root / source).exists() and not _may_be_made(plan, root, posixpath.normpath(source)):
            yield Finding(RULE, f"`from`: {source} does not exist", places, _ADVICE, _severity(plan, root))


def supplied_later(plan: Plan, root: Path) -> list[str]:
    """The folders that a job's artifact fills, and the submodules that are not checked out."""
    # Only here, since most runs find every path and need not load them.
    from nativeship.checkout.state import Checkout
    from nativeship.plan.inputs import source_tree

    submodules = source_tree(checkout).submodules if (checkout := Checkout.of(root)) else []
    unfetched = [path for path in submodules if not (root / path / ".git").exists()]
    return [*(job.restores_at for job in plan.jobs if job.restores_at), *unfetched]


def _may_be_made(plan: Plan, root: Path, source: str) -> bool:
    return (
        any(_overlap(source, path) for path in (posixpath.dirname(BUILD_DIR), *supplied_later(plan, root)))
        or any(source in argument for variant in plan.variants for argument in variant.settings.command)
        or git(root, "check-ignore", "--", source, *(f"{source}/{name}" for name in _SAMPLES)) is not None
    )


def _overlap(one: str, other: str) -> bool:
    return PurePosixPath(one).is_relative_to(other) or PurePosixPath(other).is_relative_to(one)


def _severity(plan: Plan, root: Path) -> Severity:
    projects = {variant.settings.source for variant in plan.variants if not variant.settings.command}
    is_here = not projects or any((root / folder / "CMakeLists.txt").is_file() for folder in projects)
    return "error" if is_here else "warning"
