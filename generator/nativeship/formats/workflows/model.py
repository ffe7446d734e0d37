"""A pipeline as the analysis sees it: jobs, their matrix legs, and what each step does to files."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from nativeship.core.findings import Place
from nativeship.core.yamlfile import Node, Table, Text, texts_in
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import Glob, folder_of, glob_of, relative_to, shared_start
from nativeship.formats.shell import Command
from nativeship.formats.workflows.evaluate import Object, Partial, decide, interpolate, reduce
from nativeship.formats.workflows.expressions import Expression, parse_condition
from nativeship.formats.workflows.matrix import Matrix
from nativeship.formats.workflows.mentions import Mention, mentions_in, scalars_of
from nativeship.formats.workflows.nodes import table_at, tables_in, text_at

Channel: TypeAlias = str
"""Where a step publishes: `Maven`, `PyPI`, `GitHub Releases`, another registry, or `elsewhere` if unknown."""

PACKED_CHANNELS = ("Maven", "PyPI")
"""The channels that get binaries inside packages, and never take a version back."""

SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".rb", ".pl", ".bat", ".cmd", ".sh", ".ps1", ".kts", ".groovy")

E = TypeVar("E", bound="Effect")


@dataclass(eq=False, repr=False)
class Workflow:
    """A file in `.github/workflows/`."""

    file: str
    name: str
    table: Table
    triggers: dict[str, Node]

    @property
    def is_only_called(self) -> bool:
        return set(self.triggers) == {"workflow_call"}

    @cached_property
    def jobs(self) -> dict[Text, Table]:
        entries = table_at(self.table, "jobs").items()
        return {id: job for id, job in entries if isinstance(id, Text) and isinstance(job, Table)}

    @cached_property
    def scalars(self) -> dict[Place, list[tuple[str, Text]]]:
        """The scalars of each job, by the place of its id."""
        return {id.place: scalars_of(job) for id, job in self.jobs.items()}

    @cached_property
    def _expressions(self) -> dict[Place, list[tuple[str, Text]]]:
        return {
            place: [(key, text) for key, text in scalars if "${{" in text or key == "if"]
            for place, scalars in self.scalars.items()
        }

    def mentions(self, job: Place, context: str) -> list[Mention]:
        """Where the job whose id is at that place reads a context."""
        return mentions_in(self._expressions[job], context)


@dataclass(eq=False, repr=False)
class WorkflowJob:
    """A job of a pipeline. One in a called workflow has a `caller`, and an id such as `caller/job`.

    `upstream` holds every job that ends before it starts.
    """

    id: str
    place: Place
    workflow: Workflow
    table: dict[str, Node]
    caller: "WorkflowJob | None"
    needs: dict[str, "WorkflowJob"]
    upstream: set["WorkflowJob"]
    condition: Expression
    matrix: Matrix
    legs: list["Leg"] = field(default_factory=list)
    called: list["WorkflowJob"] = field(default_factory=list)
    outputs: Partial = field(default_factory=Partial)

    @cached_property
    def title(self) -> str:
        return f"{self.id} {self.table.get('name') or ''}"

    @cached_property
    def steps(self) -> list[Table]:
        return tables_in(self.table.get("steps"))

    @cached_property
    def defaults(self) -> dict[str, Node]:
        """The `shell` and `working-directory` of scripts that name none."""
        return table_at(self.workflow.table, "defaults", "run") | table_at(self.table, "defaults", "run")

    @property
    def callers(self) -> list["WorkflowJob"]:
        """The jobs through which it is called, the outermost first, and then itself."""
        return [*(self.caller.callers if self.caller else ()), self]

    @cached_property
    def uploads_something(self) -> bool:
        return "uses" in self.table or any(leg.all(ArtifactUpload) for leg in self.legs)

    @cached_property
    def may_upload_unseen(self) -> bool:
        """Whether it uses an action or a workflow that may upload, and shows no upload of its own."""
        may_upload = any(step.may_upload for leg in self.legs for step in leg.all(Opaque))
        return may_upload and not any(leg.all(ArtifactUpload) for leg in self.legs)

    @property
    def holds_secrets(self) -> bool:
        """Whether it reads a secret other than the token that every job has."""
        names = {each.reference.path[1] for each in self.workflow.mentions(self.place, "secrets")}
        return "secrets" in self.table or bool(names - {"github_token"})

    def place_of(self, key: str) -> Place:
        """Where one of its keys is written, or else the job itself."""
        return next((each.place for each in self.table if each == key and isinstance(each, Text)), self.place)


@dataclass(eq=False, repr=False)
class Leg:
    """One row of a job's matrix. `commands` and `actions` are what it runs, with expressions filled in.

    `scope` has the contexts that it starts with.
    """

    job: WorkflowJob
    label: str
    row: Object
    runner: str
    scope: Partial
    effects: list["Effect"] = field(default_factory=list)
    steps: list["Step"] = field(default_factory=list)
    commands: list[tuple["Step", Command]] = field(default_factory=list)
    actions: list["ActionUse"] = field(default_factory=list)
    # Where the repository lies in the workspace.
    checkout: Glob = ()

    def all(self, kind: type[E]) -> list[E]:
        return [effect for effect in self.effects if isinstance(effect, kind)]

    def in_repository(self, path: Glob) -> Glob:
        """A path in the workspace, made relative to the checkout."""
        return relative_to(self.checkout, path)

    @property
    def filled_folders(self) -> list[Glob]:
        """The paths that its downloads and copies write to."""
        return [each.folder for each in self.all(ArtifactDownload)] + [each.target for each in self.all(Copy)]

    @property
    def default_shell(self) -> str:
        return "pwsh" if "windows" in self.runner.lower() else "bash"

    @property
    def is_on_a_mac(self) -> bool:
        return "macos" in self.runner.lower()

    def condition_of(self, step: Table) -> Expression:
        """A step's `if`, without the parts that the row and the runner decide."""
        written = text_at(step, "if")
        return reduce(parse_condition(written), self.scope) if written else True

    @cached_property
    def written_steps(self) -> list[Table]:
        """The job's own steps that may run on it, including those that were not read."""
        return [step for step in self.job.steps if decide(self.condition_of(step)) is not False]

    def text_of(self, step: Table) -> str:
        """A step's script, action, inputs and variables, with the row's values filled in."""
        written = texts_in([step.get(key) for key in ("run", "uses", "with", "env", "working-directory")])
        return "\n".join(interpolate(text, self.scope) for text in written)


