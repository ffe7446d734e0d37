"""A job publishes although a build of the same release has failed, or goes to PyPI before that build has run.

`always()`, `!cancelled()` and `continue-on-error` let a job run after a failure, and a download by pattern
then takes what there is. PyPI and Central never take a version back, so it stays a platform short. It is an
error if the `if` of a release to one of them allows that, and otherwise a warning.
"""

from collections.abc import Iterator

from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.formats.workflows.evaluate import Object, Partial, apply, reduce
from nativeship.formats.workflows.expressions import Expression, Reference, references_in
from nativeship.formats.workflows.model import PACKED_CHANNELS, PublishStep, WorkflowJob
from nativeship.formats.workflows.occasions import AFTER_A_FAILURE, AFTER_SUCCESS, asks_for_status, can_hold

RULE = "partial-release"


def check(trace: Trace) -> Iterator[Suspicion]:
    yield from _after_a_failure(trace)
    yield from _before_the_builds(trace)
    yield from _optional_builds(trace)


def _after_a_failure(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        for publisher in flow.publishers:
            job = publisher.job
            if not asks_for_status(job.condition) or _tests_results_itself(job):
                continue
            builds = _builds_taken_by_pattern(flow, publisher)
            if build := next((each for each in builds if _ignores_failure_of(flow, publisher, each)), None):
                is_final = publisher.channel in PACKED_CHANNELS and publisher.stages == {"release"}
                # An earlier program may count the files, and stop the job.
                programs = publisher.effect.earlier_unknown_programs
                proof = Proof(job, steps=(publisher.effect,), meanwhile=programs)
                yield Suspicion(
                    f"job `{job.id}` publishes a partial set of binaries when `{build.id}` fails",
                    (job.place_of("if").labelled("true after a failure"),),
                    "add `&& !contains(needs.*.result, 'failure')` to its `if`",
                    proof if is_final else None,
                )


def _optional_builds(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        for publisher in flow.publishers_to(*PACKED_CHANNELS):
            for build in _builds_taken_by_pattern(flow, publisher):
                if build.table.get("continue-on-error") == "true":
                    yield Suspicion(
                        f"job `{publisher.job.id}` publishes without `{build.id}` when that fails",
                        (build.place_of("continue-on-error").labelled("a failure counts as success"),),
                        "remove `continue-on-error`, or download each artifact by name",
                    )


def _tests_results_itself(job: WorkflowJob) -> bool:
    return any(text in str(job.table.get("steps")).lower() for text in (".result", "json(needs"))


def _builds_taken_by_pattern(flow: Flow, publisher: PublishingStep) -> list[WorkflowJob]:
    """The needed jobs whose binaries the step takes by a download that passes if some are missing."""
    jobs = set()
    for file in publisher.files:
        may_be_missing = file.download and (not file.download.by_name or file.download.is_before_v4)
        if may_be_missing and file.origin and file.origin in flow.binaries:
            jobs.update(file.origin.job.callers)
    return [need for need in publisher.job.needs.values() if need in jobs]


def _ignores_failure_of(flow: Flow, publisher: PublishingStep, build: WorkflowJob) -> bool:
    """Whether the build's failure makes no difference. A condition that looks at it is taken as meant."""
    job = publisher.job
    own_results = (Reference(("needs", name, "result")) for name, need in job.needs.items() if need is build)
    if any(each in references_in(job.condition) for each in own_results):
        return False

    def result(need: WorkflowJob) -> str:
        if need is build:
            return "failure"
        return "skipped" if build in flow.schedule.required(need) else "success"

    def runs(statuses: dict[str, bool], results: dict[str, str]) -> Expression:
        needs = Object({name: Partial(result=each) for name, each in results.items()})
        return reduce(job.condition, Partial(statuses, needs=needs))

    failed = runs(AFTER_A_FAILURE, {name: result(need) for name, need in job.needs.items()})
    passed = runs(AFTER_SUCCESS, dict.fromkeys(job.needs, "success"))
    step = publisher.effect.step
    return failed == passed and bool(
        can_hold(apply("&&", (failed, step.condition)), flow.schedule.of_step(step))
    )


def _before_the_builds(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        releases = [
            each
            for each in flow.publishers_to("PyPI")
            if "release" in each.stages
            if isinstance(each.effect, PublishStep) and "test" not in each.effect.repository
        ]
        wheels = [upload for upload in flow.binaries if any(upload in each.origins for each in releases)]
        for early in releases:
            later = (each for each in wheels if early.job in each.job.upstream)
            if upload := next((each for each in later if flow.can_meet(each, early.effect)), None):
                yield Suspicion(
                    f"job `{early.job.id}` publishes to PyPI before `{upload.job.id}` has built, "
                    "so a failed build leaves a version without its wheels",
                    (
                        early.effect.step.place.labelled("published here"),
                        upload.job.place.labelled("built later"),
                    ),
                    f"publish in a job that needs `{upload.job.id}`",
                )
