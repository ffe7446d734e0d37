"""Everything that can be checked once there is a matrix.yaml."""

from pathlib import Path

from nativeship.check import drift, missing_source
from nativeship.check.origins import Origins
from nativeship.check.spec import check_spec
from nativeship.check.wiring import Wiring, analyse
from nativeship.core.findings import Failure, Finding
from nativeship.formats.sources import Sources
from nativeship.plan.make import load_plan


def check_project(root: Path) -> tuple[list[Finding], Wiring]:
    try:
        plan = load_plan(root)
    except Failure as failure:
        return list(failure.findings), analyse(root)
    findings = [*check_spec(plan), *missing_source.check(plan, root)]
    try:
        findings += drift.check(plan.spec, root)
    except Failure as failure:
        findings += failure.findings
    return findings, analyse(root, Origins(plan.spec, Sources(root)).of)
