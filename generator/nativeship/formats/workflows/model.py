"""A pipeline as the analysis sees it: jobs, their matrix legs, and what each step does to files."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from nativeship.core.findings import Place
from nativeship.core.yamlfile import Node, Table, Text
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import Glob, fixed_part, glob_of, is_file, shared_start
from nativeship.formats.shell import Command
from nativeship.formats.workflows.evaluate import Object, Partial, interpolate
from nativeship.formats.workflows.expressions import Expression
from nativeship.formats.workflows.matrix import Matrix
from nativeship.formats.workflows.mentions import Mention, mentions_in
from nativeship.formats.workflows.nodes import table_at

Channel = Literal["Maven", "PyPI", "GitHub Releases", "its registries", "elsewhere"]
E = TypeVar("E", bound="Effect")


@dataclass(eq=False)
class Workflow:
    file: str
    name: str
    table: Table
    triggers: dict[str, Node]

    @cached_property
    def jobs(self) -> dict[Text, Table]:
        entries = table_at(self.table, "jobs").items()
        return {id: job for id, job in entries if isinstance(id, Text) and isinstance(job, Table)}

    @cached_property
    def _mentions(self) -> dict[Place, list[Mention]]:
        return {id.place: mentions_in(job) for id, job in self.jobs.items()}

    def mentions(self, job: Place, context: str) -> list[Mention]:
        """Where the job whose id stands at that place reads a context."""
        return [each for each in self._mentions[job] if each.reference.path[0] == context]


@dataclass(eq=False)
class Job:
    """A job of a called workflow has its `caller`, and an id such as `caller/job`.

    `upstream` holds every job that ends before it starts.
    """

    id: str
    place: Place
    workflow: Workflow
    table: dict[str, Node]
    caller: "Job | None"
    needs: dict[str, "Job"]
    upstream: set["Job"]
    condition: Expression
    matrix: Matrix
    legs: list["Leg"] = field(default_factory=list)
    called: list["Job"] = field(default_factory=list)
    outputs: Partial = field(default_factory=Partial)

    @property
    def title(self) -> str:
        return f"{self.id} {self.table.get('name') or ''}"

    @property
    def callers(self) -> list["Job"]:
        """The jobs through which it is called, the outermost first, and then itself."""
        return [*(self.caller.callers if self.caller else ()), self]

    @cached_property
    def may_upload_unseen(self) -> bool:
        """Whether it uses an action or a workflow that may upload, and shows no upload of its own."""
        may_upload = any(step.may_upload for leg in self.legs for step in leg.all(Opaque))
        return may_upload and not any(leg.all(Upload) for leg in self.legs)

    @property
    def holds_secrets(self) -> bool:
        return "secrets" in self.table or bool(self.workflow.mentions(self.place, "secrets"))

    def place_of(self, key: str) -> Place:
        """Where one of its keys stands, or else the job itself."""
        return next((each.place for each in self.table if each == key and isinstance(each, Text)), self.place)


@dataclass(eq=False)
class Leg:
    """One row of a job's matrix. `commands` and `actions` are what it runs, with expressions filled in."""

    job: Job
    label: str
    row: Object
    runner: str
    effects: list["Effect"] = field(default_factory=list)
    commands: list[tuple["Step", Command]] = field(default_factory=list)
    actions: list["Use"] = field(default_factory=list)

    def all(self, kind: type[E]) -> list[E]:
        return [effect for effect in self.effects if isinstance(effect, kind)]


class Step(NamedTuple):
    """`condition` is True, or what the files leave undecided of its `if`."""

    leg: Leg
    place: Place
    condition: Expression
    optional: bool


