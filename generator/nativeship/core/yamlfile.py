"""Read YAML into values that remember their line and column, with every scalar kept as it was typed."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self, TypeAlias

import yaml

from nativeship.core.findings import Failure, Finding, Place, fail_on_errors
from nativeship.core.yaml_mistakes import QUOTE_IT, explain_syntax

MAX_BYTES = 2 * 1024 * 1024
MAX_DEPTH = 64
MAX_VALUES = 100_000
MAX_CHARACTERS = 4 * MAX_BYTES

_TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep"
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


class Text(str):
    """A scalar. `plain` is true if it had no quotes, so that `true` can be told from `"true"`."""

    __slots__ = ("place", "plain")
    place: Place
    plain: bool

    @classmethod
    def at(cls, value: str, place: Place, plain: bool = False) -> Self:
        text = cls(value)
        text.place, text.plain = place, plain
        return text


class Items(list["Node"]):
    """A YAML sequence."""

    __slots__ = ("place",)
    place: Place


class Table(dict[str, "Node"]):
    """A mapping with merge keys applied. Its keys are `Text`."""

    __slots__ = ("place",)
    place: Place


Node: TypeAlias = Text | Items | Table | None


def places_of(*values: object) -> tuple[Place, ...]:
    """Where the values were written, leaving out those that came from no file."""
    return tuple(value.place for value in values if isinstance(value, Text | Items | Table))


def texts_in(value: object) -> Iterator[str]:
    """Every text in a value, however deep. Keys are left out."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(item)


def respelled(original: str, value: str) -> str:
    """`value`, with the place of `original`."""
    return Text.at(value, original.place, original.plain) if isinstance(original, Text) else value


def read_yaml(path: Path, name: str) -> Node:
    """The document in `path`, which findings call `name`."""
    with path.open("rb") as stream:
        return parse_yaml(stream.read(MAX_BYTES + 1), name)


def parse_yaml(content: bytes, name: str) -> Node:
    if len(content) > MAX_BYTES:
        raise _past_limit(f"the file is larger than {MAX_BYTES >> 20} MiB", Place(name))
    try:
        return _Composer(name).compose(yaml.CBaseLoader(content))
    except yaml.MarkedYAMLError as error:
        assert error.problem_mark
        place = Place(name, error.problem_mark.line + 1, error.problem_mark.column + 1, 1)
        problem = " ".join(filter(None, [error.problem, error.context]))
        if "nesting depth" in problem:
            raise _past_limit(_TOO_DEEP, place) from None
        raise Failure(explain_syntax(problem, place, decoded(content, name).split("\n"))) from None
    except yaml.reader.ReaderError as error:
        raise _not_text(error, content, name) from None


def decoded(content: bytes, name: str) -> str:
    """A YAML file, decoded as the parser decodes it, with `\\n` at the end of each line."""
    try:
        text: str = yaml.reader.Reader(content).buffer
    except yaml.reader.ReaderError as error:
        raise _not_text(error, content, name) from None
    return text.strip("\ufeff\0").replace("\r\n", "\n").replace("\r", "\n")


def _not_text(error: yaml.reader.ReaderError, content: bytes, name: str) -> Failure:
    place = Place(name, content.count(b"\n", 0, error.position) + 1)
    return Failure.of(
        "yaml-syntax", f"this is not text: {error.reason}", place, help="save the file as UTF-8"
    )


class _Open:
    """A collection whose end has not been read yet."""

    def __init__(self, node: Items | Table, anchor: str | None, values: int, characters: int) -> None:
        self.node, self.anchor = node, anchor
        self.values_before, self.characters_before = values, characters
        self.children: list[Node] = []
        self.height = 1


