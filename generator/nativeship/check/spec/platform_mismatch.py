"""A variant asks for a backend or toolchain that its system does not have, such as Metal on Linux.

Exclude that combination from the target, or set the toolchain only for the systems that it serves.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.model.plan import Plan

RULE = "platform-mismatch"
_SYSTEMS_OF_TOOLCHAIN = {
    "ndk": ("android",),
    "msvc": ("windows",),
    "cross": ("linux", "windows"),
    "zig": ("linux", "macos", "windows"),
}


def check(plan: Plan) -> Iterator[Finding]:
    for variant in plan.variants:
        if variant.builtin and variant.os not in variant.builtin.systems:
            message = (
                f"{variant.builtin.title} exists on {listing(variant.builtin.systems)}, not on {variant.os}"
            )
            advice = f"add `exclude: {{os: {variant.os}, backend: {variant.backend}}}` to the target"
            yield Finding(RULE, message, places_of(variant.backend), advice)
        systems = _SYSTEMS_OF_TOOLCHAIN.get(variant.toolchain, (variant.os,))
        if variant.os not in systems:
            message = (
                f"the `{variant.toolchain}` toolchain builds for {listing(systems)}, not for {variant.os}"
            )
            advice = "set it on those targets only, or under `overrides`"
            yield Finding(RULE, message, places_of(variant.toolchain), advice)
