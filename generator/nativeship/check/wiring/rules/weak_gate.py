"""A job that sums up the others for a required check passes when one of them did not.

A skipped job satisfies a required check. So a gate without `if: always()` lets a pull request through
exactly when a build fails, since that skips the gate. A gate that looks only for `failure` passes on
skipped and cancelled jobs.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.naming import has_word
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.formats.holes import HOLE
from nativeship.formats.workflows.evaluate import Object, Partial, decide, reduce
from nativeship.formats.workflows.model import Opaque, WorkflowJob
from nativeship.formats.workflows.nodes import tables_in
from nativeship.formats.workflows.occasions import AFTER_A_FAILURE, asks_for_status

RULE = "weak-gate"

_GATED_EVENTS = frozenset({"merge_group", "pull_request", "pull_request_target", "push"})
_ADVICE = "give it `if: always()`, and a step that fails unless each of `needs.*.result` is `success`"


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        if _GATED_EVENTS.isdisjoint(flow.pipeline.workflow.triggers):
            continue
        needed = {need for job in flow.pipeline.jobs for need in job.needs.values()}
        for job in flow.pipeline.jobs:
            # A job that only stops those behind it is right to be skipped along with them.
            is_final = job not in needed or asks_for_status(job.condition)
            # One that others wait for may be there to let them run after a skip.
            bridges_a_skip = job in needed and any(
                decide(each.condition) is not True for each in job.needs.values()
            )
            if is_final and not bridges_a_skip and _is_gate(job) and (weakness := _weakness(flow, job)):
                yield Suspicion(f"the gate `{job.id}` {weakness}", (job.place_of("if"),), _ADVICE)


def _is_gate(job: WorkflowJob) -> bool:
    """Whether the job only waits for others, and is named for that or fails on their results."""
    steps = tables_in(job.table.get("steps"))
    # In `if ${{ ... }}; then`, the expression is a command whose name only a run can tell.
    works = any(not isinstance(each, Opaque) or each.command != HOLE for each in job.legs[0].effects)
    if not job.needs or not steps or works or any("uses" in step for step in steps):
        return False
    return has_word(job.title, "gates") or (".result" in str(job.table) and "exit 1" in str(steps))


def _weakness(flow: Flow, job: WorkflowJob) -> str | None:
    failed = Partial(AFTER_A_FAILURE, needs=Object({name: Partial(result="failure") for name in job.needs}))
    if not asks_for_status(job.condition) or decide(reduce(job.condition, failed)) is False:
        return "is skipped when a job that it needs fails, and a skipped job satisfies a required check"
    tests = str([job.table.get(key) for key in ("if", "env", "steps")])
    if "needs" not in tests:
        fails = "exit 1" in tests or "false" in tests
        return None if fails else "passes whatever became of the jobs that it needs"
    reads_all = re.search(r"(?i)needs\.\*|json\(needs\)", tests)
    watched = [need for name, need in job.needs.items() if reads_all or name in tests.lower()]
    # The failure of a job shows as a skip of those that require it.
    implied = {each for need in job.needs.values() for each in flow.schedule.required(need)}
    if unread := [need for need in job.needs.values() if need not in watched and need not in implied]:
        return f"never looks at the result of `{unread[0].id}`"
    if "failure" not in tests or re.search(r"skipped|(=|-ne|-eq)\W*success(?!\()", tests):
        return None
    if skip := _possible_skip(flow, job, watched):
        return f"passes when {skip}"
    sees_cancels = "cancelled" in tests.replace("!cancelled()", "")
    return None if sees_cancels else "passes when a job that it needs is skipped or cancelled"


def _possible_skip(flow: Flow, job: WorkflowJob, watched: list[WorkflowJob]) -> str | None:
    for need in watched:
        if unwatched := sorted(each.id for each in flow.schedule.required(need) - {*watched, *job.callers}):
            return f"`{need.id}` is skipped because `{unwatched[0]}` failed"
        if decide(need.condition) is not True:
            return f"`{need.id}` is skipped"
    return None
