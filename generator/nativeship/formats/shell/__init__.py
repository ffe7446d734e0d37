"""Split a `run` script into simple commands, with its variables filled in. Nothing is executed."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from nativeship.formats.holes import HOLE, alternatives, bounded, has_hole, is_literal
from nativeship.formats.paths import WORKSPACE, Glob, glob_of, shown

_SUBSTITUTION = r"\$\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)|`[^`]*+`"
_EXPANSION = rf"{_SUBSTITUTION}|\$\{{[^{{}}]*+\}}|\$[\w@*#?]\w*+"
_QUOTED = rf"""'[^']*+'|"(?:\\.|{_SUBSTITUTION}|[^"\\])*+\""""
_TOKEN = re.compile(
    rf"#[^\n]*+|&&|\|\||\d?&?[<>]++&?|[\n;|&()]|(?:{_QUOTED}|{_EXPANSION}|\\.|[^\s;|&()<>])++", re.DOTALL
)
_PIECE = re.compile(rf"({_QUOTED}|{_EXPANSION}|\\.)", re.DOTALL)
_IN_QUOTES = re.compile(rf"\\[\"$\\`]|{_EXPANSION}")
_PLAIN = re.compile(r"[\w./=*:,-]+")
_HEREDOC = re.compile(r"(?<!<)<<-?[ ]*['\"]?([A-Za-z_]\w*)")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=")

_SEPARATORS = frozenset({"\n", ";", "|", "&", "&&", "||", "(", ")"})
_OPENERS = frozenset({"if", "while", "until", "case", "for", "{", "function", "foreach"})
_CLOSERS = frozenset({"fi", "done", "esac", "}"})
_LEADERS = frozenset({"then", "else", "elif", "do", "!", "export", "local", "declare", "readonly"})
_MOST_UNROLLED = 5_000


class Command(NamedTuple):
    """`certain` is false inside a branch. `output` is the file that it is redirected to, as typed."""

    words: tuple[str, ...]
    folder: Glob
    certain: bool
    output: str


class _Statement(NamedTuple):
    after: str
    words: tuple[str, ...]
    output: str


def commands_of(script: str, variables: Mapping[str, str], folder: Glob, posix: bool) -> list[Command]:
    return _commands(script, tuple(variables.items()), folder, posix)


@cache
def _commands(
    script: str, variables: tuple[tuple[str, str], ...], folder: Glob, posix: bool
) -> list[Command]:
    """Matrix legs and YAML anchors repeat a script many times."""
    statements = _statements(script if posix else _as_posix(script))
    return list(_Shell(dict(variables), folder).run(statements))


def _as_posix(script: str) -> str:
    """PowerShell and cmd, near enough for simple commands."""
    script = re.sub(r"[`^]\n", " ", script).replace("\\", "/")
    script = re.sub(r"(?i)\$\{?env:(\w+)\}?|%(\w+)%", lambda found: f"${{{found[1] or found[2]}}}", script)
    return re.sub(r"(?m)^\s*\$\{?(\w+)\}?\s*(\+?)=\s*", r"\1\2=", script)


def _without_heredocs(script: str) -> Iterator[str]:
    end = None
    for line in script.split("\n"):
        if end is None:
            yield line
            opened = _HEREDOC.search(line) if "<<" in line else None
            end = opened[1] if opened else None
        elif line.strip() == end:
            end = None


def _statements(script: str) -> tuple[_Statement, ...]:
    statements, after, output = [], "\n", ""
    words: list[str] = []
    tokens = iter(_TOKEN.findall("\n".join(_without_heredocs(script)).replace("\\\n", " ") + "\n"))
    for token in tokens:
        if token in _SEPARATORS:
            if words or after in ("(", ")"):
                statements.append(_Statement(after, tuple(words), output))
            words, after, output = [], token, ""
        elif token.lstrip("0123456789&")[:1] in ("<", ">"):
            target = next(tokens, "")
            output = target if token in (">", ">>") else output
        elif not token.startswith("#"):
            words.append(token)
    return tuple(statements)


