"""Follow a step's shell commands, also into the repository's own shell scripts."""

from collections.abc import Iterator

from nativeship.formats.paths import absolute, glob_of, relative_to
from nativeship.formats.shell import Command, commands_of
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.commands import effects_of_command
from nativeship.formats.workflows.invocation import unwrapped
from nativeship.formats.workflows.model import SCRIPT_SUFFIXES, Opaque, Step

_MAX_SCRIPT_DEPTH = 4


def follow(step: Step, commands: list[Command], sources: Sources, stack: tuple[str, ...] = ()) -> None:
    """Add the commands and their effects to the step's leg."""
    sources.spend(step.place, len(commands))
    for command in commands:
        step.leg.commands.append((step, command))
        effects = effects_of_command(step, command)
        if len(effects) == 1 and type(effects[0]) is Opaque:
            _look_into(effects[0], command, sources, stack)
        else:
            step.leg.effects += effects


def _look_into(opaque: Opaque, command: Command, sources: Sources, stack: tuple[str, ...]) -> None:
    step = opaque.step
    file, inner = _inner_script(step, command, sources)
    if inner is not None and file not in stack and len(stack) < _MAX_SCRIPT_DEPTH:
        inner = [each._replace(script=file, certain=each.certain and command.certain) for each in inner]
        follow(step, inner, sources, (*stack, file))
        return
    named = (word for word in command.words[:4] if word.endswith(SCRIPT_SUFFIXES))
    if other := next(_files(step, command, sources, named), None):
        opaque.file, opaque.script = other, "\n".join(sources.lines(other))
        opaque.may_download |= "gh run download" in opaque.script or "/artifacts" in opaque.script
    step.leg.effects.append(opaque)


def _inner_script(step: Step, command: Command, sources: Sources) -> tuple[str, list[Command] | None]:
    """The shell script that a command runs, and its commands."""
    program, *arguments = unwrapped(command.words) or ("",)
    before = command.words[: -len(arguments) - 1]
    if before[-1:] == ("-c",):
        return command.script, commands_of(program, command.env, command.folder)
    file = next(
        _files(
            step, command, sources, iter([program] if before or "/" in program or "\\" in program else [])
        ),
        "",
    )
    lines = sources.lines(file) if file else [""]
    is_posix = file.endswith((".sh", ".bash")) or (lines[0].startswith("#!") and lines[0].endswith("sh"))
    if not is_posix and not file.endswith(".ps1"):
        return file, None
    path = absolute(glob_of(program, command.folder))
    return file, commands_of("\n".join(lines), command.env, command.folder, is_posix, [path, *arguments])


def _files(step: Step, command: Command, sources: Sources, words: Iterator[str]) -> Iterator[str]:
    paths = (relative_to(step.leg.checkout, glob_of(word, command.folder)) for word in words)
    return filter(None, map(sources.file, paths))
