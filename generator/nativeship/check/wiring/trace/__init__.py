"""The model that the rules judge: where the files of each pipeline go. Nothing here makes a finding."""

from functools import cached_property

from nativeship.check.wiring.naming import has_word, is_named_for_publishing, kind_of
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.check.wiring.trace.runner import Runner
from nativeship.core.findings import Place
from nativeship.formats.maven.reactor import Poms
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.local import called_file
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Pipeline, WorkflowJob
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
        pipelines = []
        for workflow in self.workflows.values():
            # A workflow that only others start, and that one of these calls, is followed there.
            if workflow.file not in called or not workflow.is_only_called:
                with sources.limited_work():
                    pipelines.append(read_pipeline(workflow, self.workflows, sources, skim))
        for pipeline in sorted(pipelines, key=_follows_other_runs):
            with sources.limited_work():
                self.flows.append(self._simulate(pipeline))

    def _simulate(self, pipeline: Pipeline) -> Flow:
        flow = Flow(pipeline, self._earlier_flows(pipeline))
        for leg in (leg for job in pipeline.jobs for leg in job.legs):
            Runner(leg, flow, self.poms).simulate()
        return flow

    def _earlier_flows(self, pipeline: Pipeline) -> list[Flow]:
        """The flows that `workflow_run` names, or else the only one that fits each cross-run download."""
        if awaited := awaited_workflows(pipeline.workflow):
            named = [flow for flow in self.flows if flow.pipeline.workflow.name in awaited]
            return named if len(named) >= len(awaited) else []
        fitting = (
            [flow for flow in self.flows if flow.may_supply(download)]
            for download in pipeline.all(ArtifactDownload)
            if download.workflow
        )
        return [*dict.fromkeys(flows[0] for flows in fitting if len(flows) == 1)]

    def flow_of(self, job: WorkflowJob) -> Flow:
        return next(flow for flow in self.flows if job in flow.schedule)

    @cached_property
    def jobs(self) -> list[WorkflowJob]:
        return [job for flow in self.flows for job in flow.pipeline.jobs]

    @cached_property
    def publishers(self) -> list[PublishingStep]:
        return [publisher for flow in self.flows for publisher in flow.publishers]

    @cached_property
    def instances(self) -> list[list[WorkflowJob]]:
        """The jobs, grouped by where they are written. A reusable workflow's jobs run once per caller."""
        by_place: dict[Place, list[WorkflowJob]] = {}
        for job in self.jobs:
            by_place.setdefault(job.place, []).append(job)
        return [*by_place.values()]

    @cached_property
    def release_jobs(self) -> list[WorkflowJob]:
        """The jobs that publish, and those that build or prepare for them."""
        ends = {each.job for each in self.publishers if each.channel != "elsewhere"}
        ends.update(filter(is_named_for_publishing, self.jobs))
        ends.update(upload.job for upload in self.published if kind_of(upload))
        needed = ends.union(*(job.upstream for job in ends), *(job.callers for job in ends))
        return [
            job for job in self.jobs if job in ends or (job in needed and not has_word(job.id, "diagnostics"))
        ]

    @cached_property
    def published(self) -> set[ArtifactUpload]:
        return {upload for flow in self.flows for upload in flow.published}


def _follows_other_runs(pipeline: Pipeline) -> tuple[bool, bool]:
    downloads = pipeline.all(ArtifactDownload)
    return "workflow_run" in pipeline.workflow.triggers, any(each.workflow for each in downloads)
