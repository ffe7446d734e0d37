"""A release's text: what the maintainer wrote, our table of variants, and a comment that we read back."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from nativeship.core.records import dump_record, parse_record
from nativeship.model.plan import Plan
from nativeship.publish.record import Entries, entries_as_json, entries_from_json
from nativeship.render.descriptors.table import variant_table

_COMMENT = re.compile(r"<!-- nativeship (\{.*?\}) -->", re.DOTALL)
_MAX_TABLE = 80_000
"""GitHub refuses a text of more than 125,000 characters, and the comment takes 22 for each file."""


class Staged(NamedTuple):
    """What a run put in a release, so that a later run can tell it from what the maintainer added.

    `assets` maps the short digest of each file's name to that of its bytes.
    """

    assets: Mapping[str, str]
    table_digest: str
    table_length: int


class Comment(NamedTuple):
    """Our comment. `staged` is by project and registry, since two specs may share a release."""

    entries: Entries
    staged: Mapping[str, Staged]


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def table_of(plan: Plan, channel: str) -> str:
    files = tuple(file for file in plan.files if not channel or file.channel == channel)
    table = variant_table(replace(plan, files=files)).strip()
    return table if len(table) <= _MAX_TABLE else ""


def read_comment(body: str) -> Comment | None:
    def build(record: dict[str, Any]) -> Comment:
        staged = {owner: Staged(**fields) for owner, fields in record.get("staged", {}).items()}
        return Comment(entries_from_json(record), staged)

    found, remedy = _COMMENT.search(body), "delete the comment at the end of the release's text"
    return parse_record(found[1].encode(), "the release's text", build, remedy) if found else None


def with_comment(body: str, comment: Comment) -> str:
    staged = {owner: each._asdict() for owner, each in comment.staged.items()}
    record = json.loads(dump_record({**entries_as_json(comment.entries), "staged": staged}))
    text = f"<!-- nativeship {json.dumps(record, separators=(',', ':'))} -->"
    return _COMMENT.sub(lambda _: text, body) if _COMMENT.search(body) else _joined(body, text)


def with_table(body: str, table: str, earlier: Staged | None) -> str:
    """Adds the table, or replaces the one from `earlier`. A table that the maintainer edited is kept."""
    text = body.replace("\r\n", "\n")  # GitHub's editor saves CRLF.
    if table in text:
        return body
    if not earlier:
        comment = _COMMENT.search(body)
        start = comment.start() if comment else len(body)
        return _joined(body[:start], table, body[start:])
    for first_line in re.finditer(re.escape(table.partition("\n")[0]), text):
        start, end = first_line.start(), first_line.start() + earlier.table_length
        if short_digest(text[start:end]) == earlier.table_digest:
            return text[:start] + table + text[end:]
    return body


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))
