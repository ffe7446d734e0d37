"""Walk a script's statements, keeping track of its variables and its working directory."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from nativeship.formats.holes import HOLE, alternatives, bounded, has_hole, is_literal
from nativeship.formats.paths import WORKSPACE, Glob, absolute, glob_of
from nativeship.formats.shell.syntax import (
    MAX_DEPTH,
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
)

_MAX_STATEMENTS = 10_000
_MAX_ITEMS = 512


class Command(NamedTuple):
    """A command with its words expanded, the folder that it runs in, and its environment.

    `certain` is false if it may not run, or may fail without harm. `output` is the file that it is
    redirected to, as typed. `script` is the repository's file that holds it, if the workflow does not.
    """

    words: tuple[str, ...]
    folder: Glob
    certain: bool
    output: str
    env: Mapping[str, str]
    script: str = ""


class Evaluator:
    """A model of a shell, which collects in `commands` what a script would run.

    What only a run can tell becomes a hole. `read` gives a committed file's text.
    """

    def __init__(
        self,
        env: Mapping[str, str],
        folder: Glob,
        arguments: Sequence[str] | None,
        read: Callable[[Glob], str],
    ) -> None:
        self.read = read
        self.commands: list[Command] = []
        self.env, self.folder = env, folder
        self.variables: dict[str, tuple[str, ...]] = {}
        self.functions: dict[str, Block] = {}
        self.pushed: list[Glob] = []
        self.certain, self.output = True, ""
        self.depth, self.budget = 0, _MAX_STATEMENTS
        if arguments:
            name, folder_name = (arguments[0],), (posixpath.dirname(arguments[0]),)
            self.variables = {"0": name, "BASH_SOURCE": name, "$psscriptroot": folder_name}
            self.variables["@"] = tuple(arguments[1:])

    def run(self, block: Block) -> bool | None:
        """Whether the last statement succeeds, if it is a test that the files decide."""
        result = None
        self.depth += 1
        for statement in block:
            self.budget -= 1
            if self.budget < 0 or self.depth > MAX_DEPTH:
                self._add([HOLE], self.env)
                break
            result = self._call(statement) if isinstance(statement, Call) else self._compound(statement)
        self.depth -= 1
        return result

    def _compound(self, statement: Statement) -> bool | None:
        match statement:
            case Assign(name):
                self.variables[name] = self._assigned(statement)
                if statement.exported or name in self.env:
                    self.env = {**self.env, name: " ".join(self.variables[name])}
            case If(test, then, otherwise):
                answer = self.run(test)
                if answer is None:
                    self._run_one_of(then, otherwise)
                else:
                    self.run(then if answer else otherwise)
            case Loop():
                self._loop(statement)
            case Redirect(body, target):
                outer, self.output = self.output, target
                self.run(body)
                self.output = outer
            case Function(name, body):
                self.functions[name] = body
            case Subshell(body):
                self._run_apart(body)
        return None

    def _run_apart(self, block: Block) -> None:
        before = dict(self.variables), self.env, self.folder, self.certain
        self.run(block)
        self.variables, self.env, self.folder, self.certain = before

    def _run_one_of(self, *blocks: Block) -> None:
        """Afterwards, whatever the blocks leave different is unknown."""
        variables, env, folder, certain = self.variables, self.env, self.folder, self.certain
        outcomes, first = [], len(self.commands)
        for block in blocks:
            self.variables, self.env, self.folder, self.certain = dict(variables), env, folder, False
            self.run(block)
            outcomes.append((self.variables, self.env, self.folder))
        (ours, our_env, our_folder), (theirs, their_env, their_folder) = outcomes
        self.variables = {
            name: value if ours.get(name) == theirs.get(name) else (HOLE,)
            for name, value in (ours | theirs).items()
        }
        if our_env is not their_env:
            both = {**our_env, **their_env}.items()
            self.env = {
                name: each if our_env.get(name) == their_env.get(name) else HOLE for name, each in both
            }
        self.folder = our_folder if our_folder == their_folder else (HOLE,)
        self.certain = certain and not any(map(_skips_the_rest, self.commands[first:]))

    def _loop(self, loop: Loop) -> None:
        """A glob stands for the files that it matches, so the body runs once for it."""
        for value in self._expand_all(loop.words):
            self.variables[loop.name] = (value,)
            if is_literal(value):
                self.run(loop.body)
            else:
                self._run_one_of(loop.body, ())

    def _call(self, call: Call) -> bool | None:
        words = self._expand_all(call.words)
        name = words[0].lower() if words else ""
        if name in ("[", "test"):
            return _test(words[1:])
        if name in ("cd", "pushd", "push-location", "set-location"):
            self.pushed += [self.folder] if name.startswith("push") else []
            self.folder = glob_of(words[-1] if words[1:] and words[-1] != "-" else HOLE, self.folder)
        elif name in ("popd", "pop-location"):
            self.folder = self.pushed.pop() if self.pushed else (HOLE,)
        elif name in ("read", "mapfile", "readarray", "getopts", "shift"):
            self.variables |= dict.fromkeys(["@"] if name == "shift" else words[1:], (HOLE,))
        elif words and words[0] in self.functions:
            outer, self.variables["@"] = self.variables.get("@", (HOLE,)), tuple(words[1:])
            self.run(self.functions[words[0]])
            self.variables["@"] = outer
        elif words:
            own = {each.name: " ".join(self._assigned(each)) for each in call.env}
            self._add(words, {**self.env, **own} if own else self.env)
            self.certain &= words[:2] != ["set", "+e"]
        return None

    def _add(self, words: list[str], env: Mapping[str, str]) -> None:
        self.commands.append(Command(tuple(words), self.folder, self.certain, self.output, env))

    def _assigned(self, assign: Assign) -> tuple[str, ...]:
        before = self._look_up(assign.name) if assign.appends else ()
        if assign.is_array:
            items = (*before, *self._expand_all(assign.words))
            return items if len(items) <= _MAX_ITEMS else (HOLE,)
        return (bounded("".join(before[:1]) + self._joined(assign.words[0])),)

    def _expand_all(self, words: tuple[Word, ...]) -> list[str]:
        expanded = []
        for word in words:
            if len(word) == 1 and type(word[0]) is Literal:
                expanded.append(word[0].text)
            else:
                expanded += self._expand(word)
        return expanded

    def _expand(self, word: Word) -> list[str]:
        """An array, or a variable outside quotes, may make several words of one, or none."""
        words, quoted = [""], False
        for part in word:
            values = self._values(part)
            if not part.quoted and not isinstance(part, Literal):
                values = re.split(r"\s+", " ".join(values))
            if values:
                words[-1:] = [words[-1] + values[0], *values[1:]]
            quoted |= part.quoted and ((bool(values) and len(word) == 1) or any(values))
        if Literal("{") in word:
            words = [each for word in words for each in alternatives(word)]
        return [each for each in words if each or quoted]

    def _joined(self, word: Word) -> str:
        return "".join(" ".join(self._values(part)) for part in word)

    def _values(self, part: Literal | Variable | Substitution) -> Sequence[str]:
        if isinstance(part, Literal):
            return (part.text,)
        if isinstance(part, Substitution):
            first, outer, self.output = len(self.commands), self.output, ""
            self._run_apart(part.body)
            self.output = outer
            if text := self._printed_json(self.commands[first:]):
                return (text,)
            commands = [each for each in self.commands[first:] if each.words[0] not in _PATH_TOOLS]
            last = self.commands[-1] if self.commands[first:] and len(commands) <= 1 else None
            return (_printed(last) if last and commands in ([], [last]) else HOLE,)
        values = self._look_up(part.name)
        if part.operator == "@" or part.name in ("@", "*"):
            return values
        return (_modified("".join(values[:1]), part.operator, self._joined(part.operand)),)

    def _printed_json(self, commands: list[Command]) -> str:
        """What a pipe prints that only passes a JSON text or file on, as those do that make a matrix."""
        text = ""
        for command in commands:
            match [word for word in command.words if word not in _JSON_LAYOUT]:
                case ["echo", *words] if not text and words and words[0][:1] in "[{":
                    text = " ".join(words)
                case ["cat", file] | ["jq", file] if not text and file.endswith(".json"):
                    text = self.read(glob_of(file, command.folder))
                case ["jq"] if text:
                    pass
                case _:
                    return ""
        return bounded(" ".join(text.split()))

    def _look_up(self, name: str) -> tuple[str, ...]:
        if name in self.variables:
            return self.variables[name]
        if name in ("PWD", "$pwd"):
            return (absolute(self.folder),)
        arguments = self.variables.get("@", (HOLE,))
        if name.isdecimal() and len(name) < 3 and HOLE not in arguments:
            return arguments[int(name) - 1 : int(name)]
        return (self.env.get(name, HOLE),)


_JSON_LAYOUT = (".", "-c", "--compact-output", "-r", "-M")
_PATH_TOOLS = ("pwd", "dirname", "basename", "realpath", "readlink")


def _printed(command: Command) -> str:
    """What a command prints, for those that scripts use to find their own folder."""
    operands = [word for word in command.words[1:] if not word.startswith("-")]
    match command.words[0].lower(), operands:
        case "pwd", []:
            return absolute(command.folder)
        case "git", ["rev-parse"] if "--show-toplevel" in command.words:
            return WORKSPACE
        case "realpath" | "readlink" | "resolve-path", [path]:
            return absolute(glob_of(path, command.folder))
        case "dirname", [path] if not has_hole(path):
            return posixpath.dirname(path.rstrip("/")) or "."
        case "basename", [path] if is_literal(path):
            return posixpath.basename(path.rstrip("/"))
        case "join-path", [_, *_]:
            return "/".join(operands)
    return HOLE


def _modified(value: str, operator: str, operand: str) -> str:
    """The result of `${value<operator><operand>}`."""
    if operator in ("", ":?", "?"):
        return value
    if operator in (":-", "-") and value != HOLE:
        return value or operand
    if is_literal(value) and is_literal(operand) and operator[0] in "%#":
        return value.removesuffix(operand) if operator[0] == "%" else value.removeprefix(operand)
    return HOLE


def _test(words: list[str]) -> bool | None:
    if any(map(has_hole, words)):
        return None
    match words:
        case ["-n" | "-z" as operator, value]:
            return bool(value) == (operator == "-n")
        case [value, "=" | "==" | "!=" as operator, *patterns] if "]" not in patterns and is_literal(value):
            return any(fnmatchcase(value, pattern) for pattern in patterns) != (operator == "!=")
    return None


def _skips_the_rest(command: Command) -> bool:
    return command.words in (
        ("exit",),
        ("exit", "0"),
        ("return",),
        ("return", "0"),
        ("continue",),
        ("break",),
    )
