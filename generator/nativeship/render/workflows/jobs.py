"""Each job's values, as the YAML text that the workflow's template puts in place."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from nativeship.core.yamlfile import Items, Node, Table, texts_in
from nativeship.facts.hosts import cross_runner
from nativeship.model.jobs import PlannedJob
from nativeship.model.plan import Plan
from nativeship.model.publication import Publication
from nativeship.model.variant import Variant
from nativeship.plan.graph import AFTER_BUILD, BEFORE_BUILD, Graph, Waits
from nativeship.plan.installs import sdk_after_setup, uses_ccache
from nativeship.plan.tool import tool_path, tool_requirement
from nativeship.render.workflows import conditions
from nativeship.render.workflows.pins import Pins
from nativeship.render.workflows.publishing import Publisher, publisher
from nativeship.render.workflows.steps import default_shell, keys_text, steps_text
from nativeship.render.workflows.version import with_version
from nativeship.render.workflows.yaml_text import condition, flow_list, long_list, scalar
from nativeship.spec.model import STAGES, VersionSource
from nativeship.spec.placeholders import used_names

_TIMEOUT_MINUTES = 90
_USUAL_BRANCHES = ("main", "master")
_TESTS_A_STEP = 100
_CALLS_TOOL = re.compile(r"(?<![\w./@-])nativeship(?:\.exe)?\s")


class Head(NamedTuple):
    """`unsure` has the jobs that need not have succeeded, so that their artifacts may be missing."""

    needs: str
    condition: str
    restores: Sequence[PlannedJob]
    unsure: Collection[str]


class Build(NamedTuple):
    variant: Variant
    head: Head
    runner: str
    uses_ccache: bool
    setup: str
    needs_sdk: bool
    after: str
    ships_any_file: bool


class HandWritten(NamedTuple):
    """`checkout` holds the user's steps up to their own checkout, which would clean away any download."""

    planned: PlannedJob
    head: Head
    keys: str
    checkout: str
    steps: str
    uses_tool: bool
    gets_variants: bool
    gets_packages: bool
    keeps: str


