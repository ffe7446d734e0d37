"""Two jobs, or two legs of a matrix, release the same Maven coordinates through the Central Portal.

Central takes each version once, as one bundle. The first deployment wins, with the binaries of one platform,
and the others fail. It is a warning if the commands or the active profiles may differ between the runners.
"""

from collections.abc import Iterator

from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.formats.maven.build import ModuleBuild
from nativeship.formats.maven.pom import text_in
from nativeship.formats.workflows.evaluate import SAME_ALL_RUN
from nativeship.formats.workflows.expressions import references_in
from nativeship.formats.workflows.occasions import can_hold

RULE = "deployed-twice"

_PLUGIN = "central-publishing-maven-plugin"


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        firsts: dict[str, PublishingStep] = {}
        for publisher in (each for each in flow.publishers if "release" in each.stages):
            for build in filter(_goes_to_central, publisher.run.builds if publisher.run else ()):
                name = f"{build.pom.coordinate('groupId')}:{build.pom.own('artifactId')}"
                first = firsts.setdefault(name, publisher)
                if first.effect.leg is not publisher.effect.leg and _both_run(flow, first, publisher):
                    yield _suspicion(name, first, publisher)


def _goes_to_central(build: ModuleBuild) -> bool:
    plugins = [each for section, _ in build.sections for each in section.iterfind("build/plugins/plugin")]
    central = [each for each in plugins if text_in(each, "artifactId") == _PLUGIN]
    is_skipped = "skipPublishing" in build.properties or any(
        each.find(".//skipPublishing") is not None for each in central
    )
    varies = any("${" in text_in(build.pom.element, name) for name in ("groupId", "artifactId"))
    return bool(central) and not is_skipped and not varies


def _both_run(flow: Flow, first: PublishingStep, second: PublishingStep) -> bool:
    both = flow.schedule.conditions(first.effect.step, second.effect.step)
    occasions = flow.schedule.of_step(first.effect.step)
    releases = [each for each in occasions if each.is_release or each.event == "workflow_dispatch"]
    contexts = {each.path[0] for each in references_in(both)}
    may_exclude_each_other = first.job is not second.job and contexts - {"github"}
    is_decided = contexts.issubset(SAME_ALL_RUN)
    return is_decided and not may_exclude_each_other and can_hold(both, releases) is not None


def _suspicion(name: str, first: PublishingStep, second: PublishingStep) -> Suspicion:
    assert first.run and second.run
    is_same = first.run.line == second.run.line and not first.run.possible
    both = first.effect, second.effect
    places = dict.fromkeys(each.effect.step.place.labelled("deployed here") for each in (second, first))
    return Suspicion(
        f"`{first.effect.leg.label}` and `{second.effect.leg.label}` both release {name} to Central, "
        "which takes each version once",
        tuple(places),
        "upload the binaries as artifacts, and deploy from one job that downloads them all",
        Proof(second.job, fails=True, steps=both, meanwhile=both) if is_same else None,
    )
