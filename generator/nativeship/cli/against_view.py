"""`plan --against`: the differences as a table or as JSON."""

import json
from collections.abc import Sequence
from pathlib import Path

from nativeship.core.findings import counted
from nativeship.core.tables import table
from nativeship.model.plan import Plan
from nativeship.plan.against import Difference, differences, plan_at

_HEADER = ("Change", "Of", "Before", "After", "Breaking")
_SUBJECT = "variants, files or devices"


def against(plan: Plan, root: Path, ref: str, report_format: str) -> str:
    found = differences(plan_at(ref, root, plan), plan)
    if report_format == "json":
        return json.dumps({"against": ref, "changes": [each._asdict() for each in found]}, indent=2)
    if not found:
        return f"No change to {_SUBJECT} since {ref}."
    breaking = sum(each.breaking for each in found)
    title = f"{counted(len(found), 'change')} to {_SUBJECT} since {ref}; {breaking or 'none'} may break users"
    return f"{title}\n\n{_as_table(found, report_format)}"


def difference_as_text(old: Plan, new: Plan) -> str:
    found = differences(old, new)
    return _as_table(found, "text") if found else f"No change to {_SUBJECT}."


def _as_table(found: Sequence[Difference], report_format: str) -> str:
    rows = [
        (f"{each.kind} {each.change}", each.name, each.before, each.after, "yes" * each.breaking)
        for each in found
    ]
    used = [column for column in zip(_HEADER, *rows, strict=True) if any(column[1:])]
    header, *lines = zip(*used, strict=True)
    return table(header, lines, report_format)
