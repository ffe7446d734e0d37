"""Walk the steps of one matrix leg, into local composite actions, and note what each does to files."""

import re

from nativeship.check.wiring.actions import Use, checkout_folder, effects_of_action
from nativeship.check.wiring.commands import effects_of_command
from nativeship.check.wiring.github.evaluate import (
    Object,
    Partial,
    apply,
    decide,
    interpolate,
    reduce,
    resolved,
    text_of,
    value_of,
)
from nativeship.check.wiring.github.expressions import UNKNOWN, Expression, parse_condition
from nativeship.check.wiring.github.nodes import table_at, tables_in, text_at
from nativeship.check.wiring.holes import HOLE, bounded, hole
from nativeship.check.wiring.model import Effect, Leg, Maven, Opaque, Step
from nativeship.check.wiring.paths import WORKSPACE, Glob, glob_of
from nativeship.check.wiring.shell import Command, commands_of
from nativeship.check.wiring.sources import Sources
from nativeship.core.yamlfile import Node, Table, Text

_DEEPEST_ACTION = 10
_SHELLS = ("bash", "sh", "msys2", "pwsh", "powershell", "cmd")
_VARIABLES = {
    "GITHUB_WORKSPACE": WORKSPACE,
    "RUNNER_TEMP": "/temp",
    "HOME": "~",
    **{f"GITHUB_{name.upper()}": hole(f"github.{name}") for name in ("sha", "ref", "ref_name", "run_id")},
}