class Use(NamedTuple):
    """A step that uses an action. `version` is the ref, or the comment beside a pinned SHA."""

    step: Step
    action: str
    version: str
    inputs: dict[str, Node]
    scope: Partial

    def text(self, name: str, default: str = "") -> Text:
        """Actions read their inputs without the white space around them."""
        given = self.inputs.get(name)
        if isinstance(given, Text) and (value := interpolate(given, self.scope).strip()):
            return given if value == given else Text.at(value, given.place)
        return Text.at(default, self.step.place)

    def may_be(self, name: str, value: str) -> bool:
        given = self.text(name) if name in self.inputs else ""
        return given.lower() == value or has_hole(given)

    def paths(self, name: str, separator: str = "\n") -> list[Glob]:
        lines = map(str.strip, self.text(name).replace(separator, "\n").split("\n"))
        return [glob_of(line) for line in lines if line and line[0] not in "!#"]


@dataclass(eq=False)
class Effect:
    step: Step

    @property
    def leg(self) -> Leg:
        return self.step.leg

    @property
    def job(self) -> Job:
        return self.step.leg.job

    @property
    def later(self) -> list["Effect"]:
        """The effects that follow it on its runner."""
        return self.leg.effects[self.leg.effects.index(self) + 1 :]

    def precedes(self, kind: type["Effect"]) -> bool:
        return any(isinstance(effect, kind) for effect in self.later)


@dataclass(eq=False)
class Upload(Effect):
    """`appends` is for the action before version 4, where uploads of one name add up."""

    name: Text
    paths: list[Glob]
    paths_at: Place
    strict: bool = True
    overwrite: bool = False
    appends: bool = False

    @cached_property
    def root(self) -> Glob:
        """The folder that becomes the top of the artifact."""
        folders = (fixed_part(path[:-1] if is_file(path) else path) for path in self.paths)
        return shared_start(list(folders))


@dataclass(eq=False)
class Download(Effect):
    """`wanted` is a name or a pattern. `run` is empty unless it reads another run's artifacts.

    `flattens_lone_match` is for the action since version 5, where a pattern's only match gets no folder.
    """

    wanted: Text
    by_name: bool
    folder: Glob
    folder_at: Place
    merged: bool
    run: str = ""
    flattens_lone_match: bool = False

    @property
    def is_wiped(self) -> bool:
        """Whether a later checkout empties the workspace."""
        return any(isinstance(each, Remove) and not each.path for each in self.later)


@dataclass(eq=False)
class Copy(Effect):
    """With `as-cp`, a folder or only its contents go to the target, as the target's existence decides."""

    source: Glob
    target: Glob
    how: Literal["as-cp", "contents", "pack", "unpack"] = "as-cp"


@dataclass(eq=False)
class Remove(Effect):
    path: Glob


@dataclass(eq=False)
class Write(Effect):
    """Files appear that come from no artifact. `built` is for a build whose whole output they are."""

    path: Glob
    built: bool = False


@dataclass(eq=False)
class Package(Effect):
    """`nativeship package`, which packs the variants in `folder`'s dist/."""

    folder: Glob
    whole: bool


@dataclass(eq=False)
class Maven(Effect):
    """`checkout` is where the repository lies in the workspace."""

    arguments: list[str]
    folder: Glob
    checkout: Glob


@dataclass(eq=False)
class Publish(Effect):
    """Without `paths`, it may take anything in the workspace."""

    channel: Channel
    paths: list[Glob] | None = None


@dataclass(eq=False)
class Opaque(Effect):
    """A command or an action that may do anything to files, and perhaps to artifacts too.

    `script` is the text of the repository's script that it runs.
    """

    command: str
    script: str = ""
    may_upload: bool = False
    may_download: bool = False

    @property
    def text(self) -> str:
        return f"{self.command}\n{self.script}"


@dataclass(eq=False)
class Pipeline:
    """A workflow with those that it calls. Each job comes after the jobs that it needs."""

    workflow: Workflow
    jobs: list[Job]

    @cached_property
    def effects(self) -> list[Effect]:
        return [effect for job in self.jobs for leg in job.legs for effect in leg.effects]

    def all(self, kind: type[E]) -> list[E]:
        return [effect for effect in self.effects if isinstance(effect, kind)]
