"""The jobs of a workflow run, and what each of them waits for."""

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

PLAN, REUSE, PACKAGE, PACKAGE_FILES, GATE = "plan", "reuse", "package", "package-files", "gate"
BEFORE_BUILD, BESIDE_BUILD, AFTER_BUILD = "before-build", "beside-build", "after-build"
AFTER_PACKAGE, AFTER_PUBLISH = "after-package", "after-publish"
_BEFORE_PACKAGE = (BEFORE_BUILD, AFTER_BUILD)
_ONLY_BEFORE_PUBLISH = (BESIDE_BUILD, AFTER_PACKAGE)


class Dependencies(NamedTuple):
    """The jobs that one job waits for.

    It runs if all of `required` succeeded and none of `needs` failed or was cancelled. The others may have
    been skipped: a build job whose variants were reused, or a custom job with an `if`.
    It restores the artifact of each job in `producers`.
    """

    needs: tuple[str, ...]
    required: tuple[str, ...]
    producers: tuple[PlannedJob, ...] = ()


def written_needs(job: PlannedJob) -> list[str]:
    """The names under a custom job's `needs`."""
    needs = job.github.get("needs")
    return [need for need in (needs if isinstance(needs, Items) else [needs]) if isinstance(need, Text)]


def may_fail(job: PlannedJob) -> bool:
    return str(job.github.get("continue-on-error")).lower() == "true"


def pages_job(publication: Publication) -> str | None:
    """The id of the job that deploys GitHub Pages after this publication, if it needs one."""
    has_pages = any(registry.type == "pages" for registry in publication.registries)
    return f"pages-{publication.mode}" if has_pages else None


def variants_by_job(variants: Iterable[Variant]) -> dict[str, list[Variant]]:
    """The variants of each build job, in the order in which it builds them."""
    jobs: dict[str, list[Variant]] = {}
    for variant in variants:
        jobs.setdefault(variant.job, []).append(variant)
    return jobs


