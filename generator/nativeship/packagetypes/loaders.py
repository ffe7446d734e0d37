"""What the Java and Python loaders share: the variants that they choose from, best first."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from nativeship.facts.backends import CPU
from nativeship.facts.cpus import BASELINE, feature_names, guaranteed_march
from nativeship.facts.load import load
from nativeship.facts.platforms import architecture_named
from nativeship.facts.probes import driver_library, probe
from nativeship.model.files import Member
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant


class Candidate(NamedTuple):
    """A variant as a loader sees it."""

    id: str
    backend: str
    system: str
    arches: tuple[str, ...]
    """The architectures that a process reports where it can run. Empty if they are not known."""
    driver: str
    """The built-in backend whose driver must have a device, if any."""
    driver_library: str
    is_baseline: bool
    features: tuple[str, ...]
    """The CPU features that it needs, and that not every machine of its platform has."""


def template_values(plan: Plan, members: list[Member]) -> dict[str, object]:
    """The values that both loaders' templates use."""
    candidates = [as_candidate(member.variant) for member in members]
    needs = {(arch, feature) for each in candidates for arch in each.arches for feature in each.features}
    arches = sorted({arch for each in candidates for arch in each.arches})
    narrow = {
        wide: narrow for wide, narrow in load("loaders")["32-bit"].items() if {wide, narrow} & {*arches}
    }
    systems = sorted({each.system for each in candidates})
    platforms = (member.variant.platform for member in members)
    declared = {
        each.name: list(each.facts.spellings[1:])
        for each in platforms
        if each.is_declared and each.facts.spellings[1:]
    }
    name = plan.spec.project.name
    return {
        "name": name,
        "variable": re.sub(r"\W", "_", f"{name}_VARIANT").upper(),
        "system_names": {system: load("loaders")["system-names"].get(system, []) for system in systems}
        | declared,
        "arch_names": {arch: _machine_names(arch) for arch in sorted({*arches, *narrow})},
        "arch_of_32_bit_process": narrow,
        "drivers": sorted({each.driver for each in candidates} - {""}),
        "probes": {f"{arch} {feature}": probe(arch, feature) for arch, feature in sorted(needs)},
        "quoted": json.dumps,
    }


def best_first(plan: Plan, members: Iterable[Member]) -> list[Member]:
    """GPU backends in the spec's order, then the CPU; within each, the newest CPU and system first."""
    backends = list(dict.fromkeys(variant.backend for variant in plan.variants))
    shared_arches = ["", *load("loaders")["runs-on"]]

    def rank(member: Member) -> tuple[object, ...]:
        variant = member.variant
        on_cpu = CPU in variant.lineage
        gpu_order = 0 if on_cpu else backends.index(variant.backend)
        arch_order = shared_arches.index(variant.arch) if variant.arch in shared_arches else 0
        newest = arch_order, -len(variant.cpu.features), variant.march == BASELINE, -(variant.api or 0)
        return variant.os, on_cpu, gpu_order, *newest, variant.backend != CPU

    return sorted(members, key=rank)


def as_candidate(variant: Variant) -> Candidate:
    data = load("loaders")
    backend = variant.builtin.name if variant.builtin else ""
    library = driver_library(backend, variant.os)
    is_recognisable = variant.os in data["systems-with-machine-names"]
    extra = variant.cpu.features - guaranteed_march(variant.os, variant.arch).features
    extra |= set(data["also-needs"].get(f"{variant.os} {variant.arch}", ()))
    return Candidate(
        id=variant.id,
        backend=variant.backend,
        system="musl" if variant.libc == "musl" else variant.os,
        arches=tuple(data["runs-on"].get(variant.arch, [variant.arch])) if is_recognisable else (),
        driver=backend if library else "",
        driver_library=library,
        is_baseline=variant.march == BASELINE,
        features=tuple(feature for feature in feature_names(variant.arch) if feature in extra),
    )


def _machine_names(arch: str) -> list[str]:
    known = architecture_named(arch)
    names = [*(known.spellings if known else ()), *load("loaders")["machine-names"].get(arch, ())]
    return [name for name in dict.fromkeys(names) if name != arch]
