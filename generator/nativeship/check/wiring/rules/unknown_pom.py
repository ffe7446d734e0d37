"""`mvn` is run to pack or deploy in a folder that has no POM, or `-f` names one that does not exist.

The step fails, and a release job shows that only on the day of the release. It is not reported if an
earlier step may have made or fetched the POM.
"""

from collections.abc import Iterator

from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.check.wiring.trace.maven_runs import MavenRun
from nativeship.core.findings import suggest
from nativeship.formats.paths import covers, is_outside, relative_to, shown
from nativeship.formats.workflows.model import ArtifactDownload, Copy, MavenCommand, Opaque

RULE = "unknown-pom"


def check(trace: Trace) -> Iterator[Suspicion]:
    for run in (run for flow in trace.flows for run in flow.runs if run.line.packs):
        path = relative_to(run.effect.checkout, run.project)
        exists = trace.sources.file(path) or trace.sources.file((*path, "pom.xml"))
        if exists or is_outside(path) or _may_be_made(run, trace.flow_of(run.effect.job)):
            continue
        # With no POM at all, these are more likely a project's workflows without the project.
        if poms := [name for name, _ in trace.sources.texts("build") if name.endswith("pom.xml")]:
            message = f"job `{run.effect.job.id}` runs Maven on {shown(path)}, where there is no POM"
            effect = run.effect
            proof = Proof(
                effect.job,
                fails=True,
                steps=(effect,),
                values=(path,),
                meanwhile=effect.earlier,
                absent=run.project,
            )
            yield Suspicion(message, (effect.step.place,), suggest(shown(path), poms), proof)


def _may_be_flat(download: ArtifactDownload, flow: Flow) -> bool:
    """Whether the files may land right in the folder. Several unmerged artifacts get a folder each."""
    always = [each for each in flow.deliveries[download] if flow.schedule.conditions(each.step) is True]
    return download.merged or not always[1:]


def _may_be_made(run: MavenRun, flow: Flow) -> bool:
    earlier = run.effect.earlier
    downloads = (each for each in earlier if isinstance(each, ArtifactDownload))
    filled = [each.folder if _may_be_flat(each, flow) else (*each.folder, "*") for each in downloads]
    filled += [each.target for each in earlier if isinstance(each, Copy)]
    if any(isinstance(each, MavenCommand) for each in earlier) and "target" in run.project:
        return True
    is_written = any(".xml" in command.output for _, command in run.effect.leg.commands)
    has_a_program = any(isinstance(each, Opaque) for each in earlier)
    return is_written or has_a_program or any(covers(folder, run.project) for folder in filled)
