"""The `if` of each job.

A skip spreads through `needs` unless a condition uses a status function, and builds are skipped
whenever their binaries are reused. So every job after them tests results itself.
"""

import re
from collections.abc import Iterable, Iterator

from nativeship.model.jobs import PlannedJob
from nativeship.model.plan import Plan
from nativeship.model.publication import Publication
from nativeship.model.variant import Variant
from nativeship.plan.graph import AFTER_PUBLISH, PLAN, Graph, Waits
from nativeship.plan.refs import literal_prefix, ref_patterns
from nativeship.render.workflows.version import condition_with_version

_NONE_FAILED = ["!contains(needs.*.result, 'failure')", "!contains(needs.*.result, 'cancelled')"]
_TEXT = r"'[^']*'"
_STATUS_FUNCTION = re.compile(r"\b(always|cancelled|failure|success)\(\s*\)", re.IGNORECASE)


def all_went_well(waits: Waits) -> str:
    succeeded = [f"needs.{id}.result == 'success'" for id in waits.required]
    further = _NONE_FAILED if len(waits.needs) > len(waits.required) else []
    return " && ".join(["!cancelled()", *succeeded, *further])


def went_wrong(waits: Waits) -> list[str]:
    """Tests, any of which means that something failed or never ran."""
    missing = [f"needs.{id}.result != 'success'" for id in waits.required]
    return [*(test.removeprefix("!") for test in _NONE_FAILED), *missing]


def for_build(variant: Variant, waits: Waits, graph: Graph) -> str:
    not_reused = f"""!contains(needs.{graph.reuser}.outputs.reused, '"{variant.id}"')"""
    return not_reused if graph.nothing_skips_before_builds else f"{all_went_well(waits)} && {not_reused}"


def for_publishing(plan: Plan, publication: Publication, waits: Waits) -> str:
    events = ["workflow_dispatch"] if publication.manual else ["push", "workflow_dispatch"]
    terms = [
        all_went_well(waits),
        f"needs.{PLAN}.outputs.publish == '{publication.mode}'",
        _any_of(f"github.event_name == '{event}'" for event in events),
        _any_of(_ref_tests(publication)),
        _any_of(_home_tests(plan)),
    ]
    return " && ".join([*terms, f"({_bare(publication.condition)})"] if publication.condition else terms)


def for_hand_written(job: PlannedJob, waits: Waits, graph: Graph) -> str:
    """The job's own `if` narrows ours, unless it decides alone."""
    ours = all_went_well(waits)
    if job.job.stage == AFTER_PUBLISH:
        ours += " && " + _any_of(f"needs.{id}.result == 'success'" for id in graph.publishers)
    own = _bare(condition_with_version(str(job.github.get("if", ""))))
    if not own:
        return ours
    if not decides_alone(job):
        return f"{ours} && ({own})"
    # GitHub's own success() is false after any reused build.
    return re.sub(rf"(?i)({_TEXT})|\bsuccess\(\s*\)", lambda found: found[1] or f"({ours})", own)


def decides_alone(job: PlannedJob) -> bool:
    """Whether its `if` has a status function, which on GitHub lets a job run after a failure."""
    return bool(_STATUS_FUNCTION.search(re.sub(_TEXT, "", str(job.github.get("if", "")))))


def _ref_tests(publication: Publication) -> Iterator[str]:
    """As much of the patterns as an expression can test. The plan job tests the rest."""
    for pattern in ref_patterns(publication):
        prefix = literal_prefix(pattern)
        if prefix == pattern:
            yield f"github.ref == {_quoted(pattern)}"
        elif not pattern.startswith("!"):
            yield f"startsWith(github.ref, {_quoted(prefix)})"


def _home_tests(plan: Plan) -> Iterator[str]:
    """A fork publishes only if it is the repository that `project.url` names."""
    yield "!github.event.repository.fork"
    if home := re.match(r"https://github\.com/([\w.-]+/[\w.-]+)", plan.spec.project.url):
        yield f"github.repository == '{home[1].removesuffix('.git')}'"


def _any_of(terms: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(terms)) or ["false"]
    return distinct[0] if len(distinct) == 1 else f"({' || '.join(distinct)})"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _bare(condition: str) -> str:
    """On one line, and without `${{ }}`: inside a larger condition, GitHub would take that for text."""
    return re.sub(rf"({_TEXT})|(?:\s|\$\{{\{{|\}}\}})+", lambda found: found[1] or " ", condition).strip()
