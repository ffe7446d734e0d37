"""The jobs of a run, and what each of them waits for."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple

from nativeship.core.yamlfile import Items, Text
from nativeship.model.jobs import PlannedJob
from nativeship.model.publication import Publication
from nativeship.model.variant import Variant
from nativeship.spec.model import STAGES

PLAN, REUSE, PACKAGE, GATE = "plan", "reuse", "package", "gate"
BEFORE_BUILD, AFTER_BUILD, AFTER_PACKAGE, AFTER_PUBLISH = STAGES


class Waits(NamedTuple):
    """A job runs if all of `required` succeeded and none of `needs` failed or was cancelled.

    The rest may have been skipped: a build whose binaries were reused, or a job with its own `if`.
    """

    needs: tuple[str, ...]
    required: tuple[str, ...]
    restores: tuple[PlannedJob, ...] = ()


def written_needs(job: PlannedJob) -> list[str]:
    needs = job.github.get("needs")
    return [need for need in (needs if isinstance(needs, Items) else [needs]) if isinstance(need, Text)]


def may_fail(job: PlannedJob) -> bool:
    return str(job.github.get("continue-on-error")).lower() == "true"


def pages_job(publication: Publication) -> str | None:
    """GitHub deploys Pages only from an environment of its own, hence from a job of its own."""
    has_pages = any(registry.type == "pages" for registry in publication.registries)
    return f"pages-{publication.mode}" if has_pages else None


class Graph:
    def __init__(
        self, variants: Sequence[Variant], jobs: Sequence[PlannedJob], publications: Collection[Publication]
    ) -> None:
        self.variants = variants
        self.jobs = {job.id: job for job in jobs}
        self.publishers = tuple(publication.job for publication in publications)
        self.publishing = (*self.publishers, *filter(None, map(pages_job, publications)))
        self._by_name: dict[str, dict[str | None, str]] = defaultdict(dict)
        for job in jobs:
            self._by_name[job.name][job.variant.id if job.variant else None] = job.id
        needed = {id for job in jobs for id in self.listed_needs(job)}
        # Nothing waits for a job that may fail, unless something has a use for it.
        self._awaited = {job.id for job in jobs if job.restores_at or job.id in needed or not may_fail(job)}
        feeds_builds = any(job.restores_at for job in jobs if job.job.stage == BEFORE_BUILD)
        self.reuser = REUSE if feeds_builds else PLAN
        """The job that restores earlier builds. It must first see what other jobs make for them."""

    def listed_needs(self, job: PlannedJob) -> list[str]:
        """The ids that its own `needs` stands for."""
        return [id for need in written_needs(job) for id in self.named(need, job.variant)]

    def named(self, name: str, variant: Variant | None) -> list[str]:
        """A job with `variants` stands for its copy for `variant`, or failing that for all copies."""
        copies = self._by_name.get(name, {None: name})
        return [copies[variant.id]] if variant and variant.id in copies else list(copies.values())

    def reuse(self) -> Waits:
        return self._waits([PLAN], self._of_stages([BEFORE_BUILD], None))

    def build(self, variant: Variant) -> Waits:
        return self._waits([PLAN, self.reuser], self._of_stages([BEFORE_BUILD], variant))

    def package(self) -> Waits:
        return self._after_builds(None, STAGES[:2])

    def publish(self) -> Waits:
        return self._waits([PLAN, PACKAGE], self._of_stages([AFTER_PACKAGE], None))._replace(restores=())

    def gate(self) -> Waits:
        """Packaging succeeds only after everything before it, so that need not be required again."""
        tests = [id for id in self._of_stages([AFTER_PACKAGE], None) if self.always_succeeds(self.jobs[id])]
        everything = [PLAN, self.reuser, *self._builds(None), *self._of_stages(STAGES, None)]
        return Waits(_unique(everything, [PACKAGE], self.publishing), (PACKAGE, *tests))

    def hand_written(self, job: PlannedJob) -> Waits:
        stage, variant = job.job.stage, job.variant
        earlier = self._of_stages(STAGES[: STAGES.index(stage)], variant)
        if stage == BEFORE_BUILD:
            by_stage = self._waits([PLAN], [])
        elif stage == AFTER_BUILD:
            by_stage = self._after_builds(variant, [BEFORE_BUILD])
        else:
            makers = [id for id in earlier if self.jobs[id].restores_at]
            publishing = self.publishing if stage == AFTER_PUBLISH else ()
            own_build = self._builds(variant) if variant else []
            by_stage = self._waits([PLAN, self.reuser, PACKAGE], [*own_build, *makers, *publishing])
        listed = self.listed_needs(job)
        required = [id for id in listed if id in self.jobs or id in self.publishing]
        return self._waits([*by_stage.required, *required], [*by_stage.needs, *listed, *self._makers[job.id]])

    @cached_property
    def _makers(self) -> dict[str, tuple[str, ...]]:
        """For each job, those with an `artifact` that its `needs` lead to, however indirectly."""
        makers: dict[str, tuple[str, ...]] = {}
        for job in self.order():
            listed = [id for id in self.listed_needs(job) if id in self.jobs]
            direct = [id for id in listed if self.jobs[id].restores_at]
            makers[job.id] = _unique(*(makers[id] for id in listed), direct)
        return makers

    def _after_builds(self, variant: Variant | None, stages: Sequence[str]) -> Waits:
        return self._waits([PLAN, self.reuser], [*self._builds(variant), *self._of_stages(stages, variant)])

    def _waits(self, required: Sequence[str], others: Sequence[str]) -> Waits:
        needs = _unique(required, others)
        restores = tuple(job for id in needs if (job := self.jobs.get(id)) and job.restores_at)
        return Waits(needs, _unique(required), restores)

    def _builds(self, variant: Variant | None) -> list[str]:
        return [each.job for each in ([variant] if variant else self.variants)]

    def _of_stages(self, stages: Sequence[str], variant: Variant | None) -> list[str]:
        """The awaited jobs of these stages, without those that are for another variant."""
        ids: list[str | None] = []
        for copies in self._by_name.values():
            ids += [copies.get(None), copies.get(variant.id)] if variant else copies.values()
        return [id for id in ids if id and id in self._awaited and self.jobs[id].job.stage in stages]

    def order(self) -> list[PlannedJob]:
        """The hand-written jobs, each after those that it lists. Raises CycleError."""
        ordered = TopologicalSorter({id: self.listed_needs(job) for id, job in self.jobs.items()})
        return [self.jobs[id] for id in ordered.static_order() if id in self.jobs]

    def always_succeeds(self, job: PlannedJob) -> bool:
        """Whether it can be skipped or fail only in a run that fails."""
        return job.id not in self._optional

    @cached_property
    def nothing_skips_before_builds(self) -> bool:
        return self._optional.isdisjoint(self._of_stages([BEFORE_BUILD], None))

    @cached_property
    def _optional(self) -> set[str]:
        optional: set[str] = set()
        for job in self.order():
            if {"if", "continue-on-error"} & job.github.keys() or optional & {*self.listed_needs(job)}:
                optional.add(job.id)
        return optional


def _unique(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(id for group in groups for id in group))
