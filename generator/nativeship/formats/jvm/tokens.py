"""Split Java, Kotlin or Groovy into tokens, nested by their brackets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

END = ";"
"""The text of the token that ends a statement, also where a line break does."""

_TOKEN = re.compile(
    r"""(?P<skipped>[^\S\n]++|//[^\n]*+|/\*.*?(?:\*/|\Z)|@[\w.]++)
      |(?P<string>\"{3}.*?(?:\"{3}|\Z)|'{3}.*?(?:'{3}|\Z)
        |"(?:\\.|\$\{[^}\n]*+\}|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')
      |(?P<word>\w++|`[^`\n]++`)
      |(?P<sign>\?[:.]|->|::|[-+=!<>]==?|&&|\|\||!!|.)""",
    re.VERBOSE | re.DOTALL,
)
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_NEEDS_MORE = frozenset({"+", "=", "+=", ",", ".", "?", "?:", "->", "&&", "||", "else", END})
_CONTINUES = frozenset(
    {"+", ".", "?.", "?", ":", "?:", "&&", "||", "{", "catch", "get", "throws", "extends", "implements"}
)
_MAX_NESTING = 40


@dataclass(eq=False, slots=True)
class Token:
    """A word, a sign, a string with its quotes, or an opening bracket with the tokens `inside` it."""

    text: str
    line: int
    is_word: bool = False
    inside: list["Token"] = field(default_factory=list)

    @property
    def is_string(self) -> bool:
        return len(self.text) > 1 and self.text[0] in "\"'"


Tokens: TypeAlias = Sequence[Token]


def tokens_of(text: str, line: int = 1) -> list[Token]:
    """Without comments and annotations' names. Brackets that do not pair up are passed over."""
    open_brackets = [top := Token("{", line)]
    after_line_break = False
    for found in _TOKEN.finditer(text):
        word, current = found[0], open_brackets[-1]
        if word == "\n":
            after_line_break = True
        elif found.lastgroup != "skipped":
            if after_line_break and _ends_statement(current, word):
                current.inside.append(Token(END, line))
            after_line_break = False
            if word not in _CLOSING.values():
                current.inside.append(token := Token(word.strip("`"), line, found.lastgroup == "word"))
                if word in _CLOSING and len(open_brackets) < _MAX_NESTING:
                    open_brackets.append(token)
            elif current is not top and word == _CLOSING[current.text]:
                open_brackets.pop()
        line += word.count("\n")
    return top.inside


def _ends_statement(bracket: Token, following: str) -> bool:
    """Whether a line break does, after the tokens that the bracket has so far."""
    if bracket.text != "{" or not bracket.inside or bracket.inside[-1].text in _NEEDS_MORE:
        return False
    is_condition = [each.text for each in bracket.inside[-2:]] == ["if", "("]
    return not is_condition and following not in _CONTINUES


def split(tokens: Tokens, *separators: str) -> list[Tokens]:
    """The runs of tokens between these signs or words. Empty runs are left out."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in separators:
            runs.append([])
        else:
            runs[-1].append(token)
    return [run for run in runs if run]


def index_of(tokens: Tokens, *texts: str) -> int | None:
    return next((at for at, token in enumerate(tokens) if token.text in texts), None)


def all_in(tokens: Tokens) -> Iterator[Token]:
    """The tokens at any depth."""
    for token in tokens:
        yield token
        yield from all_in(token.inside)


def text_of(tokens: Tokens) -> str:
    """The tokens at any depth, with spaces between them, for searching."""
    return " ".join(each.text for each in all_in(tokens))
