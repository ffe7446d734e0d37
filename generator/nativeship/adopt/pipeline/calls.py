"""The programs that a `run` step calls, through wrappers, containers and the repository's own scripts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nativeship.adopt.pipeline.batch import batch_commands
from nativeship.facts.load import load
from nativeship.facts.wiring import listed
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import WORKSPACE, Glob, absolute, glob_of
from nativeship.formats.shell import Command, commands_of
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.evaluate import interpolate
from nativeship.formats.workflows.model import Step
from nativeship.formats.workflows.nodes import text_at

WINDOWS_SHELLS = ("pwsh", "powershell", "cmd")

_MAX_SCRIPT_DEPTH = 4
_SHELLS = {".sh": "bash", ".bash": "bash", ".bat": "cmd", ".cmd": "cmd", ".ps1": "pwsh"}
_VARIABLE = re.compile(r"\$\{?(?:env:)?([A-Za-z_]\w*)|%([A-Za-z_]\w*)%")
_LAUNCHERS = re.compile(r"(python[\d.]*t?|py) -m|(pipx|uv|poetry) run")
_CHANGING_CALL = re.compile(
    r"sed( .*)? -i|rustup (default|override|target|toolchain|update)|xcode-select --?s"
)
"""Calls that change something, of programs that are otherwise harmless."""
_VALUE_OPTIONS = ("-p", "--python", "--from", "--spec", "--with", "--group", "--only-group", "--extra")
"""The options of uv and pipx that take the next word."""


class ProgramRun(NamedTuple):
    """One run of a program. `typed` is the step's own command that led to it."""

    words: tuple[str, ...]
    folder: Glob
    env: Mapping[str, str]
    certain: bool
    step: Step
    typed: Command
    script: str = ""
    """The repository's script that `typed` runs, if the call is made in there."""
    image: str = ""

    @property
    def program(self) -> str:
        return re.sub(r"\.(exe|cmd|bat)$", "", self.words[0].rpartition("/")[2].lower())

    @property
    def is_passive(self) -> bool:
        """Whether it only prints or checks something."""
        known = listed("commands", "harmless") | set(load("importing")["reporters"])
        asks_for_version = self.words[1:] in (("--version",), ("-version",))
        edits = bool(_CHANGING_CALL.match(" ".join([self.program, *self.words[1:]])))
        return asks_for_version or (
            not edits and self.program in known - set(load("importing")["installers"])
        )

    @property
    def moves_files(self) -> bool:
        movers = (listed("commands", kind) for kind in ("copy", "move", "remove"))
        return self.program in frozenset(load("importing")["movers"]).union(*movers)

    def runs(self, *programs: str) -> bool:
        return self.program in programs

    def has(self, *arguments: str) -> bool:
        """Whether any of these is among its arguments."""
        return not set(arguments).isdisjoint(self.words[1:])

    def options(self, *names: str) -> list[str]:
        """The values of an option, given as `--name value` or `--name=value`."""
        following = zip(self.words, [*self.words[1:], ""], strict=True)
        return [
            word.partition("=")[2] or value for word, value in following if word.partition("=")[0] in names
        ]

    def option(self, *names: str) -> str:
        return "".join(self.options(*names)[-1:])


def calls_of(step: Step, sources: Sources) -> list[ProgramRun]:
    """A variable that only the runner knows stays in the words as `${NAME}`."""
    script = interpolate(text_at(step.table, "run") or "", step.scope)
    if not step.shell.endswith(("sh", "msys2", *WINDOWS_SHELLS)):
        return []
    unknown = {name: f"${{{name}}}" for found in _VARIABLE.findall(script) for name in found if name}
    known = {name: value for name, value in step.env.items() if not has_hole(value)}
    variables = {**unknown, **known, "GITHUB_WORKSPACE": WORKSPACE}
    commands = _commands(script, step.shell, variables, step.folder, ())
    typed = (
        ProgramRun(each.words, each.folder, dict(each.env), each.certain, step, each) for each in commands
    )
    return [call for each in typed for call in _unfolded(each, sources, 0)]


def _commands(
    script: str, shell: str, variables: Mapping[str, str], folder: Glob, arguments: Sequence[str]
) -> list[Command]:
    if shell == "cmd":
        return list(batch_commands(script, variables, folder, arguments))
    return commands_of(script, variables, folder, shell not in WINDOWS_SHELLS, arguments or None)


