"""Two `include` entries of a matrix merge into the same rows, and the later one overwrites the earlier.

An entry becomes a job of its own only if it contradicts every row on one of the matrix's axes. Otherwise
GitHub adds its keys to the rows that it fits. `{os: linux, arch: x86_64}` and `{os: linux, arch: aarch64}`
under an `os` axis give one job, for aarch64, and nothing says that x86_64 is gone.

Make the key an axis, or drop the axes and list every job under `include`.
"""

from collections.abc import Iterator

from nativeship.check.wiring.trace import Trace
from nativeship.core.findings import Finding

RULE = "matrix-row-lost"


def check(trace: Trace) -> Iterator[Finding]:
    for job in trace.jobs:
        for key, value, by, lost_at, by_at in job.matrix.overwrites:
            yield Finding(
                RULE,
                f"job `{job.id}` never runs with `{key}: {value}`: a later `include` entry merges into "
                f"the same rows and makes it `{by}`",
                (lost_at.labelled("lost"), by_at.labelled("overwritten here")),
                f"make `{key}` an axis of the matrix, or drop the axes and list every job under `include`",
            )
