"""Why a variant is built in every run of the workflow."""

from contextlib import suppress
from pathlib import Path

from nativeship.build.manifest import read_manifest
from nativeship.core.findings import Failure
from nativeship.model.plan import Plan
from nativeship.plan.reuse import always_built


def why_always_built(plan: Plan, root: Path) -> dict[str, str]:
    """By variant id: what the spec shows, and what the last build in this checkout was seen to do."""
    reasons = {}
    for variant in plan.variants:
        with suppress(Failure):
            if sources := read_manifest(root, variant).sources:
                asks_git = "it asks git about the commit" if sources.history else ""
                reasons[variant.id] = sources.never_reused or asks_git
    return {id: reason for id, reason in reasons.items() if reason} | always_built(plan, root)
