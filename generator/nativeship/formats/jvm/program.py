"""Find what a name refers to in a set of files. Types are not read, so only names and counts decide."""

from collections.abc import Iterator, Sequence

from nativeship.formats.jvm.code import Assignment, Block, Code, name_after
from nativeship.formats.jvm.methods import STANDARD
from nativeship.formats.jvm.tokens import END, Token, Tokens, index_of, split

Expression = tuple[Tokens, Block]
"""Its tokens, and the block that they stand in."""


class Program:
    """The files that may refer to each other."""

    def __init__(self, files: Sequence[Code]) -> None:
        self.files = files

    def near(self, code: Code, owner: Tokens = ()) -> list[Code]:
        """The files that may have a member: those of the class that `owner` names, or all, this one first."""
        if name := class_named(owner):
            return [each for each in self.files if name in each.names]
        return sorted(self.files, key=lambda each: each is not code)

    def functions(self, name: str, count: int, owner: Tokens, code: Code) -> list[Block]:
        """The project's own functions that a call with so many arguments may mean."""
        if name in STANDARD and owner and not class_named(owner):
            return []
        for file in self.near(code, owner):
            found = [each for each in file.functions.get(name, ()) if len(each.parameters) >= count]
            if found := [each for each in found if _is_in_class(each, class_named(owner))] or found:
                fewest = min(len(each.parameters) for each in found)
                return [each for each in found if len(each.parameters) == fewest]
        return []

    def arguments(self, function: Block, parameter: str) -> Iterator[Expression]:
        """What any call passes for a parameter. An enum's constants are calls of its constructor."""
        at = function.parameters.index(parameter)
        for code in self.files:
            for call in code.calls.get(function.function, ()):
                means_it = function in self.functions(call.name, len(call.arguments), call.owner, code)
                if means_it and call.arguments[at:] and not _is_declaration(call.arguments[0]):
                    yield call.arguments[at], call.block
        yield from (expression for _, expression in _of_constants(function, parameter))

    def enum_fields(self, field: str) -> list[tuple[str, Expression]]:
        """Each enum constant that has this field, with its value."""
        constructors = (each for code in self.files for enum in code.enums for each in code.functions[enum])
        return [
            found for each in constructors if field in each.parameters for found in _of_constants(each, field)
        ]

    def texts_of_class(self, name: str) -> Iterator[Block]:
        """The `toString` method of a class."""
        methods = (each for code in self.files for each in code.functions.get("toString", ()))
        return (each for each in methods if _is_in_class(each, name))


def to_a_variable(name: Token, home: Block) -> list[Assignment]:
    """The assignments to a variable that `home` declares. In a function, only those so far count."""
    return [
        each
        for each in home.code.assignments.get(name.text, ())
        if each.block.home_of(name.text) is home and not each.is_argument
        if not home.is_in_a_function or (each.line <= name.line and not each.is_to_a_field)
    ]


def to_a_field(name: str, code: Code) -> Iterator[Assignment]:
    """The assignments to this name that are not to a function's own variable."""
    for each in code.assignments.get(name, ()):
        home = each.block.home_of(name)
        if each.is_to_a_field or each.is_argument or not (home and home.is_in_a_function):
            yield each


def results(block: Block) -> Iterator[Expression]:
    """What braces may give: what they return, and their last statement or each branch of a `when`."""
    statements = split(block.body, END)
    yield from _returned(block) if block.function else ()
    if index_of(block.head, "when", "switch") is not None:
        starts = ((each, index_of(each, "->", "yield")) for each in statements)
        yield from ((each[at + 1 :], block) for each, at in starts if at is not None)
    elif not block.code.file.endswith(".java"):
        yield from ((each, block) for each in statements[-1:])


def class_named(owner: Tokens) -> str:
    """`Paths` for what stands before the dot in `java.nio.Paths.get()`. A constant has no small letters."""
    name = owner[-1].text if owner and owner[-1].is_word else ""
    return name if name[:1].isupper() and not name.isupper() else ""


def _is_in_class(function: Block, name: str) -> bool:
    names = (name_after(each.head, "class", "record", "enum", "object") for each in function.outwards)
    return next(filter(None, names), None) == name


def _of_constants(constructor: Block, parameter: str) -> Iterator[tuple[str, Expression]]:
    at = constructor.parameters.index(parameter)
    for name, arguments in constructor.code.enums.get(constructor.function, {}).items():
        yield from ((name, (each, constructor.parent or constructor)) for each in arguments[at:][:1])


def _returned(block: Block) -> Iterator[Expression]:
    for statement in split(block.body, END):
        for branch in [statement] if statement[0].text == "return" else split(statement, "else"):
            if (at := index_of(branch, "return")) is not None:
                yield branch[at + 1 :], block
        for inner in (block.code.blocks[each] for each in statement if each in block.code.blocks):
            yield from _returned(inner)


def _is_declaration(argument: Tokens) -> bool:
    """Whether it is a function's own parameter, such as `String name` or `name: String`."""
    first, *rest = argument
    return bool(rest) and first.is_word and first.text != "new" and (rest[0].is_word or rest[0].text == ":")
