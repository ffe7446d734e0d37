"""Two jobs, or two legs of a matrix, upload an artifact of the same name.

The second upload fails. With `overwrite: true` it replaces the first instead, and whichever job ends last decides
what is shipped. It is a warning if the two meet only under conditions that the files cannot decide.

Put what tells the builds apart into the name, and download by `pattern`. A job that downloads an artifact and
overwrites it, to sign it for example, is fine. So are versions 1 to 3 of the action, where uploads add up.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow
from nativeship.check.wiring.github.evaluate import apply, scalars_in
from nativeship.check.wiring.github.expressions import Call, parts_of, references_in
from nativeship.check.wiring.github.occasions import can_hold
from nativeship.check.wiring.holes import HOLE
from nativeship.check.wiring.model import Download, Upload
from nativeship.core.findings import Finding, Severity

RULE = "artifact-clash"

_MOST_COMPARED = 16


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        for name, uploads in flow.artifacts.by_name.items():
            rivals = [upload for upload in uploads if not upload.appends and HOLE not in name]
            for index, second in enumerate(rivals):
                for first in rivals[max(0, index - _MOST_COMPARED) : index]:
                    if not _replaces(flow, second, first) and (severity := _severity(flow, first, second)):
                        yield _finding(first, second, severity)
                        break


def _replaces(flow: Flow, second: Upload, first: Upload) -> bool:
    if first.leg is second.leg:
        return second.overwrite or first.step.optional
    downloads = (effect for effect in second.leg.effects if isinstance(effect, Download))
    is_later = first.job in second.job.upstream
    return second.overwrite and is_later and any(first in flow.deliveries[each] for each in downloads)


def _severity(flow: Flow, first: Upload, second: Upload) -> Severity | None:
    occasions = flow.timetable.of_step(first.step) & flow.timetable.of_step(second.step)
    one, other = flow.timetable.conditions(first.step), flow.timetable.conditions(second.step)
    both = apply("&&", (one, other))
    per_leg = any(each.path[0] not in ("github", "inputs", "vars", "needs") for each in references_in(both))
    if not can_hold(both, occasions) or (per_leg and first.step.condition != second.step.condition):
        return None
    independent = all(
        can_hold(apply("&&", (this, apply("!", (that,)))), occasions)
        for this, that in ((one, other), (other, one))
    )
    always_together = one == other or not independent
    return "error" if always_together and not per_leg and Call("failure") not in parts_of(both) else "warning"


def _finding(first: Upload, second: Upload, severity: Severity) -> Finding:
    outcome = "one replaces the other" if second.overwrite or first.overwrite else "the second upload fails"
    row = second.leg.row
    differing = [key for key in row if scalars_in(first.leg.row.get(key)) != scalars_in(row[key])]
    places = (second.name.place.labelled("uploaded here"), first.name.place.labelled("and here"))
    by_matrix = first.job is second.job and differing
    return Finding(
        RULE,
        f"`{first.leg.label}` and `{second.leg.label}` both upload the artifact `{second.name}`, so {outcome}",
        places[:1] if first.name.place == second.name.place else places,
        "put the matrix's values into the name, so that each leg has its own"
        if by_matrix
        else "give each its own name",
        severity,
    )
