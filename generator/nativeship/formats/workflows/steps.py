"""Walk the steps of one matrix leg, into local composite actions, and note what each does to files."""

import re
from typing import NamedTuple

from nativeship.core.findings import Place
from nativeship.core.yamlfile import Node, Table, Text
from nativeship.formats.holes import HOLE, bounded, hole
from nativeship.formats.paths import WORKSPACE, Glob, glob_of, relative_to
from nativeship.formats.shell import Command, commands_of
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.actions import checkout_folder, effects_of_action
from nativeship.formats.workflows.commands import effects_of_command
from nativeship.formats.workflows.evaluate import (
    Object,
    Partial,
    apply,
    decide,
    declared_values,
    interpolate,
    reduce,
    resolved,
    text_of,
    value_of,
)
from nativeship.formats.workflows.expressions import Expression, parse_condition
from nativeship.formats.workflows.model import Effect, Leg, Maven, Opaque, Step, Use
from nativeship.formats.workflows.nodes import table_at, tables_in, text_at

_DEEPEST_ACTION = 10
_SHA_LENGTH = 40
_SCRIPTS = (".sh", ".py", ".ps1", ".bat", ".cmd")
_POSIX_SHELLS = ("bash", "sh", "msys2")
_WINDOWS_SHELLS = ("pwsh", "powershell", "cmd")
_VARIABLES = {
    "GITHUB_WORKSPACE": WORKSPACE,
    "RUNNER_TEMP": "/temp",
    "HOME": "~",
    **{f"GITHUB_{name.upper()}": hole(f"github.{name}") for name in ("sha", "ref", "ref_name", "run_id")},
}


Outputs = dict[str, Expression]


class _Frame(NamedTuple):
    """What steps inherit: from their job, or from the step that uses their composite action."""

    scope: Partial
    outputs: Partial
    env: dict[str, str]
    condition: Expression
    defaults: dict[str, Node]
    actions: tuple[str, ...]


