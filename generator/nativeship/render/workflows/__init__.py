"""The GitHub Actions workflow, and the pinned requirements that its jobs install."""

from pathlib import Path

from nativeship import __version__
from nativeship.core.findings import fail_on_errors
from nativeship.model.layout import DESCRIPTORS_DIR, PACKAGES_DIR, SYMBOLS_DIR, VARIANTS_DIR
from nativeship.model.plan import Plan
from nativeship.plan import artifacts
from nativeship.plan.generated import WORKFLOWS_DIR
from nativeship.plan.installs import CCACHE_DIR
from nativeship.plan.publications import PAGES_DIR, RECORD_DIR
from nativeship.render.templating import NOTICE, environment
from nativeship.render.workflows.jobs import Jobs
from nativeship.render.workflows.limits import past_limits
from nativeship.render.workflows.pins import Pins, requirements
from nativeship.render.workflows.shared import SharedSteps

WORKFLOW = f"{WORKFLOWS_DIR}/nativeship.yml"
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
    """By path. `root` is read only for the pins that were bumped there."""
    # Jinja's own braces would collide with GitHub's `${{ }}`.
    templates = environment().overlay(variable_start_string="<<", variable_end_string=">>")
    pins, shared = Pins(root / WORKFLOW), SharedSteps()
    workflow = templates.get_template("workflows/workflow.yml.j2").render(
        jobs=Jobs(plan, pins),
        pin=pins.own,
        shared=shared,
        artifacts=artifacts,
        folders=_FOLDERS,
        version=__version__,
    )
    workflow = shared.without_unused_anchors(workflow)
    fail_on_errors(past_limits(plan, workflow))
    files = {WORKFLOW: workflow}
    for name in _REQUIREMENTS:
        path = f"{DESCRIPTORS_DIR}/{name}"
        files[path] = f"# {NOTICE}\n{requirements(name, root / path)}"
    return files
