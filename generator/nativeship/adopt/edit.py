"""Edit the `targets` of a spec with ruamel.yaml, and leave the rest of its text as it is.

Anchors can make an edit reach further than it looks, so the caller reads each result back.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq

from nativeship.adopt.spec_yaml import dump, in_brackets, round_trip_yaml
from nativeship.core.layout import SPEC_FILE
from nativeship.core.yamlfile import Items, Table, parse_yaml, places_of
from nativeship.spec.axes import builtin_axes

Axes = Mapping[str, Sequence[str]]

_BLANK_OR_COMMENT = re.compile(r"\s*(#.*|\.\.\.|---)?\s*")
_OPTIONAL_SPACE = re.compile(r"(?<=\S) +")


class SpecText:
    """The text of a spec. Its methods return the text after an edit."""

    def __init__(self, text: str) -> None:
        document = parse_yaml(text.encode(), SPEC_FILE)
        assert isinstance(document, Table)
        self.text, self.targets = text, document["targets"]
        self.other_keys = {**document, "targets": None}
        self._lines = text.splitlines(keepends=True)
        (key,) = places_of(*(name for name in document if name == "targets"))
        self._start = key.line - 1
        later = (place.line - 1 for place in places_of(*document) if place.line > key.line)
        self._end = min(later, default=len(self._lines))
        dashes = (re.match(r"( *)- +", line) for line in self._lines[self._start : self._end])
        dash = next(filter(None, dashes), None) if isinstance(self.targets, Items) else None
        self._yaml = round_trip_yaml(len(dash[1]), len(dash[0])) if dash else round_trip_yaml()
        # Comments above the next key are that key's, unless they are indented as part of a target.
        while _BLANK_OR_COMMENT.fullmatch(last := self._lines[self._end - 1]):
            if last.find("#") > self._yaml.sequence_dash_offset:
                break
            self._end -= 1

    def with_longer_axis(self, index: int, axis: str, had: Sequence[str], added: Sequence[str]) -> str:
        """`had` is the axis's default, if the target does not name it."""
        document = self._load()
        target = document["targets"][index] if isinstance(self.targets, Items) else document["targets"]
        if isinstance(target.get(axis), list):
            target[axis].extend(map(str, added))
        elif axis in target:
            target[axis] = in_brackets([target[axis], *added])
        else:
            last_axis = max(position for position, key in enumerate(target) if key in builtin_axes())
            target.insert(last_axis + 1, axis, in_brackets([*had, *added]))
        return self._with_targets_of(document)

    def with_new_target(self, entry: Axes) -> str:
        document = self._load()
        if isinstance(document["targets"], CommentedMap):
            document["targets"] = CommentedSeq([document["targets"]])
        document["targets"].append(in_brackets(as_typed(entry)))
        return self._with_targets_of(document)

    def _load(self) -> Any:
        """The document as far as the end of `targets`, which includes every anchor that they can use."""
        document = self._yaml.load("\n".join([*self.text.splitlines()[: self._end], ""]))
        _keep_anchors(document["targets"])
        return document

    def _with_targets_of(self, document: object) -> str:
        """ruamel.yaml normalises spaces, so a line that differs only in those is kept as it was typed."""
        edited = SpecText(dump(self._yaml, document))
        newline = next(iter(re.findall(r"\r\n?|\n", self.text)), "\n")
        typed = {_without_spaces(line): line.rstrip("\r\n") for line in self._lines[self._start : self._end]}
        lines = edited.text.splitlines()[edited._start :]
        section = [typed.get(_without_spaces(line), line) + newline for line in lines]
        return "".join([*self._lines[: self._start], *section, *self._lines[self._end :]])


def as_typed(entry: Axes) -> dict[str, str | Sequence[str]]:
    """With a lone value in place of a list of one."""
    return {axis: values[0] if len(values) == 1 else values for axis, values in entry.items()}


def _keep_anchors(node: object) -> None:
    """ruamel.yaml drops the anchor of a collection if it sees no alias, but one may come after `targets`."""
    if isinstance(node, CommentedMap | CommentedSeq):
        node.anchor.always_dump = bool(node.anchor.value)
        for child in node.values() if isinstance(node, CommentedMap) else node:
            _keep_anchors(child)


def _without_spaces(line: str) -> str:
    return _OPTIONAL_SPACE.sub("", line.rstrip())
