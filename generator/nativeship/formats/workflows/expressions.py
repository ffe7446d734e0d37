"""Parse GitHub's `${{ }}` expressions."""

import re
from functools import cache
from typing import NamedTuple, TypeAlias


class Reference(NamedTuple):
    """A context or a value in it, such as `matrix.os`. GitHub ignores case, so it is in lower case."""

    path: tuple[str, ...]

    def __str__(self) -> str:
        return ".".join(self.path)


class Operation(NamedTuple):
    """A function or an operator, with its operands."""

    name: str
    arguments: tuple["Expression", ...] = ()


Expression: TypeAlias = object
"""A `Reference`, an `Operation`, or a value: None, a bool, a float, a str, a tuple or a mapping."""

UNKNOWN = Operation("unknown")

_EMBEDDED = re.compile(r"\$\{\{((?:'[^']*+'|[^'}$]++|\$(?!\{\{)|\}(?!\}))*+)\}\}")
_TOKEN = re.compile(r"'(?:[^']|'')*+'|-?\d[\w.+-]*|[A-Za-z_][\w-]*|&&|\|\||[=!<>]=|\S")
_KEYWORDS = {"true": True, "false": False, "null": None}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_MAX_DEPTH = 50


def is_known(expression: Expression) -> bool:
    return type(expression) is not Reference and type(expression) is not Operation


def parts_of(expression: Expression) -> list[Expression]:
    """The expression, and then the parts of each operand in turn."""
    parts = [expression]
    for argument in expression.arguments if isinstance(expression, Operation) else ():
        parts += parts_of(argument)
    return parts


def references_in(expression: Expression) -> list[Reference]:
    return [part for part in parts_of(expression) if isinstance(part, Reference)]


def operands(expression: Expression, operator: str) -> tuple[Expression, ...]:
    """The terms that `&&` or `||` joins, or else the expression alone."""
    joined = isinstance(expression, Operation) and expression.name == operator
    return expression.arguments if isinstance(expression, Operation) and joined else (expression,)


@cache
def parse_template(text: str) -> tuple[Expression, ...]:
    """Text and expressions by turns, starting and ending with text."""
    pieces = _EMBEDDED.split(text)
    return tuple(parse(piece) if index % 2 else piece for index, piece in enumerate(pieces))


def parse_condition(text: str) -> Expression:
    """An `if`, where `${{ }}` is optional."""
    if "${{" not in text:
        return parse(text)
    before, *rest = parse_template(text.strip())
    return rest[0] if not before and rest[1:] == [""] else UNKNOWN


@cache
def parse(source: str) -> Expression:
    """A syntax error makes the value unknown. Reporting it is left to actionlint."""
    parser = _Parser(_TOKEN.findall(source))
    try:
        expression = parser.either()
    except (ValueError, IndexError):
        return UNKNOWN
    return UNKNOWN if parser.tokens else expression


class _Parser:
    """A recursive-descent parser, with one method for each level of precedence."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]
        self.depth = 0

    def take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else None

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise ValueError(token)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise ValueError("too deep")

    def either(self) -> Expression:
        terms = [self.both()]
        while self.take("||"):
            terms.append(self.both())
        return Operation("||", tuple(terms)) if terms[1:] else terms[0]

    def both(self) -> Expression:
        terms = [self.comparison()]
        while self.take("&&"):
            terms.append(self.comparison())
        return Operation("&&", tuple(terms)) if terms[1:] else terms[0]

    def comparison(self) -> Expression:
        outer = self.depth
        left = self.operand()
        while operator := self.take(*_COMPARISONS):
            left = Operation(operator, (left, self.operand()))
        self.depth = outer
        return left

    def operand(self) -> Expression:
        self.descend()
        if self.take("!"):
            return Operation("!", (self.operand(),))
        value = self.primary()
        while opener := self.take(".", "["):
            key: Expression = self.tokens.pop() if opener == "." else self.take("*") or self.either()
            if opener == "[":
                self.expect("]")
            if isinstance(value, Reference) and isinstance(key, str):
                value = Reference((*value.path, key.lower()))
            else:
                self.descend()
                value = Operation("index", (value, key))
        return value

    def primary(self) -> Expression:
        token = self.tokens.pop()
        if token == "(":
            inner = self.either()
            self.expect(")")
            return inner
        if token.startswith("'"):
            return token[1:-1].replace("''", "'")
        if not (token[0].isalpha() or token[0] == "_"):
            return float(token)
        if not self.take("("):
            return _KEYWORDS.get(token, Reference((token.lower(),)))
        arguments = []
        while not self.take(")"):
            arguments.append(self.either())
            self.take(",")
        return Operation(token.lower(), tuple(arguments))
