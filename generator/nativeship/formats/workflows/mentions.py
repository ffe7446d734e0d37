"""Find where a job's expressions read a context."""

from functools import cache
from itertools import repeat
from typing import NamedTuple

from nativeship.core.findings import Place
from nativeship.core.yamlfile import Items, Table, Text
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.expressions import (
    Operation,
    Reference,
    operands,
    parse_condition,
    parse_template,
    references_in,
)


class Mention(NamedTuple):
    """An expression that reads a context, in the value of `key`."""

    reference: Reference
    text: Text
    key: str
    has_fallback: bool

    def place(self, sources: Sources) -> Place:
        """Where the reference is written. In a script of many lines, that is the line that holds it."""
        start, part = self.text.place, str(self.reference)
        lines = sources.lines(start.file)[start.line - 1 : start.line + self.text.count("\n") + 1]
        for offset, line in enumerate([] if start.width else lines):
            if (column := line.lower().find(part)) >= 0:
                return Place(start.file, start.line + offset, column + 1, len(part))
        return start


def scalars_of(job: Table) -> list[tuple[str, Text]]:
    """Each scalar of a job, with the nearest key above it."""
    found = []
    pending: list[tuple[str, Table | Items]] = [("", job)]
    for outer, parent in pending:
        for key, node in parent.items() if isinstance(parent, Table) else zip(repeat(outer), parent):
            if isinstance(node, Text):
                found.append((key, node))
            elif node:
                pending.append((key, node))
    return found


def mentions_in(scalars: list[tuple[str, Text]], context: str) -> list[Mention]:
    return [
        Mention(reference, text, key, has_fallback)
        for key, text in scalars
        if context in text
        for reference, has_fallback in _references(key, text)
        if reference.path[0] == context and reference.path[1:]
    ]


@cache
def _references(key: str, text: str) -> list[tuple[Reference, bool]]:
    """The references in a value, each with whether `||` gives it a fallback."""
    found = []
    for expression in parse_template(text)[1::2] if "${{" in text else [parse_condition(text)]:
        with_fallback = references_in(Operation("||", operands(expression, "||")[:-1])) if key != "if" else []
        found += [(reference, reference in with_fallback) for reference in references_in(expression)]
    return found
