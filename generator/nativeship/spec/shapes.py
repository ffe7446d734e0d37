"""The shapes that spec values take. Each reads a YAML node and describes itself as JSON Schema.

Reading here, not through a schema validator, is what gives errors their line and column, accepts
a lone value for a list, and keeps a validator's import time out of every command.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import MISSING, field, fields
from functools import cache, cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from nativeship.core.findings import Finding, Place, listing, nearest, suggest
from nativeship.core.yamlfile import Items, Node, Table, Text, places_of, respelled

Schema = dict[str, Any]
EMPTY: Mapping[str, Any] = MappingProxyType({})


class Invalid(Exception):
    """The value being read is wrong. Without a place, the finding points at that value."""

    def __init__(self, message: str, help: str, place: Place | None = None, rule: str = "invalid-value"):
        super().__init__(message)
        self.help, self.place, self.rule = help, place, rule


class Shape(Protocol):
    """A kind of value in the spec. `label` names it in messages."""

    label: str

    def read(self, node: Node, reading: "Reading") -> Any: ...

    def schema(self, definitions: Schema) -> Schema: ...


class Reading:
    """One reading of a spec. It collects findings, so that one bad value does not hide the next."""

    def __init__(self, declared: Mapping[str, Collection[str]] = EMPTY) -> None:
        self.declared = declared
        self.findings: list[Finding] = []
        self.key = ""

    def value(self, shape: Shape, node: Node, name: str, fallback: Place) -> Any:
        """The value, or MISSING once its fault is recorded."""
        outer, self.key = self.key, name
        try:
            return shape.read(node, self)
        except Invalid as fault:
            place = fault.place or (*places_of(node), fallback)[0]
            self.findings.append(Finding(fault.rule, f"`{name}`: {fault}", (place,), fault.help))
            return MISSING
        finally:
            self.key = outer


def mismatch(node: Node, shape: Shape) -> Invalid:
    kinds: dict[type, str] = {Text: "text", Items: "a list", Table: "a mapping"}
    found = kinds.get(type(node), "nothing")
    if isinstance(node, Table) and len(node) == 1 and None in node.values():
        return Invalid(f"YAML reads `{{{next(iter(node))}}}` as a mapping", "put the value in quotes")
    return Invalid(f"expected {shape.label}, found {found}", f"write {shape.label} here")


class Scalar:
    """Text, which `convert` may respell, turn into another type, or refuse with `Invalid`."""

    def __init__(self, label: str, convert: Callable[[Text], Any] | None = None, **schema: Any) -> None:
        self.label, self.convert, self._schema = label, convert, schema

    def read(self, node: Node, reading: Reading) -> Any:
        if not isinstance(node, Text):
            raise mismatch(node, self)
        if "\0" in node:
            raise Invalid("the value holds a NUL character", "remove it")
        is_declared = node in reading.declared.get(reading.key, ())
        value = self.convert(node) if self.convert and not is_declared else node
        return respelled(node, value) if isinstance(value, str) else value

    def schema(self, definitions: Schema) -> Schema:
        # Editors read ON and 2.30 as a boolean and a number.
        return {"type": ["string", "number", "boolean"], **self._schema}


def matching(label: str, pattern: str, example: str) -> Scalar:
    def convert(text: Text) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise Invalid(f"`{text}` is not {label}", f"write it like `{example}`")
        return text

    return Scalar(label, convert, pattern=f"^(?:{pattern})$", examples=[example])


def choice(*options: str) -> Scalar:
    def convert(text: Text) -> str:
        if text.lower() not in options:
            raise Invalid(f"`{text}` is not a known value", suggest(text, options))
        return text.lower()

    return Scalar(" or ".join(f"`{option}`" for option in options), convert, enum=list(options))


def _boolean(text: Text) -> bool:
    if text.lower() not in ("true", "yes", "on", "false", "no", "off"):
        raise Invalid(f"`{text}` is neither true nor false", "write `true` or `false`")
    return text.lower() in ("true", "yes", "on")


def _count(text: Text) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise Invalid(f"`{text}` is not a whole number above zero", "write digits only")
    return int(text)


TEXT = Scalar("text")
BOOLEAN = Scalar("true or false", _boolean, type="boolean")
COUNT = Scalar("a number", _count, type="integer", minimum=1)


class Verbatim:
    """YAML that GitHub interprets, kept as it was written."""

    label = "GitHub's own syntax"

    def read(self, node: Node, reading: Reading) -> Node:
        return node

    def schema(self, definitions: Schema) -> Schema:
        return {}


class ListOf:
    """A list, or one value that stands for a list of one."""

    def __init__(self, item: Shape, at_least_one: bool = False) -> None:
        self.item, self.at_least_one, self.label = item, at_least_one, f"{item.label}, or a list"

    def read(self, node: Node, reading: Reading) -> tuple[Any, ...]:
        if not isinstance(node, Items):
            return (self.item.read(node, reading),)
        if self.at_least_one and not node:
            raise Invalid("the list is empty", "give at least one value")
        values = [reading.value(self.item, item, reading.key, node.place) for item in node]
        return tuple(value for value in values if value is not MISSING)

    def schema(self, definitions: Schema) -> Schema:
        item = self.item.schema(definitions)
        return {"anyOf": [item, {"type": "array", "items": item, "minItems": int(self.at_least_one)}]}


class MapOf:
    """A mapping whose keys the user chooses. With `nullable`, a value may be `null`."""

    def __init__(self, item: Shape, names: Scalar = TEXT, nullable: bool = False) -> None:
        self.item, self.names, self.nullable = item, names, nullable
        self.label = "a mapping by name"

    def read(self, node: Node, reading: Reading) -> dict[str, Any]:
        if not isinstance(node, Table):
            raise mismatch(node, self)
        entries = {}
        for written, child in node.items():
            place = places_of(written)[0]
            name = reading.value(self.names, Text.at(written, place), written, place)
            cleared = child is None and self.nullable
            value = None if cleared else reading.value(self.item, child, written, place)
            if name in entries:
                raise Invalid(f"`{name}` is given twice", "keep one of them", place, "duplicate-key")
            if name is not MISSING and value is not MISSING:
                entries[name] = value
        return entries

    def schema(self, definitions: Schema) -> Schema:
        item = self.item.schema(definitions)
        return {"type": "object", "additionalProperties": _or_null(item) if self.nullable else item}


class TextOr:
    """A short form as text, or a long form as a mapping."""

    def __init__(self, short: Shape, long: Shape) -> None:
        self.short, self.long, self.label = short, long, f"{short.label}, or {long.label}"

    def read(self, node: Node, reading: Reading) -> Any:
        return (self.long if isinstance(node, Table) else self.short).read(node, reading)

    def schema(self, definitions: Schema) -> Schema:
        return {"anyOf": [self.short.schema(definitions), self.long.schema(definitions)]}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]}


class Key(NamedTuple):
    """A spec key. `replaces` marks a list that a later layer replaces instead of extending."""

    attribute: str
    shape: Shape
    doc: str
    required: bool = False
    replaces: bool = False

    def schema(self, definitions: Schema) -> Schema:
        values = self.shape.schema(definitions)
        return {"description": self.doc, **(values if self.required else _or_null(values))}


def key(
    shape: Shape, doc: str, default: Any = MISSING, *, factory: Any = MISSING, replaces: bool = False
) -> Any:
    """Declare a dataclass field as a spec key. Reading, the schema and the reference follow from it."""
    metadata = {"key": Key("", shape, doc, default is MISSING and factory is MISSING, replaces)}
    if default is EMPTY:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, default_factory=factory, metadata=metadata)


def others(keys: Callable[[], Mapping[str, Key]]) -> Any:
    """Declare a dataclass field that gathers, by attribute, whichever of these keys are given.

    `keys` is called when a spec is first read, so it may use the registries.
    """
    return field(default_factory=dict, metadata={"others": keys})


def keys_of(model: type) -> dict[str, Key]:
    return {
        each.name.rstrip("_").replace("_", "-"): each.metadata["key"]._replace(attribute=each.name)
        for each in fields(model)
        if "key" in each.metadata
    }


class Record:
    """A mapping with fixed keys, read into the dataclass that declares them."""

    def __init__(self, model: type) -> None:
        self.model, self.own = model, keys_of(model)
        self.required = [name for name, each in self.own.items() if each.required]
        quoted = listing(f"`{name}`" for name in self.required)
        self.label = f"a mapping with {quoted}" if quoted else "a mapping"
        self.has_place = any(each.name == "place" for each in fields(model))

    @cached_property
    def gatherers(self) -> dict[str, Mapping[str, Key]]:
        """The keys of each field that `others` declares."""
        return {
            each.name: each.metadata["others"]() for each in fields(self.model) if "others" in each.metadata
        }

    @cached_property
    def keys(self) -> dict[str, Key]:
        """All its keys, in the order of its fields."""
        by_field = {each.attribute: {name: each} for name, each in self.own.items()} | self.gatherers
        return {name: key for each in fields(self.model) for name, key in by_field.get(each.name, {}).items()}

    def read(self, node: Node, reading: Reading) -> Any:
        if not isinstance(node, Table):
            raise mismatch(node, self)
        values: dict[str, Any] = {gatherer: {} for gatherer in self.gatherers}
        for name, child in node.items():
            place, declared = places_of(name)[0], self.keys.get(name)
            into = next((values[each] for each, keys in self.gatherers.items() if name in keys), values)
            if declared is None:
                advice = suggest(name, self.keys)
                reading.findings.append(Finding("unknown-key", f"unknown key `{name}`", (place,), advice))
            elif child is None and into is not values:
                into[declared.attribute] = None
            elif child is not None or declared.required:
                value = reading.value(declared.shape, child, name, place)
                if value is not MISSING:
                    into[declared.attribute] = value
        if lacking := [name for name in self.required if self.own[name].attribute not in values]:
            reading.findings += self._missing(node, lacking)
            # Empty, so that the record's other values are still checked against the rest of the spec.
            values |= {self.own[name].attribute: () for name in lacking}
        if self.has_place:
            values["place"] = places_of(*node, node)[0]
        return self.model(**values)

    def _missing(self, node: Table, lacking: list[str]) -> Iterator[Finding]:
        """The findings for required keys. A misspelt key or a bad value has been reported already."""
        meant = {name if name in self.keys else nearest(name, self.keys) for name in node}
        for name in lacking:
            if name not in meant:
                advice = f"add `{name}`. {self.own[name].doc}"
                yield Finding("missing-key", f"`{name}` is missing", places_of(*node, node)[:1], advice)

    def schema(self, definitions: Schema) -> Schema:
        name = self.model.__name__
        definitions[name] = {
            "type": "object",
            "properties": {key_name: each.schema(definitions) for key_name, each in self.keys.items()},
            "required": self.required,
            "additionalProperties": False,
        }
        return {"$ref": f"#/$defs/{name}"}


class Tagged:
    """One of several records, chosen by its `type` key."""

    def __init__(self, names: Collection[str], model_of: Callable[[str], type]) -> None:
        """`model_of` is called only for the types that are used, so it may use the registries."""
        self.names = names
        self.record = cache(lambda name: Record(model_of(name)))
        self.tag = choice(*names)
        self.label = "a mapping with `type`"

    @property
    def records(self) -> dict[str, Record]:
        return {name: self.record(name) for name in self.names}

    def read(self, node: Node, reading: Reading) -> Any:
        if not isinstance(node, Table):
            raise mismatch(node, self)
        if "type" not in node:
            raise Invalid("`type` is missing", f"add `type`: {self.tag.label}", rule="missing-key")
        tag = reading.value(self.tag, node["type"], "type", node.place)
        return MISSING if tag is MISSING else self.record(tag).read(node, reading)

    def schema(self, definitions: Schema) -> Schema:
        tagged = {
            "type": "object",
            "required": ["type"],
            "properties": {"type": self.tag.schema(definitions)},
        }
        cases = [
            {"if": {"properties": {"type": {"const": name}}}, "then": record.schema(definitions)}
            for name, record in self.records.items()
        ]
        return {**tagged, "allOf": cases}
