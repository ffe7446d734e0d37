"""The audit's rules. Each has `RULE` and `check(shipment)`."""

from nativeship.audit.rules import (
    backend_missing,
    bundled_driver,
    cpu_feature,
    debug_runtime,
    duplicate_library,
    executable_stack,
    jni_symbol,
    library_name,
    loader_refuses,
    manifest_mismatch,
    march_flag,
    march_unused,
    missing_library,
    not_executable,
    page_size,
    python_abi,
    recent_system,
    system_too_new,
    undefined_symbol,
    uneven_platforms,
    unreachable_library,
    wheel_not_pure,
    wrong_platform,
)
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding

RULES = (
    wrong_platform,
    wheel_not_pure,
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
    unreachable_library,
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


def check_shipment(shipment: Shipment) -> list[Finding]:
    return list(dict.fromkeys(finding for rule in RULES for finding in rule.check(shipment)))
