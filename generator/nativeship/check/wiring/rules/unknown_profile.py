"""`mvn -P` names a profile that no POM of the build has.

Maven 3 prints a warning and goes on, so the deploy succeeds without that profile's jar. Where profiles may
also come from a parent in a repository, or from a `settings.xml` that the job writes, only a near miss is
reported.
"""

from collections.abc import Iterator

from nativeship.check.wiring.naming import is_a_typo
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.maven_runs import MavenRun
from nativeship.core.findings import nearest, suggest
from nativeship.formats.holes import has_hole
from nativeship.formats.maven.pom import Profile
from nativeship.formats.paths import glob_of

RULE = "unknown-profile"


def check(trace: Trace) -> Iterator[Suspicion]:
    for run in (run for flow in trace.flows for run in flow.runs):
        poms = [each for pom in run.reactor if pom for each in pom.lineage]
        known = {profile.id: profile for pom in poms for profile in pom.profiles}
        for name in run.line.values("-P") if poms else ():
            if name[0] in "!-?" or has_hole(name) or name.lstrip("+") in known:
                continue
            close = nearest(name, set(known) - set(run.line.profiles), 0.85)
            is_hidden = (
                None in run.reactor
                or any(pom.remote_parent for pom in poms)
                or _settings_may_have(name, run, trace)
            )
            if is_hidden and (not close or close in name or name in close.split("-")):
                continue
            places = [run.effect.step.place]
            if close:
                places.append(known[close].place.labelled("the nearest profile"))
            message = f"job `{run.effect.job.id}` passes `-P {name}`, but {poms[0].file} has no such profile"
            meant = any(_may_be_meant(name, each) for each in known.values() if each not in run.possible)
            proof = Proof(run.effect.job, steps=(run.effect,)) if meant and not is_hidden else None
            yield Suspicion(message, tuple(places), suggest(name, known), proof)


def _may_be_meant(name: str, unused: Profile) -> bool:
    """Whether the name is a typo of an unused profile, or is like one that packs. Others are left over."""
    packs = unused.classifiers or unused.folders
    return is_a_typo(name, unused.id) or bool(packs and nearest(name, [unused.id]))


def _settings_may_have(name: str, run: MavenRun, trace: Trace) -> bool:
    for given in run.line.values("-s") + run.line.values("-gs"):
        file = trace.sources.file(glob_of(given, run.effect.folder))
        if not file or any(name in line for line in trace.sources.lines(file)):
            return True
    steps = str(run.effect.job.table.get("steps"))
    return "settings" in steps.replace("--settings", "") and not run.line.values("-s")
