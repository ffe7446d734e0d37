"""Follow each binary through a repository's workflows and POMs, without looking at the spec or the plan.

`github/` expands the workflows into jobs, legs and effects on files, `flow` plays those effects with the help
of `maven/`, and each module in `rules/` judges what the flows have noted.
"""

from pathlib import Path
from typing import NamedTuple

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.rules import RULES
from nativeship.check.wiring.silence import unsilenced
from nativeship.check.wiring.sources import Sources
from nativeship.core.findings import Finding


class Wiring(NamedTuple):
    findings: list[Finding]
    files: list[str]
    chain: Chain

    def mermaid(self) -> str:
        from nativeship.check.wiring.graph import mermaid

        return mermaid(self.chain, self.findings)


def analyse(root: Path) -> Wiring:
    sources = Sources(root)
    chain = Chain(sources)
    found = [finding for rule in RULES for finding in rule.check(chain)]
    # Matrix legs and reusable workflows repeat a fault, which is still mended in one place.
    distinct = {(finding.rule, finding.help, finding.places): finding for finding in reversed(found)}
    findings = [*dict.fromkeys(sources.findings), *unsilenced([*reversed(distinct.values())], sources)]
    return Wiring(sorted(findings, key=lambda finding: finding.places[0][:3]), sources.files, chain)
