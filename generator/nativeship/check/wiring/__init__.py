"""Follow each binary through a repository's workflows and POMs, without looking at the spec or the plan."""

from dataclasses import dataclass
from pathlib import Path

from nativeship.core.findings import Finding


@dataclass(frozen=True)
class Wiring:
    findings: list[Finding]
    files: list[str]

    def mermaid(self) -> str:
        return "flowchart LR\n"


def analyse(root: Path) -> Wiring:
    workflows = sorted(root.glob(".github/workflows/*.y*ml"))
    return Wiring([], [path.relative_to(root).as_posix() for path in workflows])
