"""Plan the custom jobs, with one copy for each variant that a job selects."""

from collections.abc import Iterator

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import Items, Node
from nativeship.model.jobs import PlannedJob
from nativeship.model.variant import Variant
from nativeship.model.version import Version
from nativeship.plan.job_faults import job_faults
from nativeship.plan.placeholders import Expander
from nativeship.spec.model import Job, Spec


def plan_jobs(
    spec: Spec, version: Version, variants: tuple[Variant, ...], findings: list[Finding]
) -> list[PlannedJob]:
    jobs = list(_copies(spec, version, variants, findings))
    findings += job_faults(spec, variants, jobs)
    return jobs


def _copies(
    spec: Spec, version: Version, variants: tuple[Variant, ...], findings: list[Finding]
) -> Iterator[PlannedJob]:
    project = {"name": spec.project.name, "version": version.in_builds}
    for name, job in spec.jobs.items():
        selected = (
            [variant for variant in variants if job.variants.matches(variant.axes)]
            if job.variants
            else [None]
        )
        for variant in selected:
            expander = Expander(variant.placeholders if variant else project, findings)
            yield PlannedJob(
                id=f"{name}-{variant.id}" if variant else name,
                name=name,
                job=job,
                variant=variant,
                github=expander.deep(_github_keys(job), strict=False),
                restores_at=job.artifact and expander.text(job.artifact),
                packages=tuple(key for key, package in spec.packages.items() if package.made_by_job == name),
            )


def _github_keys(job: Job) -> dict[str, Node]:
    keys: dict[str, Node] = {}
    for name, value in job.github.items():
        if isinstance(value, tuple):
            keys[name] = steps = Items(value)
            steps.place = job.place
        elif value is not None:
            keys[name] = value
    return keys
