"""A variant asks for a backend or toolchain that its system does not have, such as Metal on Linux.

Exclude that combination from the target, or set the toolchain only for the systems that it serves.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.model.plan import Plan

RULE = "platform-mismatch"


def check(plan: Plan) -> Iterator[Finding]:
    for variant in plan.variants:
        backend, toolchain = variant.builtin and variant.builtin.facts, variant.toolchain
        if backend and variant.os not in backend.systems and not variant.platform.is_declared:
            message = f"{backend.title} exists on {listing(backend.systems)}, not on {variant.os}"
            advice = f"add `exclude: {{os: {variant.os}, backend: {variant.backend}}}` to the target"
            yield Finding(RULE, message, places_of(variant.backend), advice)
        if toolchain.systems and variant.os not in toolchain.systems:
            served = listing(toolchain.systems)
            message = f"the `{toolchain.name}` toolchain builds for {served}, not for {variant.os}"
            advice = "set it on those targets only, or under `overrides`"
            yield Finding(RULE, message, places_of(variant.settings.toolchain), advice)
