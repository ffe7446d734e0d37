"""The audit's rules. Each has `RULE` and `check(shipment)`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nativeship.audit.rules import (
    backend_missing,
    bundled_driver,
    cpu_feature,
    debug_runtime,
    duplicate_library,
    executable_stack,
    jni_symbol,
    library_name,
    loader_name,
    loader_refuses,
    manifest_mismatch,
    march_flag,
    march_unused,
    missing_library,
    missing_module,
    not_executable,
    page_size,
    python_abi,
    recent_system,
    system_too_new,
    undefined_symbol,
    uneven_platforms,
    unreachable_library,
    wheel_metadata,
    wheel_not_pure,
    wrong_platform,
)
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, listing

RULES = (
    wrong_platform,
    wheel_not_pure,
    wheel_metadata,
    python_abi,
    cpu_feature,
    march_flag,
    march_unused,
    page_size,
    executable_stack,
    loader_refuses,
    system_too_new,
    recent_system,
    missing_library,
    missing_module,
    unreachable_library,
    loader_name,
    undefined_symbol,
    jni_symbol,
    library_name,
    debug_runtime,
    bundled_driver,
    backend_missing,
    manifest_mismatch,
    uneven_platforms,
    duplicate_library,
    not_executable,
)
_MAX_SIMILAR_FINDINGS = 4


def check_shipment(shipment: Shipment) -> list[Finding]:
    """Run every rule. A fault that many libraries share becomes one finding."""
    similar = defaultdict(list)
    for finding in dict.fromkeys(finding for rule in RULES for finding in rule.check(shipment)):
        # Most messages start with the library's name.
        similar[finding.rule, finding.severity, finding.message.partition(" ")[2]].append(finding)
    findings = []
    for group in similar.values():
        if len(group) <= _MAX_SIMILAR_FINDINGS:
            findings += group
        else:
            findings.append(
                with_others(group[0], [each.places[0].file.rpartition("!/")[2] for each in group[1:]])
            )
    return findings


def with_others(finding: Finding, others: Sequence[str]) -> Finding:
    """The finding, with a line that names the other files which have the same fault."""
    return replace(finding, detail=f"{finding.detail}\nlikewise {listing(others, limit=20)}".strip())
