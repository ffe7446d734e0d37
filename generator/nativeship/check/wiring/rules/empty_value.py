"""A job on the way to a release reads an output, a variable or a secret that nothing sets.

GitHub fills in an empty text. In an `if`, that skips the job and all that wait for it, and the run is green.
In a name or a path, it takes the wrong files. A job's `env` does not reach other jobs, and a called workflow
has only the secrets that it is passed. It is a warning.
"""

import re
from collections.abc import Callable, Iterator

from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.core.yamlfile import Node
from nativeship.formats.workflows.local import called_file
from nativeship.formats.workflows.model import WorkflowJob
from nativeship.formats.workflows.nodes import table_at, tables_in, text_at

RULE = "empty-value"

_ONLY_LABELS = ("key", "restore-keys", "url", "body", "title", "continue-on-error")
_SETS_AN_OUTPUT = r"""(?:echo|printf)\s+["']?(?:::set-output name=)?[\w-]+(?:=|<<|::)"""

_Path = tuple[str, ...]


def check(trace: Trace) -> Iterator[Suspicion]:
    for job in trace.release_jobs:
        for context, why_empty in _CONTEXTS.items():
            for mention in job.workflow.mentions(job.place, context):
                path = mention.reference.path[1:]
                if mention.has_fallback or mention.key in _ONLY_LABELS or "*" in path:
                    continue
                if reason := why_empty(job, path, trace):
                    yield Suspicion(
                        f"job `{job.id.rpartition('/')[2]}` reads `{mention.reference}`, but {reason}",
                        (mention.place(trace.sources).labelled("always empty"),),
                        "correct the name, or set the value",
                    )


def _why_no_step_output(job: WorkflowJob, path: _Path, trace: Trace) -> str | None:
    step = next((each for each in job.steps if (text_at(each, "id") or "").lower() == path[0]), None)
    if step is None:
        return f"it has no step with the id `{path[0]}`"
    script = text_at(step, "run") or ""
    lines = [each for each in script.splitlines() if "GITHUB_OUTPUT" in each or "set-output" in each]
    exports = lines or "GITHUB_ENV" in script
    shows_all_outputs = exports and all(re.search(_SETS_AN_OUTPUT, each) for each in lines)
    reads_an_output = len(path) > 2 and path[1] == "outputs"
    if reads_an_output and shows_all_outputs and not any(path[2] in each.lower() for each in lines):
        return f"the step `{path[0]}` sets no such output"
    return None


def _why_no_job_output(job: WorkflowJob, path: _Path, trace: Trace) -> str | None:
    need = job.needs.get(path[0])
    if not need or path[1:2] != ("outputs",) or not path[2:]:
        return None
    called = trace.workflows.get(called_file(need.table) or "")
    if "uses" in need.table and not called:
        return None
    declared = table_at(called.triggers.get("workflow_call") if called else need.table, "outputs")
    return None if path[2] in map(str.lower, declared) else f"`{path[0]}` has no such entry in its `outputs`"


def _why_no_variable(job: WorkflowJob, path: _Path, trace: Trace) -> str | None:
    """A reason only if the variable is set where the job cannot see it. Any program may export others."""
    name, workflow = path[0], job.workflow
    assignment = rf"(?i)(?<![\w.]){re.escape(name)}(?:'?: |=|<<)"

    def declares(table: dict[str, Node]) -> bool:
        return name in map(str.lower, table_at(table, "env"))

    def exports(table: dict[str, Node]) -> bool:
        scripts = (text_at(step, "run") or "" for step in tables_in(table.get("steps")))
        return any("GITHUB_ENV" in each and re.search(assignment, each) for each in scripts)

    if declares(workflow.table) or declares(job.table) or re.search(assignment, str(job.steps)):
        return None
    program = re.escape(name.partition("_")[0])
    if "_" in name and re.search(rf"'(?:run': '|uses': '[^']*){program}\b", str(job.steps)):
        return None  # Tools export variables that are named after them.
    reasons = [
        f"only job `{id}` sets it" for id, each in workflow.jobs.items() if declares(each) or exports(each)
    ]
    if job.caller and declares(job.caller.workflow.table):
        reasons.append("the `env` of a workflow does not reach those that it calls")
    scripts = (text for _, text in trace.sources.texts("build") if "GITHUB_ENV" in text)
    return reasons[0] if reasons and not any(name in each.lower() for each in scripts) else None


def _why_no_secret(job: WorkflowJob, path: _Path, trace: Trace) -> str | None:
    if not job.caller or path[0] == "github_token" or "environment" in job.table:
        return None
    declared = table_at(job.workflow.triggers.get("workflow_call"), "secrets")
    passed = job.caller.table.get("secrets")
    if passed == "inherit" or path[0] in map(str.lower, [*table_at(passed), *declared]):
        return None
    publishes = any(each.job is job for each in trace.flow_of(job).publishers)
    return f"`{job.caller.id}` does not pass it" if publishes else None


_CONTEXTS: dict[str, Callable[[WorkflowJob, _Path, Trace], str | None]] = {
    "steps": _why_no_step_output,
    "needs": _why_no_job_output,
    "env": _why_no_variable,
    "secrets": _why_no_secret,
}
