"""The files that CMake and its build tool say they read."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nativeship.buildsystems.cmake.file_api import Reply
from nativeship.buildsystems.cmake.project import TRACE_FILE
from nativeship.workspace.workspace import Workspace

_READING = re.compile(r"READ|STRINGS|COPY|COPY_FILE|INSTALL|SIZE|MD5|SHA\w+")
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|((?:\\ |[^\s"'])+)""")


def read_by_cmake(workspace: Workspace, reply: Reply, targets: Sequence[str]) -> Iterator[Path]:
    """From CMake's own list and trace, and from the build tool's record of sources, headers and commands."""
    yield from reply.cmake_files
    yield from _traced(workspace.work / TRACE_FILE)
    if "Ninja" in reply.cache["CMAKE_GENERATOR"]:
        yield from _known_to_ninja(workspace, reply.cache["CMAKE_MAKE_PROGRAM"], targets)
    else:
        yield from _in_dependency_files(workspace)


def _known_to_ninja(workspace: Workspace, ninja: str, targets: Sequence[str]) -> Iterator[Path]:
    def ask(*tool: str) -> list[str]:
        return workspace.output(ninja, "-C", str(workspace.build), "-t", *tool) or []

    yield from (workspace.build / line.strip() for line in ask("deps") if line.startswith(" "))
    yield from _paths_in("\n".join([*ask("inputs", *targets), *ask("commands", *targets)]), workspace.root)


def _in_dependency_files(workspace: Workspace) -> Iterator[Path]:
    """Those of make, and MSBuild's logs."""
    for name in ("*.d", "build.make", "link.txt"):
        for record in filter(Path.is_file, workspace.build.rglob(name)):
            yield from _paths_in(record.read_text("utf-8", "replace"), workspace.root)
    for record in workspace.build.rglob("*.read.*.tlog"):
        yield from map(Path, re.split(r"[\n^|]+", record.read_text("utf-16", "replace").strip()))


def _traced(trace: Path) -> Iterator[Path]:
    with trace.open(encoding="utf-8", errors="replace") as lines:
        calls = [json.loads(line) for line in lines if re.search(r'(?i)"cmd":"(file|execute_process)"', line)]
    for call in calls:
        arguments, folder = call["args"], Path(call["file"]).parent
        if call["cmd"].lower() == "execute_process" or _READING.fullmatch(arguments[0]):
            paths = [folder / each for argument in arguments for each in argument.split(";") if each]
            yield from paths
            if arguments[0] in ("COPY", "INSTALL"):
                for copied in paths[: arguments.index("DESTINATION")]:
                    yield from copied.rglob("*")


def _paths_in(text: str, root: Path) -> Iterator[Path]:
    words = {"".join(word).replace("\\ ", " ") for word in _WORD.findall(text)}
    for _, found, rest in (word.replace("\\", "/").partition(f"{root.as_posix()}/") for word in words):
        if found:
            yield root / rest.rstrip(":")
