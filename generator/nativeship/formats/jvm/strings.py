"""List the strings that an expression may give.

Conditions are not decided: a variable may have any value that is assigned to it, and a function any that it
returns. At each such choice, the caller's `narrow` keeps the values that suit it. What is unknown is a hole.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, product

from nativeship.formats.holes import HOLE, bounded, has_hole, hole, without_holes
from nativeship.formats.jvm.code import Assignment, Block, Code, name_after
from nativeship.formats.jvm.methods import LOOKUPS, PATHS, STANDARD, result_of
from nativeship.formats.jvm.program import (
    Expression,
    Program,
    class_named,
    results,
    to_a_field,
    to_a_variable,
)
from nativeship.formats.jvm.tokens import Token, Tokens, index_of, split, tokens_of

_INTERPOLATION = re.compile(r"(?<!\\)\$(?:\{([^}]*)\}|([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*))")
_CHOICES = ("if", "when", "switch", "try", "lazy", "run", "provider")
_FILTERS = ("filter", "filterNot", "findAll", "sortedBy")
_MAX_VALUES = 64
_MAX_STEPS = 3000
_MAX_DEPTH = 60


class Strings:
    """An evaluator of the expressions in a set of files.

    `given` has the values of names that the files do not set, such as `os.name` or a `-P` property.
    """

    def __init__(
        self,
        files: Sequence[Code],
        given: Mapping[str, Sequence[str]],
        narrow: Callable[[list[str]], list[str]] = list,
    ) -> None:
        self.program, self.given, self.narrow = Program(files), given, narrow
        self._arguments: dict[Block, Mapping[str, list[str]]] = {}
        self._open: list[object] = []
        self._known: dict[object, list[str]] = {}
        self._steps = 0

    def of(self, tokens: Tokens, block: Block) -> list[str]:
        self._steps = 0
        return self._value(tokens, block)

    def _value(self, tokens: Tokens, block: Block) -> list[str]:
        """An expression that needs its own value gives nothing."""
        self._steps += 1
        if not tokens or (key := (tokens[0], len(tokens))) in self._open:
            return []
        is_shared = self._arguments.keys().isdisjoint(block.outwards)
        if is_shared and key in self._known:
            return self._known[key]
        if self._steps > _MAX_STEPS or len(self._open) > _MAX_DEPTH:
            return [HOLE]
        self._open.append(key)
        values = self._expression(tokens, block)
        self._open.pop()
        if is_shared and values:
            self._known[key] = values
        return values

    def _any(self, options: Iterable[Iterable[str]]) -> list[str]:
        return self.narrow(list(dict.fromkeys(each for values in options for each in values)))[:_MAX_VALUES]

    def _any_of(self, expressions: Iterable[Expression]) -> list[str]:
        return self._any(self._value(*each) for each in expressions)

    def _joined(self, parts: Iterable[list[str]], separator: str = "") -> list[str]:
        combinations = islice(product(*(each or [HOLE] for each in parts)), _MAX_VALUES)
        return [bounded(separator.join(each)) for each in combinations]

    def _expression(self, tokens: Tokens, block: Block) -> list[str]:
        first = tokens[0].text
        if first in ("throw", "null", "error", "break") and index_of(tokens, "?") is None:
            return []
        if first in ("return", "yield", "new", "else"):
            return self._value(tokens[1:], block)
        if first in _CHOICES and tokens[1:] and tokens[1].text in "({":
            return self._any(self._value(each, block) for each in _branches(tokens))
        if (question := index_of(tokens, "?")) and index_of(tokens[question:], ":") is not None:
            return self._any(self._value(each, block) for each in _results_of_ternary(tokens))
        if index_of(tokens, "?:"):
            return self._any(self._value(each, block) for each in split(tokens, "?:"))
        if at := index_of(tokens, "to", ":", "="):
            return self._value(tokens[at + 1 :], block)
        if index_of(tokens, "+"):
            return self._joined(self._value(each, block) for each in split(tokens, "+"))
        return self._chain([each for each in tokens[: index_of(tokens, "as")] if each.text != "!!"], block)

    def _chain(self, tokens: Tokens, block: Block) -> list[str]:
        """A term such as `a.b(c).d`, from its end."""
        *before, last = tokens or [Token("", 0)]
        if last.text == "{" and before[2:] and before[-1].text in _FILTERS:
            return self._chain(before[:-2], block)
        if last.text == "{":
            return self._any_of(results(block.code.blocks[last])) if last in block.code.blocks else [HOLE]
        if last.is_string:
            return self._string(last, block)
        if last.text == "[" and before:
            return self._looked_up(self._value(last.inside, block)) or self._chain(before, block)
        if last.text == "(" and before and before[-1].is_word:
            return _named(before[-1], self._call(before[-1], split(last.inside, ","), before[:-2], block))
        if last.text in ("(", "["):
            return self._any(self._value(each, block) for each in split(last.inside, ","))
        if not last.is_word:
            return [HOLE]
        if last.text.isdigit():
            return [last.text]
        return _named(
            last, self._property(last, before[:-1], block) if before else self._variable(last, block)
        )

    def _string(self, token: Token, block: Block) -> list[str]:
        text = token.text.strip(token.text[0])
        if token.text[0] == "'" or block.code.file.endswith(".java"):
            return [text]
        parts, start = [], 0
        for found in _INTERPOLATION.finditer(text):
            inside = tokens_of(found[1] or found[2] or "", token.line)
            # In Kotlin's `"$name.so"`, only the first word is a variable.
            is_groovy = block.code.file.endswith((".gradle", ".groovy"))
            inside = inside if found[1] or is_groovy else inside[:1]
            parts += [[text[start : found.start()]], self._value(inside, block)]
            start = found.end() if found[1] or is_groovy else found.start() + 1 + len(inside[0].text)
        return self._joined([*parts, [text[start:]]])

    def _variable(self, name: Token, block: Block) -> list[str]:
        home = block.home_of(name.text)
        if not home or not (home.head or ".gradle" in block.code.file):
            return self._field(name.text, self.program.near(block.code))
        passed = self._parameter(home, name.text) if name.text in home.parameters else []
        values = self._assigned(name.text, to_a_variable(name, home), home, passed)
        return values or self._field(name.text, [block.code])

    def _assigned(
        self, name: str, assignments: Sequence[Assignment], home: Block, values: list[str]
    ) -> list[str]:
        """What a variable holds after these assignments. `home` is the block that declares it."""
        for each in assignments:
            new = self._value(each.value, each.block)
            if index_of(each.value, "StringJoiner"):
                new = [""]
            elif new and each.appends:
                separator = home.code.separator_of(name) if any(values) else ""
                new = self._joined([values, new], separator)
            is_certain = each.block is home and not each.is_conditional
            values = new if new and is_certain else self._any([values, new])
        return values

    def _property(self, name: Token, owner: Tokens, block: Block) -> list[str]:
        last = "".join(each.text for each in owner[-1:])
        if (values := self.given.get(f"{last}.{name.text}")) and not block.home_of(last):
            return self._any([values])
        if name.text in ("name", "packageName") and _is_a_package(name, owner):
            return [block.code.package]
        values = self._of_constants(name.text, owner, block)
        values = values or self._field(name.text, self.program.near(block.code, owner))
        return self._call(name, [], owner, block) if all(map(_is_unknown, values)) else values

    def _of_constants(self, field: str, owner: Tokens, block: Block) -> list[str]:
        """A field of the enum constants that `owner` may be. A constant's own value is its name."""
        if not (fields := self.program.enum_fields(field)):
            return []
        names = self._chain(owner, block) if owner else []
        return self._any_of(each for name, each in fields if name in names or all(map(_is_unknown, names)))

    def _field(self, name: str, files: Sequence[Code]) -> list[str]:
        """What the first file that sets a field of this name gives it, on any object."""
        for code in files:
            if any(name in constants for constants in code.enums.values()):
                return [name]
            values = [self._value(each.value, each.block) for each in to_a_field(name, code)]
            constructors = (each for found in code.functions.values() for each in found if not each.body)
            values += [self._parameter(each, name) for each in constructors if name in each.parameters]
            if found := self._any(values):
                return found
        return self._any([self.given.get(name, [HOLE])])

    def _parameter(self, function: Block, name: str) -> list[str]:
        if function in self._arguments:
            return self._arguments[function].get(name) or [HOLE]
        return self._any_of(self.program.arguments(function, name)) or [HOLE]

    def _call(self, name: Token, arguments: list[Tokens], owner: Tokens, block: Block) -> list[str]:
        method, values = name.text, [self._value(each, block) or [HOLE] for each in arguments]
        if method in LOOKUPS and values and (found := self._looked_up(values[0])):
            return found
        if own := [e for e in self.program.functions(method, len(values), owner, block.code) if e.body]:
            field = _field_read_by(method) or method
            return self._of_constants(field, owner, block) or self._any(self._called(e, values) for e in own)
        if texts := self._any_of(
            one for each in self.program.texts_of_class(method) for one in results(each)
        ):
            return texts
        if method in ("join", "joinToString"):
            return self._list_joined(arguments, owner, block)
        if method == "mapLibraryName" and values:
            patterns = self.given.get(method, [HOLE])
            paths = (each.rpartition("/") for each in values[0])
            return [at + slash + one.replace("{name}", name) for at, slash, name in paths for one in patterns]
        if method in LOOKUPS and values and method != "get":
            return values[1] if values[1:] else [hole(values[0][0])]
        if method.endswith(("Of", "of", "asList")) and values:
            return self._any(values) if method != "valueOf" else [HOLE]
        if method in ("getName", "getPackageName") and _is_a_package(name, owner):
            return [block.code.package]
        if _field_read_by(method) and not values and method not in STANDARD:
            return self._property(Token(_field_read_by(method), name.line), owner, block)
        if method in ("name", "toString") and (not owner or owner[-1].text in ("this", "super")):
            enums = (block.code.enums.get(name_after(each.head, "enum"), ()) for each in block.outwards)
            return self._any(enums) or [HOLE]
        is_static = not owner or bool(class_named(owner)) or owner[-1].text == "project"
        values = values[1:] if arguments and arguments[0][0].text == "Locale" else values
        return self._standard(method, values if is_static else [self._chain(owner, block) or [HOLE], *values])

    def _list_joined(self, arguments: list[Tokens], owner: Tokens, block: Block) -> list[str]:
        """For `String.join("/", a, b)`, `[a, b].join("/")` and `listOf(a, b).joinToString("/")`."""
        items = arguments[1:] or split(owner[-1].inside if owner else (), ",")
        separators = self._value(arguments[0], block) if arguments else []
        if not items or len(separators) != 1:
            return [HOLE]
        return self._joined(filter(None, (self._value(each, block) for each in items)), separators[0])

    def _standard(self, method: str, values: list[list[str]]) -> list[str]:
        """A method of the standard library. The first values are those of the string that it is called on."""
        combinations = islice(product(*values), _MAX_VALUES)
        return self._any(
            [result_of(method, *each)] if each else [""] * (method in PATHS) for each in combinations
        ) or [HOLE]

    def _looked_up(self, names: Iterable[str]) -> list[str]:
        """A property or environment variable, if `given` has it."""
        return self._any(self.given.get(each, ()) for each in names)

    def _called(self, function: Block, arguments: list[list[str]]) -> list[str]:
        outer = self._arguments
        self._arguments = {**outer, function: dict(zip(function.parameters, arguments, strict=False))}
        values = self._any_of(results(function))
        self._arguments = outer
        return values


