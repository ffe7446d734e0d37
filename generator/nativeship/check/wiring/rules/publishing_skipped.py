"""A job that publishes waits for a conditional job, and is skipped whenever that one is.

A skip spreads through `needs`, however many jobs lie between, unless a job's own `if` calls a status function. The
run is green and nothing is published. It is an error if the two conditions can never hold together, and a warning
if it takes an input, a variable or an output to cause the skip.

Start the publishing job's `if` with `!cancelled() && !contains(needs.*.result, 'failure')`, or remove the other
job's condition. A job that exists to say when to publish is fine.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow, Shipment
from nativeship.check.wiring.github.evaluate import apply, decide
from nativeship.check.wiring.github.expressions import Expression, Reference, operands, references_in
from nativeship.check.wiring.github.occasions import Occasion, allowing, can_hold, on
from nativeship.check.wiring.model import Job
from nativeship.core.findings import Finding, Severity

RULE = "publishing-skipped"

_OCCASION_KEYS = ("event_name", "ref", "ref_name", "ref_type")


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        publishers = {each.effect.job: each for each in flow.shipments if each.channel}
        publishers_by_name = (
            job for job in flow.pipeline.jobs if job.id.startswith(("publish", "release", "deploy"))
        )
        for job in dict.fromkeys([*publishers, *publishers_by_name]):
            conditional = [
                each
                for each in flow.timetable.required(job)
                if decide(each.condition) is not True and each is not job.caller
            ]
            for other in sorted(conditional, key=lambda each: each.place):
                if found := _judge(flow, job, other, conditional, publishers):
                    yield _finding(job, other, *found)


def _judge(
    flow: Flow, job: Job, other: Job, conditional: list[Job], publishers: dict[Job, Shipment]
) -> tuple[Severity, Occasion] | None:
    own = _without_results(apply("&&", (job.condition, job.caller.condition if job.caller else True)))
    wanted = allowing(own, flow.timetable.all)
    if not wanted or _is_inside(job, other):
        return None
    if wanted.isdisjoint(allowing(other.condition, flow.timetable.all)):
        return (
            ("error", min(wanted, key=lambda each: (not each.is_release, each)))
            if decide(other.condition) is None
            else None
        )
    if other in publishers or Reference(("needs", other.id.lower(), "result")) in references_in(
        job.condition
    ):
        return None
    is_switch = _is_switch(flow, job, other)
    if not _tells_when(own):
        for gate in conditional:
            if _tells_when(gate.condition) and (gate in publishers or _is_switch(flow, job, gate)):
                own = apply("&&", (own, _without_results(gate.condition)))
    if own is True and is_switch:
        wanted = frozenset(
            each
            for each in wanted
            if each.is_release and not any(upload.job is other for upload in flow.uploads)
        )
    for occasion in sorted(wanted, key=lambda each: (not each.is_release, each)):
        skipped = apply("!", (_without_circumstances(on(occasion, _without_results(other.condition))),))
        if can_hold(apply("&&", (own, skipped)), [occasion]):
            return "warning", occasion
    return None


def _is_inside(job: Job, other: Job) -> bool:
    return job.caller is not None and (job.caller is other or _is_inside(job.caller, other))


def _without_results(condition: Expression) -> Expression:
    """Its terms that are about the run, not about how other jobs ended."""
    terms = operands(condition, "&&")
    terms = tuple(inner for term in terms for inner in operands(term, "&&"))
    return apply(
        "&&",
        (True, *(term for term in terms if any(each.path[-1] != "result" for each in references_in(term)))),
    )


def _without_circumstances(condition: Expression) -> Expression:
    """Tests of the repository, the actor or a commit message are meant to stop the whole run."""
    terms = operands(condition, "&&")
    kept = (
        term
        for term in terms
        if decide(term) is False
        or any(each.path[0] != "github" or "inputs" in each.path for each in references_in(term))
    )
    return apply("&&", (True, *kept))


def _tells_when(condition: Expression) -> bool:
    return any(
        each.path[0] == "github" and each.path[-1] in _OCCASION_KEYS for each in references_in(condition)
    )


def _is_switch(flow: Flow, job: Job, other: Job) -> bool:
    """Whether it stands for the whole pipeline, and not for one build among several."""
    if not any(upload.job is other or upload.job in other.called for upload in flow.uploads):
        return True
    builders = {upload.job for upload in flow.binaries if upload.job in job.upstream}
    return all(
        each is other
        or each in other.upstream
        or other in flow.timetable.required(each)
        or each.condition == other.condition
        for each in builders
    )


def _finding(job: Job, other: Job, severity: Severity, occasion: Occasion) -> Finding:
    certainty = (
        "never runs: it waits for `{}`, which is skipped"
        if severity == "error"
        else "is skipped, and the run stays green, whenever `{}` is skipped"
    )
    return Finding(
        RULE,
        f"job `{job.id}` {certainty.format(other.id)} on {occasion}",
        (
            job.place_of("if").labelled("skipped with it"),
            other.place_of("if").labelled("this condition skips both"),
        ),
        f"start the `if` of `{job.id}` with `!cancelled() && !contains(needs.*.result, 'failure') &&`, "
        f"or let `{other.id}` run whenever `{job.id}` should",
        severity,
    )