class Walk:
    def __init__(self, leg: Leg, scope: Partial, sources: Sources) -> None:
        self.leg, self.sources = leg, sources
        self.checkout: Glob = ()
        job, workflow = leg.job.table, leg.job.workflow.table
        self.defaults = {**table_at(workflow.get("defaults"), "run"), **table_at(job.get("defaults"), "run")}
        self.env: dict[str, Expression] = {}
        self.scope = Partial(scope, runner=_runner_context(leg.runner), steps=Partial())
        for table in (workflow, job):
            self.env.update(_values(table.get("env"), self.scope))

    def run(self) -> Partial:
        """The contexts as they stand after the last step."""
        self._walk(self.leg.job.table.get("steps"), self.scope, {}, True, ())
        return self._with_env(self.scope, {})

    def _with_env(self, scope: Partial, own: dict[str, Expression]) -> Partial:
        return Partial(scope, env=Partial({name.lower(): value for name, value in (self.env | own).items()}))

    def _walk(
        self,
        steps: Node,
        outer: Partial,
        env: dict[str, Expression],
        within: Expression,
        actions: tuple[str, ...],
    ) -> None:
        for table in tables_in(steps):
            self.sources.spend(table.place)
            own_env = env | _values(table.get("env"), self._with_env(outer, env)) if "env" in table else env
            scope = self._with_env(outer, own_env)
            condition = within
            if written := text_at(table, "if"):
                condition = apply("&&", (within, reduce(parse_condition(written), scope)))
            if (runs := decide(condition)) is False:
                continue
            script, uses = text_at(table, "run"), text_at(table, "uses")
            optional = value_of(table.get("continue-on-error"), scope) not in (None, False)
            step = Step(self.leg, (uses or script or table).place, runs or condition, optional)
            outputs = Partial()
            if uses:
                outputs = self._use(step, uses, table, scope, own_env, actions)
            elif script:
                outputs = self._script(step, script, table, scope, own_env, {} if actions else self.defaults)
            if (id := text_at(table, "id")) and runs and isinstance(steps_context := outer["steps"], Partial):
                steps_context[id.lower()] = Partial(outputs=outputs)

    def _use(
        self,
        step: Step,
        uses: Text,
        table: Table,
        scope: Partial,
        env: dict[str, Expression],
        actions: tuple[str, ...],
    ) -> Partial:
        given = {name.lower(): node for name, node in table_at(table, "with").items()}
        inputs = {name: text for name, node in given.items() if (text := resolved(node, scope)) is not None}
        action, _, version = uses.strip().partition("@")
        file = self._action_file(action) if action.startswith("./") else None
        definition = (
            self.sources.yaml(file)
            if file and file not in actions and len(actions) < _DEEPEST_ACTION
            else None
        )
        if file and definition and table_at(definition, "runs").get("using") == "composite":
            declared = table_at(definition, "inputs")
            defaults = {
                name.lower(): value_of(table_at(each).get("default"), scope)
                for name, each in declared.items()
            }
            context = Object({name: text_of(value) for name, value in defaults.items()} | inputs)
            inner = Partial(scope, inputs=context, steps=Partial())
            self._walk(
                table_at(definition, "runs").get("steps"), inner, env, step.condition, (*actions, file)
            )
            outputs = table_at(definition, "outputs").items()
            return Partial(
                {name.lower(): value_of(table_at(each).get("value"), inner) for name, each in outputs}
            )
        if len(version) == 40 and action.endswith("upload-artifact"):
            line = self.sources.lines(uses.place.file)[uses.place.line - 1 :][:1]
            version = "".join(line).partition("#")[2].strip() or version
        use = Use(step, action.lower(), version, inputs)
        if (folder := checkout_folder(use)) is not None:
            self.checkout = folder
        self.leg.effects += effects_of_action(use)
        self.leg.words += inputs.values()
        return Partial()

    def _action_file(self, action: str) -> str | None:
        folder = self._in_repository(glob_of(action))
        return self.sources.file((*folder, "action.yml")) or self.sources.file((*folder, "action.yaml"))

    def _in_repository(self, path: Glob) -> Glob:
        return path[len(self.checkout) :] if path[: len(self.checkout)] == self.checkout else path

    def _script(
        self,
        step: Step,
        script: Text,
        table: Table,
        scope: Partial,
        env: dict[str, Expression],
        defaults: dict[str, Node],
    ) -> Partial:
        settings = defaults | table
        default_shell = "pwsh" if "windows" in self.leg.runner.lower() else "bash"
        shell = (resolved(settings.get("shell"), scope) or default_shell).strip().split(" ")[0]
        text = interpolate(script, scope)
        variables = _VARIABLES | {name: text_of(value) for name, value in (self.env | env).items()}
        if "GITHUB_ENV" in text:
            self.env.update(dict.fromkeys(re.findall(r"\b(\w+)(?:=|<<)", text), UNKNOWN))
        if not shell.endswith(_SHELLS):
            self.leg.effects.append(Opaque(step, text))
            return Partial()
        folder = glob_of(resolved(settings.get("working-directory"), scope) or "")
        posix = shell not in ("pwsh", "powershell", "cmd")
        outputs = Partial()
        for command in commands_of(text, variables, folder, posix):
            self.sources.spend(step.place)
            self.leg.words += command.words
            self.leg.effects += self._effects(step, command, variables)
            self._note_export(step, command, outputs)
        return outputs

    def _effects(self, step: Step, command: Command, variables: dict[str, str]) -> list[Effect]:
        effects = effects_of_command(step, command, self.checkout)
        match effects:
            case [Maven() as maven]:
                maven.arguments += variables.get("MAVEN_ARGS", "").split()
            case [Opaque() as opaque]:
                return self._looked_into(opaque, command)
        return effects

    def _looked_into(self, opaque: Opaque, command: Command) -> list[Effect]:
        """The repository's scripts are not followed, but one that only checks and prints is harmless."""
        named = [word for word in command.words[:2] if word.endswith(".sh")]
        file = self.sources.file(self._in_repository(glob_of(named[0], command.folder))) if named else None
        if not file:
            return [opaque]
        script = "\n".join(self.sources.lines(file))
        inner = commands_of(script, {}, (HOLE,), posix=True)
        opaque.text += f"\n{script}"
        opaque.may_download = "gh run download" in script
        return [opaque] if any(effects_of_command(opaque.step, each, ()) for each in inner) else []

    def _note_export(self, step: Step, command: Command, outputs: Partial) -> None:
        name, equals, value = " ".join(command.words[1:]).partition("=")
        if command.words[0] == "echo" and equals:
            known = bounded(value) if command.certain and step.condition is True else UNKNOWN
            if "GITHUB_ENV" in command.output:
                self.env[name] = known
            elif "GITHUB_OUTPUT" in command.output:
                outputs[name.lower()] = known


def _values(node: Node, scope: Partial) -> dict[str, Expression]:
    """An `env`: its values are text, unless only a run can tell them."""
    return {
        name: text_of(value_of(value, scope)) if "${{" in str(value) else str(value or "")
        for name, value in table_at(node).items()
    }


def _runner_context(labels: str) -> Partial:
    context = Partial(temp="/temp")
    for word, system in (("ubuntu", "Linux"), ("linux", "Linux"), ("macos", "macOS"), ("windows", "Windows")):
        if word in labels.lower():
            context["os"] = system
    return context
