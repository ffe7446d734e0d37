"""Everything that can be checked once there is a matrix.yaml."""

from pathlib import Path

from nativeship.check import drift
from nativeship.check.spec import check_spec
from nativeship.core.findings import Failure, Finding
from nativeship.plan.make import load_plan


def check_project(root: Path) -> list[Finding]:
    findings: list[Finding] = []
    try:
        plan = load_plan(root)
        findings += check_spec(plan)
        findings += drift.check(plan.spec, root)
    except Failure as failure:
        findings += failure.findings
    return findings
