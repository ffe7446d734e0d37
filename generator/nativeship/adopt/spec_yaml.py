"""Write values as a person would type them in matrix.yaml, with ruamel.yaml."""

import re
from collections.abc import Mapping
from dataclasses import fields
from io import StringIO
from textwrap import wrap
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from nativeship.adopt.draft import Block, Commented, Draft
from nativeship.core.yamlfile import Table, Text

_WIDTH = 120
_INDENT = 2
_NOT_TEXT_TO_GITHUB = re.compile(r"(?i)true|false|[-+.\d][\w.+-]*")
_SPECIAL_IN_BRACKETS = re.compile(r"[?:]")


class _TextResolver(VersionedResolver):
    """A resolver that takes scalars for text, as nativeship does, so `ON` and `2.30` need no quotes."""

    def add_version_implicit_resolver(self, version: Any, tag: Any, regexp: Any, first: Any) -> None:
        if str(tag).endswith((":null", ":merge")):
            super().add_version_implicit_resolver(version, tag, regexp, first)


def round_trip_yaml(dash_column: int = _INDENT, item_column: int = 2 * _INDENT) -> YAML:
    """A reader and writer that keeps comments and quotes, and breaks no lines."""
    yaml = YAML()
    yaml.Resolver = _TextResolver
    yaml.preserve_quotes = yaml.brace_single_entry_mapping_in_flow_sequence = True
    yaml.width = 1 << 20
    yaml.indent(mapping=_INDENT, sequence=item_column, offset=dash_column)
    return yaml


def dump(yaml: YAML, document: object) -> str:
    stream = StringIO()
    yaml.dump(document, stream)
    return stream.getvalue()


def one_line(value: object) -> str:
    return dump(round_trip_yaml(), in_brackets(value)).strip()


def spec_text(draft: Draft, heading: str) -> str:
    """The text of the draft, with a blank line between sections and its notes at the end."""
    sections = [_comment(heading)]
    for key in (each.name for each in fields(draft) if each.name not in ("comments", "notes")):
        if value := getattr(draft, key):
            text = dump(round_trip_yaml(), CommentedMap({key: _in_lines(value, _INDENT)}))
            sections.append(_comment(draft.comments.get(key, "")) + text + "\n")
    if draft.notes:
        sections.append(_comment("\n".join(["To review:", *(f"- {note}" for note in draft.notes)])))
    return "".join(sections).rstrip("\n") + "\n"


def in_brackets(value: object) -> Any:
    """The value in flow style."""
    node: CommentedMap | CommentedSeq
    if isinstance(value, Mapping):
        node = CommentedMap((str(key), in_brackets(item)) for key, item in value.items())
    elif isinstance(value, list | tuple):
        node = CommentedSeq(map(in_brackets, value))
    elif isinstance(value, str) and _SPECIAL_IN_BRACKETS.search(value):
        # ruamel.yaml leaves these bare, as YAML 1.2 allows. Readers of YAML 1.1 refuse some of them.
        return DoubleQuotedScalarString(value)
    else:
        return _scalar(value)
    node.fa.set_flow_style()
    return node


def _node(value: object, column: int, taken: int) -> Any:
    """In brackets if that fits on the line, of which `taken` columns are in use."""
    if isinstance(value, Mapping | list | tuple) and taken + _length(value) <= _WIDTH:
        return in_brackets(value)
    return _in_lines(value, column)


def _in_lines(value: object, column: int) -> Any:
    node: CommentedMap | CommentedSeq
    if isinstance(value, Mapping):
        node = CommentedMap()
        for key, item in zip(map(str, value), map(_commented, value.values()), strict=True):
            node[key] = _node(item.value, column + _INDENT, column + len(f"{key}: "))
            _attach(node, key, item, column)
    elif isinstance(value, list | tuple):
        node = CommentedSeq()
        for index, item in enumerate(map(_commented, value)):
            node.append(_node(item.value, column + _INDENT, column + _INDENT))
            _attach(node, index, item, column)
    else:
        return _scalar(value)
    return node


def _length(value: object) -> float:
    """About how many columns it takes in brackets; infinite if it must not go there."""
    if isinstance(value, Commented) or (isinstance(value, Block | Table) and value):
        return float("inf")
    if isinstance(value, Mapping):
        return sum(len(f"{key}: , ") + _length(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return sum(len(", ") + _length(item) for item in value)
    text = str(value)
    return float("inf") if "\n" in text else len(text) + 2 * bool(re.search(r"[{}:,*]", text))


def _scalar(value: object) -> Any:
    if value is None:
        return None
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if "\n" in text and text.replace("\n", "").isprintable() and not text[0].isspace():
        return LiteralScalarString(text)
    was_quoted = isinstance(value, Text) and not value.plain and _NOT_TEXT_TO_GITHUB.fullmatch(text)
    return DoubleQuotedScalarString(text) if was_quoted or not text.isprintable() else text


def _commented(value: object) -> Commented:
    return value if isinstance(value, Commented) else Commented(value, "")


def _attach(node: CommentedMap | CommentedSeq, key: str | int, item: Commented, column: int) -> None:
    if lines := _lines(item.comment, column):
        node.yaml_set_comment_before_after_key(key, before="\n".join(lines), indent=column)
    if item.beside:
        node.yaml_add_eol_comment(item.beside, key, column=0)


def _comment(text: str) -> str:
    return "".join(f"# {line}".rstrip() + "\n" for line in _lines(text, 0))


def _lines(comment: str, column: int) -> list[str]:
    width = _WIDTH - column - len("# ")
    printable = ("".join(filter(str.isprintable, line)) for line in comment.splitlines())
    return [
        part
        for line in printable
        for part in wrap(line, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    ]
