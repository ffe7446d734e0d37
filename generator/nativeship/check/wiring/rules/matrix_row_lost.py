"""Two `include` entries of a matrix merge into the same rows, and the later one overwrites the earlier.

An entry becomes a job of its own only if it contradicts every row on one of the matrix's axes. Otherwise
GitHub adds its keys to the rows that it fits. `{os: linux, arch: x86_64}` and `{os: linux, arch: aarch64}`
under an `os` axis give one job, for aarch64, and nothing says that x86_64 is gone.

It is a warning if a single entry turns a runner's only row into a cross-build, while the other runners
build for themselves.
"""

from collections.abc import Iterator

from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.formats.workflows.evaluate import text_of
from nativeship.formats.workflows.model import Leg, WorkflowJob
from nativeship.formats.workflows.runners import runner_architecture

RULE = "matrix-row-lost"


def check(trace: Trace) -> Iterator[Suspicion]:
    for job in trace.jobs:
        yield from _native_build_replaced(job)
        for key, value, by, lost_at, by_at in job.matrix.overwrites:
            yield Suspicion(
                f"job `{job.id}` never runs with `{key}: {value}`: a later `include` entry merges into "
                f"the same rows and makes it `{by}`",
                (lost_at.labelled("lost"), by_at.labelled("overwritten here")),
                f"make `{key}` an axis of the matrix, or drop the axes and list every job under `include`",
                Proof(job),
            )


def _native_build_replaced(job: WorkflowJob) -> Iterator[Suspicion]:
    def builds_for(leg: Leg, key: str) -> frozenset[str]:
        return traits_of(text_of(leg.row.get(key))).architectures or runner_architecture(leg.runner)

    for key, index, place in job.matrix.additions:
        leg = job.legs[index]
        native = runner_architecture(leg.runner)
        target = traits_of(text_of(leg.row[key]))
        is_cross = (
            native and target.architectures and target.architectures.isdisjoint({*native, "universal2"})
        )
        if not is_cross or all(key in each.row for each in job.legs):
            continue
        systems = traits_of(leg.runner).systems
        same_system = (each for each in job.legs if traits_of(each.runner).systems == systems)
        has_a_native_build = any(builds_for(each, key) == native for each in same_system)
        if has_word(" ".join(systems), "cross-building-systems") and not has_a_native_build:
            yield Suspicion(
                f"job `{job.id}` never builds for {min(native)} on {leg.runner}: the `include` entry with "
                f"`{key}: {text_of(leg.row[key])}` merges into that runner's only row",
                (place.labelled("this adds no job"),),
                "drop the axes, and list every job under `include`",
            )
