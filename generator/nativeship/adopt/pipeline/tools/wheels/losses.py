"""Notes on what a job did beside its wheels, and the spec no longer does."""

import re
from collections.abc import Sequence

from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun
from nativeship.core.findings import listing
from nativeship.formats.paths import shown
from nativeship.formats.workflows.model import PublishStep, Step
from nativeship.formats.workflows.nodes import text_at

_READS_THE_TAG = re.compile(r"github\.ref|GITHUB_REF")


def note_losses(job: JobRow, run: ToolRun, rest: Sequence[ProgramRun], setup: Sequence[Step]) -> None:
    """`rest` has the calls of the tool's step from the tool on. `setup` has the earlier steps that stay."""
    for effect in filter(_publishes_more, job.leg.all(PublishStep)):
        job.note(effect.step, "this step published more than wheels, and is not carried over")
    for step in (each for each in setup if "if" not in each.table):
        if _READS_THE_TAG.search(text_at(step.table, "run") or ""):
            job.note(step, "this step reads the tag, but builds now also run for pull requests")
    if run.call and not run.keeps_step:
        others = (
            each for each in rest if not (each.is_passive or each.moves_files or each.runs(run.call.program))
        )
        if programs := listing(dict.fromkeys(f"`{each.program}`" for each in others)):
            job.note(run.step, f"this step also ran {programs}: if still needed, use `prepare` or `test`")


def _publishes_more(effect: PublishStep) -> bool:
    if effect.channel == "GitHub Releases":
        return not all(re.search(r"(whl|/\*+)$", shown(path)) for path in effect.paths or ())
    return effect.channel != "PyPI"
