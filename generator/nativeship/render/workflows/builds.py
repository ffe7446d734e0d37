"""The values of the build jobs, as YAML text."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from nativeship.model.layout import ROOT_VARIABLE
from nativeship.model.pythons import runner_pythons
from nativeship.model.variables import VARIABLE
from nativeship.model.variant import Variant
from nativeship.plan.graph import PLAN
from nativeship.plan.groups import MAX_JOB_MINUTES
from nativeship.plan.installs import sdk_after_setup, uses_ccache
from nativeship.render.workflows import conditions
from nativeship.render.workflows.steps import default_shell, steps_text
from nativeship.render.workflows.workflow import GeneratedWorkflow, Header
from nativeship.render.workflows.yaml_text import flow_list, scalar


class VariantSteps(NamedTuple):
    """The values of one variant's steps.

    `variables` are those of the step that builds. `passed` is the condition of the steps that upload it.
    """

    needs_sdk: bool
    variables: tuple[tuple[str, str], ...]
    after: str
    passed: str
    ships_any_file: bool


class Pythons(NamedTuple):
    """The inputs of one `actions/setup-python` step. An empty `architecture` is the runner's."""

    versions: tuple[str, ...]
    architecture: str


class BuildJob(NamedTuple):
    """A job that builds one variant or a group. `tested` has the ids of variants that have custom jobs."""

    id: str
    header: Header
    runner: str
    timeout_minutes: int
    pythons: tuple[Pythons, ...]
    uses_ccache: bool
    setup: str
    builds: Sequence[tuple[Variant, VariantSteps]]
    tested: Collection[str]

    @property
    def is_group(self) -> bool:
        return len(self.builds) > 1

    @property
    def variant(self) -> str:
        return scalar(self.builds[0][0].id)

    @property
    def steps_key(self) -> Hashable:
        """Equal for jobs that have the same steps. A job for one variant names it only in its `env`."""
        producers = tuple(job.id for job in self.header.producers)
        steps = producers, self.pythons, self.uses_ccache, self.setup, self.builds[0][1]
        return self.id if self.is_group else steps


def build_jobs(workflow: GeneratedWorkflow) -> Iterator[BuildJob]:
    graph = workflow.graph
    tested = {job.variant.id for job in workflow.plan.jobs if job.variant}
    for id, variants in graph.build_jobs.items():
        first, dependencies = variants[0], graph.build(variants)
        yield BuildJob(
            id,
            workflow.header(dependencies, conditions.for_build(id, dependencies, graph)),
            runner=flow_list(first.runner),
            timeout_minutes=sum(variant.settings.timeout_minutes for variant in variants),
            pythons=_pythons(variants),
            uses_ccache=any(map(uses_ccache, variants)),
            setup=steps_text(first.settings.setup, workflow.pins, default_shell(first.runner[0])),
            builds=[(each, _build(workflow, each, number)) for number, each in enumerate(variants, 1)],
            tested=tested,
        )


def step_timeout(variant: Variant) -> int | None:
    """The time limit of a grouped variant's build step, if GitHub allows a step that much."""
    minutes = variant.settings.timeout_minutes
    return minutes if minutes <= MAX_JOB_MINUTES else None


def _pythons(variants: Sequence[Variant]) -> tuple[Pythons, ...]:
    """The interpreters that these variants' wheels need. A container brings its own."""
    versions: dict[str, set[str]] = {}
    for variant in (each for each in variants if each.toolchain.needs_pythons and not each.container):
        is_32_bit = variant.arch == "x86" and not variant.toolchain.is_cross
        versions.setdefault("x86" if is_32_bit else "", set()).update(runner_pythons(variant))
    return tuple(
        Pythons(tuple(sorted(each)), architecture) for architecture, each in versions.items() if each
    )


def _build(workflow: GeneratedWorkflow, variant: Variant, number: int) -> VariantSteps:
    after: Sequence[Mapping[str, object]] = variant.settings.after
    ids = [f"after-{number}-{position}" for position in range(1, len(after) + 1)]
    if variant.group:
        after = [
            {**step, "id": ids[n], "if": f"${{{{ {conditions.for_after_step(step.get('if'), ids[:n])} }}}}"}
            for n, step in enumerate(after)
        ]
    return VariantSteps(
        needs_sdk=sdk_after_setup(variant),
        variables=tuple(_signing_variables(variant)),
        after=steps_text(after, workflow.pins, default_shell(variant.runner[0])),
        passed=conditions.for_grouped_upload(ids) if variant.group else "",
        ships_any_file=variant.build_system.ships_any_file(variant),
    )


def _signing_variables(variant: Variant) -> Iterator[tuple[str, str]]:
    """Whether to sign, and the secrets for it, which are empty in a run that does not publish."""
    settings, signs = variant.settings, f"needs.{PLAN}.outputs.sign == 'true'"
    if not settings.sign:
        return
    yield "NATIVESHIP_SIGN", f"${{{{ {signs} }}}}"
    named = (
        name for argument in settings.sign for name in VARIABLE.findall(argument) if name != ROOT_VARIABLE
    )
    for name in dict.fromkeys([*settings.sign_secrets, *named]):
        yield f"NATIVESHIP_SECRET_{name}", f"${{{{ {signs} && secrets.{name} || '' }}}}"
