"""Everything that can be checked once there is a matrix.yaml."""

from pathlib import Path

from nativeship.check import drift, missing_script, missing_source
from nativeship.check.origins import Origins
from nativeship.check.spec import check_spec, pages_conflict
from nativeship.check.wiring import Origin, Wiring, analyse
from nativeship.core.findings import Failure, Finding, Place
from nativeship.formats.sources import Sources
from nativeship.model.packages import ecosystems_in
from nativeship.plan.generated import Location
from nativeship.plan.make import load_plan


def check_project(root: Path) -> tuple[list[Finding], Wiring]:
    try:
        plan = load_plan(root)
    except Failure as failure:
        return list(failure.findings), _wiring(Location.of(root), lambda place: place)
    findings = [
        *check_spec(plan),
        *missing_source.check(plan, root),
        *missing_script.check(plan, root),
        *pages_conflict.check(plan, root),
    ]
    for ecosystem in ecosystems_in(plan.spec):
        findings += (finding for rule in ecosystem.rules() for finding in rule.check(plan, root))
    try:
        findings += drift.check(plan.spec, root)
    except Failure as failure:
        findings += failure.findings
    return findings, _wiring(Location.of(root), Origins(plan.spec, Sources(root)).of)


def _wiring(location: Location, origin: Origin) -> Wiring:
    """Analyse the whole repository, and name its files from the spec's folder, as other findings do."""

    def from_spec(place: Place) -> Place:
        return place._replace(file=location.from_spec(place.file))

    def origin_in_repository(place: Place) -> Place:
        written = origin(from_spec(place))
        return written._replace(file=location.from_repository(written.file))

    return analyse(location.repository, origin_in_repository).relocated(from_spec)
