"""The `if` of each job.

A skip spreads through `needs` unless a condition uses a status function, and builds are skipped
whenever their binaries are reused. So every job after them tests results itself.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from nativeship.model.jobs import PlannedJob
from nativeship.model.plan import Plan
from nativeship.model.publication import Publication
from nativeship.plan.graph import AFTER_PUBLISH, PLAN, Dependencies, Graph
from nativeship.plan.refs import literal_prefix, ref_patterns
from nativeship.render.workflows.version import condition_with_version

_NONE_FAILED = ["!contains(needs.*.result, 'failure')", "!contains(needs.*.result, 'cancelled')"]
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


def for_custom_job(job: PlannedJob, dependencies: Dependencies, graph: Graph) -> str:
    """The job's own `if` narrows ours, unless it has a status function."""
    success = no_failures(dependencies)
    if job.job.stage == AFTER_PUBLISH:
        success += " && " + _any_of(f"needs.{id}.result == 'success'" for id in graph.publish_jobs)
    # GitHub's own success() is false after any reused build.
    return _combined(job.github.get("if"), {"success": success})


def has_status_function(condition: object) -> bool:
    """Whether an `if` can let its job or step run after a failure."""
    return any(found["function"] for found in _TEXT_OR_STATUS_FUNCTION.finditer(str(condition or "")))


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
