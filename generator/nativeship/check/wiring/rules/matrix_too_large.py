"""A matrix has more than 256 rows, after `exclude` and `include`.

GitHub fails the run before any of those jobs starts.

Split the job in two, by system for example.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.core.findings import Finding
from nativeship.formats.workflows.matrix import MOST_JOBS

RULE = "matrix-too-large"


def check(chain: Chain) -> Iterator[Finding]:
    for job in chain.jobs:
        if job.matrix.size > MOST_JOBS:
            message = f"the matrix of `{job.id}` has {job.matrix.size} rows, and GitHub allows {MOST_JOBS}"
            yield Finding(RULE, message, (job.matrix.place or job.place,), "split the job, or exclude rows")
