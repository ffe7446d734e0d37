"""The version of a run, in the form that each ecosystem wants."""

from typing import NamedTuple

SNAPSHOT = "-SNAPSHOT"


class Version(NamedTuple):
    """The version of a run.

    `base` is the version that a release of it has. `python` is not yet normalised. `declared` is the
    project's own version, and is set only if `--snapshot` made this a snapshot.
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
        return cls(base, f"{base}{SNAPSHOT}", f"{base}.dev{commits}", snapshot=True)


UNRESOLVED = Version.of_release("{version}")
"""For generated files, which must not change with the version."""
