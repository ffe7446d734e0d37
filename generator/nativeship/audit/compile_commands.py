"""Read the flags that choose a CPU from compile_commands.json."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from nativeship.core.findings import Failure, Place
from nativeship.facts.libraries import is_library_name, split_library_name

# Quoted strings are matched too, so that a flag inside a define's value is passed over.
_WORD = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|[^\s"\\])+""")
_CPU_FLAG = re.compile(r"-m[\w.+=-]+|[-/]arch:[\w.+]+|-x[Hh]ost|/Qx[Hh]ost")
_GPU_SOURCES = (".cu", ".hip")
# CMake puts a target's objects in `CMakeFiles/<target>.dir/`, and Meson in `<file>.p/`.
_OBJECT_FOLDER = re.compile(r"([^/\\]+)\.(?:dir|p)[/\\]")
# CMake defines this for the sources of a shared library or a module.
_SHARED_DEFINE = re.compile(r"[-/]D\w+_EXPORTS")


class CompileCommand(NamedTuple):
    """How one source file is compiled. `database` is the compile_commands.json that lists it."""

    database: str
    source: str
    flags: tuple[str, ...]
    target: str
    is_for_shared_library: bool
    has_run: bool


def read_compile_commands(path: Path, name: str) -> list[CompileCommand]:
    try:
        entries = json.loads(path.read_bytes())
        return [_command(entry, name) for entry in entries if not entry["file"].endswith(_GPU_SOURCES)]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        message = f"this is no list of compile commands ({error!r})"
        raise Failure.of("march-flag", message, Place(name), help="remove it and build again") from None


def _command(entry: Any, database: str) -> CompileCommand:
    words = entry.get("arguments") or (word.strip('"') for word in _WORD.findall(entry["command"]))
    arguments = [word.removeprefix("/clang:") for word in words]
    output = arguments[arguments.index("-o") + 1] if "-o" in arguments[:-1] else ""
    folder = _OBJECT_FOLDER.search(output or next((word for word in arguments if word[1:3] == "Fo"), ""))
    target, directory = folder[1] if folder else "", Path(entry["directory"])
    return CompileCommand(
        database,
        entry["file"],
        tuple(filter(_CPU_FLAG.fullmatch, arguments)),
        split_library_name(target)[0].removeprefix("lib") if is_library_name(target) else target,
        is_library_name(target) or any(map(_SHARED_DEFINE.fullmatch, arguments)),
        # After a build in a container the directory is not there to look in.
        not output or not directory.is_dir() or (directory / output).exists(),
    )
