"""List the commands of a cmd script. Its lines are simple enough to take one by one."""

import re
from collections.abc import Iterator, Mapping, Sequence

from nativeship.formats.holes import HOLE
from nativeship.formats.paths import Glob, glob_of
from nativeship.formats.shell import Command

_WORD = re.compile(r'(?:"[^"]*"|[^\s"])+')
_VARIABLE = re.compile(r"%\*|%~dp0|%~?(\d)|%(\w+)%|!(\w+)!")
_SKIPPED = re.compile(r"(?i)@?(rem\b|:|echo\b|\(|\)|>|if\b|for\b|goto\b|$)")


def batch_commands(
    script: str, variables: Mapping[str, str], folder: Glob, arguments: Sequence[str] = ()
) -> Iterator[Command]:
    """`arguments` are `%0`, `%1` and so on. A variable that is set inside brackets becomes a hole."""
    env, depth = dict(variables), 0

    def value(used: re.Match[str]) -> str:
        if used[0] == "%*":
            return " ".join(f'"{each}"' for each in arguments[1:])
        if used[0] == "%~dp0":
            return "".join(arguments[:1]).rpartition("/")[0] + "/"
        return "".join(arguments[int(used[1]) :][:1]) if used[1] else env.get(used[2] or used[3], HOLE)

    for line in map(str.strip, script.replace("^\n", " ").splitlines()):
        is_comment = line.lower().startswith(("rem", "::"))
        depth = max(0, depth + (not is_comment) * (line.endswith("(") - line.startswith(")")))
        for part in () if _SKIPPED.match(line) else re.split(r"\s&&\s", re.split(r"\s(\|\||\d?>)", line)[0]):
            text = _VARIABLE.sub(value, part.removeprefix("@")).replace("\\", "/")
            words = tuple(word.replace('"', "") for word in _WORD.findall(text))
            if [word.lower() for word in words[:1]] == ["set"]:
                name, _, given = " ".join(words[1:]).partition("=")
                env = {**env, name: HOLE if depth else given}
            elif words and words[0].lower() in ("cd", "pushd"):
                folder = glob_of(words[-1], folder)
            elif words:
                yield Command(words, folder, not depth, "", env)
