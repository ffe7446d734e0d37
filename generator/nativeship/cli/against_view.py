"""`plan --against`: the differences as a table or as JSON."""

import json
from pathlib import Path

from nativeship.core.findings import counted
from nativeship.core.tables import table
from nativeship.plan.against import differences, plan_at
from nativeship.plan.model import Plan

_SUBJECT = "variants, files or devices"


def against(plan: Plan, root: Path, ref: str, report_format: str) -> str:
    found = sorted(differences(plan_at(ref, root, plan), plan), key=lambda each: not each.breaking)
    if report_format == "json":
        return json.dumps({"against": ref, "changes": [each._asdict() for each in found]}, indent=2)
    if not found:
        return f"No change to {_SUBJECT} since {ref}."
    breaking = sum(each.breaking for each in found)
    title = f"{counted(len(found), 'change')} to {_SUBJECT} since {ref}; {breaking or 'none'} may break users"
    rows = [
        (f"{each.kind} {each.change}", each.name, each.before, each.after, "yes" * each.breaking)
        for each in found
    ]
    return f"{title}\n\n{table(('Change', 'Of', 'Before', 'After', 'Breaking'), rows, report_format)}"
