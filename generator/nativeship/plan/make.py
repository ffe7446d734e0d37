"""Make the plan."""

from pathlib import Path

from nativeship.core.findings import Finding, fail_on_errors
from nativeship.model.plan import Plan
from nativeship.model.version import Version
from nativeship.plan.conflicts import file_conflicts, variant_conflicts
from nativeship.plan.files import plan_files
from nativeship.plan.groups import with_groups
from nativeship.plan.jobs import plan_jobs
from nativeship.plan.limits import check_limits
from nativeship.plan.publications import plan_publications, plan_registries
from nativeship.plan.variants import plan_variants
from nativeship.plan.version import resolve_version
from nativeship.spec.load import load_spec
from nativeship.spec.model import Spec


def load_plan(root: Path, snapshot: bool = False) -> Plan:
    spec = load_spec(root)
    return make_plan(spec, resolve_version(spec, root, snapshot))


def make_plan(spec: Spec, version: Version) -> Plan:
    """The plan of a spec. It reads only the data files, and raises `Failure` with every fault."""
    check_limits(spec)
    findings: list[Finding] = []
    variants = with_groups(plan_variants(spec, version, findings), spec.jobs)
    same_ids = list(variant_conflicts(variants))
    files = plan_files(spec, version, variants, findings)
    jobs = tuple(plan_jobs(spec, version, variants, findings))
    # Variants with one id clash in every file too, which would only bury the cause.
    fail_on_errors([*findings, *(same_ids or file_conflicts(files))])
    registries = plan_registries(spec.publish)
    return Plan(
        spec=spec,
        version=version,
        variants=variants,
        files=files,
        jobs=jobs,
        registries=registries,
        publications=plan_publications(spec.publish, registries),
    )
