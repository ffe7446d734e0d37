"""Walk the steps of one matrix leg, also into local composite actions, and record what each does."""

import re
from typing import NamedTuple

from nativeship.core.findings import Place
from nativeship.core.yamlfile import Node, Table, Text
from nativeship.formats.holes import HOLE, bounded, hole
from nativeship.formats.paths import WORKSPACE, Glob, absolute, glob_of
from nativeship.formats.shell import Command, commands_of
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.actions import checkout_folder, effects_of_action, outputs_of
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
from nativeship.formats.workflows.local import IN_THIS_REPOSITORY, composite_action
from nativeship.formats.workflows.model import ActionUse, Leg, Opaque, Skipped, Step
from nativeship.formats.workflows.nodes import table_at, tables_in, text_at
from nativeship.formats.workflows.scripts import Scripts
from nativeship.formats.workflows.skimming import RETRY_ACTION, StepFilter

_MAX_ACTION_DEPTH = 10
_STEPS_FOR_AN_ACTION = 10
_SHA_LENGTH = 40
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
    """The settings that steps inherit from their job, or from the step that uses their composite action."""

    scope: Partial
    outputs: Partial
    env: dict[str, str]
    condition: Expression
    defaults: dict[str, Node]
    actions: tuple[str, ...] = ()
    parent: Table | None = None
    selection: StepFilter | None = None


