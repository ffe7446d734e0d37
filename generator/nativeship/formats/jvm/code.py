"""The assignments, calls and functions of a Java, Kotlin or Groovy file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from nativeship.core.findings import Place
from nativeship.formats.jvm.tokens import END, Token, Tokens, index_of, split, text_of, tokens_of

_KEYWORDS = frozenset(
    [
        "if",
        "else",
        "for",
        "while",
        "when",
        "switch",
        "case",
        "default",
        "catch",
        "try",
        "return",
        "yield",
        "throw",
        "new",
        "in",
        "to",
        "as",
        "by",
    ]
)
_TYPE_NAME = re.compile(r"\b(?:class|enum|object|interface|record) ([A-Z]\w*)")
_BRANCHES = ("if", "else", "case", "default", "->")
_SETTERS = ("set", "convention", "add", "put")
_LOOPS = ("each", "forEach", "collect", "map", "let", "forEachIndexed")


@dataclass(eq=False)
class Block:
    """A file, or a pair of braces in it. `head` is what its statement says before the braces."""

    code: "Code"
    body: Tokens
    head: Tokens = ()
    parent: "Block | None" = None
    function: str = ""
    """The name of the function or constructor whose body it is."""
    parameters: list[str] = field(default_factory=list)
    declared: list[str] = field(default_factory=list)

    @property
    def outwards(self) -> Iterator["Block"]:
        """Itself, and then the blocks around it."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def home_of(self, name: str) -> "Block | None":
        """The nearest block that has a variable or parameter of this name."""
        return next(
            (each for each in self.outwards if name in each.parameters or name in each.declared), None
        )

    @property
    def is_in_a_function(self) -> bool:
        return any(each.function for each in self.outwards)


class Assignment(NamedTuple):
    """A value that a variable, a property or a map's key is given, or that `appends` to it.

    It `is_argument` in `f(name = value)` and `[name: value]`. `before` is as for a `Call`.
    """

    value: Tokens
    block: Block
    line: int
    appends: bool = False
    is_conditional: bool = False
    is_argument: bool = False
    before: Tokens = ()

    @property
    def is_to_a_field(self) -> bool:
        """Whether it is written as in `this.name = value`."""
        return bool(self.before) and self.before[-1].text == "."


class Call(NamedTuple):
    """A call, with or without brackets. `before` is what its statement says before its name."""

    name: str
    arguments: list[Tokens]
    block: Block
    line: int
    before: Tokens = ()

    @property
    def owner(self) -> Tokens:
        """What it is called on."""
        return self.before[:-1] if self.before and self.before[-1].text in (".", "?.") else ()

    @property
    def place(self) -> Place:
        return Place(self.block.code.file, self.line)


