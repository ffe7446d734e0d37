"""Selectors: which variants an override, package or job is about."""

from collections.abc import Iterator, Mapping
from dataclasses import MISSING
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from nativeship.core.findings import Place
from nativeship.core.yamlfile import Items, Node, Table, Text, places_of
from nativeship.spec.axes import builtin_axes
from nativeship.spec.shapes import TEXT, ListOf, Reading, Scalar, Schema, mismatch


@cache
def _is_among(value: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(value, pattern) for pattern in patterns)


class Clause(NamedTuple):
    """One mapping of a selector. A variant must match all its patterns, and not its `exclude`."""

    patterns: Mapping[str, tuple[str, ...]]
    exclude: "Selector | None"
    place: Place

    def matches(self, axes: Mapping[str, str]) -> bool:
        for axis, patterns in self.patterns.items():
            if axis not in axes or not _is_among(axes[axis], patterns):
                return False
        return not (self.exclude and self.exclude.matches(axes))


class Selector(NamedTuple):
    """A choice of variants: those that match any of its clauses."""

    clauses: tuple[Clause, ...]
    place: Place

    def matches(self, axes: Mapping[str, str]) -> bool:
        return any(clause.matches(axes) for clause in self.clauses)

    def all_clauses(self) -> Iterator[Clause]:
        """Its clauses, and those under `exclude` at any depth."""
        for clause in self.clauses:
            yield clause
            if clause.exclude:
                yield from clause.exclude.all_clauses()


def _patterns_of(axis: str) -> ListOf:
    value = builtin_axes().get(axis, TEXT)

    def convert(text: Text) -> object:
        if not value.convert:
            return text
        return text.lower() if set(text) & set("*?[") else value.convert(text)

    return ListOf(Scalar(f"{value.label} or a glob", convert), at_least_one=True)


class _SelectorShape:
    """The shape of a selector: one clause, or a list of them."""

    label = "a selector"

    def read(self, node: Node, reading: Reading) -> Selector:
        if not isinstance(node, Table | Items):
            raise mismatch(node, self)
        entries = node if isinstance(node, Items) else [node]
        return Selector(tuple(self._clause(entry, reading) for entry in entries), node.place)

    def _clause(self, node: Node, reading: Reading) -> Clause:
        if not isinstance(node, Table):
            raise mismatch(node, self)
        values = {
            axis: reading.value(
                self if axis == "exclude" else _patterns_of(axis), child, axis, places_of(axis)[0]
            )
            for axis, child in node.items()
        }
        patterns = {axis: value for axis, value in values.items() if value is not MISSING}
        exclude = patterns.pop("exclude", None)
        return Clause(patterns, exclude, node.place)

    def schema(self, definitions: Schema) -> Schema:
        reference = {"$ref": "#/$defs/Selector"}
        patterns = ListOf(TEXT, at_least_one=True).schema(definitions)
        properties = {**dict.fromkeys([*builtin_axes(), "id"], patterns), "exclude": reference}
        clause = {"type": "object", "properties": properties, "additionalProperties": patterns}
        definitions["Selector"] = {"anyOf": [clause, {"type": "array", "items": clause}]}
        return reference


SELECTOR = _SelectorShape()
