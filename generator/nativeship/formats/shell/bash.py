"""Turn tree-sitter's tree of a Bash script into statements."""

import re
from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from nativeship.formats.shell.grammar import parser_for
from nativeship.formats.shell.syntax import (
    MAX_DEPTH,
    UNKNOWN,
    Assign,
    Block,
    Call,
    Function,
    If,
    Literal,
    Loop,
    Redirect,
    Statement,
    Subshell,
    Substitution,
    Variable,
    Word,
    call,
    unreadable,
)

_PARSER = parser_for("tree_sitter_bash")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPE_IN_QUOTES = re.compile(r'\\([$`"\\])|\\\n')
# The grammar splits `a/$b/$c.so` after the second `$`, unless that variable has braces.
_LATER_VARIABLE = re.compile(r"""'[^'\n]*'|([^\s"'\\$])\$([A-Za-z_]\w*|\d)""")
# Most commands are only these, and splitting them is quicker than asking the tree for each word.
_PLAIN_WORDS = re.compile(r"[\w./-]+(?: [\w./:=*+-]+)*", re.ASCII)
_GROUPS = (
    "program",
    "compound_statement",
    "do_group",
    "pipeline",
    "else_clause",
    "variable_assignments",
    "ERROR",
)
_TESTS = ("[", "test", "grep", "command", "which", "type")


def parse_bash(script: str) -> Block:
    source = _LATER_VARIABLE.sub(lambda found: f"{found[1]}${{{found[2]}}}" if found[2] else found[0], script)
    root = _PARSER.parse(source.encode(errors="replace")).root_node
    block = _block([root], 0)
    # After a syntax error, the parser's guesses may have dropped or joined commands.
    return (If((), (unreadable(script), *block)),) if root.has_error else block


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _block(nodes: Iterable[Node], depth: int) -> Block:
    return tuple([statement for node in nodes for statement in _statements(node, depth + 1)])


def _statements(node: Node, depth: int) -> Iterable[Statement]:
    if depth > MAX_DEPTH:
        return [unreadable(_text(node))]
    if node.type in _GROUPS:
        return _block(node.named_children, depth)
    reader = _READERS.get(node.type)
    return reader(node, depth) if reader else ()


def _for(node: Node, depth: int) -> Block:
    words = tuple(_word(each, depth) for each in node.children_by_field_name("value")) or (UNKNOWN,)
    body = _block(node.children_by_field_name("body"), depth)
    return (Loop(_text(node.child_by_field_name("variable")), words, body),)


def _case(node: Node, depth: int) -> Block:
    value = node.child_by_field_name("value")
    items = [each for each in node.named_children if each.type == "case_item"]
    return _case_items(_word(value, depth) if value else UNKNOWN, items, depth)


def _while(node: Node, depth: int) -> Block:
    return (Loop("", (UNKNOWN,), _block(node.named_children, depth)),)


def _command(node: Node, depth: int) -> Call:
    if _PLAIN_WORDS.fullmatch(text := _text(node)):
        return call(*text.split())
    words, env = [], []
    for child in node.named_children:
        kind = child.type
        if kind == "variable_assignment":
            env.append(_assignment(child, depth))
        elif not kind.endswith(("redirect", "comment")):
            words.append(_word(child, depth))
    return Call(tuple(words), tuple(env))


def _assignment(node: Node, depth: int) -> Assign:
    name, value = node.children[0], node.child_by_field_name("value")
    if name.type == "subscript":
        return Assign(_text(name.children[0]), (UNKNOWN,))
    appends = any(each.type == "+=" for each in node.children)
    if value and value.type == "array":
        items = (_word(each, depth) for each in value.named_children if each.type != "comment")
        return Assign(_text(name), tuple(items), True, appends)
    return Assign(_text(name), (_word(value, depth) if value else (),), False, appends)


def _declarations(node: Node, depth: int) -> Iterator[Assign]:
    exported = node.children[0].type == "export"
    for child in node.named_children:
        if child.type == "variable_assignment":
            yield _assignment(child, depth)._replace(exported=exported)
        elif child.type == "variable_name" and exported:
            yield Assign(_text(child), ((Variable(_text(child), True),),), exported=True)


def _list(node: Node, depth: int) -> Block:
    """`a && b` or `a || b`. A script relies on `a` succeeding, unless `a` is a test."""
    left, right = _block(node.named_children[:1], depth), _block(node.named_children[1:], depth)
    last = left[-1] if left else None
    is_a_test = isinstance(last, If) or (
        isinstance(last, Call) and any(part[0] in _TESTS for word in last.words[:1] for part in word)
    )
    if any(each.type == "&&" for each in node.children):
        return (If(left, right),) if is_a_test else left + right
    return (If(left, (), right),) if is_a_test else (If((), left), If((), right))


