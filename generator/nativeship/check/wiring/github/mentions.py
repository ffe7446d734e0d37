"""Find where a job's expressions read a context."""

from collections.abc import Iterator
from typing import NamedTuple

from nativeship.check.wiring.github.expressions import (
    Call,
    operands,
    parse_condition,
    parse_template,
    references_in,
)
from nativeship.check.wiring.sources import Sources
from nativeship.core.findings import Place
from nativeship.core.yamlfile import Items, Node, Table, Text

_HARMLESS_IF_EMPTY = ("continue-on-error", "key", "restore-keys")


class Mention(NamedTuple):
    """`keys` follow the context's name, as `os` does in `matrix.os`.

    It is `optional` if `||` gives it a fallback, or if it stands where an empty value does no harm.
    """

    keys: tuple[str, ...]
    place: Place
    optional: bool


def mentions_of(context: str, job: dict[str, Node], sources: Sources) -> Iterator[Mention]:
    for key, text in _texts_with(context, job):
        for expression in parse_template(text)[1::2] if "${{" in text else [parse_condition(text)]:
            with_fallback = references_in(Call("||", operands(expression, "||")[:-1]))
            for reference in references_in(expression):
                if reference.path[0] == context and reference.path[1:]:
                    optional = key in _HARMLESS_IF_EMPTY or (key != "if" and reference in with_fallback)
                    yield Mention(reference.path[1:], _place_in(text, str(reference), sources), optional)


def _texts_with(context: str, job: dict[str, Node]) -> Iterator[tuple[str, Text]]:
    pending: list[tuple[str, Node]] = list(job.items())
    for key, node in pending:
        if isinstance(node, Table):
            pending += node.items()
        elif isinstance(node, Items):
            pending += [("", item) for item in node]
        elif node and context in node and (key == "if" or "${{" in node):
            yield key, node


def _place_in(text: Text, part: str, sources: Sources) -> Place:
    """A script spans many lines, so look for the one that holds the part."""
    if text.place.width:
        return text.place
    lines = sources.lines(text.place.file)[text.place.line - 1 : text.place.line + text.count("\n") + 1]
    for offset, line in enumerate(lines):
        if (column := line.lower().find(part)) >= 0:
            return Place(text.place.file, text.place.line + offset, column + 1, len(part))
    return text.place
