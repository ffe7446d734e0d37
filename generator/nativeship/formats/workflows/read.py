"""Read `.github/workflows/` into pipelines, with matrices expanded and local reusable workflows inlined."""

from dataclasses import dataclass

from nativeship.core.yamlfile import Table, Text
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import WORKSPACE
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.evaluate import (
    Object,
    Partial,
    declared_values,
    reduce,
    scalars_in,
    value_of,
)
from nativeship.formats.workflows.expressions import Expression, parse_condition
from nativeship.formats.workflows.local import called_file, shorten_own_call
from nativeship.formats.workflows.matrix import expand_matrix
from nativeship.formats.workflows.model import Leg, Opaque, Pipeline, Step, Workflow, WorkflowJob
from nativeship.formats.workflows.nodes import listed_texts, table_at, text_at
from nativeship.formats.workflows.runners import runner_context
from nativeship.formats.workflows.skimming import StepFilter, may_download, needs_full_reading
from nativeship.formats.workflows.steps import Walk

_MAX_CALL_DEPTH = 10
_NEEDS_PER_STEP = 10


def read_workflows(sources: Sources) -> dict[str, Workflow]:
    workflows = {}
    for file in sorted(sources.names(".github/workflows/*.yml") + sources.names(".github/workflows/*.yaml")):
        if table := sources.yaml(file):
            triggers = table_at(table, "on") or dict.fromkeys(listed_texts(table.get("on")))
            workflows[file] = Workflow(file, text_at(table, "name") or file, table, triggers)
            for job in workflows[file].jobs.values():
                shorten_own_call(job, sources)
    return workflows


def awaited_workflows(workflow: Workflow) -> list[Text]:
    return listed_texts(table_at(workflow.triggers.get("workflow_run")).get("workflows"))


def read_pipeline(
    workflow: Workflow, workflows: dict[str, Workflow], sources: Sources, skim: bool = False
) -> Pipeline:
    """Read a workflow and those that it calls. `skim` leaves out steps that cannot matter to a release."""
    pipeline = Pipeline(workflow, [])
    followers = (each for each in workflows.values() if "workflow_run" in each.triggers)
    is_awaited = any(workflow.name in awaited_workflows(each) for each in followers)
    has_download = is_awaited or may_download(workflow, workflows, sources)
    _Reader(workflows, sources, pipeline, skim, has_download).add(workflow, None, Partial(), ())
    return pipeline


def in_dependency_order(jobs: dict[Text, Table]) -> list[Text]:
    """Each job after those that it needs. Jobs on a circle of `needs`, or behind one, are left out."""
    ids = {id.lower(): id for id in jobs}
    waiting = {
        id: {ids[need.lower()] for need in listed_texts(job.get("needs")) if need.lower() in ids}
        for id, job in jobs.items()
    }
    followers: dict[Text, list[Text]] = {id: [] for id in jobs}
    for id, needs in waiting.items():
        for need in needs:
            followers[need].append(id)
    order = [id for id in jobs if not waiting[id]]
    for id in order:
        for follower in followers[id]:
            waiting[follower].remove(id)
            if not waiting[follower]:
                order.append(follower)
    return order


@dataclass
class _Reader:
    """A reader of one pipeline. `skim` and `has_download` decide which steps are read."""

    workflows: dict[str, Workflow]
    sources: Sources
    pipeline: Pipeline
    skim: bool
    has_download: bool

    def add(
        self, workflow: Workflow, caller: WorkflowJob | None, inputs: Object, stack: tuple[str, ...]
    ) -> list[WorkflowJob]:
        """Add a workflow's jobs. It returns them with the jobs that they call."""
        tables, first = workflow.jobs, len(self.pipeline.jobs)
        made: dict[str, WorkflowJob] = {}
        for id in in_dependency_order(tables):
            table = tables[id]
            needs = {
                name: made[name]
                for need in listed_texts(table.get("needs"))
                if (name := need.lower()) in made
            }
            upstream = set(caller.upstream if caller else ())
            for need in needs.values():
                upstream.update(need.upstream, need.called, [need])
            self.sources.spend(
                id.place, sum(len(need.upstream) for need in needs.values()) // _NEEDS_PER_STEP
            )
            scope = Partial(inputs=inputs, github=Partial(workspace=WORKSPACE, job=str(id)))
            written = text_at(table, "if")
            condition = reduce(parse_condition(written), scope) if written else True
            scope["needs"] = Partial({name: Partial(outputs=need.outputs) for name, need in needs.items()})
            name = f"{caller.id}/{id}" if caller else str(id)
            matrix = expand_matrix(table, scope)
            job = WorkflowJob(name, id.place, workflow, table, caller, needs, upstream, condition, matrix)
            made[id.lower()] = job
            self.pipeline.jobs.append(job)
            self._add_legs(job, scope, (*stack, workflow.file))
        return self.pipeline.jobs[first:]

    def _add_legs(self, job: WorkflowJob, outer: Partial, stack: tuple[str, ...]) -> None:
        rows = job.matrix.rows
        is_skimmed = self.skim and not needs_full_reading(job, self.sources)
        selection = StepFilter(job, self.sources, run_downloads=self.has_download) if is_skimmed else None
        for index, row in enumerate(rows):
            self.sources.spend(job.place)
            strategy = Partial({"job-index": float(index)} if job.matrix.size else {})
            scope = Partial(outer, matrix=row, strategy=strategy)
            values = [value for value in scalars_in(row) if value and len(value) < 30][:4]
            label = f"{job.id} ({', '.join(values)})" if values else job.id
            runner = " ".join(scalars_in(value_of(job.table.get("runs-on"), scope)))
            leg = Leg(job, label, row, runner, Partial(scope, runner=runner_context(runner)))
            job.legs.append(leg)
            if uses := text_at(job.table, "uses"):
                self._call(leg, uses, scope, stack)
                continue
            after = Walk(leg, self.sources, self.skim).run(selection)
            if "outputs" in job.table:
                outputs = table_at(job.table["outputs"]).items()
                _set_outputs(job, {name.lower(): value_of(value, after) for name, value in outputs})

    def _call(self, leg: Leg, uses: Text, scope: Partial, stack: tuple[str, ...]) -> None:
        workflow = self.workflows.get(called_file(leg.job.table) or "")
        if not workflow or workflow.file in stack or len(stack) >= _MAX_CALL_DEPTH:
            step = Step(leg, uses.place, leg.job.table, scope)
            leg.effects.append(Opaque(step, uses, may_upload=True, may_download=True))
            return
        inputs = declared_values(table_at(workflow.triggers.get("workflow_call"), "inputs"), "default", scope)
        for name, value in table_at(leg.job.table.get("with")).items():
            inputs[name.lower()] = value_of(value, scope)
        called = self.add(workflow, leg.job, inputs, stack)
        leg.job.called += called
        own = (each for each in called if each.caller is leg.job)
        jobs = Partial({each.id.rpartition("/")[2].lower(): Partial(outputs=each.outputs) for each in own})
        declared = table_at(workflow.triggers.get("workflow_call"), "outputs")
        _set_outputs(leg.job, declared_values(declared, "value", Partial(inputs=inputs, jobs=jobs)))


def _set_outputs(job: WorkflowJob, values: dict[str, Expression]) -> None:
    """Record the outputs that are known. Any other stays a reference, which is the same in every job."""
    if job.matrix.size == 1:
        job.outputs.update(
            (name, each) for name, each in values.items() if isinstance(each, str) and not has_hole(each)
        )