@dataclass(eq=False, repr=False)
class Step:
    """A step of one leg, with the contexts and variables that it sees.

    `condition` is True, or what the files leave undecided of its `if`. `optional` is `continue-on-error`.
    For a step of a composite action, `parent` is the job's own step that uses the action.
    """

    leg: Leg
    place: Place
    table: dict[str, Node]
    scope: Partial
    condition: Expression = True
    optional: bool = False
    env: dict[str, str] = field(default_factory=dict)
    parent: Table | None = None
    shell: str = ""
    folder: Glob = ()

    @cached_property
    def text(self) -> str:
        """Its script, inputs and variables, with expressions filled in."""
        written = texts_in([self.table.get(key) for key in ("run", "with")])
        return "\n".join([*(interpolate(text, self.scope) for text in written), *self.env.values()])


class ActionUse(NamedTuple):
    """A step that uses an action. `version` is the ref, or the comment beside a pinned SHA."""

    step: Step
    action: str
    version: str
    inputs: dict[str, Node]

    def text(self, name: str, default: str = "") -> Text:
        """Actions read their inputs without the white space around them."""
        given = self.inputs.get(name)
        if isinstance(given, Text) and (value := interpolate(given, self.step.scope).strip()):
            return given if value == given else Text.at(value, given.place)
        return Text.at(default, self.step.place)

    def may_be(self, name: str, value: str) -> bool:
        given = self.text(name) if name in self.inputs else ""
        return given.lower() == value or has_hole(given)

    def paths(self, name: str, separators: str = "") -> list[Glob]:
        lines = map(str.strip, re.split(f"[\n{separators}]", self.text(name)))
        return [glob_of(line) for line in lines if line and line[0] not in "!#"]


@dataclass(eq=False, repr=False)
class Effect:
    """Something that a step does to files or artifacts.

    It is not `certain` if a script may skip its command, or goes on when the command fails.
    """

    step: Step
    certain = True

    @property
    def leg(self) -> Leg:
        return self.step.leg

    @property
    def job(self) -> WorkflowJob:
        return self.step.leg.job

    @property
    def earlier(self) -> list["Effect"]:
        """The effects that come before it on its runner."""
        return self.leg.effects[: self.leg.effects.index(self)]

    @property
    def later(self) -> list["Effect"]:
        """The effects that follow it on its runner."""
        return self.leg.effects[self.leg.effects.index(self) + 1 :]

    @property
    def earlier_programs(self) -> list["Opaque | MavenCommand"]:
        return [each for each in self.earlier if isinstance(each, Opaque | MavenCommand)]

    @property
    def earlier_unknown_programs(self) -> list["Opaque"]:
        """The earlier programs that are not recognised at all, as Gradle and Cargo are."""
        return [each for each in self.earlier if type(each) is Opaque]

    @property
    def paths_read(self) -> list[Glob]:
        """The files that it surely looks for, as far as it names them."""
        return []

    @property
    def paths_place(self) -> Place:
        return self.step.place

    def precedes(self, *kinds: type["Effect"]) -> bool:
        return any(isinstance(effect, kinds) for effect in self.later)


@dataclass(eq=False, repr=False)
class ArtifactStep(Effect):
    """An upload or a download. `major` is the action's version, unless a branch or a commit hides it."""

    major: int | None = field(default=None, kw_only=True)

    @property
    def is_before_v4(self) -> bool:
        return self.major is not None and self.major < 4