def _unfolded(call: ProgramRun, sources: Sources, depth: int) -> Iterator[ProgramRun]:
    words = call.words
    if not words or depth > _MAX_SCRIPT_DEPTH:
        return
    if call.program in ("bash", "sh") and (code := call.option("-c", "-lc", "-ec")):
        yield from _inside(call, code, (), sources, depth)
    elif call.program in ("source", ".", "call") and not _script(call._replace(words=words[1:]), sources):
        yield call
    elif _LAUNCHERS.fullmatch(f"{call.program} -m") and re.fullmatch(r"-m\w+", "".join(words[1:2])):
        yield from _unfolded(call._replace(words=(words[1][2:], *words[2:])), sources, depth)
    elif words[:3] == ("uv", "tool", "run"):
        yield from _unfolded(call._replace(words=_from_program(words[3:])), sources, depth)
    elif _LAUNCHERS.fullmatch(" ".join([call.program, *words[1:2]])):
        yield from _unfolded(call._replace(words=_from_program(words[2:])), sources, depth)
    elif call.program in listed("commands", "wrappers") and words[1:2] != ("-v",):
        yield from _unfolded(call._replace(words=_from_program(words[1:])), sources, depth)
    elif words[:2] == ("docker", "run") and (rest := _after_docker_options(words[2:]))[1:]:
        yield from _unfolded(call._replace(words=rest[1:], image=rest[0]), sources, depth)
    elif call.program.startswith("dockcross"):
        yield from _unfolded(call._replace(words=words[1:], image=_dockcross(call, sources)), sources, depth)
    elif file := _script(call, sources):
        inner = call._replace(script=call.script or file)
        text = "\n".join(sources.lines(file))
        yield from _inside(
            inner,
            text,
            [absolute(glob_of(file)), *words[1:]],
            sources,
            depth,
            _SHELLS[file[file.rindex(".") :]],
        )
    else:
        yield call


def _inside(
    call: ProgramRun, script: str, arguments: Sequence[str], sources: Sources, depth: int, shell: str = "bash"
) -> Iterator[ProgramRun]:
    for each in _commands(script, shell, call.env, call.folder, arguments):
        env, certain = each.env, call.certain and each.certain
        inner = call._replace(words=each.words, folder=each.folder, env=env, certain=certain)
        yield from _unfolded(inner, sources, depth + 1)


def _script(call: ProgramRun, sources: Sources) -> str | None:
    """The repository's shell script that the call runs. Build tools' wrappers do not count."""
    if not call.words or not call.words[0].endswith(tuple(_SHELLS)) or call.program in ("gradlew", "mvnw"):
        return None
    # A container has the repository in a folder of its own, such as /io.
    path = re.sub(r"^/[^/]+/", "", call.words[0]) if call.image else call.words[0]
    return sources.file(glob_of(call.words[0], call.folder)) or sources.file(glob_of(path))


def _from_program(words: tuple[str, ...]) -> tuple[str, ...]:
    """Without a wrapper's options and assignments."""
    starts = (
        index
        for index, word in enumerate(words)
        if word[:1] != "-" and "=" not in word.split("==")[0] and ("", *words)[index] not in _VALUE_OPTIONS
    )
    first, *rest = words[next(starts, len(words)) :] or ("",)
    return (re.sub(r"(\[[\w,]+\]|[=~>]=|@).*", "", first), *rest) if first else ()


def _after_docker_options(words: tuple[str, ...]) -> tuple[str, ...]:
    while words and words[0].startswith("-"):
        stands_alone = (
            re.match(r"--[\w-]+=|-\w[^\w-]", words[0]) or words[0] in load("importing")["docker-flags"]
        )
        words = words[1 if stands_alone else 2 :]
    return words


def _dockcross(call: ProgramRun, sources: Sources) -> str:
    """dockcross's helper script names its image, and is by custom named after it."""
    file = sources.file(glob_of(call.words[0], call.folder))
    named = re.search(r"DEFAULT_DOCKCROSS_IMAGE=(\S+)", "\n".join(sources.lines(file) if file else ()))
    return named[1] if named else call.program.replace("-", "/", 1)
