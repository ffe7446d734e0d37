"""A job that publishes waits for a conditional job, and is skipped whenever that one is.

A skip spreads through `needs`, however many jobs lie between, unless a job's own `if` calls a status
function. The run is green and nothing is published. It is an error if the two conditions can never hold
together, and a warning if it takes an input, a variable or an output to cause the skip.

A job that exists to say when to publish is fine.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.formats.workflows.evaluate import apply, decide
from nativeship.formats.workflows.expressions import Expression, Reference, operands, references_in
from nativeship.formats.workflows.model import WorkflowJob
from nativeship.formats.workflows.occasions import (
    Occasion,
    allowed_occasions,
    asks_for_status,
    can_hold,
    on_occasion,
    reads_event_or_ref,
    releases_first,
)

RULE = "publishing-skipped"

_PUBLISHING_NAMES = ("publish", "release", "deploy")
_REPOSITORY_OR_ACTOR = re.compile("repo|actor|sender")


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        publishers = {
            each.job
            for each in flow.publishers
            if each.channel != "elsewhere"
            or has_word(each.job.title, "publishing")
            or not each.origins.isdisjoint(flow.binaries)
        }
        publishers.update(job for job in flow.pipeline.jobs if job.id.startswith(_PUBLISHING_NAMES))
        skipped_with: dict[WorkflowJob, set[WorkflowJob]] = defaultdict(set)
        for job in (each for each in flow.pipeline.jobs if each in publishers):
            for other, is_always, occasion in _jobs_that_skip(flow, job, publishers):
                if skipped_with[other].isdisjoint(job.upstream):
                    yield _suspicion(job, other, is_always, occasion)
                skipped_with[other].add(job)


def _jobs_that_skip(
    flow: Flow, job: WorkflowJob, publishers: set[WorkflowJob]
) -> Iterator[tuple[WorkflowJob, bool, Occasion]]:
    """The jobs whose skip skips this one, each with whether it always does, and an occasion for it."""
    required = sorted(flow.schedule.required(job).difference(job.callers), key=lambda each: each.place)
    conditional = [each for each in required if decide(_without_result_tests(each.condition)) is not True]
    switches = [each for each in conditional if each in publishers or _is_switch(flow, job, each)]
    for other in conditional:
        if occasion := _certain_skip(flow, job, other):
            yield other, True, occasion
        elif other not in publishers and (occasion := _possible_skip(flow, job, other, switches)):
            yield other, False, occasion


def _own_condition(job: WorkflowJob) -> Expression:
    return _without_result_tests(apply("&&", tuple(each.condition for each in job.callers)))


def _certain_skip(flow: Flow, job: WorkflowJob, other: WorkflowJob) -> Occasion | None:
    """An occasion that the job asks for, if the other one is skipped on all of them."""
    own = _own_condition(job)
    wanted = allowed_occasions(own, flow.schedule.all)
    if own is True or not wanted or (other.caller and decide(other.condition) is False):
        return None
    return None if allowed_occasions(other.condition, wanted) else releases_first(wanted)[0]


def _possible_skip(
    flow: Flow, job: WorkflowJob, other: WorkflowJob, switches: list[WorkflowJob]
) -> Occasion | None:
    """An occasion on which the job is meant to run, and the other one may be skipped."""
    if _expects_the_skip(flow, job, other):
        return None
    meant = _own_condition(job)
    occasions = flow.schedule.all
    if meant is True and other in switches:
        # A switch says when to publish, but a filter on changed files should not stop a release.
        by_files = any(
            has_word(each.path[1], "filters") for each in references_in(other.condition) if each.path[1:]
        )
        occasions = frozenset(each for each in occasions if by_files and each.is_release)
    if not reads_event_or_ref(meant):
        timing = [
            _without_result_tests(each.condition) for each in switches if reads_event_or_ref(each.condition)
        ]
        meant = apply("&&", (meant, *timing))
    for occasion in releases_first(occasions):
        runs = _without_deliberate_tests(
            on_occasion(occasion, _without_result_tests(other.condition)), other in switches
        )
        if can_hold(apply("&&", (meant, apply("!", (runs,)))), [occasion]):
            return occasion
    return None


def _expects_the_skip(flow: Flow, job: WorkflowJob, other: WorkflowJob) -> bool:
    """Whether the job tests a result that the skip decides, or the output that switches the other off."""
    read = references_in(job.condition)
    skipped = (name for name, need in job.needs.items() if other in (need, *flow.schedule.required(need)))
    if any(Reference(("needs", name, "result")) in read for name in skipped):
        return True
    outputs = {each for each in references_in(other.condition) if "outputs" in each.path}
    if not outputs.isdisjoint(read) and not _has_uploads(flow, other):
        return True
    between = (each.condition for each in job.upstream if other is each or other in each.upstream)
    return any(asks_for_status(each) and not outputs.isdisjoint(references_in(each)) for each in between)


def _filter_terms(condition: Expression, keep: Callable[[Reference], bool]) -> Expression:
    """The condition with only the `&&` terms that are false, or read a reference that `keep` accepts."""
    terms = [inner for term in operands(condition, "&&") for inner in operands(term, "&&")]
    kept = [each for each in terms if decide(each) is False or any(map(keep, references_in(each)))]
    return apply("&&", (True, *kept))


def _without_result_tests(condition: Expression) -> Expression:
    """The condition without its tests of how other jobs ended."""
    return _filter_terms(condition, lambda reference: reference.path[-1] != "result")


def _without_deliberate_tests(condition: Expression, is_switch: bool) -> Expression:
    """The condition without its tests of the repository or actor or, for a switch, of any `github` value."""

    def matters(reference: Reference) -> bool:
        is_circumstance = reference.path[0] == "github" and "inputs" not in reference.path
        return not is_circumstance or not (is_switch or _REPOSITORY_OR_ACTOR.search(str(reference)))

    return _filter_terms(condition, matters)


def _has_uploads(flow: Flow, job: WorkflowJob) -> bool:
    return any(job in upload.job.callers for upload in flow.uploads)


def _is_switch(flow: Flow, job: WorkflowJob, other: WorkflowJob) -> bool:
    """Whether the other job's condition is for the whole pipeline, and not for one build or test."""
    is_a_chore = has_word(other.id, "diagnostics", "chores") or traits_of(other.id).names_a_build
    if reads_event_or_ref(other.condition):
        occasions = allowed_occasions(other.condition, flow.schedule.all)
        if {each.event for each in occasions} == {"pull_request"}:
            # Only a preview is published from a pull request.
            channels = {each.channel for each in flow.publishers if each.job is job}
            return channels <= {"elsewhere"} and not is_a_chore and not _has_uploads(flow, other)
        if not _has_uploads(flow, other) and (not is_a_chore or any(each.is_release for each in occasions)):
            return True

    def goes_with_it(each: WorkflowJob) -> bool:
        shares_it = other.condition in [one.condition for one in (each, *flow.schedule.required(each))]
        return shares_it or (each in other.upstream and not is_a_chore)

    builders = {upload.job for upload in flow.uploads if upload in flow.downloaded} & job.upstream
    return all(map(goes_with_it, builders or job.needs.values()))


def _suspicion(job: WorkflowJob, other: WorkflowJob, is_always: bool, occasion: Occasion) -> Suspicion:
    if is_always:
        message = f"job `{job.id}` never runs: it waits for `{other.id}`, which is skipped on {occasion}"
    else:
        message = (
            f"job `{job.id}` is silently skipped whenever `{other.id}` is, which can happen on {occasion}"
        )
    return Suspicion(
        message,
        (job.place_of("if").labelled("skipped with it"), other.place_of("if").labelled("this skips both")),
        f"start the `if` of `{job.id}` with `!cancelled() && !contains(needs.*.result, 'failure') &&`, "
        f"or let `{other.id}` run whenever `{job.id}` should",
        # `if: false` switches a job off on purpose.
        Proof(job) if is_always and decide(other.condition) is not False else None,
    )
