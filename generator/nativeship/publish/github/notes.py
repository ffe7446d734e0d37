"""A release's text: what the maintainer wrote, our table of variants, and the record in a comment."""

import json
import re
from dataclasses import replace

from nativeship.core.records import dump_record, parse_record
from nativeship.model.plan import Plan
from nativeship.publish.record import Entries, entries_as_json, entries_from_json
from nativeship.render.descriptors.table import variant_table

_RECORD = re.compile(r"<!-- nativeship (\{.*?\}) -->", re.DOTALL)
_LONGEST_TABLE = 100_000
"""GitHub refuses a text of more than 125,000 characters."""


def entries_in(body: str) -> Entries:
    if not (found := _RECORD.search(body)):
        return {}
    remedy = "delete the comment at the end of the release's text"
    return parse_record(found[1].encode(), "the release's text", entries_from_json, remedy)


def notes(body: str, plan: Plan, channel: str, entries: Entries) -> str:
    """The comment also marks that the table is there, so that a maintainer's edits to it last."""
    comment = f"<!-- nativeship {json.dumps(json.loads(dump_record(entries_as_json(entries))))} -->"
    if _RECORD.search(body):
        return _RECORD.sub(lambda _: comment, body)
    files = tuple(file for file in plan.files if not channel or file.channel == channel)
    table = variant_table(replace(plan, files=files)).strip()
    return "\n\n".join(filter(None, [body.strip(), table if len(table) <= _LONGEST_TABLE else "", comment]))
