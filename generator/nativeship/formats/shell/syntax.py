"""The parts of a script that decide which commands run, and with which words, in any shell."""

from typing import NamedTuple, TypeAlias

from nativeship.formats.holes import HOLE

MAX_DEPTH = 60
"""Statements that are nested deeper than this count as unreadable."""


class Literal(NamedTuple):
    text: str
    quoted: bool = False


class Variable(NamedTuple):
    """`$name`, or `${name<operator><operand>}`. The operator `@` stands for all items of an array."""

    name: str
    quoted: bool
    operator: str = ""
    operand: "Word" = ()


class Substitution(NamedTuple):
    """`$(...)`: what some commands print."""

    body: "Block"
    quoted: bool


Word: TypeAlias = tuple[Literal | Variable | Substitution, ...]
UNKNOWN: Word = (Literal(HOLE, True),)


class Assign(NamedTuple):
    """Sets a variable. An array has any number of words, and other values have one."""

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
    """Statements whose output goes to a file. `target` is as typed."""

    body: "Block"
    target: str


class If(NamedTuple):
    """Runs `test`, and then one of two blocks. With no test, only a run can tell which."""

    test: "Block"
    then: "Block"
    otherwise: "Block" = ()


class Loop(NamedTuple):
    """Runs the body with the variable set to each of the words."""

    name: str
    words: tuple[Word, ...]
    body: "Block"


class Function(NamedTuple):
    name: str
    body: "Block"


class Subshell(NamedTuple):
    body: "Block"


Statement: TypeAlias = Assign | Call | Redirect | If | Loop | Function | Subshell
Block: TypeAlias = tuple[Statement, ...]


def call(*words: str | Word) -> Call:
    return Call(tuple((Literal(word, True),) if isinstance(word, str) else word for word in words))


def unreadable(text: str) -> Call:
    """Stands for text that cannot be parsed: an unknown program, which is given that text."""
    return call(HOLE, text)
