"""Evaluate as much of an expression as the files decide, and keep the rest as an expression."""

import json
import math
import re
from collections.abc import Callable, Mapping

from nativeship.core.yamlfile import Items, Node, Table, Text
from nativeship.formats.holes import HOLE, bounded, has_hole, hole, may_match
from nativeship.formats.workflows.expressions import (
    UNKNOWN,
    Expression,
    Operation,
    Reference,
    is_known,
    parse_template,
)
from nativeship.formats.workflows.nodes import table_at

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
SAME_ALL_RUN = ("github", "inputs", "vars", "needs")


class Object(dict[str, Expression]):
    """A mapping with keys in lower case. A key that it lacks is null."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))


class Partial(Object):
    """A context of which only some keys are known. A status function's key is its name and `()`."""


def value_of(node: Node, scope: Partial) -> Expression:
    """A YAML value as GitHub types it. Text that is one whole expression keeps that expression's type."""
    if isinstance(node, Table):
        return Object({key.lower(): value_of(value, scope) for key, value in node.items()})
    if isinstance(node, Items):
        return tuple(value_of(item, scope) for item in node)
    if node is None:
        return None
    if "${{" in node:
        before, *rest = parse_template(node.strip())
        return reduce(rest[0], scope) if not before and rest[1:] == [""] else interpolate(node, scope)
    if node.plain and node.lower() in ("true", "false"):
        return node.lower() == "true"
    return float(node) if node.plain and _NUMBER.fullmatch(node) else str(node)


def declared_values(declarations: dict[str, Node], key: str, scope: Partial) -> Object:
    """One key of each declared input or output, such as its `default`."""
    return Object(
        {name.lower(): value_of(table_at(each).get(key), scope) for name, each in declarations.items()}
    )


def interpolate(text: str, scope: Partial) -> str:
    if "${{" not in text:
        return text
    pieces = parse_template(text)
    as_text = _embedded_text if any(pieces[::2]) else text_of
    return "".join(
        [bounded(as_text(reduce(each, scope))) if at % 2 else str(each) for at, each in enumerate(pieces)]
    )


def _embedded_text(value: Expression) -> str:
    """A value as part of a longer text. GitHub writes a mapping as the name of its type.

    https://github.com/actions/runner/blob/main/src/Sdk/DTExpressions2/Expressions2/EvaluationResult.cs
    """
    return "Object" if type(value) is Object else text_of(value)


def resolved(node: Node, scope: Partial) -> Text | None:
    """A scalar with its expressions filled in, at the same place."""
    return Text.at(interpolate(node, scope), node.place) if isinstance(node, Text) else None


