"""The values of the custom jobs, as YAML text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nativeship.core.yamlfile import Items, Node, Table, texts_in
from nativeship.model.jobs import PlannedJob
from nativeship.model.layout import VARIANTS_DIR
from nativeship.plan.artifacts import ALL_PACKAGES, PACKAGES
from nativeship.plan.graph import AFTER_BUILD, AFTER_PACKAGE, AFTER_PUBLISH, PACKAGE, PACKAGE_FILES
from nativeship.render.workflows import conditions
from nativeship.render.workflows.steps import default_shell, keys_text, steps_text
from nativeship.render.workflows.version import with_version
from nativeship.render.workflows.workflow import GeneratedWorkflow, Header
from nativeship.render.workflows.yaml_text import flow_list, scalar
from nativeship.spec.model import STAGES

_TIMEOUT_MINUTES = 90
_CALLS_TOOL = re.compile(r"(?<![\w./@-])nativeship(?:\.exe)?\s")


class Packages(NamedTuple):
    """The artifact with the packages that a custom job gets, and the job that uploads it."""

    artifact: str
    job: str


class CustomJob(NamedTuple):
    """A custom job, for the template.

    `checkout` holds the user's steps up to their own checkout, if any. Downloads come after those steps,
    since a checkout would delete them.
    """

    planned: PlannedJob
    header: Header
    keys: str
    checkout: str
    steps: str
    uses_tool: bool
    gets_variants: bool
    packages: Packages | None
    artifact_path: str


def custom_jobs(workflow: GeneratedWorkflow) -> Iterator[CustomJob]:
    for job in sorted(workflow.plan.jobs, key=lambda job: STAGES.index(job.job.stage)):
        yield _custom_job(workflow, job)


def _custom_job(workflow: GeneratedWorkflow, job: PlannedJob) -> CustomJob:
    dependencies = workflow.graph.custom(job)
    header = workflow.header(dependencies, conditions.for_custom_job(job, dependencies, workflow.graph))
    if conditions.has_status_function(job.github.get("if")):
        header = header._replace(optional=dependencies.needs)
    steps = job.github.get("steps")
    steps = steps if isinstance(steps, Items) else Items()
    checkout_end = next((n for n, step in enumerate(steps, 1) if _is_checkout(step)), 0)
    checkout = steps[:checkout_end]
    runner = flow_list(job.variant.runner) if job.variant else workflow.runner
    shell = default_shell(job.github.get("runs-on", runner), job.github.get("defaults"))
    is_after_package = job.job.stage in (AFTER_PACKAGE, AFTER_PUBLISH)
    wants_variants = bool(job.variant) or any(VARIANTS_DIR in text for text in texts_in(job.github))
    return CustomJob(
        job,
        header,
        _keys(workflow, job, runner),
        steps_text(
            checkout if workflow.location.is_root else map(_in_workspace, checkout), workflow.pins, shell
        ),
        steps_text(steps[checkout_end:], workflow.pins, shell),
        uses_tool=any(map(_calls_tool, steps)),
        gets_variants=job.job.stage == AFTER_BUILD or (is_after_package and wants_variants),
        packages=_packages(workflow, job.job.stage) if is_after_package and workflow.plan.files else None,
        artifact_path=scalar(with_version(job.restores_at)) if job.restores_at else "",
    )


def _packages(workflow: GeneratedWorkflow, stage: str) -> Packages:
    if stage == AFTER_PUBLISH and workflow.graph.late_packages:
        return Packages(ALL_PACKAGES, PACKAGE_FILES)
    return Packages(PACKAGES, PACKAGE)


def _keys(workflow: GeneratedWorkflow, job: PlannedJob, runner: str) -> str:
    defaults = {} if "uses" in job.github else {"runs-on": runner, "timeout-minutes": _TIMEOUT_MINUTES}
    given = {key: value for key, value in job.github.items() if key not in ("needs", "if", "steps")}
    lines = (f"    {key}: {value}\n" for key, value in defaults.items() if key not in given)
    return "".join(lines) + keys_text(given, workflow.pins)


def _in_workspace(step: Node) -> object:
    """Start a script in the workspace: before the checkout, the spec's folder does not exist."""
    return {"working-directory": ".", **step} if isinstance(step, Table) and "run" in step else step


def _is_checkout(step: Node) -> bool:
    """Whether the step checks a repository out at the root of the workspace."""
    if not (isinstance(step, Table) and str(step.get("uses")).lower().startswith("actions/checkout@")):
        return False
    inputs = step.get("with")
    return not (isinstance(inputs, Table) and inputs.get("path"))


def _calls_tool(step: Node) -> bool:
    return isinstance(step, Table) and bool(_CALLS_TOOL.search(str(step.get("run"))))
