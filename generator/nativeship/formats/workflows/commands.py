"""What a shell command does to the files in the workspace. Build and publishing tools are in `tools`."""

from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile

from nativeship.facts.wiring import listed
from nativeship.formats.holes import HOLE, is_literal
from nativeship.formats.paths import ANYTHING, covers, glob_of, is_file
from nativeship.formats.shell import Command
from nativeship.formats.workflows.invocation import Invocation, program_of
from nativeship.formats.workflows.model import Copy, Effect, Remove, Step
from nativeship.formats.workflows.tools import TOOLS, other_program


def effects_of_command(step: Step, command: Command) -> list[Effect]:
    name, arguments = program_of(command.words)
    if (
        name in listed("commands", "harmless")
        or arguments in (["--version"], ["-version"])
        or command.words[:2] == ("command", "-v")
    ):
        return []
    effects = list(_READERS.get(name, other_program)(Invocation(step, name, arguments, command)))
    for effect in effects:
        effect.certain &= command.certain
    return effects


def _remove(call: Invocation) -> Iterator[Effect]:
    return _removals(call, call.operands())


def _removals(call: Invocation, paths: list[str]) -> Iterator[Effect]:
    if call.command.certain and call.step.condition is True:
        yield from (Remove(call.step, call.path(path)) for path in paths)


def _copy(call: Invocation) -> Iterator[Effect]:
    # Options are compared in lower case, and neither `cp -T` nor `rsync -t` names a folder.
    flags = ("-T", "-t") if call.name == "rsync" else ("-T",)
    merges = "-T" in call.arguments
    call = call._replace(arguments=[word for word in call.arguments if word not in flags])
    operands = call.operands(*listed("valued-options", "copy"))
    if call.name in ("xcopy", "copy", "move"):
        operands = [word for word in operands if not (word.startswith("/") and len(word) == 2)]
    named_target = call.option("-t", "--target-directory", "-destination")
    *sources, target = [*operands, named_target] if named_target else operands or [""]
    if not sources or any(source.startswith(HOLE) for source in sources):
        yield call.opaque()
    for source in sources:
        only_contents = (
            (merges and not is_file(call.path(source)))
            or source.endswith("/.")
            or call.name in ("xcopy", "ditto")
            or (call.name == "rsync" and source.endswith("/"))
        )
        paths = call.path(source), call.path(target)
        is_into = sources[1:] or (target.endswith("/") and ("*" in source or is_file(paths[0])))
        needed = (paths[1] if is_into else paths[1][:-1]) if call.name in ("cp", "mv") else ()
        yield Copy(call.step, *paths, "contents" if only_contents else "as-cp", needed)
    if call.name in listed("commands", "move") and is_literal(target):
        # What is moved to a folder inside itself is still there.
        gone = (
            each for each in sources if is_literal(each) and not covers(call.path(each), call.path(target))
        )
        yield from _removals(call, list(gone))


def _find(call: Invocation) -> Iterator[Effect]:
    """The effects of the `-exec` command, run on a glob for each folder and name that `find` looks for."""
    starts = [index for index, word in enumerate(call.arguments) if word in ("-exec", "-execdir")]
    if not starts or "find" in call.arguments[starts[0] :]:
        return
    tests = call.arguments[: starts[0]]
    folders = list(takewhile(lambda word: word[:1] not in "-(!", tests)) or ["."]
    names = [word for before, word in pairwise(tests) if before == "-name"]
    if not names or {"!", "-not", "-prune", "-iname", "-path", "-regex"} & set(tests):
        names = ["*"]
    words = list(takewhile(lambda word: word not in (";", "+"), call.arguments[starts[0] + 1 :])) or [HOLE]
    kinds = [word for before, word in pairwise(tests) if before == "-type"]
    finds_every_file = names == ["*"] and (kinds == ["f"] or not (kinds or "-maxdepth" in tests))
    for found in (f"{folder}/{ANYTHING}/{name}" for folder in folders for name in names):
        filled = tuple(word.replace("{}", found) for word in words)
        for effect in effects_of_command(call.step, call.command._replace(words=filled, certain=False)):
            if finds_every_file and isinstance(effect, Copy):
                effect.takes_folders = False
            yield effect


def _tar(call: Invocation) -> Iterator[Effect]:
    mode = call.arguments[0] if call.arguments else ""
    operands = [word for word in call.operands("--directory", "--exclude") if word != mode]
    folder = call.arguments[call.arguments.index("-C") + 1 :][:1] if "-C" in call.arguments else []
    operands = [word for word in operands if word not in folder] or [HOLE]
    base = call.path(folder[0] if folder else call.option("--directory") or ".")
    if mode.startswith(("--", "-C")) or not {"x", "c", "t"} & set(mode):
        yield call.opaque()
    elif "x" in mode:
        yield Copy(call.step, call.path(operands[0]), base, "unpack")
    elif "c" in mode:
        for member in operands[1:] or ["."]:
            yield Copy(call.step, glob_of(member, base), call.path(operands[0]), "pack")


def _zip(call: Invocation) -> Iterator[Effect]:
    archive, *members = call.operands("-x") or [""]
    if not members or "-d" in call.arguments:
        yield call.opaque()
    for member in members:
        target = archive if "." in archive.rpartition("/")[2] else f"{archive}.zip"
        yield Copy(call.step, call.path(member), call.path(target), "pack")


def _unzip(call: Invocation) -> Iterator[Effect]:
    if "-l" not in call.arguments:
        target = call.path(call.option("-d") or ".")
        for archive in call.operands("-d")[:1]:
            yield Copy(call.step, call.path(archive), target, "unpack")


_READERS: dict[str, Callable[[Invocation], Iterator[Effect]]] = {
    **dict.fromkeys(listed("commands", "copy") | listed("commands", "move"), _copy),
    **dict.fromkeys(listed("commands", "remove"), _remove),
    **TOOLS,
    "find": _find,
    "tar": _tar,
    "unzip": _unzip,
    "zip": _zip,
}
