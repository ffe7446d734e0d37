"""Follow each binary through a repository's workflows and POMs, without looking at the spec or the plan.

1. `formats/workflows/` reads what each step does to files.
2. `trace/` simulates that, and records where each file goes. `naming` tells it which artifacts are binaries.
3. `rules/` look for faults in that record, with the help of `losses` and `heuristics/`.
4. `proof` decides which faults are errors. `silence` and `folding` leave out those that are not shown.
5. `trail` says how far the binaries were followed, and `graph` draws their paths.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nativeship.check.wiring.folding import fold_repeats, without_consequences
from nativeship.check.wiring.proof import to_finding
from nativeship.check.wiring.rules import RULES
from nativeship.check.wiring.silence import without_silenced
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trail import Trail, trail_of
from nativeship.core.findings import Finding, Place
from nativeship.formats.sources import Sources

Origin = Callable[[Place], Place]
"""A function from a place in a generated file to the place where it is edited."""


class Wiring(NamedTuple):
    """The result of the analysis. `findings` has each fault once, and `all_findings` also its repeats."""

    findings: list[Finding]
    all_findings: list[Finding]
    files: list[str]
    trace: Trace
    origin: Origin

    def trail(self) -> Trail:
        trail = trail_of(self.trace)
        spots = [spot._replace(place=self.origin(spot.place)) for spot in trail.blind_spots]
        return trail._replace(blind_spots=spots)

    def relocated(self, move: Origin) -> "Wiring":
        """The same result, with its files named from another folder."""

        def moved(findings: list[Finding]) -> list[Finding]:
            return [replace(each, places=tuple(map(move, each.places))) for each in findings]

        return self._replace(
            findings=moved(self.findings),
            all_findings=moved(self.all_findings),
            origin=lambda place: move(self.origin(place)),
        )

    def mermaid(self) -> str:
        from nativeship.check.wiring.graph import mermaid

        return mermaid(self.trace, self.findings, self.origin)


def analyse(root: Path, origin: Origin = lambda place: place) -> Wiring:
    sources = Sources(root)
    trace = Trace(sources, skim=True)
    found = [to_finding(rule.RULE, each, trace) for rule in RULES for each in rule.check(trace)]
    # Matrix legs and reusable workflows repeat a fault, which is still fixed in one place.
    distinct: dict[object, Finding] = {}
    for finding in sorted(found, key=lambda each: each.severity):
        distinct.setdefault((finding.rule, finding.help, finding.places), finding)
    shown = {
        finding: each
        for finding in distinct.values()
        for each in without_silenced([_at_origin(finding, origin)], sources)
    }
    unreadable = [*dict.fromkeys(sources.findings)]
    causes = _in_order([shown[each] for each in without_consequences([*shown], trace)])
    return Wiring(
        _in_order([*unreadable, *fold_repeats(causes)]),
        _in_order([*unreadable, *shown.values()]),
        sorted({*sources.files, *trace.poms.read}),
        trace,
        origin,
    )


def _in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda finding: finding.places[0][:3])


def _at_origin(finding: Finding, origin: Origin) -> Finding:
    """The finding with its places moved to where they are edited. Places in generated files come last."""
    generated = {place.file for place in finding.places if origin(place) != place}
    places = sorted(map(origin, finding.places), key=lambda place: place.file in generated)
    return replace(finding, places=tuple(places))
