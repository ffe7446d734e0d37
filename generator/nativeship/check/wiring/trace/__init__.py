"""The model that the rules judge: where the files of each pipeline go. Nothing here makes a finding."""

from functools import cached_property

from nativeship.check.wiring.trace.flow import Flow
from nativeship.check.wiring.trace.runner import Runner
from nativeship.formats.maven.reactor import Poms
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.local import called_file
from nativeship.formats.workflows.model import ArtifactUpload, Pipeline, WorkflowJob
from nativeship.formats.workflows.read import awaited_workflows, read_pipeline, read_workflows


class Trace:
    """A repository's workflows and POMs, with one flow for each pipeline."""

    def __init__(self, sources: Sources, *, skim: bool = False) -> None:
        self.sources = sources
        self.workflows = read_workflows(sources)
        self.poms = Poms(sources)
        self.poms.at(())
        self.flows: list[Flow] = []
        called = {called_file(job) for each in self.workflows.values() for job in each.jobs.values()}
        for workflow in sorted(self.workflows.values(), key=lambda each: "workflow_run" in each.triggers):
            # A workflow that only others start, and that one of these calls, is followed there.
            if workflow.file not in called or set(workflow.triggers) != {"workflow_call"}:
                with sources.limited_work():
                    self.flows.append(self._simulate(read_pipeline(workflow, self.workflows, sources, skim)))

    def _simulate(self, pipeline: Pipeline) -> Flow:
        awaited = awaited_workflows(pipeline.workflow)
        earlier = [flow for flow in self.flows if flow.pipeline.workflow.name in awaited]
        flow = Flow(pipeline, earlier if len(earlier) >= len(awaited) else [])
        for leg in (leg for job in pipeline.jobs for leg in job.legs):
            Runner(leg, flow, self.poms).simulate()
        return flow

    def flow_of(self, job: WorkflowJob) -> Flow:
        return next(flow for flow in self.flows if job in flow.schedule)

    @cached_property
    def jobs(self) -> list[WorkflowJob]:
        return [job for flow in self.flows for job in flow.pipeline.jobs]

    @cached_property
    def published(self) -> set[ArtifactUpload]:
        return {upload for flow in self.flows for upload in flow.published}
