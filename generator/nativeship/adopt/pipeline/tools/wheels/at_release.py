"""What a step's expressions give in a run that releases. Pipelines often build fewer wheels in other runs."""

from nativeship.core.yamlfile import Text
from nativeship.formats.holes import HOLE, has_hole
from nativeship.formats.workflows.evaluate import decide, reduce, text_of
from nativeship.formats.workflows.expressions import parse_template
from nativeship.formats.workflows.model import Step
from nativeship.formats.workflows.nodes import table_at
from nativeship.formats.workflows.occasions import Occasion, on_occasion


def variables_at_release(step: Step) -> dict[str, str]:
    job = step.leg.job
    tables = (table_at(each.get("env")) for each in (job.workflow.table, job.table, step.table))
    written = {name: value for table in tables for name, value in table.items() if isinstance(value, Text)}
    return {
        name: _filled_in(written[name], step) if has_hole(value) and "${{" in written.get(name, "") else value
        for name, value in step.env.items()
    }


def may_run_at_release(step: Step) -> bool:
    return decide(on_occasion(_release(step), step.condition)) is not False


def _filled_in(text: str, step: Step) -> str:
    return "".join(
        text_of(on_occasion(_release(step), reduce(piece, step.scope))) if index % 2 else str(piece)
        for index, piece in enumerate(parse_template(text))
    )


def _release(step: Step) -> Occasion:
    job = step.leg.job
    triggers = next((each for each in job.callers if not each.caller), job).workflow.triggers
    event = next((each for each in ("release", "push") if each in triggers), "workflow_dispatch")
    return Occasion(event, f"refs/tags/v{HOLE}")
