"""Two jobs, or two legs of a matrix, upload an artifact of the same name.

The second upload fails. With `overwrite: true` it replaces the first instead, and whichever job ends last
decides what is shipped. It is a warning if the two meet only under conditions that the files cannot decide,
are logs that nobody downloads, or are two places where one job may have left its files.

Put what tells the builds apart into the name, and download by `pattern`. A job that downloads an artifact
and overwrites it, to sign it for example, is fine. So are versions 1 to 3 of the action, where uploads add
up.
"""

from collections.abc import Iterator

from nativeship.check.wiring.naming import is_diagnostic
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.core.findings import Finding, Severity
from nativeship.formats.holes import HOLE
from nativeship.formats.workflows.evaluate import SAME_ALL_RUN, apply
from nativeship.formats.workflows.expressions import Expression, Operation, parts_of, references_in
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload
from nativeship.formats.workflows.occasions import can_hold

RULE = "artifact-clash"

_MAX_COMPARED = 16


def check(trace: Trace) -> Iterator[Finding]:
    for flow in trace.flows:
        for name, uploads in flow.artifacts.by_name.items():
            rivals = [upload for upload in uploads if not upload.is_before_v4 and HOLE not in name]
            for index, second in enumerate(rivals):
                for first in rivals[max(0, index - _MAX_COMPARED) : index]:
                    if not _replaces(flow, second, first) and (severity := _severity(flow, first, second)):
                        yield _finding(first, second, severity)
                        break


def _replaces(flow: Flow, second: ArtifactUpload, first: ArtifactUpload) -> bool:
    """Whether the second is a retry, or a deliberate new version of the first."""
    if first.leg is second.leg:
        return second.overwrite or first.step.optional
    has_it = any(first in flow.deliveries[download] for download in second.leg.all(ArtifactDownload))
    return second.overwrite and first.job in second.job.upstream and has_it


def _severity(flow: Flow, first: ArtifactUpload, second: ArtifactUpload) -> Severity | None:
    occasions = flow.schedule.of_step(first.step) & flow.schedule.of_step(second.step)
    one, other = flow.schedule.conditions(first.step), flow.schedule.conditions(second.step)

    def can_run_alone(this: Expression, that: Expression) -> bool:
        return can_hold(apply("&&", (this, apply("!", (that,)))), occasions) is not None

    both = apply("&&", (one, other))
    if not can_hold(both, occasions):
        return None
    if any(each.path[0] not in SAME_ALL_RUN for each in references_in(both)):
        # A step's output or a variable may pick one leg out of many.
        return None
    are_independent = can_run_alone(one, other) and can_run_alone(other, one)
    # An upload that finds no file makes no artifact, and logs and dumps are often not there.
    are_alternatives = first.leg is second.leg and first.paths != second.paths and not first.strict
    are_unread_logs = is_diagnostic(second) and second not in flow.downloaded
    may_be_absent = not second.strict and (are_alternatives or are_unread_logs)
    return (
        "warning" if are_independent or may_be_absent or Operation("failure") in parts_of(both) else "error"
    )


def _finding(first: ArtifactUpload, second: ArtifactUpload, severity: Severity) -> Finding:
    outcome = "one replaces the other" if second.overwrite or first.overwrite else "the second upload fails"
    message = (
        f"`{first.leg.label}` and `{second.leg.label}` both upload the artifact `{second.name}`, so {outcome}"
    )
    here = second.name.place.labelled("uploaded here")
    if first.name.place == second.name.place:
        advice = "put the values that tell the builds apart into the name, as in `lib-${{ matrix.arch }}`"
        return Finding(RULE, message, (here,), advice, severity)
    return Finding(
        RULE, message, (here, first.name.place.labelled("and here")), "give each its own name", severity
    )
