"""Two jobs, or two legs of a matrix, upload an artifact of the same name.

The second upload fails. With `overwrite: true` it replaces the first instead, and whichever job ends last
decides what is shipped. An upload that finds no file makes no artifact, so it is a warning for files that may
not be there, such as logs. A job may download an artifact and overwrite it, to sign it for example. In
versions 1 to 3 of the action uploads add up, so they pass too.
"""

from collections.abc import Iterator

from nativeship.check.wiring.naming import is_diagnostic
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.formats.holes import HOLE
from nativeship.formats.workflows.evaluate import SAME_ALL_RUN
from nativeship.formats.workflows.expressions import references_in
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Opaque
from nativeship.formats.workflows.occasions import can_hold

RULE = "artifact-clash"

_MAX_COMPARED = 16


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        for name, uploads in flow.artifacts.by_name.items():
            rivals = [upload for upload in uploads if not upload.is_before_v4 and HOLE not in name]
            for index, second in enumerate(rivals):
                for first in rivals[max(0, index - _MAX_COMPARED) : index]:
                    if not _replaces(flow, second, first) and _both_run(flow, first, second):
                        yield _suspicion(first, second, _proof(flow, first, second))
                        break


def _replaces(flow: Flow, second: ArtifactUpload, first: ArtifactUpload) -> bool:
    """Whether the second is a retry, another place to look, or a deliberate new version of the first."""
    if first.leg is second.leg:
        ours, theirs = ([path[-1:] for path in each.paths] for each in (first, second))
        is_an_alternative = (
            ours == theirs and first.root != second.root and not (first.strict or second.strict)
        )
        return second.overwrite or first.step.optional or is_an_alternative
    has_it = any(first in flow.deliveries[download] for download in second.leg.all(ArtifactDownload))
    return second.overwrite and first.job in second.job.upstream and has_it


def _both_run(flow: Flow, first: ArtifactUpload, second: ArtifactUpload) -> bool:
    occasions = flow.schedule.of_step(first.step) & flow.schedule.of_step(second.step)
    both = flow.schedule.conditions(first.step, second.step)
    # A step's output or a variable may pick one leg out of many.
    is_decided = all(each.path[0] in SAME_ALL_RUN for each in references_in(both))
    return is_decided and can_hold(both, occasions) is not None


def _proof(flow: Flow, first: ArtifactUpload, second: ArtifactUpload) -> Proof | None:
    def finds_files(upload: ArtifactUpload) -> bool:
        is_an_alternative = first.leg is second.leg and first.paths != second.paths
        is_wanted = upload in flow.binaries or (upload in flow.downloaded and not is_diagnostic(upload))
        return upload.strict or (is_wanted and not is_an_alternative)

    if not finds_files(first) or not finds_files(second):
        return None
    legs = [second.leg, *(leg for job in second.job.upstream for leg in job.legs)]
    may_delete = [each for leg in legs for each in leg.all(Opaque) if "-artifact" in each.command]
    unless = "" if first.major and second.major else "the action's version is not shown"
    return Proof(
        second.job,
        fails=not second.overwrite,
        steps=(first, second),
        values=(second.name,),
        meanwhile=may_delete,
        unless=unless,
    )


def _suspicion(first: ArtifactUpload, second: ArtifactUpload, proof: Proof | None) -> Suspicion:
    outcome = "one replaces the other" if second.overwrite or first.overwrite else "the second upload fails"
    message = (
        f"`{first.leg.label}` and `{second.leg.label}` both upload the artifact `{second.name}`, so {outcome}"
    )
    here = second.name.place.labelled("uploaded here")
    if first.name.place == second.name.place:
        advice = "put the values that tell the builds apart into the name, as in `lib-${{ matrix.arch }}`"
        return Suspicion(message, (here,), advice, proof)
    return Suspicion(message, (here, first.name.place.labelled("and here")), "give each its own name", proof)
