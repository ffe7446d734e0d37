"""List the commands of a Bash, PowerShell or cmd script, with its variables filled in. Nothing is run.

`bash` and `powershell` turn tree-sitter's trees into the few statements of `syntax`, which `evaluate` walks.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from nativeship.formats.paths import Glob
from nativeship.formats.shell.evaluate import Command, Evaluator
from nativeship.formats.shell.syntax import Block, call

__all__ = ["Command", "commands_of"]

# One command of plain words, which every shell reads alike. Most scripts are that.
_PLAIN_COMMAND = re.compile(
    r"(?!(?i:declare|export|local|rem|set|unset)\b)[\w./-]+( [\w./:=-]+)*\s*", re.ASCII
)


def commands_of(
    script: str,
    variables: Mapping[str, str],
    folder: Glob = (),
    posix: bool = True,
    arguments: Sequence[str] | None = None,
    read: Callable[[Glob], str] = lambda _: "",
) -> list[Command]:
    """`folder` is where the script starts, and `arguments` are `$0`, `$1` and so on.

    `read` gives the text of a file in the repository, or nothing.
    """
    evaluator = Evaluator(variables, folder, arguments, read)
    evaluator.run(_parse(script, posix))
    return evaluator.commands


@cache
def _parse(script: str, posix: bool) -> Block:
    if _PLAIN_COMMAND.fullmatch(script):
        return (call(*script.split()),)
    # Each grammar is loaded when its first script is met.
    if posix:
        from nativeship.formats.shell.bash import parse_bash

        return parse_bash(script)
    from nativeship.formats.shell.powershell import parse_powershell

    return parse_powershell(script)
