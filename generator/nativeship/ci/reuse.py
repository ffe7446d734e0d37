"""Decide which variants need no runner. A cache hit is not enough: the files must be complete and current."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nativeship.build.manifest import check_claim, check_digests, read_manifest
from nativeship.build.sources import CurrentSources
from nativeship.core.findings import Failure, listing
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.fingerprint import build_keys
from nativeship.plan.reuse import always_built


class Decision(NamedTuple):
    """What this run does about a variant. `why_built` is None if the variant is reused."""

    variant: Variant
    why_built: str | None


class Reuse:
    """A comparison of the builds that a cache restored with this checkout."""

    def __init__(self, plan: Plan, root: Path, is_release: bool) -> None:
        self._plan, self._root = plan, root
        self._present = CurrentSources(root)
        self._keys = build_keys(plan, plan.variants, root, self._present.checkout)
        everything = {variant.id: "a release reuses nothing" for variant in plan.variants}
        self._never = everything if is_release else always_built(plan, root)

    def key(self, variant: Variant) -> str:
        """What the keys of its cache entries start with. Empty if it is never reused."""
        return "" if variant.id in self._never else f"nativeship-{variant.id}-{self._keys[variant.id]}-"

    def verify(self) -> Iterator[Decision]:
        """Judge what the cache restored, and remove all that must not be passed on."""
        for variant in self._plan.variants:
            why_built = self._never.get(variant.id) or self._fault(variant)
            if why_built and (self._root / variant.out_dir).exists():
                shutil.rmtree(self._root / variant.out_dir)
            yield Decision(variant, why_built)

    def _fault(self, variant: Variant) -> str | None:
        if not any((self._root / variant.out_dir).glob("*")):
            return "the cache has no build of these inputs"
        try:
            manifest = read_manifest(self._root, variant)
            damaged = any(check_digests(self._root, variant, manifest)) or not manifest.files
        except (Failure, OSError):
            return "the cached build is damaged"
        sources = manifest.sources
        if not sources or sources.key != self._keys[variant.id] or any(check_claim(variant, manifest)):
            return "the cached build is of other inputs"
        if changes := list(self._present.changes(sources)):
            return f"changed since the cached build: {listing(changes, limit=3)}"
        return sources.never_reused or ("the cached build is damaged" if damaged else None)