def _redirected(node: Node, depth: int) -> Block:
    body = _block(node.children_by_field_name("body"), depth)
    redirects, after = node.children_by_field_name("redirect"), []
    for redirect in redirects:
        if redirect.type == "heredoc_redirect":
            # The grammar files the rest of the line under the here-document.
            redirects += redirect.children_by_field_name("redirect")
            after += [each for each in redirect.named_children if each.type == "pipeline"]
            after += redirect.children_by_field_name("right")
        elif redirect.children[0].type in (">", ">>"):
            target = _text(redirect.child_by_field_name("destination"))
            # It also applies a redirection to a whole list, where Bash applies it to the last command.
            first = len(body) - 1 if node.children[0].type in ("list", "pipeline") else 0
            body = (*body[:first], Redirect(body[first:], target))
    return body + _block(after, depth)


def _if(children: list[Node], depth: int) -> If:
    kinds = [each.type for each in children]
    then = kinds.index("then") if "then" in kinds else len(kinds)
    rest = [each for each in children if each.type in ("elif_clause", "else_clause")]
    body = [each for each in children[then:] if each.type not in ("elif_clause", "else_clause")]
    if rest and rest[0].type == "elif_clause" and depth <= MAX_DEPTH:
        otherwise: Block = (_if([*rest[0].children, *rest[1:]], depth + 1),)
    else:
        otherwise = _block(rest, depth)
    return If(_block(children[:then], depth), _block(body, depth), otherwise)


def _case_items(value: Word, items: list[Node], depth: int) -> Block:
    if not items or depth > MAX_DEPTH:
        return tuple(unreadable(_text(item)) for item in items)
    patterns = items[0].children_by_field_name("value")
    test = call("[", value, "==", *(_word(each, depth) for each in patterns))
    return (If((test,), _block(items[0].named_children, depth), _case_items(value, items[1:], depth + 1)),)


def _test_words(node: Node, depth: int) -> list[str | Word]:
    """The words of a test such as `-n "$A"` or `"$A" = b`. More complex tests are unknown."""
    parts = [part for expression in node.named_children for part in expression.children]
    if any(part.type.endswith("expression") for part in parts):
        return [UNKNOWN]
    is_operator = [not part.is_named or part.type == "test_operator" for part in parts]
    return [
        _text(part) if flag else _word(part, depth) for part, flag in zip(parts, is_operator, strict=True)
    ]


def _word(node: Node, depth: int, quoted: bool = False) -> Word:
    kind = node.type
    if kind in ("word", "number", "extglob_pattern", "regex", "=="):
        text = _text(node)
        return (Literal(_ESCAPE.sub(r"\1", text), True) if "\\" in text else Literal(text, quoted),)
    match kind if depth <= MAX_DEPTH else "":
        case "command_name" | "concatenation":
            return tuple([part for child in node.children for part in _word(child, depth + 1, quoted)])
        case "raw_string":
            return (Literal(_text(node)[1:-1], True),)
        case "string":
            return _string(node, depth)
        case "simple_expansion":
            return (Variable(_text(node).partition("$")[2], quoted),)
        case "expansion":
            return _expansion(node, depth, quoted)
        case "command_substitution" | "process_substitution":
            return (Substitution(_block(node.named_children, depth), quoted),)
    return UNKNOWN


def _string(node: Node, depth: int) -> Word:
    """The text between expansions is taken from the source, since the tree leaves out some white space."""
    source, parts, start = node.text or b"", [], 1

    def literal(end: int) -> Literal:
        return Literal(_ESCAPE_IN_QUOTES.sub(r"\1", source[start:end].decode(errors="replace")), True)

    for child in node.named_children:
        if child.type != "string_content":
            text = child.text or b""
            end = child.end_byte - node.start_byte
            parts += [literal(end - len(text.lstrip())), *_word(child, depth + 1, True)]
            start = end
    return (*parts, literal(-1))


def _expansion(node: Node, depth: int, quoted: bool) -> Word:
    name, *rest = node.children[1:-1] or [node]
    if name.type == "subscript":
        index = _text(name.child_by_field_name("index"))
        if index in ("@", "*", "0") and not rest:
            return (Variable(_text(name.children[0]), quoted, "" if index == "0" else "@"),)
    if not name.type.endswith("variable_name"):
        return UNKNOWN
    operand = tuple(part for each in rest[1:] for part in _word(each, depth + 1, True))
    return (Variable(_text(name), quoted, rest[0].type if rest else "", operand),)


_READERS: dict[str, Callable[[Node, int], Iterable[Statement]]] = {
    "c_style_for_statement": _while,
    "case_statement": _case,
    "command": lambda node, depth: [_command(node, depth)],
    "declaration_command": _declarations,
    "for_statement": _for,
    "function_definition": lambda node, depth: [
        Function(_text(node.child_by_field_name("name")), _block(node.named_children, depth))
    ],
    "if_statement": lambda node, depth: [_if(node.children, depth)],
    "list": _list,
    "negated_command": lambda node, depth: [*_block(node.named_children, depth), call("[", UNKNOWN)],
    "redirected_statement": _redirected,
    "subshell": lambda node, depth: [Subshell(_block(node.named_children, depth))],
    "test_command": lambda node, depth: [call("[", *_test_words(node, depth))],
    "unset_command": lambda node, _: [Assign(_text(name), (UNKNOWN,)) for name in node.named_children],
    "variable_assignment": lambda node, depth: [_assignment(node, depth)],
    "while_statement": _while,
}
