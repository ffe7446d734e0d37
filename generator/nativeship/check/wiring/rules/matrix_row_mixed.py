"""A row of a build's matrix has values for two architectures, and one of them repeats another row's.

That is what a copied row looks like when one of its values was not changed. The artifact is then named for
one architecture and built for the other. It is a warning. Values that describe the machine which builds, such
as `host` or `python-architecture`, are left alone.
"""

from collections.abc import Iterator
from itertools import combinations

from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.formats.names import platform_in
from nativeship.formats.workflows.evaluate import Object
from nativeship.formats.workflows.expressions import Expression
from nativeship.formats.workflows.model import Leg, WorkflowJob

RULE = "matrix-row-mixed"


def check(trace: Trace) -> Iterator[Suspicion]:
    for job in dict.fromkeys(upload.job for flow in trace.flows for upload in flow.binaries):
        if not job.matrix.place:
            continue
        for_tools = _keys_for_tools(job)
        rows = [_architectures(leg, for_tools) for leg in job.legs]
        consistent = [row for row in rows if len(row) > 1 and not _conflicting_keys(row)]
        for row in rows:
            keys = _conflicting_keys(row)
            if keys and _is_copied(row, keys, consistent) and _both_vary(keys, rows):
                yield _suspicion(job, *(f"`{key}: {row[key]}`" for key in keys))
                break


def _keys_for_tools(job: WorkflowJob) -> set[str]:
    """The matrix keys that tell `setup-python` and its kin the architecture of the tool to install."""
    mentions = job.workflow.mentions(job.place, "matrix")
    return {".".join(each.reference.path[1:]) for each in mentions if each.key == "architecture"}


def _architectures(leg: Leg, for_tools: set[str]) -> dict[str, str]:
    """The values of the leg's row that name one architecture to build for, by their keys."""
    return {
        key: value
        for key, value in _flattened(leg.row, "")
        if len(platform_in(value).architectures) == 1
        and value not in leg.runner
        and key not in for_tools
        and not has_word(key, "build-machines")
    }


def _flattened(value: Expression, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, Object):
        for inner, each in value.items():
            yield from _flattened(each, f"{key}.{inner}".lstrip("."))
    elif isinstance(value, str):
        yield key, value


def _conflicting_keys(row: dict[str, str]) -> tuple[str, str] | None:
    """Two keys whose values are for different families of CPU."""
    traits = {key: traits_of(value).architecture_only for key, value in row.items()}
    return next(
        ((one, other) for one, other in combinations(row, 2) if traits[one].contradicts(traits[other])), None
    )


def _is_copied(row: dict[str, str], keys: tuple[str, str], consistent: list[dict[str, str]]) -> bool:
    """Whether a sound row has both keys, and the same value for one of them."""
    others = (other for other in consistent if all(key in other for key in keys))
    return any(other[key] == row[key] for other in others for key in keys)


def _both_vary(keys: tuple[str, str], rows: list[dict[str, str]]) -> bool:
    """Whether neither key has one value throughout, as one for a tool on the runner would."""
    return all(len({row[key] for row in rows if key in row}) > 1 for key in keys)


def _suspicion(job: WorkflowJob, one: str, other: str) -> Suspicion:
    return Suspicion(
        f"a row of job `{job.id}` has {one} and {other}, which are for different architectures",
        (job.matrix.place or job.place,),
        "correct the value that is left from the row which this one was copied from",
    )
