"""A spec that `init` is still putting together, as plain values with comments."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nativeship.core.findings import Place
from nativeship.spec.placeholders import TOKEN, builtin_placeholders

Entry = dict[str, Any]
"""A mapping as `matrix.yaml` spells it, such as a target or a package. Its keys are the spec's own."""


class Commented(NamedTuple):
    """A value with a comment above its key or its place in a list, and perhaps one `beside` it."""

    value: Any
    comment: str
    beside: str = ""


class Block(Entry):
    """A mapping that is written with a key on each line, even if it would fit on one."""


class Note(NamedTuple):
    """Something that `init` could not carry over or had to assume. The user must look at it."""

    message: str
    place: Place | None = None

    def __str__(self) -> str:
        return f"{Place(self.place.file, self.place.line)}: {self.message}" if self.place else self.message


@dataclass(kw_only=True)
class Draft:
    """The top-level keys of `matrix.yaml`, in their written order. Empty ones are left out."""

    project: Entry = field(default_factory=dict)
    tool: str = ""
    names: Entry = field(default_factory=dict)
    platforms: Entry = field(default_factory=dict)
    build: Entry = field(default_factory=dict)
    backends: Entry = field(default_factory=dict)
    targets: list[Any] = field(default_factory=list)
    overrides: list[Any] = field(default_factory=list)
    packages: Entry = field(default_factory=dict)
    publish: Entry = field(default_factory=dict)
    jobs: Entry = field(default_factory=dict)

    comments: dict[str, str] = field(default_factory=dict)
    """By top-level key."""
    notes: list[Note] = field(default_factory=list)


def merged(notes: Iterable[Note]) -> list[Note]:
    """One note for each message about a file, at the first of its lines and naming the others."""
    lines: dict[tuple[str, str | None], dict[int, None]] = {}
    for note in notes:
        file, line = note.place[:2] if note.place else (None, 0)
        lines.setdefault((note.message, file), {})[line] = None
    found = []
    for (message, file), (first, *others) in lines.items():
        also = f" (also at line{'s' * bool(others[1:])} {', '.join(map(str, others))})" if others else ""
        found.append(Note(message + also, Place(file, first) if file else None))
    return found


def uncommented(value: Any) -> Any:
    """The value without its comments, at any depth."""
    if isinstance(value, Commented):
        return uncommented(value.value)
    if isinstance(value, Mapping):
        return {key: uncommented(item) for key, item in value.items()}
    return [uncommented(item) for item in value] if isinstance(value, list | tuple) else value


def literal(text: str, is_code: bool = False) -> str:
    """Text for a setting, with its braces doubled where they would read as a placeholder.

    In a command only the known names do, and other braces must stay as they are.
    """
    known = builtin_placeholders()

    def escaped(token: re.Match[str]) -> str:
        return f"{{{token[0]}}}" if token["name"] and (not is_code or token["name"] in known) else token[0]

    return TOKEN.sub(escaped, text)


def literal_in_step(text: str) -> str:
    """Text for a workflow step. Doubled braces stay doubled there, so an expression gives the first one."""
    known = builtin_placeholders()
    return TOKEN.sub(lambda token: "${{ '{' }}" + token[0][1:] if token["name"] in known else token[0], text)
