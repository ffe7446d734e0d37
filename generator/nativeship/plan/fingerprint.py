"""A digest of everything that decides a variant's binaries."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from nativeship import __version__
from nativeship.plan.inputs import input_globs, tracked_files
from nativeship.plan.model import DESCRIPTORS_DIR, Plan, Variant
from nativeship.core.layout import SPEC_FILE


def fingerprints(plan: Plan, variants: Iterable[Variant], root: Path) -> dict[str, str]:
    """By variant id."""
    trees: dict[tuple[str, ...], str] = {}
    digests = {}
    for variant in variants:
        globs = input_globs(variant)
        if globs not in trees:
            files = tracked_files(root, globs) or {}
            kept = {p: s for p, s in files.items() if p != SPEC_FILE and not p.startswith(DESCRIPTORS_DIR)}
            trees[globs] = _digest(kept)
        digests[variant.id] = _digest([__version__, settings_digest(variant), trees[globs]])
    return digests


def settings_digest(variant: Variant) -> str:
    """The part of the fingerprint that the spec decides."""
    built_with = [variant.toolchain, variant.runner, variant.container, variant.ndk, variant.glibc]
    return _digest([variant.axes, vars(variant.settings), built_with])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=dict).encode()).hexdigest()
