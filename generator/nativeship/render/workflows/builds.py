"""The values of the build jobs, as YAML text."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from nativeship.model.variant import Variant
from nativeship.plan.installs import sdk_after_setup, uses_ccache
from nativeship.render.workflows import conditions
from nativeship.render.workflows.steps import default_shell, steps_text
from nativeship.render.workflows.workflow import Header, Workflow
from nativeship.render.workflows.yaml_text import flow_list, scalar


class Build(NamedTuple):
    """The steps that a job has for one variant."""

    needs_sdk: bool
    after: str
    ships_any_file: bool


class BuildJob(NamedTuple):
    """A job that builds a variant, for the template."""

    id: str
    header: Header
    runner: str
    timeout_minutes: int
    variant: str
    uses_ccache: bool
    setup: str
    build: Build

    @property
    def steps_key(self) -> Hashable:
        """Equal for jobs that have the same steps."""
        return *(job.id for job in self.header.producers), self.uses_ccache, self.setup, self.build


def build_jobs(workflow: Workflow) -> Iterator[BuildJob]:
    for id, variants in workflow.graph.build_jobs.items():
        yield _build_job(workflow, id, variants)


def _build_job(workflow: Workflow, id: str, variants: Sequence[Variant]) -> BuildJob:
    first, dependencies = variants[0], workflow.graph.build(variants)
    shell = default_shell(first.runner[0])
    return BuildJob(
        id,
        workflow.header(dependencies, conditions.for_build(id, dependencies, workflow.graph)),
        runner=flow_list(first.runner),
        timeout_minutes=first.settings.timeout_minutes,
        variant=scalar(first.id),
        uses_ccache=uses_ccache(first),
        setup=steps_text(first.settings.setup, workflow.pins, shell),
        build=Build(
            sdk_after_setup(first),
            steps_text(first.settings.after, workflow.pins, shell),
            first.build_system.ships_any_file(first),
        ),
    )
