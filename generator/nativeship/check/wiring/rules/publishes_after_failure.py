"""A job publishes even when one of the builds that it takes has failed.

`always()` and `!cancelled()` let a job run after a failure. A download by pattern then takes what there is,
and the release lacks a platform. It is an error for a release to PyPI or a Maven repository, and a warning
for snapshots and other places.

Add `!contains(needs.*.result, 'failure')` to the job's `if`.
"""

from collections.abc import Iterator

from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.core.findings import Finding
from nativeship.formats.workflows.evaluate import Object, Partial, apply, reduce
from nativeship.formats.workflows.expressions import Expression
from nativeship.formats.workflows.model import WorkflowJob
from nativeship.formats.workflows.occasions import AFTER_A_FAILURE, AFTER_SUCCESS, asks_for_status, can_hold

RULE = "publishes-after-failure"


def check(trace: Trace) -> Iterator[Finding]:
    for flow in trace.flows:
        for shipment in flow.publishers:
            job = shipment.job
            if not asks_for_status(job.condition) or _tests_results_itself(job):
                continue
            if build := next(
                (each for each in _builds(flow, shipment) if _ignores(flow, shipment, each)), None
            ):
                is_final = shipment.channel in ("Maven", "PyPI") and shipment.stages == {"release"}
                yield Finding(
                    RULE,
                    f"job `{job.id}` publishes a partial set of binaries when `{build.id}` fails",
                    (job.place_of("if").labelled("true after a failure"),),
                    "add `&& !contains(needs.*.result, 'failure')` to its `if`",
                    "error" if is_final else "warning",
                )


def _tests_results_itself(job: WorkflowJob) -> bool:
    return any(text in str(job.table.get("steps")).lower() for text in (".result", "json(needs"))


def _builds(flow: Flow, shipment: PublishingStep) -> list[WorkflowJob]:
    """The jobs in its `needs` whose binaries it takes by pattern, which passes if some are missing."""
    files = (each for each in shipment.files if each.download and not each.download.by_name)
    jobs = {
        job
        for each in files
        if each.origin and each.origin in flow.binaries
        for job in each.origin.job.callers
    }
    return [need for need in shipment.job.needs.values() if need in jobs]


def _ignores(flow: Flow, shipment: PublishingStep, build: WorkflowJob) -> bool:
    """Whether the build's failure makes no difference. A condition that looks at it is taken as meant."""
    job = shipment.job

    def result(need: WorkflowJob) -> str:
        return (
            "failure" if need is build else "skipped" if build in flow.schedule.required(need) else "success"
        )

    def runs(statuses: dict[str, bool], results: dict[str, str]) -> Expression:
        needs = Object({name: Partial(result=each) for name, each in results.items()})
        return reduce(job.condition, Partial(statuses, needs=needs))

    failed = runs(AFTER_A_FAILURE, {name: result(need) for name, need in job.needs.items()})
    passed = runs(AFTER_SUCCESS, dict.fromkeys(job.needs, "success"))
    step = shipment.effect.step
    return failed == passed and bool(
        can_hold(apply("&&", (failed, step.condition)), flow.schedule.of_step(step))
    )
