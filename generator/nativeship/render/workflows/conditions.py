"""The `if` of each job.

A skip spreads through `needs` unless a condition uses a status function, and builds are skipped
whenever their binaries are reused. So every job after them tests results itself.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from nativeship.model.jobs import PlannedJob
from nativeship.model.plan import Plan
from nativeship.model.publication import Publication
from nativeship.model.variant import Variant
from nativeship.plan.graph import AFTER_BUILD, AFTER_PUBLISH, PLAN, Dependencies, Graph
from nativeship.plan.refs import literal_prefix, ref_patterns
from nativeship.render.workflows.version import condition_with_version

_NONE_FAILED = ["!contains(needs.*.result, 'failure')", "!contains(needs.*.result, 'cancelled')"]
_RESULT = "env.NATIVESHIP_RESULT"
_TEXT = r"'[^']*'"
_TEXT_OR_STATUS_FUNCTION = re.compile(
    rf"{_TEXT}|\b(?P<function>always|cancelled|failure|success)\(\s*\)", re.IGNORECASE
)


def no_failures(dependencies: Dependencies) -> str:
    """True if the required jobs succeeded, and no other dependency failed or was cancelled."""
    succeeded = [f"needs.{id}.result == 'success'" for id in dependencies.required]
    others = _NONE_FAILED if len(dependencies.needs) > len(dependencies.required) else []
    return " && ".join(["!cancelled()", *succeeded, *others])


def failure_tests(dependencies: Dependencies) -> list[str]:
    """Tests, any of which means that a dependency failed or never ran."""
    missing = [f"needs.{id}.result != 'success'" for id in dependencies.required]
    return [*(test.removeprefix("!") for test in _NONE_FAILED), *missing]


def for_build(id: str, dependencies: Dependencies, graph: Graph) -> str:
    needed = f"""!contains(needs.{graph.reuse_job}.outputs.reused-jobs, '"{id}"')"""
    return needed if graph.nothing_skips_before_builds else f"{no_failures(dependencies)} && {needed}"


def for_after_step(written: object, earlier: Sequence[str]) -> str:
    """The `if` of a step under `after` in a group's job, given the ids of the variant's earlier ones.

    The job's status covers all of its variants, so the status functions are replaced.
    """
    passed = _variant_passed(earlier)
    condition = _combined(written, {"success": f"!cancelled() && {passed}", "failure": f"!({passed})"})
    if not has_status_function(written):
        return condition
    return f"always() && {_RESULT} && {_RESULT} != 'reused' && ({condition})"


def for_grouped_upload(after: Sequence[str]) -> str:
    """True if the group's current variant was built, and passed the steps with these ids."""
    return f"!cancelled() && {_variant_passed(after)}"


def is_reused(variant: Variant, graph: Graph) -> str:
    return f"""contains(needs.{graph.reuse_job}.outputs.reused, '"{variant.id}"')"""


def was_uploaded(variant: Variant) -> str:
    """True if this run built and uploaded the variant. A group's job has an output for that."""
    outcome = f"outputs.{variant.artifact}" if variant.group else "result"
    return f"needs.{variant.job}.{outcome} == 'success'"


def for_publishing(plan: Plan, publication: Publication, dependencies: Dependencies) -> str:
    events = ["workflow_dispatch"] if publication.manual else ["push", "workflow_dispatch"]
    terms = [
        no_failures(dependencies),
        f"needs.{PLAN}.outputs.publish == '{publication.mode}'",
        _any_of(f"github.event_name == '{event}'" for event in events),
        _any_of(_ref_tests(publication)),
        _any_of(_repository_tests(plan)),
    ]
    return " && ".join([*terms, f"({_bare(publication.condition)})"] if publication.condition else terms)


def for_signing(plan: Plan) -> str:
    """The plan job's output that says whether this run will publish if it passes."""

    def publishes(publication: Publication) -> str:
        test, condition = f"steps.plan.outputs.publish == '{publication.mode}'", publication.condition
        # An `if` that depends on later jobs may turn out true, and nothing unsigned may be published.
        if not condition or has_status_function(condition) or re.search(r"(?i)\bneeds\b", condition):
            return test
        return f"{test} && ({_bare(condition)})"

    return (
        f"{_any_of(_repository_tests(plan))} && {_any_of(map(publishes, plan.publications.values()))} && true"
    )


def for_custom_job(job: PlannedJob, dependencies: Dependencies, graph: Graph) -> str:
    """The job's own `if` narrows ours, unless it has a status function."""
    success = no_failures(dependencies)
    if job.variant and job.variant.group and job.job.stage == AFTER_BUILD:
        success = _no_failures_for(job.variant, dependencies, graph)
    if job.job.stage == AFTER_PUBLISH:
        success += " && " + _any_of(f"needs.{id}.result == 'success'" for id in graph.publish_jobs)
    # GitHub's own success() is false after any reused build.
    return _combined(job.github.get("if"), {"success": success})


def has_status_function(condition: object) -> bool:
    """Whether an `if` can let its job or step run after a failure."""
    return any(found["function"] for found in _TEXT_OR_STATUS_FUNCTION.finditer(str(condition or "")))


def _no_failures_for(variant: Variant, dependencies: Dependencies, graph: Graph) -> str:
    """Like `no_failures`, but other variants of the same group may have failed."""
    others = (id for id in dependencies.needs if id not in (*dependencies.required, variant.job))
    return " && ".join(
        [
            no_failures(dependencies._replace(needs=dependencies.required)),
            *(f"needs.{id}.result != '{result}'" for id in others for result in ("failure", "cancelled")),
            _any_of([is_reused(variant, graph), was_uploaded(variant)]),
        ]
    )


def _variant_passed(steps: Sequence[str]) -> str:
    return " && ".join([f"{_RESULT} == 'built'", *(f"steps.{id}.conclusion != 'failure'" for id in steps)])


def _combined(written: object, functions: Mapping[str, str]) -> str:
    """The user's `if`, with our expressions for its status functions. Without any, it implies `success`."""
    condition = _bare(condition_with_version(str(written or "")))
    if not has_status_function(condition):
        return f"{functions['success']} && ({condition})" if condition else functions["success"]

    def replace(found: re.Match[str]) -> str:
        ours = functions.get((found["function"] or "").lower())
        return f"({ours})" if ours else found[0]

    return _TEXT_OR_STATUS_FUNCTION.sub(replace, condition)


def _ref_tests(publication: Publication) -> Iterator[str]:
    """Tests for the literal start of each ref pattern. The plan job tests the whole pattern."""
    for pattern in ref_patterns(publication):
        prefix = literal_prefix(pattern)
        if prefix == pattern:
            yield f"github.ref == {_quoted(pattern)}"
        elif not pattern.startswith("!"):
            yield f"startsWith(github.ref, {_quoted(prefix)})"


def _repository_tests(plan: Plan) -> Iterator[str]:
    """A fork publishes only if it is the repository that `project.url` names."""
    yield "!github.event.repository.fork"
    if named := re.match(r"https://github\.com/([\w.-]+/[\w.-]+)", plan.spec.project.url):
        yield f"github.repository == '{named[1].removesuffix('.git')}'"


def _any_of(terms: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(terms)) or ["false"]
    return distinct[0] if len(distinct) == 1 else f"({' || '.join(distinct)})"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _bare(condition: str) -> str:
    """The condition on one line and without `${{ }}`, which GitHub reads as text inside a larger one."""
    return re.sub(rf"({_TEXT})|(?:\s|\$\{{\{{|\}}\}})+", lambda found: found[1] or " ", condition).strip()
