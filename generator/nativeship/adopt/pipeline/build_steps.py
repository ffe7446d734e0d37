"""The settings that stand for the rest of a build job: its environment, its other steps and its tests."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from shlex import quote
from typing import Any

from nativeship.adopt.draft import Block, Entry, uncommented
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.commands import publishes, runs_whole_step, stages_files
from nativeship.adopt.pipeline.steps import Copier, lost_references, mentions, only_prints
from nativeship.adopt.pipeline.tools.cargo import is_build
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun, as_setting, known_values
from nativeship.adopt.pipeline.tools.wheels import sdist_steps
from nativeship.adopt.pipeline.tools.wheels.interpreters import testing_pythons
from nativeship.adopt.pipeline.tools.wheels.kept_steps import upload_folder
from nativeship.adopt.pipeline.tools.wheels.losses import note_losses
from nativeship.adopt.pipeline.tools.wheels.tooling import is_tooling, unpacks_sdist
from nativeship.core.yamlfile import Text, texts_in
from nativeship.facts.load import load
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import WORKSPACE, glob_of, is_file, is_known, shown
from nativeship.formats.python.project import PythonProject
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Step
from nativeship.formats.workflows.nodes import table_at, text_at

_SOURCING = ("source", ".", "call")


class BuildSteps:
    """The steps around one run of a tool. With `in_container`, the whole job ran in a container."""

    def __init__(self, job: JobRow, run: ToolRun, in_container: bool) -> None:
        self.job, self.run, self.in_container = job, run, in_container
        self.is_driven = "command" not in run.settings or (run.makes_wheels and not run.keeps_step)

    def settings(self) -> Entry:
        # The steps of the composite action that builds are taken one by one. Other actions stay whole.
        outer = self.run.step.parent
        steps = [
            each for each in self.job.leg.steps if each.table is not outer and (each.parent or outer) is outer
        ]
        if self.run.keeps_step and self.in_container and "run" in self.run.step.table:
            steps = [each for each in steps if "run" not in each.table or each is self.run.step]
            actions = filter(self._is_kept, steps[: steps.index(self.run.step)])
            return {"env": self._environment(), "setup": list(map(self._copy, actions))}
        at = steps.index(self.run.step)
        later = [step for step in steps[at + 1 :] if not self._finishes(step) and self._is_kept(step)]
        for_tests = testing_pythons(self.job, self.run, later)
        earlier = [s for s in steps[:at] if s in for_tests or (not self._builds(s) and self._is_kept(s))]
        for step in later if self.is_driven and not self.run.makes_wheels else ():
            self.job.note(step, "this step is now under `after`: the build is in `{build}` and `{out}`")
        if self.run.makes_wheels:
            rest = self.job.calls_in(self.run.step)[len(self._calls_before_the_tool()) :]
            note_losses(self.job, self.run, [each for each in rest if not self._is_tooling(each)], earlier)
        if self.run.keeps_step:
            # The job's tests are for its usual Pythons, and not for those that got a variant of their own.
            after = [] if "id" in self.run.settings else later
            return {
                "setup": list(map(self._copy, [*earlier, self.run.step])),
                "after": list(map(self._copy, after)),
            }
        return {
            "env": self._environment(),
            "prepare": self._sourced_script(),
            "test": self._test(),
            "setup": [*map(self._copy, earlier), *self._lines_before_the_tool()],
            "after": [*(self._files_in_place(steps[at + 1 :]) if later else ()), *map(self._copy, later)],
        }

    def _is_tooling(self, call: ProgramRun) -> bool:
        """Whether it installs or runs a tool as nativeship now does."""
        if not self.run.makes_wheels:
            return call.words[:2] == ("rustup", "target")
        source = self.run.settings.get("source", ".")
        return is_tooling(call, PythonProject(self.job.survey.repository.root, source))

    def _files_in_place(self, steps: Sequence[Step]) -> Iterator[Entry]:
        """A step that puts the wheels or libraries where the job's later steps look for them."""
        calls = (call for step in filter(self._finishes, steps) for call in self.job.calls_in(step))
        targets = (glob_of(call.words[-1], call.folder) for call in calls if call.runs("cp", "mv"))
        for path in [each for each in targets if "resources" in each and is_known(each)][:1]:
            folder = quote(shown(path[:-1] if is_file(path) else path))
            yield Block(run=f"mkdir -p {folder} && cp -R {{out}}/. {folder}", shell="bash")
        if self.run.makes_wheels and (uploaded := upload_folder(self.job)):
            folder = quote(shown(uploaded))
            yield Block(run=f"mkdir -p {folder} && cp {{out}}/*.whl {folder}", shell="bash")

    def _copier(self, step: Step) -> Copier:
        return Copier(self.job, step.scope, fills_matrix=True).fill_variables()

    def _builds(self, step: Step) -> bool:
        """Whether it runs the tool that nativeship now runs, or makes the sdist."""
        return step in self.run.sibling_steps or step in sdist_steps(self.job)

    def _finishes(self, step: Step) -> bool:
        """Whether it goes on with the build, runs CTest, or puts files in place for the upload."""
        calls = self.job.calls_in(step)
        finishers = load("importing")["finishers"] if self.is_driven else ["ctest"]
        rest = [call for call in calls if call.program not in finishers]
        is_routine = len(rest) < len(calls) and all(call.is_passive or call.moves_files for call in rest)
        if calls and all(call.runs("mkdir") for call in calls):
            following = self.job.leg.steps[self.job.leg.steps.index(step) + 1 :][:1]
            return any(stages_files(self.job.calls_in(each)) for each in following)
        return is_routine or stages_files(calls) or self._builds(step)

    def _is_kept(self, step: Step) -> bool:
        if self._is_read_later(step) and not publishes(step):
            return True
        if self._is_replaced(step) or publishes(step) or only_prints(self.job.calls_in(step)):
            return False
        if self.in_container and "run" in step.table:
            self.job.note(step, "this step ran in the job's container: if still needed, move it to `prepare`")
            return False
        return True

    def _is_read_later(self, step: Step) -> bool:
        """Whether it is an action whose outputs a step that is kept reads."""
        if not ("uses" in step.table and (id := text_at(step.table, "id"))):
            return False
        later = self.job.leg.steps[self.job.leg.steps.index(step) + 1 :]
        readers = (each for each in later if f"steps.{id}." in " ".join(texts_in(each.table)))
        return any(
            self.run.keeps_step if each is self.run.step else not self._builds(each) and self._is_kept(each)
            for each in readers
        )

    def _is_replaced(self, step: Step) -> bool:
        """Whether the generated job has a step of its own for this, as for the checkout or a cache."""
        known = load("importing")
        action = (text_at(step.table, "uses") or "").partition("@")[0].lower()
        builds_wheels = self.run.makes_wheels and self.is_driven
        globs = [*known["replaced-actions"], *(known["replaced-for-wheels"] if builds_wheels else ())]
        globs += known["replaced-unless-scripted"] if self.is_driven else ()
        if any(fnmatchcase(action, glob) for glob in globs):
            return "repository" not in table_at(step.table.get("with"))
        effects = (each for each in self.job.leg.effects if each.step is step)
        moves_artifacts = any(isinstance(each, ArtifactUpload | ArtifactDownload) for each in effects)
        is_for_a_cache = "ccache" in str(step.table.get("name")).lower()
        unpacks = self.run.makes_wheels and unpacks_sdist(self.job, step)
        active = [call for call in self.job.calls_in(step) if not call.is_passive]
        installs_tools = self.is_driven and bool(active) and all(map(self._is_tooling, active))
        return moves_artifacts or is_for_a_cache or unpacks or installs_tools

    def _copy(self, step: Step) -> Any:
        copier, job = self._copier(step), self.job.leg.job
        copy: Block = copier.copy(step.table)
        if step.condition is True:
            copy.pop("if", None)
        if (
            self.is_driven
            and self.run.call
            and is_build(self.run.call)
            and "toolchain" in str(copy.get("uses"))
        ):
            # nativeship adds each variant's target, so one step serves them all.
            copy["with"] = Block(
                {k: v for k, v in copy.get("with", {}).items() if not k.startswith("target")}
            )
            copy = Block({key: value for key, value in copy.items() if value != {}})
        for table in (job.table, job.workflow.table) if "run" in copy else ():
            defaults = copier.copy(table_at(table.get("defaults"), "run"))
            copy |= {key: value for key, value in defaults.items() if key not in copy}
        text = copier.with_scripts(copy)
        named = {name: value for name, value in copier.variables.items() if mentions(text, name)}
        if variables := copier.variables_for(copy) if step is self.run.step else named:
            copy["env"] = variables | uncommented(copy.get("env") or {})
        if step is self.run.step:
            copy = Block(self.run.edit_step(copy))
        if self.run.makes_wheels and (arch := self.run.axes.get("arch")) and copy.get("with"):
            # So that architectures can share the step.
            copy["with"] = Block(
                {k: "{arch}" if v == arch else v for k, v in uncommented(copy["with"]).items()}
            )
        if lost := lost_references(copy, has_matrix=False):
            self.job.note(step, f"this step uses {lost}, which the generated workflow does not have")
        return copier.commented(copy, step.table)

    def _calls_before_the_tool(self) -> list[ProgramRun]:
        call = self.run.call
        if not call or runs_whole_step(self.run.settings):
            return []
        calls = self.job.calls_in(self.run.step)
        return calls[: next((at for at, each in enumerate(calls) if each.typed is call.typed), 0)]

    def _sourced_script(self) -> str:
        sourced = [
            call
            for call in self._calls_before_the_tool()
            if call.runs(*_SOURCING)
            and call.words[1:]
            and not re.search("(?i)vcvars|/activate$", call.words[1])
        ]
        for call in (each for each in sourced if each is not sourced[0] or each.words[2:]):
            self.job.note(call.step, f"`prepare` takes one script and no arguments: `{' '.join(call.words)}`")
        return as_setting(sourced[0].words[1]) if sourced else ""

    def _lines_before_the_tool(self) -> Iterator[Entry]:
        """What the tool's own step does first, as steps of their own."""
        step, skipped = self.run.step, (*_SOURCING, *load("importing")["finishers"])
        calls = (each for each in self._calls_before_the_tool() if not self._is_tooling(each))
        commands = {
            id(each.typed): each.typed
            for each in calls
            if not each.is_passive and each.program not in skipped
        }
        script = self._copier(step).copy(step.table.get("run")) or ""
        lines = [line.strip() for line in script.replace("\\\n", " ").splitlines()]
        for command in commands.values():
            line = next((each for each in lines if each.startswith(command.words[0])), "")
            if not line or not command.certain or self.in_container:
                self.job.note(step, f"`{command.words[0]}`, which this step also runs, is not carried over")
                continue
            lines.remove(line)
            folder = {"working-directory": shown(command.folder)} if command.folder else {}
            yield Block(run=line, shell=step.shell, **folder)

    def _environment(self) -> dict[str, str]:
        step, call, copier = self.run.step, self.run.call, self._copier(self.run.step)
        values = copier.variables_for(step.table) | {
            name: copier.filled(value)
            for name, value in table_at(step.table.get("env")).items()
            if isinstance(value, Text)
        }
        if call and self.is_driven:
            # What a script exports only on some condition, as for a compiler cache, goes with the script.
            env = {
                **call.typed.env,
                **{name: value for name, value in call.env.items() if not has_hole(value)},
            }
            unchanged = (name for name, value in env.items() if value in (step.env.get(name), f"${{{name}}}"))
            values |= {name: env[name] for name in env.keys() - {*unchanged, "GITHUB_WORKSPACE"}}
        kept = {}
        for name, value in sorted(values.items()):
            text = re.sub(r"^s?ccache ", "", str(value or "")).replace("${{ github.workspace }}", WORKSPACE)
            if not text or any(fnmatchcase(name, glob) for glob in load("importing")["replaced-variables"]):
                continue
            if "${{" not in text:
                kept[name] = text
            elif not publishes(step):
                self.job.note_file(step.place.file, f"builds no longer get `{name}`, which is an expression")
        return known_values(kept, self.job, step)

    def _test(self) -> list[str]:
        call = next((each for each in self.job.calls if each.program == "ctest"), None)
        if not call or self.run.makes_wheels:
            return []
        folder = call.option("--test-dir")
        options = [word for word in call.words[1:] if word != folder and not word.startswith("--test-dir")]
        known = [
            word
            for word, following in zip(options, [*options[1:], ""], strict=False)
            if not has_hole(word + following)
        ]
        return [
            "ctest",
            "--test-dir",
            "{build}" if self.is_driven else folder or shown(call.folder),
            *map(as_setting, known),
        ]
