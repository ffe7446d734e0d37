"""What the readers of build tools take and give."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from nativeship.adopt.draft import Block, Entry, Note, literal
from nativeship.adopt.pipeline.calls import ProgramRun, calls_of
from nativeship.adopt.starter import Survey
from nativeship.core.findings import Place
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import WORKSPACE, Glob
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.evaluate import interpolate
from nativeship.formats.workflows.model import ActionUse, ArtifactUpload, Leg, Step
from nativeship.formats.workflows.nodes import table_at, text_at
from nativeship.model.layout import ROOT_VARIABLE


@dataclass(eq=False)
class JobRow:
    """One row of a job's matrix, with what is needed to read it."""

    leg: Leg
    survey: Survey
    sources: Sources
    notes: list[Note]

    @cached_property
    def calls(self) -> list[ProgramRun]:
        return [call for step in self.leg.steps for call in calls_of(step, self.sources)]

    @property
    def container(self) -> str:
        """The image in which the whole job runs. Empty if there is none."""
        table = self.leg.job.table
        image = text_at(table, "container") or text_at(table_at(table.get("container")), "image") or ""
        return interpolate(image, self.leg.steps[0].scope)

    def calls_in(self, step: Step) -> list[ProgramRun]:
        """With those of the steps inside it, if it uses a composite action."""
        return [call for call in self.calls if call.step is step or call.step.parent is step.table]

    def uses(self, *actions: str) -> Iterator[tuple[ActionUse, Step]]:
        return ((use, use.step) for use in self.leg.actions if use.action in actions)

    def note(self, step: Step, message: str) -> None:
        self.notes.append(Note(message, step.place))

    def note_file(self, file: str, message: str) -> None:
        self.notes.append(Note(message, Place(file)))

    def source(self, folder: Glob, build_file: str) -> Entry:
        """The `source` setting: that folder if it holds the build file, or else the one that `init` found."""
        if self.sources.file((*folder, build_file)):
            return {"source": "/".join(folder)} if folder else {}
        return {key: value for key, value in (self.survey.build or {}).items() if key == "source"}


@dataclass(eq=False)
class ToolRun:
    """One build that a tool makes.

    `axes` are those that the tool states. `hints` are texts that may name the rest, the most reliable first.
    """

    step: Step
    call: ProgramRun | None = None
    settings: Entry = field(default_factory=dict)
    axes: dict[str, str] = field(default_factory=dict)
    hints: list[str] = field(default_factory=list)
    switches: list[str] = field(default_factory=list)
    """The options and features that it turns on."""
    uploads: list[ArtifactUpload] = field(default_factory=list)
    """Those of the job's uploads that hold it, if they are known."""
    sibling_steps: list[Step] = field(default_factory=list)
    """The steps in which the job runs the tool, for this build and for others."""
    folder: str = ""
    """Where its files lie inside the upload, if the job makes several builds for that."""
    policy: str = ""
    """The manylinux or musllinux policy that it builds for."""
    makes_wheels: bool = False
    left_out: str = ""
    """Why nativeship cannot make this build. Empty if it can."""
    is_certain: bool = True
    """False if only a run can tell all that it builds."""
    keeps_step: bool = False
    """True if its own step still makes the build."""
    edit_step: Callable[[Entry], Entry] = Block
    """Adapts the copy of a step that is kept."""


def as_setting(text: str, is_code: bool = False) -> str:
    """Text from a command line, as a setting spells it."""
    return re.sub(rf"(?<![\w/]){WORKSPACE}\b", f"${{{ROOT_VARIABLE}}}", literal(text, is_code))


def known_values(values: Mapping[str, str], job: JobRow, step: Step) -> dict[str, str]:
    """The values as settings, with a note for each that only a run can tell."""
    for name in (name for name, value in values.items() if has_hole(name + value)):
        job.note(step, f"`{name}` is left out: only a run can tell its value")
    return {name: as_setting(value) for name, value in values.items() if not has_hole(name + value)}


def turned_on(options: Mapping[str, str]) -> list[str]:
    return [name for name, value in options.items() if value.upper() in ("ON", "1", "TRUE", "YES", "ENABLED")]