class _Composer:
    """Builds the tree from events: libyaml's own composer recurses, and deep nesting crashes it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.anchors: dict[str, tuple[Node, int, int, int]] = {}
        self.stack = [_Open(Items(), None, 0, 0)]
        self.values = 0
        self.characters = 0
        self.findings: list[Finding] = []

    def compose(self, parser: yaml.CBaseLoader) -> Node:
        handlers: dict[type, Callable[[Any], None]] = {
            yaml.ScalarEvent: self._scalar,
            yaml.MappingStartEvent: self._open,
            yaml.SequenceStartEvent: self._open,
            yaml.MappingEndEvent: self._close,
            yaml.SequenceEndEvent: self._close,
            yaml.AliasEvent: self._alias,
        }
        for event in iter(parser.get_event, None):
            if handler := handlers.get(type(event)):
                handler(event)
        fail_on_errors(self.findings)
        documents = [document for document in self.stack[0].children if document is not None]
        if len(documents) > 1:
            message = "the file holds more than one YAML document"
            raise Failure.of("yaml-syntax", message, documents[1].place, help="remove the `---` above this")
        return documents[0] if documents else None

    def _place(self, event: yaml.Event) -> Place:
        start, end = event.start_mark, event.end_mark
        assert start and end
        width = end.column - start.column if end.line == start.line else 0
        return tuple.__new__(Place, (self.name, start.line + 1, start.column + 1, width, ""))

    def _add(self, node: Node, values: int, characters: int, height: int) -> None:
        parent = self.stack[-1]
        parent.children.append(node)
        parent.height = max(parent.height, height + 1)
        self.values += values
        self.characters += characters
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS >> 20} MiB"
            raise _past_limit(f"with its aliases expanded, the file is over {limits}", Place(self.name))

    def _scalar(self, event: yaml.ScalarEvent) -> None:
        """Most events are scalars, so this makes few calls. Sizes are checked when a collection ends."""
        value, plain, parent = event.value, not event.style, self.stack[-1]
        if event.tag and event.tag.startswith("!"):
            message = "YAML reads a value that starts with `!` as a tag, and drops it"
            self.findings.append(
                Finding("yaml-syntax", message, (self._place(event),), "put the value in quotes")
            )
        node = None
        if not (plain and value in _NULLS) or (type(parent.node) is Table and len(parent.children) % 2 == 0):
            node = Text(value)
            node.place, node.plain = self._place(event), plain
        if event.anchor:
            self.anchors[event.anchor] = (node, 1, len(value), 0)
        parent.children.append(node)
        self.values += 1
        self.characters += len(value)

    def _open(self, event: yaml.CollectionStartEvent) -> None:
        node = Table() if isinstance(event, yaml.MappingStartEvent) else Items()
        node.place = self._place(event)
        self._check_depth(1, node.place)
        self.stack.append(_Open(node, event.anchor, self.values, self.characters))

    def _close(self, _: yaml.Event) -> None:
        done = self.stack.pop()
        if isinstance(done.node, Table):
            self._fill(done.node, done.children)
        else:
            done.node.extend(done.children)
        if done.anchor:
            size = (self.values - done.values_before + 1, self.characters - done.characters_before)
            self.anchors[done.anchor] = (done.node, *size, done.height)
        self._add(done.node, 1, 0, done.height)

    def _alias(self, event: yaml.AliasEvent) -> None:
        if event.anchor not in self.anchors:
            message = f"`*{event.anchor}` refers to no anchor above it"
            advice = "put a glob that starts with `*` in quotes"
            raise Failure.of("yaml-syntax", message, self._place(event), help=advice)
        node, values, characters, height = self.anchors[event.anchor]
        self._check_depth(height, self._place(event))
        self._add(node, values, characters, height)

    def _check_depth(self, further: int, place: Place) -> None:
        if len(self.stack) - 1 + further > MAX_DEPTH:
            raise _past_limit(_TOO_DEEP, place)

    def _fill(self, table: Table, children: list[Node]) -> None:
        merged: list[Node] = []
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Text):
                message = "YAML reads a value that starts with `{` as a mapping"
                self.findings.append(Finding("yaml-syntax", message, (table.place,), QUOTE_IT))
            elif key == "<<" and key.plain:
                merged += value if isinstance(value, Items) else [value]
            elif key in table:
                first = next(each for each in children[::2] if isinstance(each, Text) and each == key)
                places = (key.place.labelled("again here"), first.place.labelled("first here"))
                advice = "keep one of them, or join their values"
                self.findings.append(Finding("duplicate-key", f"`{key}` is given twice", places, advice))
            else:
                table[key] = value
        for source in merged:
            if isinstance(source, Table):
                table.update({key: value for key, value in source.items() if key not in table})
            else:
                advice = "write `<<: *anchor`, where the anchor marks a mapping"
                self.findings.append(Finding("yaml-syntax", "`<<` needs a mapping", (table.place,), advice))


def _past_limit(message: str, place: Place) -> Failure:
    return Failure.of("input-limit", message, place, help="make it smaller; nativeship reads no more")
