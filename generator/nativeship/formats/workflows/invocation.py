"""A shell command as the program sees it: its name, options and operands."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

from nativeship.facts.wiring import listed
from nativeship.formats.paths import Glob, glob_of
from nativeship.formats.shell import Command
from nativeship.formats.workflows.model import Opaque, Step

_RUNNERS = (
    ("python", "-m"),
    ("python3", "-m"),
    ("py", "-m"),
    ("pipx", "run"),
    ("uv", "run"),
    ("poetry", "run"),
)


class Invocation(NamedTuple):
    """A command without wrappers such as `sudo`. `name` is in lower case, without folder or extension."""

    step: Step
    name: str
    arguments: list[str]
    command: Command

    def path(self, text: str) -> Glob:
        return glob_of(text, self.command.folder)

    def option(self, *names: str) -> str | None:
        for word, following in pairwise([*self.arguments, ""]):
            name, equals, value = word.partition("=")
            if name.lower() in names:
                return value if equals else following
        return None

    def operands(self, *valued: str) -> list[str]:
        """The arguments that are neither options nor the values of the `valued` options."""
        pairs = pairwise(["", *self.arguments])
        return [word for before, word in pairs if word[:1] != "-" and before.lower() not in valued]

    def opaque(self, *, may_download: bool = False) -> Opaque:
        return Opaque(self.step, " ".join(self.command.words), may_download=may_download)


@cache
def program_of(words: tuple[str, ...]) -> tuple[str, list[str]]:
    """The program's name and its arguments."""
    path, *arguments = unwrapped(words) or words[:1]
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    return name.removesuffix(".exe").removesuffix(".cmd").removesuffix(".bat"), arguments


def unwrapped(words: tuple[str, ...]) -> tuple[str, ...]:
    start = 0
    for index, word in enumerate(words):
        if (word.rpartition("/")[2], *words[index + 1 : index + 2]) in _RUNNERS:
            start = index + 2
        elif word in listed("commands", "wrappers") or word[:1] == "-" or ("=" in word and " " not in word):
            start = index + 1
        elif index >= start:
            break
    return words[start:]
