"""Read the flags that choose a CPU from compile_commands.json."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from nativeship.core.findings import Failure, Place

# Quoted strings are matched too, so that a flag inside a define's value is passed over.
_WORD = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|[^\s"\\])+""")
_CPU_FLAG = re.compile(r"-m[\w.+=-]+|[-/]arch:[\w.+]+|-x[Hh]ost|/Qx[Hh]ost")
_GPU_SOURCES = (".cu", ".hip")


class CompileCommand(NamedTuple):
    """`database` is the compile_commands.json that lists it."""

    database: str
    source: str
    flags: tuple[str, ...]


def read_compile_commands(path: Path, name: str) -> list[CompileCommand]:
    """Those that ran: the file also lists targets that the build was not asked for."""
    try:
        entries = [(entry, _arguments(entry)) for entry in json.loads(path.read_bytes())]
        return [
            CompileCommand(name, entry["file"], tuple(filter(_CPU_FLAG.fullmatch, arguments)))
            for entry, arguments in entries
            if _has_run(Path(entry["directory"]), arguments) and not entry["file"].endswith(_GPU_SOURCES)
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        message = f"this is no list of compile commands ({error!r})"
        raise Failure.of("march-flag", message, Place(name), help="remove it and build again") from None


def _arguments(entry: Any) -> list[str]:
    words = entry.get("arguments") or (word.strip('"') for word in _WORD.findall(entry["command"]))
    return [word.removeprefix("/clang:") for word in words]


def _has_run(directory: Path, arguments: list[str]) -> bool:
    """Taken as true where the directory is not there to look in, as after a build in a container."""
    if "-o" not in arguments[:-1] or not directory.is_dir():
        return True
    return (directory / arguments[arguments.index("-o") + 1]).exists()