class Jobs:
    def __init__(self, plan: Plan, pins: Pins) -> None:
        self.plan, self.pins = plan, pins
        self.graph = Graph(plan.variants, plan.jobs, plan.publications.values())
        self.runner = cross_runner()
        self.needs_history = _builds_need_tags(plan)
        self.tool = scalar(tool_requirement(plan.spec))
        self.tool_is_local = tool_path(plan.spec) not in (None, ".")
        # zizmor takes a push to such a branch for a release, and then allows no `actions/cache` as a whole.
        self.has_release_branch = "release" in self.push_filters()["branches"].lower()
        self.ships_any_file = any(map(_ships_any_file, plan.variants))

    def push_filters(self) -> dict[str, str]:
        """Pushes to the main branch run even if they publish nothing: pull requests reuse their builds."""
        publications = self.plan.publications.values()
        main = next((each.branches for each in publications if each.mode == "snapshot"), ())
        branches = _merged(
            [main or _USUAL_BRANCHES, *(each.branches for each in publications if each.mode == "release")]
        )
        tags = _merged([each.tags for each in publications if not each.manual])
        filters = {"branches": branches, "tags": tags}
        return {name: f"[{', '.join(map(scalar, globs))}]" for name, globs in filters.items() if globs}

    def reuse(self) -> Head:
        return self._head(self.graph.reuse())

    def builds(self) -> Iterator[Build]:
        for variant in self.plan.variants:
            waits, shell = self.graph.build(variant), default_shell(variant.runner[0])
            yield Build(
                variant,
                self._head(waits, conditions.for_build(variant, waits, self.graph)),
                runner=flow_list(variant.runner),
                uses_ccache=uses_ccache(variant),
                setup=steps_text(variant.settings.setup, self.pins, shell),
                needs_sdk=sdk_after_setup(variant),
                after=steps_text(variant.settings.after, self.pins, shell),
                ships_any_file=_ships_any_file(variant),
            )

    def package(self) -> Head:
        return self._head(self.graph.package())

    def publishers(self) -> Iterator[tuple[Publication, Head, Publisher]]:
        waits = self.graph.publish()
        for publication in self.plan.publications.values():
            head = self._head(waits, conditions.for_publishing(self.plan, publication, waits))
            yield publication, head, publisher(self.plan, publication)

    def gate_needs(self) -> str:
        return long_list(self.graph.gate().needs)

    def gate_failures(self) -> Iterator[str]:
        """Conditions that each mean failure. Several, where one would be too long for GitHub."""
        tests = conditions.went_wrong(self.graph.gate())
        for start in range(0, len(tests), _TESTS_A_STEP):
            yield condition(" || ".join(tests[start : start + _TESTS_A_STEP]), 8)

    def hand_written(self) -> list[HandWritten]:
        jobs = sorted(self.plan.jobs, key=lambda job: STAGES.index(job.job.stage))
        return list(map(self._hand_written, jobs))

    def _hand_written(self, job: PlannedJob) -> HandWritten:
        waits, stage = self.graph.hand_written(job), job.job.stage
        steps = job.github.get("steps")
        steps = steps if isinstance(steps, Items) else Items()
        own_checkout = next((n for n, step in enumerate(steps, 1) if _is_checkout(step)), 0)
        head = self._head(waits, conditions.for_hand_written(job, waits, self.graph))
        runner = flow_list(job.variant.runner) if job.variant else self.runner
        shell = default_shell(job.github.get("runs-on", runner), job.github.get("defaults"))
        return HandWritten(
            job,
            head._replace(unsure=waits.needs) if conditions.decides_alone(job) else head,
            self._keys(job, runner),
            steps_text(steps[:own_checkout], self.pins, shell),
            steps_text(steps[own_checkout:], self.pins, shell),
            uses_tool=any(map(_calls_tool, steps)),
            gets_variants=stage == AFTER_BUILD or (stage != BEFORE_BUILD and job.variant is not None),
            gets_packages=stage not in (BEFORE_BUILD, AFTER_BUILD) and bool(self.plan.files),
            keeps=scalar(with_version(job.restores_at)) if job.restores_at else "",
        )

    def _keys(self, job: PlannedJob, runner: str) -> str:
        defaults = {} if "uses" in job.github else {"runs-on": runner, "timeout-minutes": _TIMEOUT_MINUTES}
        given = {key: value for key, value in job.github.items() if key not in ("needs", "if", "steps")}
        lines = (f"    {key}: {value}\n" for key, value in defaults.items() if key not in given)
        return "".join(lines) + keys_text(given, self.pins)

    def _head(self, waits: Waits, expression: str = "") -> Head:
        unsure = [job.id for job in waits.restores if not self.graph.always_succeeds(job)]
        text = condition(expression or conditions.all_went_well(waits), 4)
        return Head(long_list(waits.needs), text, waits.restores, unsure)


def _builds_need_tags(plan: Plan) -> bool:
    """Tags give a version from git, and raise a `-SNAPSHOT` version once it is released."""
    version = plan.spec.project.version
    if version == VersionSource(from_="git"):
        return True
    if isinstance(version, str) and not version.endswith("-SNAPSHOT"):
        return False
    texts = texts_in([vars(variant.settings) for variant in plan.variants])
    return any("version" in used_names(text) for text in texts)


def _ships_any_file(variant: Variant) -> bool:
    """Whether its files may be more than libraries: programs, say, or hidden files."""
    return bool(variant.settings.files or variant.settings.command)


def _merged(filters: Sequence[Sequence[str]]) -> list[str]:
    """One filter that lets through all that any of them does."""
    given = [patterns for patterns in filters if patterns]
    patterns = [pattern for each in given for pattern in each]
    return patterns if len(given) == 1 else [each for each in dict.fromkeys(patterns) if each[:1] != "!"]


def _is_checkout(step: Node) -> bool:
    """Of this repository, into the workspace."""
    if not (isinstance(step, Table) and str(step.get("uses")).lower().startswith("actions/checkout@")):
        return False
    inputs = step.get("with")
    return not (isinstance(inputs, Table) and inputs.get("path"))


def _calls_tool(step: Node) -> bool:
    return isinstance(step, Table) and bool(_CALLS_TOOL.search(str(step.get("run"))))
