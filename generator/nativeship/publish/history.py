"""Decide whether a published snapshot is of a later commit than the packages."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from nativeship.core.findings import Failure
from nativeship.core.git import git
from nativeship.publish.model import Run


class Commit(NamedTuple):
    """A snapshot's commit. `number` counts the commits up to it. What is not known is 0 or empty."""

    number: int
    sha: str = ""
    time: int = 0


def resolve(root: Path, revision: str) -> str:
    """The commit that a revision names. Empty if the repository does not have it."""
    return git(root, "rev-list", "--ignore-missing", "--max-count=1", revision, "--") or ""


class History:
    """The packaged commit, and what git knows about the commits after it."""

    def __init__(self, run: Run) -> None:
        self._root, self._manifest, self._version = run.root, run.manifest, run.plan.version.python

    @cached_property
    def ours(self) -> Commit:
        number, sha = self._manifest.commit_count, self._manifest.commit
        if not sha or not resolve(self._root, sha):
            return Commit(number)
        dated = git(self._root, "rev-list", "--max-count=1", "--timestamp", sha, "--") or "0"
        return Commit(number, sha, int(dated.split()[0]))

    def snapshots_among(self, names: Iterable[str]) -> set[Commit]:
        """The snapshots of this version, from file names or tags that hold one like `1.0.dev57`."""
        stem = self._version.rpartition(".dev")[0]
        with suppress(InvalidVersion):
            stem = f"(?:{re.escape(stem)}|{re.escape(str(Version(stem)))})"
        return {Commit(int(found[1])) for name in names if (found := re.search(rf"-{stem}\.dev(\d+)", name))}

    def is_later(self, theirs: Commit) -> bool:
        """Whether it comes after our commit. A higher number is not enough: another branch may be longer."""
        ours = self.ours
        if not 0 < ours.number < theirs.number:
            return False
        if not ours.sha:
            return True
        if not theirs.sha:
            return theirs.number in self._later_numbers
        if self._has_history and resolve(self._root, theirs.sha):
            return not git(self._root, "rev-list", "--max-count=1", ours.sha, f"^{theirs.sha}", "--")
        return theirs.time >= ours.time

    def refuse_if_superseded(self, registry: str, published: Iterable[Commit]) -> None:
        for theirs in filter(self.is_later, sorted(published, reverse=True)):
            numbers = f"it is of commit number {theirs.number}, and this is {self.ours.number}"
            message = f"{registry} has a newer snapshot: {numbers}"
            raise Failure.of("superseded", message, help="do nothing, or publish the latest commit")

    @cached_property
    def _has_history(self) -> bool:
        return git(self._root, "rev-parse", "--is-shallow-repository") == "false"

    @cached_property
    def _later_numbers(self) -> set[int]:
        """The numbers of the commits, on any branch, that descend from ours."""
        later = git(self._root, "rev-list", "--ancestry-path", "--all", f"^{self.ours.sha}", "--") or ""
        return {int(git(self._root, "rev-list", "--count", sha, "--") or 0) for sha in later.split()}
