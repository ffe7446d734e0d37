"""The version of a run, in the form that each ecosystem wants."""

from typing import NamedTuple

SNAPSHOT = "-SNAPSHOT"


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
        return cls(base, f"{base}{SNAPSHOT}", f"{base}.dev{commits}", snapshot=True)


UNRESOLVED = Version.of_release("{version}")
"""For generated files, which must not change with the version."""
