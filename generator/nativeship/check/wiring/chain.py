"""All that the rules know of a repository."""

from functools import cached_property

from nativeship.check.wiring.flow import Flow, Shipment
from nativeship.check.wiring.github.nodes import table_at, texts_in
from nativeship.check.wiring.github.workflows import read_pipelines, read_workflows
from nativeship.check.wiring.maven.pom import Poms
from nativeship.check.wiring.model import Job, Upload, Workflow
from nativeship.check.wiring.sources import Sources
from nativeship.core.yamlfile import Text


class Chain:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.workflows = read_workflows(sources)
        self.poms = Poms(sources)
        self.poms.at(())
        self.flows: list[Flow] = []
        pipelines = read_pipelines(self.workflows, sources)
        for pipeline in sorted(pipelines, key=lambda each: "workflow_run" in each.workflow.triggers):
            awaited = awaited_workflows(pipeline.workflow)
            earlier = [flow for flow in self.flows if flow.pipeline.workflow.name in awaited]
            self.flows.append(Flow(pipeline, self.poms, earlier if len(earlier) >= len(awaited) else []))

    @cached_property
    def jobs(self) -> list[Job]:
        return [job for flow in self.flows for job in flow.pipeline.jobs]

    @cached_property
    def shipments(self) -> list[Shipment]:
        return [shipment for flow in self.flows for shipment in flow.shipments]

    @cached_property
    def published(self) -> set[Upload]:
        """The uploads whose files reach, or may reach, some step that publishes."""
        return {origin for shipment in self.shipments if shipment.channel for origin in shipment.origins}

    @cached_property
    def downloaded(self) -> set[Upload]:
        return {upload for flow in self.flows for uploads in flow.deliveries.values() for upload in uploads}


def awaited_workflows(workflow: Workflow) -> list[Text]:
    return texts_in(table_at(workflow.triggers.get("workflow_run")).get("workflows"))
