"""The GitHub Actions workflow, and the pinned requirements that its jobs install."""

from collections.abc import Callable
from pathlib import Path

from nativeship import __version__
from nativeship.core.findings import fail_on_errors
from nativeship.facts.load import DATA
from nativeship.plan.generated import WORKFLOWS_DIR
from nativeship.plan.model import DESCRIPTORS_DIR, Plan
from nativeship.render.templating import NOTICE, environment
from nativeship.render.workflows.jobs import Jobs
from nativeship.render.workflows.limits import past_limits
from nativeship.render.workflows.pins import Pins

WORKFLOW = f"{WORKFLOWS_DIR}/nativeship.yml"
_REQUIREMENTS = ("requirements/build.txt", "requirements/publish.txt")


def workflow_files(plan: Plan, root: Path) -> dict[str, str]:
    """By path. `root` is read only for the pins that were bumped there."""
    # Jinja's own braces would collide with GitHub's `${{ }}`.
    templates = environment().overlay(variable_start_string="<<", variable_end_string=">>")
    pins = Pins(root / WORKFLOW)
    workflow = templates.get_template("workflows/workflow.yml.j2").render(
        jobs=Jobs(plan, pins), pin=pins.own, shared=_SharedSteps(), version=__version__
    )
    fail_on_errors(past_limits(plan, workflow))
    pinned = {name: (DATA / name).read_text("utf-8") for name in _REQUIREMENTS}
    return {WORKFLOW: workflow} | {
        f"{DESCRIPTORS_DIR}/{name}": f"# {NOTICE}\n{pinned[name]}" for name in pinned
    }


class _SharedSteps:
    """Writes a step out once, with an anchor, and as an alias from then on.

    Local actions would do as well, but zizmor accepts them only in a form that actionlint rejects.
    """

    def __init__(self) -> None:
        self._written: set[str] = set()

    def __call__(self, name: str, caller: Callable[[], str]) -> str:
        if name in self._written:
            return f"      - *{name}\n"
        self._written.add(name)
        return f"      - &{name}\n{caller()}"