class Code:
    """One source file. Its assignments, calls and functions are listed by name, in their written order."""

    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.assignments: dict[str, list[Assignment]] = defaultdict(list)
        self.calls: dict[str, list[Call]] = defaultdict(list)
        self.functions: dict[str, list[Block]] = defaultdict(list)
        self.enums: dict[str, dict[str, list[Tokens]]] = {}
        """The constants of each enum, with their arguments."""
        self.blocks: dict[Token, Block] = {}
        """By their opening braces."""
        self.names = {posixpath.basename(file).partition(".")[0], *_TYPE_NAME.findall(text)}
        """Those of its classes."""
        self.top = Block(self, tokens_of(text))
        first = split(self.top.body, END)[:1]
        is_in_a_package = bool(first) and first[0][0].text == "package"
        self.package = "".join(each.text for each in first[0][1:]) if is_in_a_package else ""
        self._read(self.top)

    def separator_of(self, name: str) -> str:
        """That of a variable which is a `StringJoiner`. Empty for any other."""
        made = (each.value for each in self.assignments.get(name, ()) if index_of(each.value, "StringJoiner"))
        return next((each.text[1:-1] for value in made for each in value[-1].inside[:1]), "")

    def _read(self, block: Block) -> None:
        statements = split(block.body, END)
        for statement in statements:
            self._read_statement(_with_braces(statement), block)
        if statements and (enum := name_after(block.head, "enum")):
            constants = split(statements[0], ",")
            self.enums[enum] = {
                name.text: split(rest[0].inside, ",") if rest else [] for name, *rest in constants
            }
            if enum not in self.functions:
                # Lombok writes a constructor that takes the fields in their order.
                self.functions[enum].append(Block(self, (), block.head, block, enum, block.declared))

    def _read_statement(self, tokens: Tokens, block: Block, is_argument: bool = False) -> None:
        for at, token in enumerate(tokens):
            before, following = tokens[max(at - 12, 0) : at], tokens[at + 1 : at + 2]
            if token.text == "{":
                self._read_block(token, before, block)
            elif token.inside:
                self._read_brackets(token, before, block)
            elif token.is_word and token.text not in _KEYWORDS:
                if (
                    before
                    and _is_type(before[-1])
                    and (not following or following[0].text in ("=", ":", ",", "by"))
                ):
                    block.declared += [] if is_argument else [token.text]
                if following:
                    self._read_use(tokens, at, block, is_argument)

    def _read_brackets(self, bracket: Token, before: Tokens, block: Block) -> None:
        if before and before[-1].text == "for" and (at := index_of(bracket.inside, "in", ":")):
            self._assign(bracket.inside[at - 1], bracket.inside[at + 1 :], block)
        if bracket.text == "(" and (name := name_after(before, "class", "record")):
            self.functions[name].append(Block(self, (), before, block, name, _parameters(bracket.inside)))
        for argument in split(bracket.inside, ",", END):
            self._read_statement(argument, block, is_argument=True)

    def _read_use(self, tokens: Tokens, at: int, block: Block, is_argument: bool) -> None:
        """A word that something follows: it may be assigned to, or called."""
        name, following, before = tokens[at], tokens[at + 1], tokens[max(at - 12, 0) : at]
        is_conditional = is_argument or index_of(before, *_BRANCHES) is not None
        if (start := _start_of_value(tokens, at, is_argument)) is not None:
            value = tokens[start:]
            if is_conditional and index_of(value, "if") is None:
                value = value[: index_of(value, "else")]
            appends = following.text == "+="
            self._assign(name, value, block, appends, is_conditional, is_argument, before)
        elif following.text == "(":
            arguments = split(following.inside, ",")
            self.calls[name.text].append(Call(name.text, arguments, block, name.line, before))
            owner = _variable_before(tokens, at)
            if owner and arguments and name.text in (*_SETTERS, "append"):
                appends = name.text == "append" or (
                    name.text == "add" and self.separator_of(owner.text) != ""
                )
                is_an_item = name.text in ("add", "put") and not appends
                self._assign(owner, arguments[-1], block, appends, is_conditional or is_an_item)
        elif _starts_a_command(before, following):
            arguments = split(tokens[at + 1 :], ",")
            self.calls[name.text].append(Call(name.text, arguments, block, name.line, before))

    def _assign(self, name: Token, value: Tokens, block: Block, *traits: Any) -> None:
        self.assignments[name.text].append(Assignment(value, block, name.line, *traits))

    def _read_block(self, brace: Token, before: Tokens, parent: Block) -> None:
        # Braces that a dot follows, as in `filter { ... }.each`, end nothing.
        ends = [
            at
            for at, each in enumerate(before)
            if each.text == "{" and text_of(before[at + 1 : at + 2]) != "."
        ]
        head = before[ends[-1] + 1 :] if ends else before
        block = self.blocks[brace] = Block(self, brace.inside, head, parent)
        names = _closure_parameters(brace.inside) if index_of(head, "when", "switch") is None else []
        if names:
            block.body = brace.inside[(index_of(brace.inside, "->") or 0) + 1 :]
        if signature := _signature(head):
            block.function, block.parameters = signature
        elif head[1:] and head[-1].text == "=":
            block.function, block.parameters = head[-2].text, names
        elif head[2:] and head[-1].text in _LOOPS:
            item = Token(names[-1] if names else "it", brace.line)
            block.declared.append(item.text)
            self._assign(item, head[:-2], block)
        if block.function:
            self.functions[block.function].append(block)
        self._read(block)


