"""The audit's rules. Each has `RULE` and `check(shipment)`."""

from nativeship.audit.library import Shipment
from nativeship.audit.rules import (
    backend_missing,
    bundled_driver,
    cpu_feature,
    debug_runtime,
    library_name,
    march_flag,
    missing_library,
    page_size,
    system_too_new,
    wheel_not_pure,
    wrong_platform,
)
from nativeship.core.findings import Finding

RULES = (
    wrong_platform,
    wheel_not_pure,
    cpu_feature,
    march_flag,
    page_size,
    system_too_new,
    missing_library,
    library_name,
    debug_runtime,
    bundled_driver,
    backend_missing,
)


def check_shipment(shipment: Shipment) -> list[Finding]:
    return list(dict.fromkeys(finding for rule in RULES for finding in rule.check(shipment)))