class Walk:
    """A pass over one leg, which fills in its steps, commands, actions and effects."""

    def __init__(self, leg: Leg, sources: Sources, skim: bool) -> None:
        self.leg, self.sources = leg, sources
        self.scripts = Scripts(leg, sources, skim)
        # Replaced and never changed in place, so that a change is quick to see.
        self.env: dict[str, str] = {}

    def run(self, selection: StepFilter | None) -> Partial:
        """Walk the steps, and return the contexts after the last one."""
        scope = self.leg.scope
        for table in (self.leg.job.workflow.table, self.leg.job.table):
            self.env = self.env | _variables(table.get("env"), scope)
        frame = _Frame(scope, Partial(), {}, True, self.leg.job.defaults, selection=selection)
        self._walk(self.leg.job.steps, frame)
        return self._contexts(frame)

    def _contexts(self, frame: _Frame) -> Partial:
        env = Partial({name.lower(): value for name, value in (self.env | frame.env).items()})
        return Partial(frame.scope, env=env, steps=frame.outputs)

    def _walk(self, tables: list[Table], frame: _Frame) -> None:
        known_env, selection = None, frame.selection
        self.sources.spend(self.leg.job.place, len(tables))
        for table in tables:
            if selection and table not in selection:
                self._skip(table, frame)
                continue
            if known_env is not self.env:
                frame, known_env = frame._replace(scope=self._contexts(frame)), self.env
            self._step(table, self._with_env(frame, table["env"]) if "env" in table else frame)
            if selection and self.leg.steps and self.leg.steps[-1].table is table:
                selection.note_read(table)

    def _skip(self, table: Table, frame: _Frame) -> None:
        """One opaque step stands for consecutive steps that are not read."""
        if not self.leg.effects or not isinstance(self.leg.effects[-1], Skipped):
            self.leg.effects.append(Skipped(Step(self.leg, table.place, table, frame.scope), ""))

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
        optional = "continue-on-error" in table and bool(value_of(table["continue-on-error"], frame.scope))
        action = text_at(table, "uses")
        text = action or text_at(table, "run")
        env = self.env | frame.env if frame.env else self.env
        step = Step(
            self.leg, (text or table).place, table, frame.scope, condition, optional, env, frame.parent
        )
        self.leg.steps.append(step)
        outputs = self._use(step, action, table, frame) if action else self._script(step, text or "", frame)
        if "id" in table and condition is True and (id := text_at(table, "id")):
            frame.outputs[id.lower()] = Partial(outputs=Partial(outputs))

    def _use(self, step: Step, uses: Text, table: Table, frame: _Frame) -> Outputs:
        action, _, ref = uses.strip().partition("@")
        inputs = {name.lower(): node for name, node in table_at(table, "with").items()}
        if action.lower().startswith(RETRY_ACTION) and isinstance(wrapped := inputs.get("action"), Text):
            action, _, ref = wrapped.strip().partition("@")
            inputs = _wrapped_inputs(inputs.get("with"))
        if action.startswith(IN_THIS_REPOSITORY):
            inherited = frame._replace(condition=step.condition, parent=frame.parent or table)
            if (outputs := self._composite(action, inputs, inherited)) is not None:
                return outputs
        use = ActionUse(step, action.lower(), self._version(ref, uses.place), inputs)
        # A second checkout, such as one of the pages' branch, leaves the one at the top in place.
        if (folder := checkout_folder(use)) is not None and () not in map(checkout_folder, self.leg.actions):
            self.leg.checkout = folder
        self.leg.actions.append(use)
        effects = effects_of_action(use)
        self.leg.effects += effects
        return outputs_of(effects)

    def _version(self, ref: str, place: Place) -> str:
        """A pinned commit's version is in the comment beside it."""
        if len(ref) != _SHA_LENGTH:
            return ref
        line = "".join(self.sources.lines(place.file)[place.line - 1 : place.line])
        return line.partition("#")[2].strip() or ref

    def _composite(self, action: str, inputs: dict[str, Node], frame: _Frame) -> Outputs | None:
        """Walk a composite action and return its outputs. None if it is not one that can be followed."""
        found = composite_action(action, self.leg.checkout, self.sources)
        if not found or found[0] in frame.actions or len(frame.actions) >= _MAX_ACTION_DEPTH:
            return None
        file, definition = found
        self.sources.spend(self.leg.job.place, _STEPS_FOR_AN_ACTION)
        defaults = declared_values(table_at(definition, "inputs"), "default", frame.scope)
        context = Object({name: text_of(value) for name, value in defaults.items()})
        context.update((name, resolved(node, frame.scope) or "") for name, node in inputs.items())
        path, github = absolute(self.leg.checkout + glob_of(file)[:-1]), frame.scope["github"]
        assert isinstance(github, Partial)
        inner = frame._replace(
            scope=Partial(frame.scope, inputs=context, github=Partial(github, action_path=path)),
            outputs=Partial(),
            env=frame.env | {"GITHUB_ACTION_PATH": path},
            defaults={},
            actions=(*frame.actions, file),
            # The filter knows only the actions that it found without the checkout's path.
            selection=None if self.leg.checkout else frame.selection,
        )
        self._walk(tables_in(table_at(definition, "runs").get("steps")), inner)
        return declared_values(table_at(definition, "outputs"), "value", self._contexts(inner))

    def _script(self, step: Step, script: str, frame: _Frame) -> Outputs:
        settings = frame.defaults | step.table if frame.defaults else step.table
        step.shell = (
            (resolved(settings.get("shell"), frame.scope) or self.leg.default_shell).strip().split(" ")[0]
        )
        step.folder = glob_of(resolved(settings.get("working-directory"), frame.scope) or "")
        text = interpolate(script, frame.scope)
        if "GITHUB_ENV" in text:
            # It may set these in ways that are not followed. A plain `echo` makes them known again.
            self.env = self.env | dict.fromkeys(re.findall(r"\b(\w+)(?:=|<<)", text), HOLE)
        if not step.shell.endswith(_POSIX_SHELLS + _WINDOWS_SHELLS):
            self.leg.effects.append(Opaque(step, text))
            return {}
        first, is_posix = len(self.leg.commands), step.shell not in _WINDOWS_SHELLS
        self.scripts.follow(
            step, commands_of(text, _VARIABLES | step.env, step.folder, is_posix, read=self._committed)
        )
        outputs: Outputs = {}
        for _, command in self.leg.commands[first:]:
            if command.output:
                self._note_export(step, command, outputs)
        return outputs

    def _committed(self, path: Glob) -> str:
        """A file's text, unless an earlier step may have changed it."""
        file = self.sources.file(self.leg.in_repository(path))
        return self.sources.text(file) if file and not self.leg.all(Opaque) else ""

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


def _wrapped_inputs(text: Node | None) -> dict[str, Node]:
    """The `name: value` lines that a retrying action passes on. Indented lines continue a value."""
    if not isinstance(text, Text):
        return {}
    pairs = re.findall(r"(?m)^([\w-]+) *: *(?:\| *$)?(.*(?:\n .*)*)", text)
    return {name.lower(): Text.at(value.strip().strip("'\""), text.place) for name, value in pairs}
