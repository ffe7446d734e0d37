"""Add to the text of a spec, leaving every other character where it is.

A YAML emitter, even a round-trip one, would respace and reindent the whole file. Anchors can make
an edit reach further than it looks, so the caller reads each result back.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from nativeship.adopt.scalars import flow
from nativeship.core.findings import Place
from nativeship.core.layout import SPEC_FILE
from nativeship.core.yamlfile import Items, Table, Text, parse_yaml, places_of
from nativeship.spec.axes import BUILTIN_AXES

Axes = Mapping[str, Sequence[str]]

_ANCHOR = re.compile(r"(&\S+\s+)?")
_FILLER = re.compile(r"\s*(#.*|\.\.\.|---)?\s*")


class SpecText:
    def __init__(self, text: str) -> None:
        document = parse_yaml(text.encode(), SPEC_FILE)
        assert isinstance(document, Table)
        targets = document["targets"]
        assert isinstance(targets, Items | Table)
        self.text, self.document, self.targets = text, document, targets
        self.beside_targets = {**document, "targets": None}
        self.newline = next(iter(re.findall(r"\r\n?|\n", text)), "\n")
        self.lines = text.splitlines()
        self._line_starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]

    def with_longer_axis(self, index: int, axis: str, had: Sequence[str], added: Sequence[str]) -> str:
        """`had` is the axis's default, if the target does not name it."""
        target = self.targets[index] if isinstance(self.targets, Items) else self.targets
        assert isinstance(target, Table)
        written = target.get(axis)
        if isinstance(written, Text):
            start = self._offset(written.place)
            return self._spliced(start, flow([written, *added]), start + written.place.width)
        if isinstance(written, Items):
            last = places_of(*written)[-1]
            bullet = self.lines[last.line - 1][: last.column - 1]
            return self._after(last, written, [flow(value) for value in added], bullet)
        lone_values = [
            each for each in target.items() if each[0] in BUILTIN_AXES and isinstance(each[1], Text)
        ]
        if not lone_values:
            return self.text
        key, value = places_of(*lone_values[-1])
        return self._after(value, target, [f"{axis}: {flow([*had, *added])}"], " " * (key.column - 1))

    def with_new_target(self, entry: Axes) -> str:
        targets, start = self.targets, self._start(self.targets)
        if self.text[start] == "[":
            return self._spliced(start + 1, f"{flow(entry)}, ")
        key = places_of(*(name for name in self.document if name == "targets"))[0]
        end = self._line_end(self._last_line_under(key))
        if isinstance(targets, Items):
            return self._spliced(end, f"{self.newline}{' ' * self._dash_column(key)}- {flow(entry)}")
        start = self._offset(targets.place)
        column = key.column + 2 if targets.place.line == key.line else targets.place.column
        bullet = f"{self.newline}{' ' * (column - 1)}- "
        lone = self.text[start:end].replace(self.newline, f"{self.newline}  ")
        return self._spliced(len(self.text[:start].rstrip()), f"{bullet}{lone}{bullet}{flow(entry)}", end)

    def _dash_column(self, key: Place) -> int:
        return next((line.index("-") for line in self.lines[key.line :] if line.lstrip().startswith("-")), 0)

    def _last_line_under(self, key: Place) -> int:
        """Comments before the next key are that key's, unless they are indented as part of a target."""
        later = (place.line for place in places_of(*self.document) if place.line > key.line)
        line = min(later, default=len(self.lines) + 1) - 1
        dashes = self._dash_column(key)
        while _FILLER.fullmatch(text := self.lines[line - 1]) and text.find("#") <= dashes:
            line -= 1
        return line

    def _after(self, last: Place, collection: Items | Table, items: list[str], lead: str) -> str:
        """`lead` starts each line of a collection that is not in brackets."""
        if self.text[self._start(collection)] in "[{":
            return self._spliced(self._offset(last) + last.width, f", {', '.join(items)}")
        return self._spliced(self._line_end(last.line), "".join(self.newline + lead + item for item in items))

    def _offset(self, place: Place) -> int:
        return self._line_starts[place.line - 1] + place.column - 1

    def _start(self, collection: Items | Table) -> int:
        """Its offset, past any anchor."""
        anchor = _ANCHOR.match(self.text, self._offset(collection.place))
        assert anchor
        return anchor.end()

    def _line_end(self, line: int) -> int:
        return self._line_starts[line - 1] + len(self.lines[line - 1])

    def _spliced(self, start: int, new: str, end: int | None = None) -> str:
        return self.text[:start] + new + self.text[end or start :]
