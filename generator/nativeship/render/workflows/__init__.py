"""The GitHub Actions workflow, and the pinned requirements that its jobs install."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nativeship import __version__
from nativeship.core.findings import Finding, fail_on_errors
from nativeship.core.layout import SPEC_FILE
from nativeship.core.yamlfile import Items, Node
from nativeship.model.layout import PACKAGES_DIR, SYMBOLS_DIR, VARIANTS_DIR
from nativeship.model.plan import Plan
from nativeship.plan import artifacts
from nativeship.plan.generated import WORKFLOWS_DIR, Location, descriptors_dir
from nativeship.plan.graph import pages_job
from nativeship.plan.installs import CCACHE_DIR
from nativeship.plan.job_faults import job_file_faults
from nativeship.plan.publications import PAGES_DIR, RECORD_DIR
from nativeship.render.templating import NOTICE, environment
from nativeship.render.workflows import conditions
from nativeship.render.workflows.anchors import Anchors
from nativeship.render.workflows.builds import build_jobs, step_timeout
from nativeship.render.workflows.custom import custom_jobs
from nativeship.render.workflows.limits import exceeded_limits
from nativeship.render.workflows.pins import Pins, requirements, text_of
from nativeship.render.workflows.repository import location_faults
from nativeship.render.workflows.workflow import GeneratedWorkflow
from nativeship.render.workflows.yaml_text import scalar

WORKFLOW = f"{WORKFLOWS_DIR}/nativeship.yml"
"""The workflow of a spec at the repository's root. PyPI's trusted publishers name this file."""

_FOLDERS = {
    "variants": VARIANTS_DIR,
    "symbols": SYMBOLS_DIR,
    "ccache": CCACHE_DIR,
    "packages": PACKAGES_DIR,
    "record": RECORD_DIR,
    "pages": PAGES_DIR,
    "jobs": artifacts.JOBS_DIR,
}
_REQUIREMENTS = ("requirements/build.txt", "requirements/publish.txt")


def workflow_files(plan: Plan, root: Path) -> dict[str, str]:
    """The text of each file, by its path from the spec's folder `root`."""
    location = Location.of(root)
    fail_on_errors([*location_faults(location), *job_file_faults(plan)])
    workflow = GeneratedWorkflow(plan, location, Pins(root / location.workflow))
    folder = descriptors_dir(root)
    jobs = {"build_jobs": build_jobs(workflow), "custom_jobs": custom_jobs(workflow)}
    text = _render("workflow", workflow, folder, **jobs)
    # The file passed these slow checks when it was written.
    if text != text_of(root / location.workflow):
        fail_on_errors([*_custom_faults(plan), *exceeded_limits(plan, text)])
    files = {location.workflow: text}
    if any(map(pages_job, plan.publications.values())):
        pins = Pins(root / location.pages_workflow)
        files[location.pages_workflow] = _render("pages", GeneratedWorkflow(plan, location, pins), folder)
    for name in _REQUIREMENTS:
        path = f"{folder}/{name}"
        files[path] = f"# {NOTICE}\n{requirements(name, root / path)}"
    return files


def _custom_faults(plan: Plan) -> Iterator[Finding]:
    settings = (variant.settings for variant in plan.variants)
    step_lists: list[Sequence[Node]] = [(*each.setup, *each.after) for each in settings]
    step_lists += [steps for job in plan.jobs if isinstance(steps := job.github.get("steps"), Items)]
    step_lists.append(plan.spec.packaging.setup)
    if plan.jobs or any(step_lists):
        # Only here: importing jsonschema takes as long as the rest of `generate`.
        from nativeship.render.workflows.schema import schema_faults

        yield from schema_faults((job.github for job in plan.jobs), step_lists)


def _render(name: str, workflow: GeneratedWorkflow, descriptors: str, **jobs: object) -> str:
    # Jinja's own braces would collide with GitHub's `${{ }}`.
    templates = environment().overlay(variable_start_string="<<", variable_end_string=">>")
    anchors, location = Anchors(), workflow.location
    text = templates.get_template(f"workflows/{name}.yml.j2").render(
        jobs,
        workflow=workflow,
        notice=NOTICE.replace(SPEC_FILE, location.from_repository(SPEC_FILE)),
        pin=workflow.pins.builtin,
        anchors=anchors,
        artifacts=artifacts,
        conditions=conditions,
        step_timeout=step_timeout,
        # Scripts start in the spec's folder, but actions take paths from the repository's root.
        spec_folder=scalar(location.folder),
        folders={**_FOLDERS, "descriptors": descriptors},
        paths={key: location.from_repository(folder) for key, folder in _FOLDERS.items()},
        version=__version__,
    )
    return anchors.without_unused(text)
