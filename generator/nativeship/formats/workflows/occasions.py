"""When jobs and steps run: on which events and refs, and which skips spread to which jobs."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from nativeship.core.yamlfile import Node
from nativeship.formats.holes import HOLE, has_hole, is_literal, may_match
from nativeship.formats.workflows.evaluate import Object, Partial, apply, decide, reduce, text_of
from nativeship.formats.workflows.expressions import (
    Expression,
    Operation,
    Reference,
    is_known,
    parts_of,
    references_in,
)
from nativeship.formats.workflows.model import Pipeline, Step, WorkflowJob
from nativeship.formats.workflows.nodes import listed_texts, table_at

AFTER_SUCCESS = {"always()": True, "cancelled()": False, "failure()": False, "success()": True}
AFTER_A_FAILURE = {"always()": True, "cancelled()": False, "failure()": True, "success()": False}

_STATUS_FUNCTIONS = (Operation("always"), Operation("cancelled"), Operation("failure"), Operation("success"))
_AFTER_A_SKIP = {"always()": True, "cancelled()": False, "failure()": False, "success()": False}
_OCCASION_KEYS = ("action", "event_name", "ref", "ref_name", "ref_type")
_MAX_GUESSES = 400


class Occasion(NamedTuple):
    """An event on a ref. `ref` has holes where any name will do."""

    event: str
    ref: str

    @property
    def is_release(self) -> bool:
        return self.ref.startswith("refs/tags/") and self.event != "workflow_dispatch"

    def __str__(self) -> str:
        name = "a tag" if self.ref.startswith("refs/tags/") else self.ref.removeprefix("refs/heads/")
        return f"a push of {name}" if self.event == "push" and not has_hole(name) else f"a {self.event} event"


class Schedule:
    """The events and refs on which each job and step of a pipeline may run."""

    def __init__(self, pipeline: Pipeline) -> None:
        conditions = {job.condition for job in pipeline.jobs}
        conditions.update(effect.step.condition for effect in pipeline.effects)
        self.all = frozenset(_occasions(pipeline.workflow.triggers, _branches_named(conditions)))
        self._required: dict[WorkflowJob, frozenset[WorkflowJob]] = {}
        self._of_job: dict[WorkflowJob, frozenset[Occasion]] = {}
        for job in pipeline.jobs:
            self._required[job] = self._find_required(job)
            own = allowed_occasions(job.condition, self.all)
            self._of_job[job] = own.intersection(*{self._of_job[each] for each in self._required[job]})

    def __contains__(self, job: WorkflowJob) -> bool:
        return job in self._of_job

    def required(self, job: WorkflowJob) -> frozenset[WorkflowJob]:
        """The jobs whose skip skips this one."""
        return self._required[job]

    def of_job(self, job: WorkflowJob) -> frozenset[Occasion]:
        return self._of_job[job]

    def of_step(self, step: Step) -> frozenset[Occasion]:
        """The occasions on which it may run."""
        return allowed_occasions(step.condition, self._of_job[step.leg.job])

    def conditions(self, step: Step, *others: Step) -> Expression:
        """All that must hold for the steps to run."""
        if others:
            return apply("&&", tuple(map(self.conditions, (step, *others))))
        job = step.leg.job
        jobs = [job, *sorted(self._required[job], key=lambda each: each.id)]
        return apply("&&", tuple(dict.fromkeys([step.condition, *(each.condition for each in jobs)])))

    def _find_required(self, job: WorkflowJob) -> frozenset[WorkflowJob]:
        if _skipped_with(job.condition, ""):
            required = {each for each in job.upstream if each.caller is job.caller}
        else:
            named = {key for reference in references_in(job.condition) for key in reference.path[1:2]}
            needs = [
                need
                for name, need in job.needs.items()
                if _skipped_with(job.condition, name if name in named else "another")
            ]
            required = set(needs).union(*(self._required[need] for need in needs))
        if job.caller:
            required.update([job.caller], self._required[job.caller])
        return frozenset(required)


@cache
def asks_for_status(condition: Expression) -> bool:
    """Whether it calls a status function. Without one, GitHub puts `success() &&` before a condition."""
    return any(part in _STATUS_FUNCTIONS for part in parts_of(condition))


@cache
def _skipped_with(condition: Expression, need: str) -> bool:
    """Whether the skip of a need, or with no name that of any job upstream, makes the condition false."""
    if not asks_for_status(condition):
        return True
    scope = Partial(_AFTER_A_SKIP, needs=Partial({need: Object(result="skipped", outputs=Object())}))
    any_skipped = Operation("contains", (Reference(("needs", "*", "result")), "skipped"))
    return decide(reduce(assume(condition, any_skipped, bool(need)), scope)) is False


def when_all_succeeds(condition: Expression) -> Expression:
    """What is left of a condition in a run where no job or step fails."""
    for reference in references_in(condition):
        if reference.path[-1] in ("result", "outcome", "conclusion") and "outputs" not in reference.path:
            condition = assume(condition, reference, ("success",) if "*" in reference.path else "success")
    return reduce(condition, Partial(AFTER_SUCCESS))


def reads_event_or_ref(condition: Expression) -> bool:
    return any(
        each.path[0] == "github" and each.path[-1] in _OCCASION_KEYS for each in references_in(condition)
    )


def releases_first(occasions: Iterable[Occasion]) -> list[Occasion]:
    return sorted(occasions, key=lambda each: (not each.is_release, each.ref != "refs/heads/main", each))


@cache
def allowed_occasions(condition: Expression, occasions: frozenset[Occasion]) -> frozenset[Occasion]:
    """The occasions on which the condition may be true."""
    if not any(reference.path[0] in ("github", "inputs") for reference in references_in(condition)):
        return frozenset() if decide(condition) is False else occasions
    return frozenset(each for each in occasions if decide(on_occasion(each, condition)) is not False)


@cache
def on_occasion(occasion: Occasion, condition: Expression) -> Expression:
    """What is left of a condition on that occasion."""
    return reduce(condition, _contexts(occasion))


def assume(expression: Expression, part: Expression, value: Expression) -> Expression:
    """The expression with `part` replaced by `value`, and simplified."""
    if is_known(expression):
        return expression
    if expression == part:
        return value
    if isinstance(expression, Operation) and expression.arguments:
        return apply(expression.name, tuple(assume(each, part, value) for each in expression.arguments))
    return expression


def can_hold(condition: Expression, occasions: Iterable[Occasion]) -> Occasion | None:
    """An occasion on which some inputs, variables and outputs make the condition true, if any is found."""
    return next(
        (each for each in releases_first(occasions) if _can_be_true(on_occasion(each, condition))), None
    )


@cache
def _can_be_true(condition: Expression) -> bool:
    pending = [condition]
    for _ in range(_MAX_GUESSES):
        if not pending:
            break
        if answer := decide(rest := pending.pop()):
            return True
        if answer is None:
            pending += _guesses(rest)
    return False


def _guesses(condition: Expression) -> list[Expression]:
    """The condition for each value of its first unknown that could change the result."""
    parts = parts_of(condition)
    unknown = next((part for part in parts if isinstance(part, Reference)), None)
    if unknown:
        compared = (
            part.arguments for part in parts if isinstance(part, Operation) and unknown in part.arguments
        )
        values = [value for arguments in compared for value in arguments if is_known(value)]
        return [assume(condition, unknown, value) for value in dict.fromkeys(["", "true", *values])]
    calls = [part for part in parts if isinstance(part, Operation) and all(map(is_known, part.arguments))]
    return [assume(condition, calls[0], value) for value in (False, True)] if calls else []


@cache
def _contexts(occasion: Occasion) -> Partial:
    if occasion.event == "workflow_call":
        return Partial()
    event, github = Partial(), Partial(event_name=occasion.event)
    scope = Partial(github=github)
    github["event"] = event
    if occasion.ref != HOLE:
        kind, _, name = occasion.ref.removeprefix("refs/").partition("/")
        github.update(ref=occasion.ref, ref_name=name, ref_type="tag" if kind == "tags" else "branch")
        event.update({"ref": occasion.ref} if occasion.event == "push" else {})
    if occasion.event != "workflow_dispatch":
        scope["inputs"] = event["inputs"] = Object()
    if occasion.event != "workflow_run":
        event["workflow_run"] = None
    if occasion.event in ("push", "schedule", "workflow_dispatch", "release"):
        event["pull_request"], github["head_ref"], github["base_ref"] = None, "", ""
    return scope


def _branches_named(conditions: Iterable[Expression]) -> set[str]:
    names = {"main", "another-branch"}
    for condition in conditions:
        if any(reference.path[-1] in ("ref", "ref_name") for reference in references_in(condition)):
            texts = (
                text_of(part).removeprefix("refs/heads/")
                for part in parts_of(condition)
                if isinstance(part, str)
            )
            names.update(text for text in texts if text and "tags" not in text)
    return names


def _occasions(triggers: dict[str, Node], branches: set[str]) -> Iterator[Occasion]:
    def refs(kind: str, patterns: list[str], known: Iterable[str]) -> Iterator[str]:
        names = [name for name in known if any(may_match(pattern, name) for pattern in patterns)]
        names += [
            pattern if is_literal(pattern) and "+" not in pattern else _literal_prefix(pattern) + HOLE
            for pattern in patterns
        ]
        return (f"refs/{kind}/{name}" for name in names if name != HOLE or kind == "tags")

    for event, settings in triggers.items() or [("workflow_call", None)]:
        filters = {
            key: [str(text) for text in listed_texts(node) if text[:1] != "!"]
            for key, node in table_at(settings).items()
        }
        on_branches = "branches" in filters or "branches-ignore" in filters
        on_tags = "tags" in filters or "tags-ignore" in filters
        found: list[str] = []
        if event in ("push", "workflow_dispatch", "schedule") and (on_branches or not on_tags):
            found += refs("heads", filters.get("branches") or ["*"], branches)
        if event in ("push", "workflow_dispatch", "release") and (on_tags or not on_branches):
            found += refs("tags", filters.get("tags") or ["*"], ())
        if event == "pull_request":
            found.append(f"refs/pull/{HOLE}/merge")
        yield from (Occasion(str(event), ref) for ref in found or [HOLE])


def _literal_prefix(pattern: str) -> str:
    """The start that all refs share which match a filter such as `v[0-9]+.*`."""
    for index, character in enumerate(pattern):
        if character in "*[+?":
            return pattern[: index - (character == "?")]
    return pattern