class Walk:
    def __init__(self, leg: Leg, sources: Sources) -> None:
        self.leg, self.sources = leg, sources
        self.checkout: Glob = ()
        # Replaced and never changed in place, so that a change is quick to see.
        self.env: dict[str, str] = {}

    def run(self, outer: Partial) -> Partial:
        """The contexts as they stand after the last step."""
        scope = Partial(outer, runner=_runner_context(self.leg.runner))
        defaults: dict[str, Node] = {}
        for table in (self.leg.job.workflow.table, self.leg.job.table):
            self.env = self.env | _variables(table.get("env"), scope)
            defaults |= table_at(table.get("defaults"), "run")
        frame = _Frame(scope, Partial(), {}, True, defaults, ())
        self._walk(self.leg.job.table.get("steps"), frame)
        return self._contexts(frame)

    def _contexts(self, frame: _Frame) -> Partial:
        env = Partial({name.lower(): value for name, value in (self.env | frame.env).items()})
        return Partial(frame.scope, env=env, steps=frame.outputs)

    def _walk(self, steps: Node, frame: _Frame) -> None:
        tables, known_env = tables_in(steps), None
        self.sources.spend(self.leg.job.place, len(tables))
        for table in tables:
            if known_env is not self.env:
                frame, known_env = frame._replace(scope=self._contexts(frame)), self.env
            self._step(table, self._with_env(frame, table["env"]) if "env" in table else frame)

    def _with_env(self, frame: _Frame, env: Node) -> _Frame:
        frame = frame._replace(env=frame.env | _variables(env, frame.scope))
        return frame._replace(scope=self._contexts(frame))

    def _step(self, table: Table, frame: _Frame) -> None:
        condition = frame.condition
        if "if" in table and (written := text_at(table, "if")):
            condition = apply("&&", (condition, reduce(parse_condition(written), frame.scope)))
            if (runs := decide(condition)) is False:
                return
            condition = runs or condition
        optional = "continue-on-error" in table and value_of(table["continue-on-error"], frame.scope)
        action = text_at(table, "uses")
        text = action or text_at(table, "run")
        step = Step(self.leg, (text or table).place, condition, bool(optional))
        outputs = (
            self._use(step, action, table, frame) if action else self._script(step, text or "", table, frame)
        )
        if "id" in table and condition is True and (id := text_at(table, "id")):
            frame.outputs[id.lower()] = Partial(outputs=Partial(outputs))

    def _use(self, step: Step, uses: Text, table: Table, frame: _Frame) -> Outputs:
        action, _, ref = uses.strip().partition("@")
        inputs = {name.lower(): node for name, node in table_at(table, "with").items()}
        if action.startswith("./"):
            outputs = self._composite(action, inputs, frame._replace(condition=step.condition))
            if outputs is not None:
                return outputs
        use = Use(step, action.lower(), self._version(ref, uses.place), inputs, frame.scope)
        if (folder := checkout_folder(use)) is not None:
            self.checkout = folder
        self.leg.actions.append(use)
        self.leg.effects += effects_of_action(use)
        return {}

    def _version(self, ref: str, place: Place) -> str:
        """A pinned commit's version is in the comment beside it."""
        if len(ref) != _SHA_LENGTH:
            return ref
        return (
            "".join(self.sources.lines(place.file)[place.line - 1 : place.line]).partition("#")[2].strip()
            or ref
        )

    def _composite(self, action: str, inputs: dict[str, Node], frame: _Frame) -> Outputs | None:
        """Its outputs, or None if it is not a composite action that can be followed."""
        folder = relative_to(self.checkout, glob_of(action))
        file = self.sources.file((*folder, "action.yml")) or self.sources.file((*folder, "action.yaml"))
        if not file or file in frame.actions or len(frame.actions) >= _DEEPEST_ACTION:
            return None
        definition = self.sources.yaml(file)
        if table_at(definition, "runs").get("using") != "composite":
            return None
        defaults = declared_values(table_at(definition, "inputs"), "default", frame.scope)
        context = Object({name: text_of(value) for name, value in defaults.items()})
        context.update((name, resolved(node, frame.scope) or "") for name, node in inputs.items())
        scope = Partial(frame.scope, inputs=context)
        inner = _Frame(scope, Partial(), frame.env, frame.condition, {}, (*frame.actions, file))
        self._walk(table_at(definition, "runs").get("steps"), inner)
        return declared_values(table_at(definition, "outputs"), "value", self._contexts(inner))

    def _script(self, step: Step, script: str, table: Table, frame: _Frame) -> Outputs:
        settings = frame.defaults | table
        outputs: Outputs = {}
        default_shell = "pwsh" if "windows" in self.leg.runner.lower() else "bash"
        shell = (resolved(settings.get("shell"), frame.scope) or default_shell).strip().split(" ")[0]
        text, variables = interpolate(script, frame.scope), _VARIABLES | self.env | frame.env
        if "GITHUB_ENV" in text:
            # It may set these in ways that are not followed. A plain `echo` makes them known again.
            self.env = self.env | dict.fromkeys(re.findall(r"\b(\w+)(?:=|<<)", text), HOLE)
        if not shell.endswith(_POSIX_SHELLS + _WINDOWS_SHELLS):
            self.leg.effects.append(Opaque(step, text))
            return outputs
        folder = glob_of(resolved(settings.get("working-directory"), frame.scope) or "")
        commands = commands_of(text, variables, folder, posix=shell not in _WINDOWS_SHELLS)
        self.sources.spend(step.place, len(commands))
        for command in commands:
            self.leg.commands.append((step, command))
            self.leg.effects += self._effects(step, command, variables)
            if command.output:
                self._note_export(step, command, outputs)
        return outputs

    def _effects(self, step: Step, command: Command, variables: dict[str, str]) -> list[Effect]:
        effects = effects_of_command(step, command, self.checkout)
        match effects:
            case [Maven() as maven]:
                maven.arguments = [*maven.arguments, *variables.get("MAVEN_ARGS", "").split()]
            case [Opaque() as opaque]:
                return self._looked_into(opaque, command)
        return effects

    def _looked_into(self, opaque: Opaque, command: Command) -> list[Effect]:
        """The repository's scripts are not followed, but one that only checks and prints is harmless."""
        named = next((word for word in command.words[:2] if word.endswith(_SCRIPTS)), None)
        file = named and self.sources.file(relative_to(self.checkout, glob_of(named, command.folder)))
        if not file:
            return [opaque]
        opaque.script = "\n".join(self.sources.lines(file))
        opaque.may_download = "gh run download" in opaque.script
        if not file.endswith(".sh"):
            return [opaque]
        inner = commands_of(opaque.script, {}, (HOLE,), posix=True)
        return [opaque] if any(effects_of_command(opaque.step, each, ()) for each in inner) else []

    def _note_export(self, step: Step, command: Command, outputs: Outputs) -> None:
        name, equals, value = " ".join(command.words[1:]).partition("=")
        if command.words[0] == "echo" and equals:
            known = bounded(value) if command.certain and step.condition is True else HOLE
            if "GITHUB_ENV" in command.output:
                self.env = self.env | {name: known}
            elif "GITHUB_OUTPUT" in command.output:
                outputs[name.lower()] = known


def _variables(node: Node, scope: Partial) -> dict[str, str]:
    return {name: str(resolved(value, scope) or "") for name, value in table_at(node).items()}


def _runner_context(labels: str) -> Partial:
    context = Partial(temp="/temp")
    for word, system in (("ubuntu", "Linux"), ("linux", "Linux"), ("macos", "macOS"), ("windows", "Windows")):
        if word in labels.lower():
            context["os"] = system
    return context
