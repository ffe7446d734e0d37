"""Find where a job's expressions read a context."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from nativeship.core.findings import Place
from nativeship.core.yamlfile import Items, Table, Text
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.expressions import (
    Call,
    Reference,
    operands,
    parse_condition,
    parse_template,
    references_in,
)

_CONTEXTS = ("matrix", "needs", "secrets")
_HARMLESS_IF_EMPTY = ("continue-on-error", "key", "restore-keys")


class Mention(NamedTuple):
    """It is `optional` if `||` gives it a fallback, or if it stands where an empty value does no harm."""

    reference: Reference
    text: Text
    optional: bool

    def place(self, sources: Sources) -> Place:
        """A script spans many lines, so look for the one that holds the reference."""
        start, part = self.text.place, str(self.reference)
        lines = sources.lines(start.file)[start.line - 1 : start.line + self.text.count("\n") + 1]
        for offset, line in enumerate([] if start.width else lines):
            if (column := line.lower().find(part)) >= 0:
                return Place(start.file, start.line + offset, column + 1, len(part))
        return start


def mentions_in(job: Table) -> list[Mention]:
    """Those of `matrix`, `needs` and `secrets`."""
    found = []
    pending: list[Table | Items] = [job]
    for parent in pending:
        entries = parent.items() if isinstance(parent, Table) else (("", item) for item in parent)
        for key, node in entries:
            if not isinstance(node, Text):
                pending += [node] if node else []
            elif key == "if" or "${{" in node:
                found += [Mention(reference, node, optional) for reference, optional in _read(key, node)]
    return found


@cache
def _read(key: str, text: str) -> list[tuple[Reference, bool]]:
    return list(_references(key, text)) if any(context in text for context in _CONTEXTS) else []


def _references(key: str, text: str) -> Iterator[tuple[Reference, bool]]:
    for expression in parse_template(text)[1::2] if "${{" in text else [parse_condition(text)]:
        with_fallback = references_in(Call("||", operands(expression, "||")[:-1])) if key != "if" else []
        for reference in references_in(expression):
            if reference.path[0] in _CONTEXTS and reference.path[1:]:
                yield reference, key in _HARMLESS_IF_EMPTY or reference in with_fallback
