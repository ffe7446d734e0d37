"""The parts of a script that decide which commands run, and with which words, in any shell."""

from typing import NamedTuple, TypeAlias

from nativeship.formats.holes import HOLE

MAX_DEPTH = 60
"""Statements that are nested deeper than this count as unreadable."""


class Literal(NamedTuple):
    """A part of a word that is plain text."""

    text: str
    quoted: bool = False


class Variable(NamedTuple):
    """A variable: `$name` or `${name<operator><operand>}`. The operator `@` takes all items of an array."""

    name: str
    quoted: bool
    operator: str = ""
    operand: "Word" = ()


class Substitution(NamedTuple):
    """A `$(...)`, which stands for what its commands print."""

    body: "Block"
    quoted: bool


Word: TypeAlias = tuple[Literal | Variable | Substitution, ...]
UNKNOWN: Word = (Literal(HOLE, True),)


class Assign(NamedTuple):
    """An assignment. An array has any number of words, and other values have one."""

    name: str
    words: tuple[Word, ...]
    is_array: bool = False
    appends: bool = False
    exported: bool = False


class Call(NamedTuple):
    """A simple command. `env` holds the assignments before its name."""

    words: tuple[Word, ...]
    env: tuple[Assign, ...] = ()


class Redirect(NamedTuple):
    """A block whose output goes to a file. `target` is as typed."""

    body: "Block"
    target: str


class If(NamedTuple):
    """A choice between two blocks by `test`. With no test, only a run can tell which."""

    test: "Block"
    then: "Block"
    otherwise: "Block" = ()


class Loop(NamedTuple):
    """A loop, which runs the body with the variable set to each of the words."""

    name: str
    words: tuple[Word, ...]
    body: "Block"


class Function(NamedTuple):
    """The definition of a function."""

    name: str
    body: "Block"


class Subshell(NamedTuple):
    """A block whose variables and working directory are its own."""

    body: "Block"


Statement: TypeAlias = Assign | Call | Redirect | If | Loop | Function | Subshell
Block: TypeAlias = tuple[Statement, ...]


def call(*words: str | Word) -> Call:
    return Call(tuple([(Literal(word, True),) if isinstance(word, str) else word for word in words]))


def unreadable(text: str) -> Call:
    """Stands for text that cannot be parsed: an unknown program, which is given that text."""
    return call(HOLE, text)
