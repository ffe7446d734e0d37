"""Values as YAML text. What the user typed without quotes stays so, and keeps its type."""

import re
from collections.abc import Iterator, Mapping, Sequence

import yaml

from nativeship.core.yamlfile import Text

_WIDTH = 100
_NO_WRAPPING = 2**30
_OBVIOUSLY_TEXT = re.compile(
    r"(?!(true|false|null|yes|no|on|off|y|n)$)[a-z][\w./-]*", re.ASCII | re.IGNORECASE
)


def scalar(text: str) -> str:
    """The text on one line, quoted unless YAML reads it as text in any position."""
    if _OBVIOUSLY_TEXT.fullmatch(text):
        return text
    return _emit(yaml.ScalarEvent(None, None, (False, True), str(text), style='"'))


def flow_list(items: Sequence[str]) -> str:
    return scalar(items[0]) if len(items) == 1 else f"[{', '.join(map(scalar, items))}]"


def long_list(ids: Sequence[str]) -> str:
    """The value of `needs:`. A long list has one id on each line, so that adding one is a small diff."""
    line = flow_list(ids)
    return f" {line}" if len(line) < _WIDTH else "".join(f"\n      - {scalar(id)}" for id in ids)


def condition(expression: str, column: int) -> str:
    """The value of an `if:` at this column. A long one is folded before its outermost operators."""
    if len(expression) < _WIDTH and not re.search(r"[:#\n]", expression):
        return f"${{{{ {expression} }}}}"
    lines, depth = [""], 0
    for token in re.findall(r"'[^']*'| && | \|\| |[^'() ]+|.", expression, re.DOTALL):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token in (" && ", " || "):
            lines.append(token.lstrip())
        else:
            lines[-1] += token
    return ">-\n" + indented("\n".join(lines), column + 2)


def block(value: object) -> str:
    """A mapping or list, from the first column, with no newline at its end."""
    return _emit(*_events(value))


def indented(text: str, columns: int) -> str:
    return re.sub(r"(?m)^(?=.)", " " * columns, text)


def _emit(*events: yaml.Event) -> str:
    start, end = yaml.DocumentStartEvent(explicit=False), yaml.DocumentEndEvent(explicit=False)
    stream = [yaml.StreamStartEvent(), start, *events, end, yaml.StreamEndEvent()]
    text: str = yaml.emit(stream, Dumper=yaml.CDumper, width=_NO_WRAPPING, allow_unicode=True)
    return text.removesuffix("\n")


def _events(value: object) -> Iterator[yaml.Event]:
    if isinstance(value, Mapping):
        yield yaml.MappingStartEvent(None, None, True, flow_style=False)
        for entry in value.items():
            for part in entry:
                yield from _events(part)
        yield yaml.MappingEndEvent()
    elif isinstance(value, list | tuple):
        yield yaml.SequenceStartEvent(None, None, True, flow_style=False)
        for item in value:
            yield from _events(item)
        yield yaml.SequenceEndEvent()
    else:
        text = "null" if value is None else str(value)
        plain = value.plain if isinstance(value, Text) else True
        yield yaml.ScalarEvent(None, None, (plain, True), text, style=_style(text, plain))


def _style(text: str, plain: bool) -> str:
    # A block scalar would not keep trailing blank lines, or line breaks that YAML parsers read differently.
    if text.endswith("\n\n") or text.isspace() or re.search("[\x85\u2028\u2029]", text):
        return '"'
    return "|" if "\n" in text else "" if plain else '"'
