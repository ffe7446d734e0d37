"""Which files a build read, so that `inputs` cannot leave one out."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from nativeship.build.cmake import TRACE_FILE
from nativeship.build.file_api import Reply
from nativeship.build.workspace import Workspace
from nativeship.core.findings import Failure, listing
from nativeship.core.yamlfile import places_of
from nativeship.model.plan import Plan
from nativeship.plan.inputs import input_files, source_tree

_STRACE_FILE = "opened.txt"
_READING = re.compile(r"READ|STRINGS|COPY|COPY_FILE|INSTALL|SIZE|MD5|SHA\w+")
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|((?:\\ |[^\s"'])+)""")
_OPENED = re.compile(r"^\d+<(?!git>).*= \d+<(.*)>$", re.MULTILINE)


def check_inputs(plan: Plan, workspace: Workspace, read: Iterable[Path]) -> None:
    variant, root = workspace.variant, workspace.root
    if not variant.settings.inputs or not (tree := source_tree(root)):
        return
    allowed = input_files(plan, variant, tree)
    outside = {_key(root / path): path for path in tree.files if path not in allowed}
    paths = {spelling for path in set(read) for spelling in (path, path.resolve())}
    # A submodule is tracked as its folder.
    touched = paths.union(*(path.parents for path in paths))
    if missed := sorted({outside[key] for key in map(_key, touched) if key in outside}):
        raise Failure.of(
            "input-undeclared",
            f"{variant.id} read {listing(missed)}, which `inputs` leaves out",
            *places_of(variant.settings.inputs[-1]),
            help="add a glob that covers it; otherwise CI would reuse an old build after a change there",
        )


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


def file_tracer(workspace: Workspace) -> list[str]:
    """What to run a `command` under to learn what it opens. Empty if that cannot be done here."""
    tracer = ["strace", "-f", "--seccomp-bpf", "-qq", "-y", "-Y", "-z", "-e", "trace=/^open"]
    tracer += ["-o", str(workspace.work / _STRACE_FILE)]
    if not workspace.variant.settings.inputs or workspace.output(*tracer, "true") is None:
        return []
    return tracer


def read_by_command(workspace: Workspace) -> Iterator[Path]:
    """Git is left out: it opens every file that may have changed."""
    for path in _OPENED.findall((workspace.work / _STRACE_FILE).read_text("ascii", "replace")):
        yield Path(os.fsdecode(path.encode().decode("unicode_escape").encode("latin-1")))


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


def _key(path: Path) -> str:
    return os.path.normcase(os.path.normpath(path))