@dataclass(eq=False, repr=False)
class ArtifactUpload(ArtifactStep):
    """An upload of an artifact. Before version 4 of the action, uploads of one name add up."""

    name: Text
    paths: list[Glob]
    paths_at: Place
    strict: bool = True
    overwrite: bool = False
    skips_hidden: bool = False

    def typed(self, name: str) -> str:
        """An input with only the matrix and the workflow's inputs filled in. Scripts may change the rest."""
        return interpolate(text_at(table_at(self.step.table, "with"), name) or "", self.leg.scope)

    @property
    def paths_read(self) -> list[Glob]:
        return self.paths

    @property
    def paths_place(self) -> Place:
        return self.paths_at

    @cached_property
    def root(self) -> Glob:
        """The folder that becomes the top of the artifact."""
        return shared_start([*map(folder_of, self.paths)])


@dataclass(eq=False, repr=False)
class ArtifactDownload(ArtifactStep):
    """A download of artifacts. `wanted` is a name or a pattern.

    `run` is empty unless it reads another run's artifacts. `workflow` is then a pattern for the file of that
    run's workflow, or empty if it may be another repository's.
    """

    wanted: Text
    by_name: bool
    folder: Glob
    folder_at: Place
    merged: bool
    run: str = ""
    workflow: str = ""

    @property
    def is_wiped(self) -> bool:
        """Whether a later checkout empties the workspace."""
        return any(isinstance(each, Remove) and not each.path for each in self.later)


@dataclass(eq=False, repr=False)
class Copy(Effect):
    """A command that copies, moves, packs or unpacks files.

    With `as-cp`, the target gets the folder if the target exists, and otherwise the folder's contents.
    It fails unless `needed_folder` exists. Without `takes_folders`, it takes only files.
    """

    source: Glob
    target: Glob
    how: Literal["as-cp", "contents", "pack", "unpack"] = "as-cp"
    needed_folder: Glob = ()
    takes_folders: bool = True

    @property
    def paths_read(self) -> list[Glob]:
        return [self.source] if self.certain else []


@dataclass(eq=False, repr=False)
class Remove(Effect):
    """A deletion of files. The empty path is the whole workspace."""

    path: Glob


@dataclass(eq=False, repr=False)
class Write(Effect):
    """A step that makes or restores files. `built` is for a build whose whole output they are."""

    path: Glob
    built: bool = False


@dataclass(eq=False, repr=False)
class PackageCommand(Effect):
    """A run of `nativeship package`, which packs the variants in `folder`'s dist/."""

    folder: Glob
    whole: bool


@dataclass(eq=False, repr=False)
class MavenCommand(Effect):
    """An `mvn` command. `checkout` is where the repository lies in the workspace."""

    arguments: list[str]
    folder: Glob
    checkout: Glob


@dataclass(eq=False, repr=False)
class PublishStep(Effect):
    """A step that publishes. Without `paths`, it may take anything in the workspace."""

    channel: Channel
    paths: list[Glob] | None = None
    repository: str = ""

    @property
    def paths_read(self) -> list[Glob]:
        return self.paths or []


@dataclass(eq=False, repr=False)
class Opaque(Effect):
    """A command or an action that may do anything to files, and perhaps to artifacts too.

    `file` names the repository's script that it runs, and `script` is that file's text.
    """

    command: str
    file: str = ""
    script: str = ""
    may_upload: bool = False
    may_download: bool = False

    @property
    def runs_a_missing_script(self) -> bool:
        """Whether it runs a script that the repository does not have, such as one in a submodule."""
        return not self.file and any(word.endswith(SCRIPT_SUFFIXES) for word in self.command.split()[:2])

    @property
    def text(self) -> str:
        return f"{self.command}\n{self.script}"


class Skipped(Opaque):
    """Consecutive steps that were not read, because they cannot matter to a release."""


@dataclass(eq=False, repr=False)
class GradleCommand(Opaque):
    """A Gradle build in `folder`, with its `-P` properties. Build files are programs, so it is opaque."""

    folder: Glob = ()
    properties: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False, repr=False)
class CargoCommand(Opaque):
    """A Cargo command on the package in `folder`. A build writes to `output` below `target/`, if known."""

    folder: Glob = ()
    output: Glob = ()


@dataclass(eq=False, repr=False)
class JarUpdate(Opaque):
    """A `jar uf` at the top of the workspace, which stores each of `entries` under that same path."""

    entries: tuple[Glob, ...] = ()


class GitCommit(Opaque):
    """`git add` or `git commit`, which may keep any file but makes none."""


class ReleaseDownload(Opaque):
    """A download of the assets of this repository's GitHub release."""


@dataclass(eq=False, repr=False)
class Pipeline:
    """A workflow with those that it calls. Each job comes after the jobs that it needs."""

    workflow: Workflow
    jobs: list[WorkflowJob]

    @cached_property
    def effects(self) -> list[Effect]:
        return [effect for job in self.jobs for leg in job.legs for effect in leg.effects]

    def all(self, kind: type[E]) -> list[E]:
        return [effect for effect in self.effects if isinstance(effect, kind)]
