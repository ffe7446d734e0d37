"""What the Java and Python loaders share: the variants that they choose from, best first."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from nativeship.facts.backends import CPU
from nativeship.facts.cpus import BASELINE, feature_names, guaranteed_march
from nativeship.facts.probes import Probe, probe
from nativeship.model.files import Member
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant


class Candidate(NamedTuple):
    """A variant as a loader sees it. `driver` is the built-in backend to probe for, if any."""

    id: str
    backend: str
    platform: str
    driver: str
    is_baseline: bool
    features: tuple[str, ...]


def template_values(plan: Plan, members: list[Member]) -> dict[str, object]:
    variants = [member.variant for member in members]
    probes: dict[str, Probe] = {
        f"{variant.arch} {feature}": probe(variant.arch, feature)
        for variant in variants
        for feature in _features(variant)
    }
    name = plan.spec.project.name
    return {
        "name": name,
        "variable": re.sub(r"\W", "_", f"{name}_VARIANT").upper(),
        "drivers": {as_candidate(variant).driver for variant in variants},
        "probes": dict(sorted(probes.items())),
        "quoted": json.dumps,
    }


def best_first(plan: Plan, members: Iterable[Member]) -> list[Member]:
    """GPU backends in the spec's order, then the CPU; within each, the newest CPU and system first."""
    backends = list(dict.fromkeys(variant.backend for variant in plan.variants))

    def rank(member: Member) -> tuple[object, ...]:
        variant = member.variant
        on_cpu = CPU in variant.lineage
        gpu_order = 0 if on_cpu else backends.index(variant.backend)
        newest = -len(variant.cpu.features), variant.march == BASELINE, -(variant.api or 0)
        return variant.os, on_cpu, gpu_order, *newest, variant.backend != CPU

    return sorted(members, key=rank)


def _features(variant: Variant) -> tuple[str, ...]:
    """Those that not every machine of its platform has."""
    extra = variant.cpu.features - guaranteed_march(variant.os, variant.arch).features
    return tuple(feature for feature in feature_names(variant.arch) if feature in extra)


def as_candidate(variant: Variant) -> Candidate:
    system = "musl" if variant.libc == "musl" else variant.os
    driver = variant.builtin.name if variant.builtin and variant.builtin.name != CPU else ""
    platform = f"{system}-{variant.arch}"
    return Candidate(
        variant.id, variant.backend, platform, driver, variant.march == BASELINE, _features(variant)
    )
