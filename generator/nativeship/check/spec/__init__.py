"""Rules about a plan that is well formed and would still ship something broken."""

from nativeship.check.spec import (
    backend_no_effect,
    central_metadata,
    define_conflict,
    define_misspelt,
    destination_clash,
    device_unsupported,
    dispatch_unknown,
    flags_as_one,
    march_in_flags,
    min_sdk,
    package_undelivered,
    platform_mismatch,
    pypi_platform,
    selector_unmatched,
    variant_unpackaged,
)
from nativeship.core.findings import Finding
from nativeship.model.plan import Plan
from nativeship.registry import PLATFORMS

RULES = (
    backend_no_effect,
    central_metadata,
    define_conflict,
    define_misspelt,
    destination_clash,
    device_unsupported,
    dispatch_unknown,
    flags_as_one,
    march_in_flags,
    min_sdk,
    package_undelivered,
    platform_mismatch,
    pypi_platform,
    selector_unmatched,
    variant_unpackaged,
    *(rule for platform in PLATFORMS.values() for rule in platform.rules()),
)


def check_spec(plan: Plan) -> list[Finding]:
    """A fault in a setting that many variants share is reported once."""
    findings = dict.fromkeys(finding for rule in RULES for finding in rule.check(plan))
    return sorted(findings, key=lambda finding: finding.places[:1])
