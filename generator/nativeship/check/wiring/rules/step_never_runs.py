"""A job or a step that builds, uploads or publishes has an `if` that never holds, or not for a release.

It asks for a tag or an event that `on` lacks, or tests the matrix for a platform that the rows spell
otherwise. The run is green, and a platform or the whole release is missing. It is a warning. `if: false`
and steps that are left over from a platform that the matrix no longer has are fine.
"""

import re
from collections.abc import Iterator
from functools import cache

from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.core.yamlfile import Table
from nativeship.facts.wiring import mapped
from nativeship.formats.workflows.evaluate import Partial, decide, reduce, scalars_in
from nativeship.formats.workflows.expressions import (
    Expression,
    Operation,
    Reference,
    parse_condition,
    parts_of,
)
from nativeship.formats.workflows.model import Leg, WorkflowJob
from nativeship.formats.workflows.nodes import listed_texts, table_at, text_at
from nativeship.formats.workflows.occasions import allowed_occasions, reads_event_or_ref

RULE = "step-never-runs"

_BUILDS_OR_PUBLISHES = (
    r"(?i)(?:up|down)load-artifact|maturin|cibuildwheel|auditwheel|delocate|delvewheel|twine|publish|deploy"
    r"|\b(?:cargo|cross|go|zig)\b.*build|\b(?:cmake|make|gradlew?|mvnw?|cp|mv)\b|build\S*\.(?:sh|ps1|bat|py)"
)
_PREPARES = r"(?i)\b(?:apt|apt-get|apk|brew|choco|dnf|yum|pip3?|rustup)\b|setup-|test"


def check(trace: Trace) -> Iterator[Suspicion]:
    steps = [(flow, each) for flow in trace.flows for each in flow.publishers if each.channel != "elsewhere"]
    yield from _false_on_every_event(trace, steps)
    yield from _skipped_on_tags(steps)
    shipping = {upload.job for flow in trace.flows for upload in flow.binaries}
    shipping.update(trace.release_jobs)
    for jobs in trace.instances:
        if not shipping.isdisjoint(jobs) or has_word(jobs[0].id, "wheels"):
            yield from _false_on_every_row(jobs)


def _false_on_every_event(trace: Trace, steps: list[tuple[Flow, PublishingStep]]) -> Iterator[Suspicion]:
    conditions = [(job, job.condition, job.place_of("if"), "job") for job in trace.release_jobs]
    for step in (each.effect.step for _, each in steps):
        conditions.append((step.leg.job, step.condition, step.place, "a publishing step of job"))
    running = {place for job, condition, place, _ in conditions if _may_hold(trace, job, condition)}
    for job, _, place, subject in conditions:
        if place not in running:
            yield Suspicion(
                f"{subject} `{job.id}` never runs: its `if` holds on no event that starts the workflow",
                (place.labelled("never true"),),
                "add that event, branch or tag to `on`",
            )


@cache
def _may_hold(trace: Trace, job: WorkflowJob, condition: Expression) -> bool:
    if not reads_event_or_ref(condition) or decide(condition) is not None or job.caller:
        return True
    flow = trace.flow_of(job)
    occasions = allowed_occasions(job.condition, flow.schedule.all) or flow.schedule.all
    scopes = [Partial(github=Partial(event=Partial(action=each))) for each in _release_actions(flow)]
    return any(allowed_occasions(reduce(condition, each), occasions) for each in scopes or [Partial()])


def _release_actions(flow: Flow) -> list[str]:
    """The values of `github.event.action` with which it may publish, if `on` lists them."""
    triggers = flow.pipeline.workflow.triggers
    is_listed = triggers.keys() <= {"release", "push", "pull_request", "schedule", "workflow_dispatch"}
    types = listed_texts(table_at(triggers.get("release")).get("types")) if is_listed else []
    return ["", *types] if types else []


def _skipped_on_tags(steps: list[tuple[Flow, PublishingStep]]) -> Iterator[Suspicion]:
    """Report a job that prepares a release on tags, when no workflow publishes to that registry on tags."""
    on_branches = [(flow, each) for flow, each in steps if _runs_only_on_branches(flow, each)]
    released = {each.channel for flow, each in steps if (flow, each) not in on_branches}
    for flow, publisher in on_branches:
        tags = frozenset(each for each in flow.schedule.of_job(publisher.job) if each.is_release)
        branches, leg = flow.schedule.of_step(publisher.effect.step), publisher.effect.leg
        earlier = (each for each in leg.written_steps if each.place < publisher.effect.step.place)
        conditions = {text_at(each, "if"): leg.condition_of(each) for each in earlier}
        for_tags = (
            written
            for written, each in conditions.items()
            if written and allowed_occasions(each, tags) and not allowed_occasions(each, branches)
        )
        if publisher.channel not in released and (written := next(for_tags, None)):
            yield Suspicion(
                f"job `{publisher.job.id}` prepares a release on a tag, but publishes to {publisher.channel} "
                "only on branches",
                (
                    publisher.effect.step.place.labelled("skipped on tags"),
                    written.place.labelled("only on tags"),
                ),
                "add `|| startsWith(github.ref, 'refs/tags/')` to its `if`",
            )


def _runs_only_on_branches(flow: Flow, publisher: PublishingStep) -> bool:
    occasions = flow.schedule.of_step(publisher.effect.step)
    return bool(occasions) and all(each.ref.startswith("refs/heads/") for each in occasions)


def _false_on_every_row(jobs: list[WorkflowJob]) -> Iterator[Suspicion]:
    legs = [leg for job in jobs for leg in job.legs]
    for step in jobs[0].steps:
        written = text_at(step, "if")
        if not written or ("matrix" not in written and "runner" not in written):
            continue
        is_dead = all(decide(leg.condition_of(step)) is False for leg in legs) and _builds_or_publishes(step)
        if is_dead and (clue := _misspelt_test(parse_condition(written), legs)):
            yield Suspicion(
                f"a step of job `{jobs[0].id}` never runs: {clue}",
                (written.place.labelled("false on every row"),),
                "test the key and the value that the rows have",
            )


def _builds_or_publishes(step: Table) -> bool:
    lines = f"{text_at(step, 'uses') or ''}\n{text_at(step, 'run') or ''}".splitlines()
    return any(re.search(_BUILDS_OR_PUBLISHES, line) and not re.search(_PREPARES, line) for line in lines)


def _misspelt_test(condition: Expression, legs: list[Leg]) -> str | None:
    """Words for a test that no row passes, although some row is for the platform that it names."""
    for test in parts_of(condition):
        match test:
            case Operation("==" | "contains" | "startswith" | "endswith", (Reference() as key, str(wanted))):
                reads_the_row = key.path[0] in ("matrix", "runner")
                if not reads_the_row or any(decide(reduce(test, leg.scope)) for leg in legs):
                    continue
                if key.path == ("runner", "os") and wanted.lower() in mapped("words", "runner-systems"):
                    continue
                values = (each for leg in legs for each in (*scalars_in(leg.row), leg.runner))
                if meant := next((each for each in values if _names_same_platform(each, wanted)), None):
                    return f"it tests `{key}` for `{wanted}`, but the matrix has `{meant}`"
    return None


def _names_same_platform(value: str, wanted: str) -> bool:
    ours, theirs = traits_of(value), traits_of(wanted)
    if not theirs.names_a_build and not theirs.libc:
        return False
    return (
        theirs.systems <= ours.systems
        and theirs.architectures <= ours.architectures
        and theirs.backends <= ours.backends
        and theirs.libc in ("", ours.libc)
        and theirs.rest - {"latest"} <= ours.rest
    )
