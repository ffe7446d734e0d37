"""Why this machine cannot build or package something."""

from typing import NamedTuple


class Obstacle(NamedTuple):
    """A missing tool or system, and what would supply it.

    One that is not `certain` may not matter to this project, so the build is still tried.
    """

    reason: str
    remedy: str
    certain: bool = True