def _with_braces(statement: Tokens) -> Tokens:
    """Kotlin's `fun f() = value`, with the value as its body."""
    start = index_of(statement, "fun")
    at = index_of(statement, "=")
    if start is None or at is None or at < start:
        return statement
    return [*statement[:at], Token("{", statement[at].line, inside=list(statement[at + 1 :]))]


def _is_type(token: Token) -> bool:
    """Whether a name after this token is being declared, as after `def`, `val` or `String`."""
    return token.text in ("def", "val", "var", ">", "[") or (token.is_word and token.text[0].isupper())


def name_after(tokens: Tokens, *keywords: str) -> str:
    at = index_of(tokens, *keywords)
    names = (each.text for each in tokens[at + 1 :] if each.text != "class") if at is not None else iter(())
    return next(names, "")


def _start_of_value(tokens: Tokens, at: int, is_argument: bool) -> int | None:
    """Where the value begins, if the word at `at` is given one."""
    following, rest = tokens[at + 1].text, tokens[at + 1 :]
    is_kotlin_property = index_of(tokens[max(at - 3, 0) : at], "val", "var") is not None
    if following == ":" and is_kotlin_property:
        if [each.text for each in rest[-3:]] == ["get", "(", "{"]:
            return len(tokens) - 1
        sign = index_of(rest, "=", "by")
        return None if sign is None else at + sign + 2
    is_a_key = following == ":" and is_argument and at == 0
    return at + 2 if following in ("=", "+=", "by") or is_a_key else None


def _variable_before(tokens: Tokens, at: int) -> Token | None:
    """The `name` in `name.set(x)`, and in `name.append(x).append(y)`."""
    while at > 3 and [each.text for each in tokens[at - 3 : at]] == ["append", "(", "."]:
        at -= 3
    return tokens[at - 2] if at > 1 and tokens[at - 1].text == "." and tokens[at - 2].is_word else None


def _starts_a_command(before: Tokens, following: Token) -> bool:
    """Whether it is Groovy's call without brackets, as in `into "natives"`."""
    is_first = not before or before[-1].text in (".", "else", "(")
    return is_first and (following.is_string or following.is_word)


def _signature(head: Tokens) -> tuple[str, list[str]] | None:
    """The name and parameters, if these tokens declare a function or a constructor."""
    at = index_of(head[::-1], "(")
    if at is None or index_of(head, "class", "record", "new", "=") is not None:
        return None
    *start, brackets = head[: len(head) - at]
    after = [each.text for each in head[len(head) - at :][:1]]
    if after not in ([], [":"], ["throws"]) or not start or not start[-1].is_word:
        return None
    if not _KEYWORDS.isdisjoint(each.text for each in start[-2:]):
        return None
    name, modifiers = start[-1].text, start[:-1]
    if name == "get":
        return name, _parameters(brackets.inside)
    has_a_type = bool(modifiers) and (modifiers[-1].is_word or modifiers[-1].text in (">", "["))
    if has_a_type or name[0].isupper() or index_of(modifiers, "fun") is not None:
        return name, _parameters(brackets.inside)
    return None


def _parameters(tokens: Tokens) -> list[str]:
    """Java writes the type before the name, and Kotlin after it."""
    starts = (each[: index_of(each, ":", "=")] for each in split(tokens, ","))
    return [each[-1].text for each in starts if each and index_of(each[-2:], "<") is None]


def _closure_parameters(tokens: Tokens) -> list[str]:
    start = list(takewhile(lambda each: each.is_word or each.text in ",(", tokens))
    if not start or [each.text for each in tokens[len(start) :][:1]] != ["->"]:
        return []
    return _parameters(start[0].inside or start)