class Graph:
    """The dependencies between the generated jobs and the custom ones."""

    def __init__(
        self, variants: Sequence[Variant], jobs: Sequence[PlannedJob], publications: Collection[Publication]
    ) -> None:
        self.build_jobs = variants_by_job(variants)
        self.custom_jobs = {job.id: job for job in jobs}
        self.publish_jobs = tuple(publication.job for publication in publications)
        self.publish_and_pages_jobs = (*self.publish_jobs, *filter(None, map(pages_job, publications)))
        self._copies: dict[str, dict[str | None, str]] = defaultdict(dict)
        # `needs: build-<id>` names a variant's build, whichever job that is in.
        self._job_of_build = {f"build-{variant.id}": variant.job for variant in variants}
        for job in jobs:
            self._copies[job.name][job.variant.id if job.variant else None] = job.id
        needed = {id for job in jobs for id in self.listed_needs(job)}
        # Nothing waits for a job that may fail, unless it has an artifact or another job needs it.
        self._awaited = {job.id for job in jobs if job.restores_at or job.id in needed or not may_fail(job)}
        late = (name for job in jobs if job.job.stage == AFTER_PACKAGE for name in job.packages)
        self.late_packages = _unique(late)
        """The packages whose files are made after `package`, and added by `package-files`."""
        self._package_jobs = (PACKAGE, PACKAGE_FILES) if self.late_packages else (PACKAGE,)
        feeds_builds = any(job.restores_at for job in jobs if job.job.stage == BEFORE_BUILD)
        self.reuse_job = REUSE if feeds_builds else PLAN
        """The job that restores cached builds. Their keys depend on the artifacts of `before-build` jobs."""

    def listed_needs(self, job: PlannedJob) -> list[str]:
        """The job ids that a custom job's `needs` stands for."""
        return [id for need in written_needs(job) for id in self.ids_of(need, job.variant)]

    def ids_of(self, name: str, variant: Variant | None) -> list[str]:
        """The ids that a name stands for: a job's copy for `variant`, or else all its copies."""
        copies = self._copies.get(name, {None: self._job_of_build.get(name, name)})
        return [copies[variant.id]] if variant and variant.id in copies else list(copies.values())

    def reuse(self) -> Dependencies:
        return self._dependencies([PLAN], self._of_stages([BEFORE_BUILD], None))

    def build(self, variants: Sequence[Variant]) -> Dependencies:
        before = [id for variant in variants for id in self._of_stages([BEFORE_BUILD], variant)]
        return self._dependencies([PLAN, self.reuse_job], before)

    def package(self) -> Dependencies:
        builds = self._after_builds(None, _BEFORE_PACKAGE)
        return self._dependencies(builds.required, [*builds.needs, *self._file_makers(BESIDE_BUILD)])

    def package_files(self) -> Dependencies:
        return self._dependencies([PLAN, PACKAGE], self._file_makers(AFTER_PACKAGE))

    def publish(self) -> Dependencies:
        tests = self._of_stages(_ONLY_BEFORE_PUBLISH, None)
        return self._dependencies([PLAN, *self._package_jobs], tests)._replace(producers=())

    def gate(self) -> Dependencies:
        """`package` succeeds only if every build did, so the build jobs need not be listed."""
        tests = [id for id in self._of_stages(_ONLY_BEFORE_PUBLISH, None) if self.always_succeeds(id)]
        first = [PLAN, self.reuse_job, *self._of_stages(STAGES, None)]
        needs = _unique(first, self._package_jobs, self.publish_and_pages_jobs)
        return Dependencies(needs, (*self._package_jobs, *tests))

    def custom(self, job: PlannedJob) -> Dependencies:
        by_stage, listed = self._by_stage(job), self.listed_needs(job)
        required = [id for id in listed if id in self.custom_jobs or id in self.publish_and_pages_jobs]
        others = [*by_stage.needs, *listed, *self._upstream_producers[job.id]]
        return self._dependencies([*by_stage.required, *required], others)

    def in_order(self) -> list[PlannedJob]:
        """The custom jobs, each after those that it lists. Raises CycleError."""
        ordered = TopologicalSorter({id: self.listed_needs(job) for id, job in self.custom_jobs.items()})
        return [self.custom_jobs[id] for id in ordered.static_order() if id in self.custom_jobs]

    def always_succeeds(self, id: str) -> bool:
        """Whether a custom job can be skipped or fail only in a run that fails."""
        return id not in self._optional

    @cached_property
    def nothing_skips_before_builds(self) -> bool:
        return self._optional.isdisjoint(self._of_stages([BEFORE_BUILD], None))

    def _by_stage(self, job: PlannedJob) -> Dependencies:
        stage, variant = job.job.stage, job.variant
        if stage == BEFORE_BUILD:
            return self._dependencies([PLAN], [])
        if stage == BESIDE_BUILD:
            return self._dependencies([PLAN], self._of_stages([BEFORE_BUILD], variant))
        if stage == AFTER_BUILD:
            return self._after_builds(variant, [BEFORE_BUILD])
        stages = _BEFORE_PACKAGE + (_ONLY_BEFORE_PUBLISH if stage == AFTER_PUBLISH else ())
        earlier = self._of_stages(stages, variant)
        producers = [id for id in earlier if self.custom_jobs[id].restores_at]
        publishing = (*self._package_jobs, *self.publish_and_pages_jobs) if stage == AFTER_PUBLISH else ()
        build = [variant.job] if variant else []
        return self._dependencies([PLAN, self.reuse_job, PACKAGE], [*build, *producers, *publishing])

    def _file_makers(self, stage: str) -> list[str]:
        return [id for id, job in self.custom_jobs.items() if job.packages and job.job.stage == stage]

    def _after_builds(self, variant: Variant | None, stages: Sequence[str]) -> Dependencies:
        builds = [variant.job] if variant else self.build_jobs
        return self._dependencies([PLAN, self.reuse_job], [*builds, *self._of_stages(stages, variant)])

    def _dependencies(self, required: Sequence[str], others: Sequence[str]) -> Dependencies:
        needs = _unique(required, others)
        producers = tuple(job for id in needs if (job := self.custom_jobs.get(id)) and job.restores_at)
        return Dependencies(needs, _unique(required), producers)

    def _of_stages(self, stages: Sequence[str], variant: Variant | None) -> list[str]:
        """The awaited custom jobs of these stages, without those that are for another variant."""
        ids: list[str | None] = []
        for copies in self._copies.values():
            ids += [copies.get(None), copies.get(variant.id)] if variant else copies.values()
        return [id for id in ids if id and id in self._awaited and self.custom_jobs[id].job.stage in stages]

    @cached_property
    def _upstream_producers(self) -> dict[str, tuple[str, ...]]:
        """For each custom job, those with an `artifact` that its `needs` lead to, directly or not."""
        producers: dict[str, tuple[str, ...]] = {}
        for job in self.in_order():
            listed = [id for id in self.listed_needs(job) if id in self.custom_jobs]
            direct = [id for id in listed if self.custom_jobs[id].restores_at]
            producers[job.id] = _unique(*(producers[id] for id in listed), direct)
        return producers

    @cached_property
    def _optional(self) -> set[str]:
        optional: set[str] = set()
        for job in self.in_order():
            if {"if", "continue-on-error"} & job.github.keys() or optional & {*self.listed_needs(job)}:
                optional.add(job.id)
        return optional


def _unique(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(id for group in groups for id in group))
