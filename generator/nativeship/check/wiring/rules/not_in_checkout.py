"""A job of a release runs a script, or works in a folder, that is not where it looks.

The step fails on the day of the release. Usually the checkout is missing, a `working-directory` is wrong, or
the file was moved. It is a warning, and is left out if an earlier step may fetch or make the file.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

from nativeship.check.wiring.heuristics.mentions import mentions
from nativeship.check.wiring.naming import is_a_typo
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.core.findings import nearest
from nativeship.formats.paths import Glob, covers, glob_of, is_outside, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.evaluate import resolved
from nativeship.formats.workflows.invocation import unwrapped
from nativeship.formats.workflows.model import SCRIPT_SUFFIXES, Leg, Step
from nativeship.formats.workflows.nodes import table_at

RULE = "not-in-checkout"

_SCRIPTS = (*SCRIPT_SUFFIXES, "/gradlew", "/mvnw")
_FETCHES = r"\b(?:clone|git (?:checkout|fetch)|curl|wget|tar|unzip|wrapper)\s"


def check(trace: Trace) -> Iterator[Suspicion]:
    for leg in (job.legs[0] for job in trace.release_jobs):
        yield from islice(
            chain(_misspelt_working_directories(leg, trace.sources), _missing_scripts(leg, trace.sources)), 1
        )


def _misspelt_working_directories(leg: Leg, sources: Sources) -> Iterator[Suspicion]:
    """Report a step that starts in a folder which the repository has under a slightly different name."""
    for step in leg.written_steps:
        settings = leg.job.defaults | step if "run" in step else table_at(step, "with")
        written = resolved(settings.get("working-directory"), leg.scope)
        folder = leg.in_repository(glob_of(written or ""))
        if not written or is_outside(folder) or sources.locate(folder) or sources.submodule_at(folder):
            continue
        depth = sources.depth_of(folder)
        name, siblings = folder[depth], sources.folders_in(folder[:depth])
        earlier = "\n".join(leg.text_of(each) for each in leg.written_steps if each.place < step.place)
        right = next(
            (each for each in siblings if is_a_typo(name, each) and name.lower() != each.lower()), None
        )
        if right and not mentions(earlier, name):
            yield Suspicion(
                f"job `{leg.job.id}` works in {shown(folder)}, which the repository does not have",
                (written.place,),
                f"did you mean `{right}`?",
            )


def _missing_scripts(leg: Leg, sources: Sources) -> Iterator[Suspicion]:
    """Report the scripts that the job's own steps run, and that are not where they look."""
    for step, command in leg.commands:
        words = unwrapped(command.words)
        if not words or not words[0].endswith(_SCRIPTS) or ("/" not in words[0] and words == command.words):
            continue
        path = glob_of(words[0], command.folder)
        own = leg.in_repository(path)
        has_checkout = any(re.search(r"checkout|^[.$]/", str(each.get("uses"))) for each in leg.job.steps)
        is_sure = command.certain and not (command.script or step.parent or step.optional or is_outside(path))
        if not is_sure or (has_checkout and sources.file(own)) or _may_be_provided(step, path, sources):
            continue
        if sources.file(own):
            message = f"job `{leg.job.id}` runs {shown(path)}, but never checks out the repository there"
            yield Suspicion(
                message, (step.place,), "add actions/checkout, or correct the `working-directory`"
            )
        elif twins := [name for name in sources.all_names if name.rpartition("/")[2] == path[-1]]:
            yield Suspicion(
                f"job `{leg.job.id}` runs {shown(path)}, which the repository does not have",
                (step.place,),
                f"correct the path or the `working-directory`; there is {nearest(shown(own), twins, 0)}",
            )


def _may_be_provided(step: Step, path: Glob, sources: Sources) -> bool:
    """Whether something other than the checkout may put the file there."""
    leg = step.leg
    earlier = [each for each in leg.written_steps if each.place <= step.place]
    return (
        "self-hosted" in leg.runner
        or not {"build", "target"}.isdisjoint(path)
        or any(covers(each, path) for each in leg.filled_folders)
        or any(path[-1] in command.output for _, command in leg.commands)
        or any("repository" in table_at(each, "with") for each in earlier)
        or bool(re.search(_FETCHES, "\n".join(map(leg.text_of, earlier))))
        or bool(path[1:] and sources.submodule_at(leg.in_repository(path)))
    )
