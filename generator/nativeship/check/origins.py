"""Where in matrix.yaml the user wrote the jobs and steps that the generated workflow holds."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from nativeship.core.findings import Place
from nativeship.core.yamlfile import Items, Table, Text
from nativeship.formats.sources import Sources
from nativeship.model.jobs import PlannedJob
from nativeship.model.version import UNRESOLVED
from nativeship.plan.generated import Location
from nativeship.plan.make import make_plan
from nativeship.spec.model import Spec

_ADJUSTED = {"env", "id", "if", "working-directory"}


class Pair(NamedTuple):
    """A value in the workflow, and the one in the spec that it came from."""

    copy: Text | Items | Table
    written: Text | Items | Table


class Origins:
    """A map from places in the generated workflow to those in the spec that they were copied from."""

    def __init__(self, spec: Spec, sources: Sources) -> None:
        self.spec, self.sources = spec, sources
        self.workflow = Location.of(sources.root).workflow

    def of(self, place: Place) -> Place:
        """A place that the user did not write stays as it is."""
        if place.file != self.workflow:
            return place
        if pair := self._pairs.get(place.labelled("")):
            return pair.written.place.labelled(place.label)
        scripts = (pair.written for pair in self._pairs.values() if _holds_line(pair.copy, place.line))
        return next((self._within(script, place) for script in scripts), place)

    @cached_property
    def _pairs(self) -> dict[Place, Pair]:
        plan, jobs = (
            make_plan(self.spec, UNRESOLVED),
            (self.sources.yaml(self.workflow) or Table()).get("jobs"),
        )
        if not isinstance(jobs, Table):
            return {}
        pairs = [pair for job in plan.jobs for pair in _paired_job(jobs, job)]
        for variant in plan.variants:
            pairs += _paired_steps(jobs.get(variant.job), (*variant.settings.setup, *variant.settings.after))
        return {pair.copy.place: pair for pair in pairs}

    def _within(self, script: Text | Items | Table, place: Place) -> Place:
        """Placeholders and YAML's styles move a script's words about, so look for the marked ones."""
        marked = self.sources.lines(self.workflow)[place.line - 1][place.column - 1 :][: place.width]
        start = script.place
        lines = self.sources.lines(start.file)[start.line - 1 : start.line + str(script).count("\n") + 1]
        for number, line in enumerate(lines, start.line):
            if marked in line:
                return Place(start.file, number, line.index(marked) + 1, place.width, place.label)
        return start.labelled(place.label)


def _holds_line(value: object, line: int) -> bool:
    """Only a text that spans several lines has no width."""
    if not isinstance(value, Text) or value.place.width:
        return False
    return 0 < line - value.place.line <= len(value.splitlines())


def _paired_job(jobs: Table, planned: PlannedJob) -> Iterator[Pair]:
    """A key that `generate` adds, such as `needs`, leads to the job's name."""
    if isinstance(job := jobs.get(planned.id), Table):
        yield from _paired(next(id for id in jobs if id == planned.id), planned.name)
        for key, value in job.items():
            written = planned.github.get(key)
            yield from _paired(key, written or planned.name)
            if key not in ("needs", "steps"):
                yield from _paired(value, written)
        yield from _paired_steps(job, planned.github.get("steps"))


def _paired_steps(job: object, written: object) -> Iterator[Pair]:
    """The generated steps lie between the user's, which keep their order."""
    steps = job.get("steps") if isinstance(job, Table) else None
    if isinstance(steps, Items) and isinstance(written, Sequence):
        rest = iter(steps)
        for own in written:
            yield from _paired(next((step for step in rest if _is_copy(step, own)), None), own)


def _is_copy(value: object, written: object, key: str = "") -> bool:
    """`generate` respells `{version}`, may set the keys in `_ADJUSTED`, and keeps the bump of an action."""
    if isinstance(value, Mapping) and isinstance(written, Mapping):
        keys = written.keys() - _ADJUSTED
        return value.keys() - _ADJUSTED == keys and all(
            _is_copy(value[key], written[key], key) for key in keys
        )
    if key == "uses":
        return str(value).partition("@")[0] == str(written).partition("@")[0]
    return value == written or "{version}" in str(written)


def _paired(value: object, written: object) -> Iterator[Pair]:
    if isinstance(value, Text | Items | Table) and isinstance(written, Text | Items | Table):
        yield Pair(value, written)
    if isinstance(value, Mapping) and isinstance(written, Mapping):
        keys = {key: key for key in value}
        for key in filter(keys.__contains__, written):
            yield from _paired(keys[key], key)
            yield from _paired(value[key], written[key])
    elif isinstance(value, list) and isinstance(written, list):
        for item, own in zip(value, written, strict=False):
            yield from _paired(item, own)
