"""Find where a job's expressions read a context."""

from collections.abc import Iterator

from nativeship.check.wiring.github.expressions import parse_condition, parse_template, references_in
from nativeship.check.wiring.sources import Sources
from nativeship.core.findings import Place
from nativeship.core.yamlfile import Items, Node, Table, Text


def mentions_of(
    context: str, job: dict[str, Node], sources: Sources
) -> Iterator[tuple[tuple[str, ...], Place]]:
    """The keys that follow the context's name, as `os` does in `matrix.os`, each with its place."""
    pending: list[tuple[str, Node]] = list(job.items())
    for key, node in pending:
        if isinstance(node, Table):
            pending += node.items()
        elif isinstance(node, Items):
            pending += [("", item) for item in node]
        elif node and context in node and (key == "if" or "${{" in node):
            expressions = parse_template(node)[1::2] if "${{" in node else [parse_condition(node)]
            for reference in (each for expression in expressions for each in references_in(expression)):
                if reference.path[0] == context and reference.path[1:]:
                    yield reference.path[1:], _place_in(node, str(reference), sources)


def _place_in(text: Text, part: str, sources: Sources) -> Place:
    """A script spans many lines, so look for the one that holds the part."""
    if text.place.width:
        return text.place
    lines = sources.lines(text.place.file)[text.place.line - 1 : text.place.line + text.count("\n") + 1]
    for offset, line in enumerate(lines):
        if (column := line.lower().find(part)) >= 0:
            return Place(text.place.file, text.place.line + offset, column + 1, len(part))
    return text.place