def _named(name: Token, values: list[str]) -> list[str]:
    """A value that is wholly unknown is a hole with the name of its variable or function."""
    is_unknown = values and all(map(_is_unknown, values))
    return [hole(name.text)] if is_unknown and name.text not in LOOKUPS else values


def _is_unknown(text: str) -> bool:
    return has_hole(text) and not without_holes(text).strip()


def _field_read_by(method: str) -> str:
    """`name` for `getName`. Empty for a method that is no getter."""
    return method[3].lower() + method[4:] if re.match("get[A-Z]", method) else ""


def _is_a_package(name: Token, owner: Tokens) -> bool:
    """Whether it asks for the name of a class's package."""
    return any("package" in each.text.lower() for each in (name, *owner[-2:]))


def _branches(tokens: Tokens) -> Iterator[Tokens]:
    """Those of `if (a) b else c`, `when (a) {...}` or `try {...} catch (e) {...}`."""
    for branch in split(tokens, "else", "catch"):
        has_keyword = branch[0].text in _CHOICES
        rest = branch[1:] if has_keyword else branch
        yield rest[1:] if rest[1:] and rest[0].text == "(" and (has_keyword or rest[1].text == "{") else rest


def _results_of_ternary(tokens: Tokens) -> list[Tokens]:
    """`b`, `d` and `e` of `a ? b : c ? d : e`."""
    return [split(each, "?")[-1] for each in split(tokens, ":") if split(each, "?")]
