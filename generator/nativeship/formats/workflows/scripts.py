"""Follow a step's shell commands, also into the repository's own shell scripts."""

from nativeship.formats.paths import absolute, glob_of
from nativeship.formats.shell import Command, commands_of
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.commands import effects_of_command
from nativeship.formats.workflows.invocation import unwrapped
from nativeship.formats.workflows.model import SCRIPT_SUFFIXES, ArtifactDownload, Leg, Opaque, Step
from nativeship.formats.workflows.skimming import is_worth_following

_MAX_DEPTH = 4
_MAX_COMMANDS = 400
"""A script with more commands, or in a job that has had more, stays opaque."""


class Scripts:
    """A reader of one leg's scripts, which adds their commands and effects to the leg.

    With `skim`, a script is only followed after a download, or if it may run Maven or publish.
    """

    def __init__(self, leg: Leg, sources: Sources, skim: bool) -> None:
        self.leg, self.sources, self.skim = leg, sources, skim

    def follow(self, step: Step, commands: list[Command], depth: int = 0) -> None:
        self.sources.spend(step.place, len(commands))
        for command in commands:
            self.leg.commands.append((step, command))
            effects = effects_of_command(step, command)
            if len(effects) == 1 and type(effects[0]) is Opaque:
                self._look_into(effects[0], command, depth)
            else:
                self.leg.effects += effects

    def _look_into(self, opaque: Opaque, command: Command, depth: int) -> None:
        words = unwrapped(command.words) or command.words
        is_inline = command.words[: -len(words)][-1:] == ("-c",)
        file = command.script if is_inline else self._script_file(command, words)
        script = words[0] if is_inline else self.sources.text(file) if file else ""
        is_shell = is_inline or _is_shell_script(file, script)
        if is_shell and depth < _MAX_DEPTH and self._is_worth_it(script):
            arguments = None if is_inline else [absolute(self.leg.checkout + glob_of(file)), *words[1:]]
            inner = commands_of(
                script, command.env, command.folder, is_inline or ".ps1" not in file, arguments
            )
            if len(inner) <= _MAX_COMMANDS:
                inner = [
                    each._replace(script=file, certain=each.certain and command.certain) for each in inner
                ]
                self.follow(opaque.step, inner, depth + 1)
                return
        if file and not is_inline:
            opaque.file, opaque.script = file, script
            opaque.may_download |= "gh run download" in script or "/artifacts" in script
        self.leg.effects.append(opaque)

    def _script_file(self, command: Command, words: tuple[str, ...]) -> str:
        """The repository's file that is the program, or that an interpreter is given."""
        is_a_path = "/" in words[0] or "\\" in words[0] or words != command.words
        for word in [*words[:is_a_path], *(each for each in words[:4] if each.endswith(SCRIPT_SUFFIXES))]:
            if file := self.sources.file(self.leg.in_repository(glob_of(word, command.folder))):
                return file if word is words[0] or not file.endswith((".sh", ".ps1")) else ""
        return ""

    def _is_worth_it(self, script: str) -> bool:
        if len(self.leg.commands) > _MAX_COMMANDS:
            return False
        return (
            not self.skim or is_worth_following(script, self.sources) or bool(self.leg.all(ArtifactDownload))
        )


def _is_shell_script(file: str, text: str) -> bool:
    first_line = text[:100].partition("\n")[0]
    return file.endswith((".sh", ".bash", ".ps1")) or (
        first_line.startswith("#!") and first_line.endswith("sh")
    )
