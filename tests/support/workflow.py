"""Generated workflows as data, and a run of one by the rules that GitHub documents.

The rules: a job's `if` without a status function has `success() &&` in front; `success()` is false
if any job upstream, however far, did not succeed; `needs` holds only the jobs that are listed;
comparisons of text ignore case; and a missing property is empty.
"""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import yaml

from nativeship.plan.generated import Location
from nativeship.render.workflows import workflow_files
from tests.support.plans import plan_of

_TOKEN = re.compile(r"'(?:[^']|'')*'|[\w.*-]+\(?|&&|\|\||[!=]=|\S")
_OPERATORS = {"&&": "and", "||": "or", "!": "not"}


def workflow_text(body, root=Path("/nowhere")):
    return workflow_files(plan_of(body, "{version}"), root)[Location.of(root).workflow]


def jobs_of(body):
    return yaml.load(workflow_text(body), yaml.CSafeLoader)["jobs"]


def needs_of(job):
    needs = job.get("needs", [])
    return [needs] if isinstance(needs, str) else needs


def upstream(jobs, id):
    return {each for need in needs_of(jobs[id]) for each in (need, *upstream(jobs, need))}


def simulate(jobs, contexts, outputs, outcomes=None, cancelled_at=None):
    """Each job's result. One that starts succeeds unless `outcomes` says otherwise; the gate runs its steps.

    The run is cancelled just before the job `cancelled_at` would start.
    """
    results, cancelled = {}, False
    for id in TopologicalSorter({id: needs_of(job) for id, job in jobs.items()}).static_order():
        job, cancelled = jobs[id], cancelled or id == cancelled_at
        before = [results[each] for each in upstream(jobs, id)]
        needs = {
            need: {"result": results[need], "outputs": _outputs(jobs[need], results[need], outputs)}
            for need in needs_of(job)
        }
        scope = {**contexts, "needs": needs}
        condition = job.get("if", "success()")
        if not re.search(r"(always|success|failure|cancelled)\(\)", condition):
            condition = f"success() && ({condition})"
        status = {
            "always": True,
            "cancelled": cancelled,
            "failure": "failure" in before,
            "success": not cancelled and set(before) <= {"success"},
        }
        if not evaluate(condition, scope, status):
            results[id] = "skipped"
        elif id == "gate":
            failing = any(evaluate(step["if"], scope, {}) for step in job["steps"])
            results[id] = "failure" if failing else "success"
        else:
            results[id] = (outcomes or {}).get(id, "success")
    return results


def _outputs(job, result, outputs):
    """A job that ran has the outputs that it declares, even if it failed."""
    declared = job.get("outputs", {}) if result != "skipped" else {}
    return {name: value for name, value in outputs.items() if name in declared}


def evaluate(expression, contexts, status):
    def python(token):
        if token.startswith("'"):
            return repr(token[1:-1].replace("''", "'").lower())
        if re.fullmatch(r"[\w.*-]+", token):
            return repr(_look_up(contexts, token.split(".")))
        return _OPERATORS.get(token, token)

    functions = {name: (lambda value=value: value) for name, value in status.items()}
    functions |= {"contains": lambda whole, part: part in whole, "startsWith": str.startswith}
    tokens = _TOKEN.findall(expression.replace("${{", "").replace("}}", ""))
    return bool(eval(" ".join(map(python, tokens)), functions))


def _look_up(value, path):
    if not path:
        return value.lower() if isinstance(value, str) else value
    if path[0] == "*":
        return [_look_up(each, path[1:]) for each in value.values()]
    return _look_up(value[path[0]], path[1:]) if path[0] in value else ""
