"""Draw the trace as a Mermaid flowchart: job -> artifact -> folder -> jar -> publishing step."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.core.findings import Finding, Place
from nativeship.formats.paths import shown
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Leg

_SHAPES = {
    "job": "[{}]",
    "artifact": "[({})]",
    "folder": "[/{}/]",
    "jar": "[[{}]]",
    "registry": "([{}])",
    "break": "{{{{{}}}}}",
}
_STYLES = (
    "classDef error fill:#fdd,stroke:#c00,color:#900",
    "classDef warning fill:#fff3cd,stroke:#b80,color:#750",
)


def mermaid(trace: Trace, findings: list[Finding], origin: Callable[[Place], Place]) -> str:
    graph = _Graph(origin)
    for flow in trace.flows:
        graph.add_flow(flow)
    for finding in findings:
        graph.add_break(finding)
    lines = [*graph.declarations, *graph.edges, *(_STYLES if findings else ())]
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


class _Graph:
    """The nodes and edges of a flowchart, with the lines of the files that each node comes from."""

    def __init__(self, origin: Callable[[Place], Place]) -> None:
        self.origin = origin
        self.ids: dict[object, str] = {}
        self.declarations: list[str] = []
        self.edges: dict[str, None] = {}
        self.by_line: dict[tuple[str, int], dict[str, None]] = {}

    def node(self, key: object, shape: str, label: str, *places: Place, style: str = "") -> str:
        if key not in self.ids:
            self.ids[key] = f"n{len(self.ids)}"
            escaped = "".join(f"#{ord(each)};" if each in '"#<>&`\n\r' else each for each in label)
            self.declarations.append(self.ids[key] + _SHAPES[shape].format(f'"{escaped}"') + style)
        for place in places:
            self.by_line.setdefault(self.origin(place)[:2], {})[self.ids[key]] = None
        return self.ids[key]

    def link(self, *nodes: str, arrow: str = "-->") -> None:
        self.edges.update((f"{one} {arrow} {other}", None) for one, other in pairwise(nodes))

    def add_flow(self, flow: Flow) -> None:
        for upload in flow.uploads:
            if upload in flow.binaries or upload in flow.downloaded:
                self.link(self.job(upload.leg), self.artifact(upload))
                for download in dict.fromkeys(file.download for file in flow.taken[upload]):
                    if download:
                        self.link(self.folder(download), self.job(upload.leg))
        for download, uploads in flow.deliveries.items():
            folder = self.folder(download)
            for upload in uploads:
                self.link(self.artifact(upload), folder)
        for publisher in flow.shipments:
            for route in self.routes(publisher) if publisher.channel or publisher.origins else ():
                self.link(*route)

    def routes(self, publisher: PublishingStep) -> Iterator[list[str]]:
        leg, place = publisher.effect.leg, publisher.effect.step.place
        label = f"{leg.label}: {' and '.join(sorted(publisher.stages))} to {publisher.channel}"
        end = (
            self.node(publisher, "registry", label, place, leg.job.place)
            if publisher.channel
            else self.job(leg)
        )
        for file in publisher.files:
            route = [self.folder(file.download)] if file.download else []
            if publisher.run and (jar := file.jar):
                name = f"classifier {jar.classifier}" if jar.classifier else "main jar"
                profile = jar.reading.profile
                places = [jar.reading.place, *([profile.place] if profile else [])]
                route.append(
                    self.node(jar, "jar", name + (f" (-P {profile.id})" if profile else ""), *places)
                )
            yield [*route, end]

    def job(self, leg: Leg) -> str:
        return self.node(
            leg, "job", leg.label, leg.job.place, leg.job.place_of("needs"), leg.job.place_of("if")
        )

    def artifact(self, upload: ArtifactUpload) -> str:
        return self.node(
            upload, "artifact", upload.name, upload.name.place, upload.paths_at, upload.step.place
        )

    def folder(self, download: ArtifactDownload) -> str:
        label = f"{download.leg.label}: {shown(download.folder)}"
        return self.node(
            (download.leg, download.folder), "folder", label, download.wanted.place, download.folder_at
        )

    def add_break(self, finding: Finding) -> None:
        mark = self.node(
            finding,
            "break",
            f"{finding.rule}: {finding.message.replace('`', '')}",
            style=f":::{finding.severity}",
        )
        for place in finding.places:
            for node in self.by_line.get(place[:2], ()):
                self.link(node, mark, arrow="-.-x")
