"""Add a target to the text of a spec, leaving every other character where it is.

A YAML emitter, even a round-trip one, would respace and reindent the whole file.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from nativeship.adopt.scalars import flow
from nativeship.core.findings import Place
from nativeship.core.yamlfile import Items, Node, Table, Text, places_of

Axes = Mapping[str, Sequence[str]]


class SpecText:
    """Its edits are candidates: the caller plans each, and keeps the first that yields what was asked."""

    def __init__(self, text: str, document: Table) -> None:
        self.text, self.document = text, document
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.lines = text.split("\n")

    def with_longer_axis(self, axes: Axes, defaults: Mapping[str, str]) -> Iterator[str]:
        """The wanted values added to one axis of one target."""
        for target in self._targets():
            for axis, values in axes.items():
                written = target.get(axis)
                if isinstance(written, Text):
                    yield self._replace(written.place, written.place.width, flow([written, *values]))
                elif isinstance(written, Items) and isinstance(last := written[-1], Text):
                    yield self._insert_after(last, [flow(value) for value in values], written, "- ")
                elif axis in defaults and isinstance(last := list(target.values())[-1], Text):
                    yield self._insert_after(last, [f"{axis}: {flow([defaults[axis], *values])}"], target, "")

    def with_new_target(self, entry: Axes) -> str:
        targets = self.document["targets"]
        assert isinstance(targets, Items | Table)
        if isinstance(targets, Items) and self._is_flow(targets):
            return self._replace(targets.place, 1, f"[{flow(entry)}, ")
        key = places_of(next(key for key in self.document if key == "targets"))[0]
        later = [place.line for place in places_of(*self.document) if place.line > key.line]
        end = min(later, default=len(self.lines) + 1) - 1
        while re.fullmatch(r"\s*(#.*|\.\.\.)?\s*", self.lines[end - 1]):
            end -= 1
        before, after = "\n".join(self.lines[:end]).removesuffix("\r"), "\n".join(self.lines[end:])
        if isinstance(targets, Table):
            start, indent = self._offset(targets.place), " " * (key.column + 1)
            lone = before[start:].replace("\n", "\n  ")
            before = f"{before[:start].rstrip()}{self.newline}{indent}- {lone}"
        else:
            dash = next(
                line for line in self.lines[targets.place.line - 1 :] if line.lstrip().startswith("-")
            )
            indent = dash[: dash.index("-")]
        return f"{before}{self.newline}{indent}- {flow(entry)}{self.newline}{after}"

    def _targets(self) -> list[Table]:
        targets: Node = self.document["targets"]
        return [
            each for each in (targets if isinstance(targets, Items) else [targets]) if isinstance(each, Table)
        ]

    def _offset(self, place: Place) -> int:
        return sum(len(line) + 1 for line in self.lines[: place.line - 1]) + place.column - 1

    def _is_flow(self, collection: Items | Table) -> bool:
        return self.text[self._offset(collection.place)] in "[{"

    def _replace(self, place: Place, width: int, new: str) -> str:
        start = self._offset(place)
        return self.text[:start] + new + self.text[start + width :]

    def _insert_after(self, last: Text, items: list[str], collection: Items | Table, bullet: str) -> str:
        place = last.place
        if self._is_flow(collection):
            return self._replace(
                place._replace(column=place.column + place.width), 0, f", {', '.join(items)}"
            )
        line_end = place._replace(column=len(self.lines[place.line - 1].removesuffix("\r")) + 1)
        indent = " " * (collection.place.column - 1)
        return self._replace(line_end, 0, "".join(f"{self.newline}{indent}{bullet}{item}" for item in items))