class _Shell:
    def __init__(self, variables: dict[str, str], folder: Glob) -> None:
        self.variables = variables
        self.folder = folder
        self.saved: list[Glob] = []
        self.branches = 0
        self.budget = _MOST_UNROLLED

    def run(self, statements: tuple[_Statement, ...]) -> Iterator[Command]:
        index = 0
        while index < len(statements):
            statement = statements[index]
            index += 1
            if loop := self._unrolled(statement, statements, index):
                values, body = loop
                for value in values:
                    self.variables[statement.words[1]] = value
                    yield from self.run(body)
                index += len(body) + 1
            elif command := self._command(statement):
                yield command

    def _unrolled(
        self, head: _Statement, statements: tuple[_Statement, ...], start: int
    ) -> tuple[list[str], tuple[_Statement, ...]] | None:
        """The values and the body of a `for` over a list that is written out."""
        if head.words[:3:2] != ("for", "in"):
            return None
        values = self._expand_all(head.words[3:])
        depth = 0
        for end in range(start, min(len(statements), start + 200)):
            first = statements[end].words[:1]
            depth += (first == ("do",)) - (first == ("done",))
            if depth == 0:
                self.budget -= len(values) * (end - start)
                written_out = values and all(map(is_literal, values))
                return (values, statements[start:end]) if written_out and self.budget > 0 else None
        return None

    def _command(self, statement: _Statement) -> Command | None:
        if statement.after == "(":
            self.saved.append(self.folder)
        elif statement.after == ")" and self.saved:
            self.folder = self.saved.pop()
        words = self._without_keywords(list(statement.words))
        certain = not self.branches and statement.after not in ("||", "&&")
        while words and (assigned := _ASSIGNMENT.match(words[0])):
            value = " ".join(self._expand(words.pop(0)[assigned.end() :]))
            self.variables[assigned[1]] = bounded(value) if value and certain and not assigned[2] else HOLE
        expanded = self._expand_all(tuple(words))
        if not expanded or self._changes_folder(expanded):
            return None
        return Command(tuple(expanded), self.folder, certain, statement.output)

    def _without_keywords(self, words: list[str]) -> list[str]:
        while words and (words[0] in _OPENERS or words[0] in _CLOSERS or words[0] in _LEADERS):
            keyword = words.pop(0)
            self.branches = max(0, self.branches + (keyword in _OPENERS) - (keyword in _CLOSERS))
            if keyword == "for" and words:
                self.variables[words[0]] = HOLE
            if keyword in ("for", "case", "function"):
                return []
        return words

    def _changes_folder(self, words: list[str]) -> bool:
        name = words[0].lower()
        if name in ("pushd", "push-location"):
            self.saved.append(self.folder)
        if name in ("cd", "pushd", "push-location", "set-location"):
            self.folder = glob_of(words[-1] if words[1:] and words[-1] != "-" else HOLE, self.folder)
        elif name in ("popd", "pop-location"):
            self.folder = self.saved.pop() if self.saved else (HOLE,)
        else:
            return False
        return True

    def _expand_all(self, words: tuple[str, ...]) -> list[str]:
        return [each for word in words for each in self._expand(word)]

    def _expand(self, word: str) -> list[str]:
        """A word after expansion: a variable outside quotes may make several of it, or none."""
        if _PLAIN.fullmatch(word):
            return [word]
        words, quoted = [""], False
        for index, piece in enumerate(_PIECE.split(word)):
            if index % 2 == 0:
                words[-1] += piece
            elif piece[0] in "$`":
                first, *more = re.split(r"\s+", self._value(piece))
                words[-1:] = [words[-1] + first, *more]
            else:
                quoted = True
                inner = piece[1:] if piece[0] == "\\" else piece[1:-1]
                words[-1] += (
                    _IN_QUOTES.sub(lambda found: self._value(found[0]), inner) if piece[0] == '"' else inner
                )
        if "{" in word and not quoted:
            return [each for word in words if word for each in alternatives(word)]
        return [each for each in words if each or quoted]

    def _value(self, expansion: str) -> str:
        if expansion[0] == "\\":
            return expansion[1]
        name = expansion.strip("${}")
        if name in ("PWD", "(pwd)", "`pwd`") and not has_hole(shown(self.folder)):
            return f"{WORKSPACE}/{shown(self.folder)}"
        return self.variables.get(name, HOLE)
