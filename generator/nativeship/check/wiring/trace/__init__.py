"""The model that the rules judge: where the files of each pipeline go. Nothing here makes a finding."""

from functools import cached_property

from nativeship.check.wiring.trace.flow import Flow
from nativeship.check.wiring.trace.runner import Runner
from nativeship.core.findings import Failure
from nativeship.formats.maven.reactor import Poms
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import ArtifactUpload, WorkflowJob
from nativeship.formats.workflows.read import awaited_workflows, read_pipelines, read_workflows


class Trace:
    """A repository's workflows and POMs, with one flow for each pipeline."""

    def __init__(self, sources: Sources, *, skim: bool = False) -> None:
        self.sources = sources
        self.workflows = read_workflows(sources)
        self.poms = Poms(sources)
        self.poms.at(())
        self.flows: list[Flow] = []
        try:
            self._simulate(skim)
        except Failure as past_the_limit:
            sources.findings += past_the_limit.findings

    def _simulate(self, skim: bool) -> None:
        pipelines = read_pipelines(self.workflows, self.sources, skim=skim)
        for pipeline in sorted(pipelines, key=lambda each: "workflow_run" in each.workflow.triggers):
            awaited = awaited_workflows(pipeline.workflow)
            earlier = [flow for flow in self.flows if flow.pipeline.workflow.name in awaited]
            flow = Flow(pipeline, earlier if len(earlier) >= len(awaited) else [])
            for leg in (leg for job in pipeline.jobs for leg in job.legs):
                Runner(leg, flow, self.poms).simulate()
            self.flows.append(flow)

    @cached_property
    def jobs(self) -> list[WorkflowJob]:
        return [job for flow in self.flows for job in flow.pipeline.jobs]

    @cached_property
    def published(self) -> set[ArtifactUpload]:
        return {upload for flow in self.flows for upload in flow.published}
