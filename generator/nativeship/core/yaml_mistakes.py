"""Explain the mistake behind a YAML syntax error, which the parser's own message rarely does."""

import re

from nativeship.core.findings import Finding, Place

QUOTE_IT = 'put the whole value in quotes, as in "{backend}-{os}"'
_NO_BREAK_SPACE = re.compile(r"(^ *|^[^#]*[:-])\xa0")


def explain_syntax(problem: str, place: Place, lines: list[str]) -> Finding:
    # The parser notices these only on a later line.
    for number, earlier in enumerate(lines[: place.line], 1):
        if found := _NO_BREAK_SPACE.match(earlier):
            message = "this is a no-break space, as pasted from a web page, and YAML takes it for a letter"
            return Finding(
                "yaml-syntax", message, (Place(place.file, number, found.end(), 1),), "type a plain space"
            )
    line = "".join(lines[place.line - 1 : place.line])
    message, advice = _cause(problem, line[: place.column - 1], line[place.column - 1 :])
    return Finding("yaml-syntax", message, (place,), advice)


def _cause(problem: str, before: str, after: str) -> tuple[str, str]:
    if "\t" in before + after[:1]:
        return "YAML does not allow a tab here", "indent with spaces"
    if after.startswith("```"):
        return "this is a Markdown fence, not YAML", "remove the line"
    if before.rstrip().endswith("}") or after.startswith("{"):
        return "YAML reads `{` as the start of a mapping in a value that has no quotes", QUOTE_IT
    if "alias" in problem:
        return "YAML reads a value that starts with `*` as an alias", 'put the glob in quotes, as in "*.so"'
    return problem, "check the indentation, and put quotes around a value that holds `: `, `#` or brackets"
