"""Follow each binary through a repository's workflows and POMs, without looking at the spec or the plan.

`github/` expands the workflows into jobs, legs and effects on files, `flow` plays those effects with the help
of `maven/`, and each module in `rules/` judges what the flows have noted.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nativeship.check.wiring.rules import RULES
from nativeship.check.wiring.silence import unsilenced
from nativeship.check.wiring.trace import Trace
from nativeship.core.findings import Finding, Place
from nativeship.formats.sources import Sources

Origin = Callable[[Place], Place]
"""Leads from a place in a generated file to where it is edited."""


class Wiring(NamedTuple):
    findings: list[Finding]
    files: list[str]
    trace: Trace
    origin: Origin

    def mermaid(self) -> str:
        from nativeship.check.wiring.graph import mermaid

        return mermaid(self.trace, self.findings, self.origin)


def analyse(root: Path, origin: Origin = lambda place: place) -> Wiring:
    sources = Sources(root)
    trace = Trace(sources)
    found = [_at_origin(finding, origin) for rule in RULES for finding in rule.check(trace)]
    # Matrix legs and reusable workflows repeat a fault, which is still mended in one place.
    distinct = {(finding.rule, finding.help, finding.places): finding for finding in reversed(found)}
    findings = [*dict.fromkeys(sources.findings), *unsilenced([*reversed(distinct.values())], sources)]
    findings.sort(key=lambda finding: finding.places[0][:3])
    return Wiring(findings, sorted({*sources.files, *trace.poms.read}), trace, origin)


def _at_origin(finding: Finding, origin: Origin) -> Finding:
    """What stays in a generated file comes last, since the first place is where to edit."""
    generated = {place.file for place in finding.places if origin(place) != place}
    places = sorted(map(origin, finding.places), key=lambda place: place.file in generated)
    return replace(finding, places=tuple(places))