def text_of(value: Expression) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Reference) and value.path[0] in SAME_ALL_RUN:
        return hole(str(value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else HOLE


def scalars_in(value: Expression) -> list[str]:
    if not isinstance(value, Object | tuple) or not is_known(value):
        return [text_of(value)]
    return [
        text for each in (value.values() if isinstance(value, Object) else value) for text in scalars_in(each)
    ]


def truth(value: Expression) -> bool | None:
    """Whether GitHub takes the value as true. None if only a run can tell."""
    if not is_known(value) or (isinstance(value, str) and value.startswith("«") and value.endswith("»")):
        return None
    return bool(value) or isinstance(value, tuple | Object)


def reduce(expression: Expression, scope: Partial) -> Expression:
    if isinstance(expression, Reference):
        return _look_up(expression, scope)
    if not isinstance(expression, Operation):
        return expression
    if not expression.arguments:
        return scope.get(f"{expression.name}()", expression)
    return apply(expression.name, tuple([reduce(argument, scope) for argument in expression.arguments]))


def apply(name: str, arguments: tuple[Expression, ...]) -> Expression:
    if name in ("&&", "||"):
        return _short_circuit(name, arguments)
    if name in _FUNCTIONS and all(map(is_known, arguments)):
        try:
            result = _FUNCTIONS[name](*arguments)
        except (TypeError, ValueError, IndexError, RecursionError):
            return UNKNOWN
        if result is not UNKNOWN:
            return result
    return Operation(name, arguments)


def decide(condition: Expression) -> bool | None:
    """Like `truth`, but it sees that `unknown && false` is false whichever operand it yields."""
    if isinstance(condition, Operation) and condition.name in ("&&", "||", "!"):
        answers = [decide(argument) for argument in condition.arguments]
        if condition.name == "!":
            return None if answers[0] is None else not answers[0]
        decisive = condition.name == "||"
        return decisive if decisive in answers else None if None in answers else not decisive
    return truth(condition)


def _look_up(reference: Reference, scope: Partial) -> Expression:
    value: Expression = scope
    for index, key in enumerate(reference.path):
        if isinstance(value, Partial) and key not in value:
            return reference
        if key == "*" and is_known(value):
            items = value.values() if isinstance(value, Object) else value if isinstance(value, tuple) else ()
            rest = Reference(("item", *reference.path[index + 1 :]))
            found = tuple(_look_up(rest, Partial(item=item)) for item in items)
            return found if all(map(is_known, found)) else reference
        value = value.get(key) if isinstance(value, Object) else apply("index", (value, key))
    return reference if isinstance(value, Partial) else value


def _short_circuit(operator: str, terms: tuple[Expression, ...]) -> Expression:
    """`&&` yields its first false operand and `||` its first true one, or else the last."""
    kept = []
    for index, term in enumerate(terms, 1):
        answer = truth(term)
        if answer is None or answer == (operator == "||") or index == len(terms):
            kept.append(term)
            if answer is not None:
                break
    return Operation(operator, tuple(kept)) if kept[1:] else kept[0]


def _number(value: Expression) -> float:
    if isinstance(value, str):
        return float(value) if _NUMBER.fullmatch(value.strip()) else math.nan if value.strip() else 0.0
    return float(value or 0) if isinstance(value, bool | float | None) else math.nan


def _equal(left: Expression, right: Expression) -> Expression:
    ours, theirs = text_of(left).lower(), text_of(right).lower()
    if has_hole(ours) or has_hole(theirs):
        return UNKNOWN if may_match(ours, theirs) else False
    both_text = isinstance(left, str) and isinstance(right, str)
    return ours == theirs if both_text else _number(left) == _number(right)


def _negate(value: Expression) -> Expression:
    return UNKNOWN if truth(value) is None else not truth(value)


def _starts_with(text: Expression, start: Expression) -> Expression:
    ours, wanted = text_of(text).lower(), text_of(start).lower()
    if ours.startswith(wanted):
        return True
    return UNKNOWN if has_hole(ours + wanted) and may_match(ours, wanted + HOLE) else False


def _text_test(test: Callable[[str, str], bool]) -> Callable[[Expression, Expression], Expression]:
    def function(text: Expression, part: Expression) -> Expression:
        ours, wanted = text_of(text).lower(), text_of(part).lower()
        return UNKNOWN if has_hole(ours + wanted) else test(ours, wanted)

    return function


def _contains(whole: Expression, part: Expression) -> Expression:
    if not isinstance(whole, tuple):
        return _starts_with(whole, part) is True or _text_test(str.__contains__)(whole, part)
    answers = [_equal(item, part) for item in whole]
    return True in answers or (UNKNOWN if UNKNOWN in answers else False)


def _format(template: Expression, *values: Expression) -> Expression:
    def filled(field: re.Match[str]) -> str:
        return text_of(values[int(field[1])]) if field[1] else field[0][0]

    return bounded(re.sub(r"\{\{|\}\}|\{(\d+)\}", filled, text_of(template)))


def _join_items(items: Expression, separator: Expression = ",") -> Expression:
    return bounded(text_of(separator).join(map(text_of, items))) if isinstance(items, tuple) else items


def _from_json(text: Expression) -> Expression:
    def typed(value: object) -> Expression:
        if isinstance(value, Mapping):
            return Object({key.lower(): typed(item) for key, item in value.items()})
        return tuple(map(typed, value)) if isinstance(value, list) else value

    return typed(json.loads(text_of(text), parse_int=float))


def _index(whole: Expression, key: Expression) -> Expression:
    name = text_of(key).lower()
    if has_hole(name) or name == "*" or truth(whole) is None:
        return UNKNOWN
    if isinstance(whole, Object):
        return whole.get(name)
    return whole[int(name)] if isinstance(whole, tuple) else None


def _ordering(test: Callable[[float, float], bool]) -> Callable[[Expression, Expression], Expression]:
    def function(left: Expression, right: Expression) -> Expression:
        numbers = isinstance(left, float) or isinstance(right, float)
        return test(_number(left), _number(right)) if numbers and not has_hole(f"{left}{right}") else UNKNOWN

    return function


_FUNCTIONS: dict[str, Callable[..., Expression]] = {
    "!": _negate,
    "==": _equal,
    "!=": lambda left, right: _negate(_equal(left, right)),
    "<": _ordering(float.__lt__),
    "<=": _ordering(float.__le__),
    ">": _ordering(float.__gt__),
    ">=": _ordering(float.__ge__),
    "index": _index,
    "contains": _contains,
    "startswith": _starts_with,
    "endswith": _text_test(str.endswith),
    "format": _format,
    "join": _join_items,
    "fromjson": _from_json,
}
