"""An expression reads `matrix.x`, and no row of the job's matrix has an `x`.

The value is empty, so every leg may build the same thing while the run stays green. It is an error if it
leaves the job with no runner. Otherwise it is a warning: most such keys are left over from an older matrix,
and do no harm. A key that only some rows have is fine.
"""

from collections.abc import Iterator

from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.core.findings import Place, nearest, suggest
from nativeship.formats.workflows.evaluate import Object, Partial
from nativeship.formats.workflows.expressions import Expression, is_known
from nativeship.formats.workflows.mentions import Mention
from nativeship.formats.workflows.model import WorkflowJob

RULE = "unknown-matrix-key"

_HARMLESS_IF_EMPTY = ("continue-on-error", "key", "name", "restore-keys")


def check(trace: Trace) -> Iterator[Suspicion]:
    # A reusable workflow's matrix may differ from one caller to the next.
    for jobs in trace.instances:
        job = jobs[0]
        rows: list[Expression] = [row for each in jobs for row in each.matrix.rows]
        mentions = job.workflow.mentions(job.place, "matrix")
        paths = {mention.reference.path[1:] for mention in mentions}
        lacking = {path: _first_missing(path, rows) for path in paths}
        for mention in mentions:
            if missing := lacking[mention.reference.path[1:]]:
                yield _suspicion(job, mention, mention.place(trace.sources), *missing)


def _suspicion(job: WorkflowJob, mention: Mention, place: Place, key: str, known: list[str]) -> Suspicion:
    places = [place.labelled("always empty")]
    if job.matrix.place:
        places.append(job.place_of("strategy").labelled("the matrix"))
    lack = "no row of its matrix has that key" if job.matrix.place else "it has no matrix"
    message = f"job `{job.id}` reads `{mention.reference}`, but {lack}"
    proof = None
    if mention.key == "runs-on" and not all(leg.runner for leg in job.legs):
        proof = Proof(job, fails=True)
    elif nearest(key, known, 0.75) and mention.key not in _HARMLESS_IF_EMPTY and not mention.has_fallback:
        proof = Proof(job, unless="the empty value may do no harm")
    return Suspicion(message, tuple(places), suggest(key, known), proof)


def _first_missing(path: tuple[str, ...], values: list[Expression]) -> tuple[str, list[str]] | None:
    """The first key of the path that none of the values has, with the keys that they do have."""
    for key in path:
        tables = [value for value in values if isinstance(value, Object)]
        has_unknown_values = any(isinstance(each, Partial) or not is_known(each) for each in values)
        if key == "*" or not tables or has_unknown_values:
            return None
        values = [table[key] for table in tables if key in table]
        if not values:
            return key, sorted({known for table in tables for known in table})
    return None
