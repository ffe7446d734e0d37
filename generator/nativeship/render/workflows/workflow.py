"""The values that the workflow's templates need, as YAML text. Build jobs and custom jobs have modules."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from nativeship.core.yamlfile import texts_in
from nativeship.facts.hosts import cross_runner
from nativeship.model.jobs import PlannedJob
from nativeship.model.plan import Plan
from nativeship.model.publication import Publication
from nativeship.plan.artifacts import ALL_PACKAGES, PACKAGES
from nativeship.plan.generated import Location
from nativeship.plan.graph import Dependencies, Graph
from nativeship.plan.tool import tool_path, tool_requirement
from nativeship.render.workflows import conditions
from nativeship.render.workflows.pins import Pins
from nativeship.render.workflows.publishing import PublishJob, publish_job
from nativeship.render.workflows.repository import uses_lfs
from nativeship.render.workflows.steps import default_shell, steps_text
from nativeship.render.workflows.yaml_text import condition, long_list, scalar
from nativeship.spec.model import VersionSource
from nativeship.spec.placeholders import used_names

_USUAL_BRANCHES = ("main", "master")
_MAX_TESTS_IN_A_CONDITION = 100


class Header(NamedTuple):
    """A job's `needs` and `if`, and the custom jobs whose artifacts it restores.

    The jobs in `optional` need not have succeeded, so their artifacts may be missing.
    """

    needs: str
    condition: str
    producers: Sequence[PlannedJob]
    optional: Collection[str]


class GeneratedWorkflow:
    """The workflow of one spec: what its jobs have in common, and the jobs that every workflow has."""

    def __init__(self, plan: Plan, location: Location, pins: Pins) -> None:
        self.plan, self.location, self.pins = plan, location, pins
        self.graph = Graph(plan.variants, plan.jobs, plan.publications.values())
        self.published_artifact = ALL_PACKAGES if self.graph.late_packages else PACKAGES
        self.runner = cross_runner()
        self.uses_lfs = uses_lfs(location)
        self.builds_need_tags = _builds_need_tags(plan)
        self.tool = scalar(tool_requirement(plan.spec))
        self.tool_is_vendored = tool_path(plan.spec) not in (None, ".")
        # zizmor takes a push to such a branch for a release, and then allows only `actions/cache/*`.
        self.has_release_branch = "release" in self.push_filters()["branches"].lower()
        self.may_build_on_windows = not all(default_shell(each.runner[0]) for each in plan.variants)
        self.ships_any_file = any(each.build_system.ships_any_file(each) for each in plan.variants)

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

    def sign_output(self) -> str | None:
        """The value of the plan job's `sign` output, if any variant is signed."""
        is_used = any(variant.settings.sign for variant in self.plan.variants)
        return scalar(f"${{{{ {conditions.for_signing(self.plan)} }}}}") if is_used else None

    def package_setup(self) -> str:
        return steps_text(self.plan.spec.packaging.setup, self.pins, default_shell(self.runner))

    def header(self, dependencies: Dependencies, expression: str = "") -> Header:
        """Without an `expression`, the job runs if nothing before it failed."""
        optional = [job.id for job in dependencies.producers if not self.graph.always_succeeds(job.id)]
        text = condition(expression or conditions.no_failures(dependencies), 4)
        return Header(long_list(dependencies.needs), text, dependencies.producers, optional)

    def publish_jobs(self) -> Iterator[tuple[Publication, Header, PublishJob]]:
        dependencies = self.graph.publish()
        for publication in self.plan.publications.values():
            expression = conditions.for_publishing(self.plan, publication, dependencies)
            yield publication, self.header(dependencies, expression), publish_job(self.plan, publication)

    def gate_needs(self) -> str:
        return long_list(self.graph.gate().needs)

    def gate_failures(self) -> Iterator[str]:
        """Conditions that each mean failure. There are several if one would be too long for GitHub."""
        tests = conditions.failure_tests(self.graph.gate())
        for start in range(0, len(tests), _MAX_TESTS_IN_A_CONDITION):
            yield condition(" || ".join(tests[start : start + _MAX_TESTS_IN_A_CONDITION]), 8)


def _builds_need_tags(plan: Plan) -> bool:
    """Tags give a version from git, and raise a `-SNAPSHOT` version once it is released."""
    version = plan.spec.project.version
    if version == VersionSource(from_="git"):
        return True
    if isinstance(version, str) and not version.endswith("-SNAPSHOT"):
        return False
    texts = texts_in([variant.settings.by_name() for variant in plan.variants])
    return any("version" in used_names(text) for text in texts)


def _merged(filters: Sequence[Sequence[str]]) -> list[str]:
    """One filter that accepts every ref that any of these accepts."""
    given = [patterns for patterns in filters if patterns]
    patterns = [pattern for each in given for pattern in each]
    return patterns if len(given) == 1 else [each for each in dict.fromkeys(patterns) if each[:1] != "!"]
