"""A job that sums up the others for a required check passes when one of them did not.

A skipped job satisfies a required check. So a gate without `if: always()` lets a pull request through exactly when
a build fails, since that skips the gate. A gate that looks only for `failure` passes on skipped and cancelled jobs.

Give it `if: always()`, and a step that fails unless each of `needs.*.result` is `success`.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow
from nativeship.check.wiring.github.evaluate import Object, Partial, decide, reduce
from nativeship.check.wiring.github.nodes import tables_in
from nativeship.check.wiring.model import Job
from nativeship.check.wiring.naming import has_word
from nativeship.core.findings import Finding

RULE = "weak-gate"

_AFTER_A_FAILURE = Partial({"always()": True, "cancelled()": False, "failure()": True, "success()": False})


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        for job in flow.pipeline.jobs:
            if _is_gate(flow, job) and (weakness := _weakness(flow, job)):
                yield Finding(
                    RULE,
                    f"the gate `{job.id}` {weakness}",
                    (job.place_of("if"),),
                    "give it `if: always()`, and a step that fails unless each of `needs.*.result` is `success`",
                    "warning",
                )


def _is_gate(flow: Flow, job: Job) -> bool:
    """It only waits for others, and is named for that or fails on their results."""
    steps = tables_in(job.table.get("steps"))
    if (
        not job.needs
        or not steps
        or any(leg.effects for leg in job.legs)
        or any("uses" in step for step in steps)
    ):
        return False
    if (
        any(job in each.upstream for each in flow.pipeline.jobs)
        and job in flow.timetable.required(next(each for each in flow.pipeline.jobs if job in each.upstream))
        and "always" not in str(job.table.get("if"))
    ):
        return False
    judges = ".result" in str(job.table) and "exit 1" in str(steps)
    return judges or has_word(f"{job.id} {job.table.get('name')}", "gates")


def _weakness(flow: Flow, job: Job) -> str | None:
    scope = Partial(_AFTER_A_FAILURE, needs=Object({name: Partial(result="failure") for name in job.needs}))
    written, steps = str(job.table.get("if", "")), str(job.table.get("steps"))
    if (
        not re.search(r"(always|cancelled|failure)\(\)", written)
        or decide(reduce(job.condition, scope)) is False
    ):
        return "is skipped when a job that it needs fails, and a skipped job satisfies a required check"
    tests = f"{written} {steps}"
    if "needs" not in tests:
        return (
            None
            if "failure()" in written or "cancelled()" in written.replace("!cancelled()", "")
            else "passes whatever became of the jobs that it needs"
        )
    if "skipped" in tests or re.search(r"success(?!\()", tests) or "failure" not in tests:
        return None
    for need in job.needs.values():
        unwatched = sorted(
            each.id for each in flow.timetable.required(need) if each not in job.needs.values()
        )
        if unwatched:
            return f"passes when `{need.id}` is skipped because `{unwatched[0]}` failed"
        if decide(need.condition) is not True:
            return f"passes when `{need.id}` is skipped"
    return None if "cancelled" in steps else "passes when a job that it needs is skipped or cancelled"
