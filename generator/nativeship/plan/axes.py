"""From target entries to the axes and default id of each variant."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod

from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of, respelled
from nativeship.facts.cpus import BASELINE
from nativeship.facts.platforms import architecture_named, architecture_of
from nativeship.model.platform import Platform
from nativeship.platforms.declared import platform_named
from nativeship.registry import PLATFORMS
from nativeship.spec.model import Spec, Target

_ID_SPELLING = str.maketrans(".+", "_-")


def expand_targets(spec: Spec, findings: list[Finding]) -> list[tuple[Target, Mapping[str, str]]]:
    """Each variant's axes, `id` among them, beside the entry that it comes from."""
    return [(target, axes) for target in spec.targets for axes in _variants_of(spec, target, findings)]


def count_combinations(target: Target) -> int:
    """How many variants the target has before `exclude`."""
    return sum(prod(map(len, _choices(target, system).values())) for system in target.os)


def default_classifier(id: str) -> str:
    return id.removeprefix("cpu-")


def _choices(target: Target, system: str) -> dict[str, tuple[str, ...]]:
    platform = PLATFORMS.get(system)  # A declared platform has no axes of its own.
    spellings = (platform and target.values_of(platform.arch_axis)) or target.arch or target.abi
    arches = tuple(
        respelled(each, (architecture_named(each) or architecture_of(each)).name) for each in spellings
    )
    choices = {"os": (system,), "arch": arches}
    for name, axis in platform.axes.items() if platform else ():
        choices[name] = target.values_of(name) or (axis.default,)
    return {**choices, "march": target.march, "backend": target.backend, **target.axes}


def _variants_of(spec: Spec, target: Target, findings: list[Finding]) -> Iterator[Mapping[str, str]]:
    findings += _misplaced_axes(target)
    excluded = set()
    for system in target.os:
        platform, choices = platform_named(system, spec.platforms), _choices(target, system)
        for values in product(*choices.values()):
            axes = dict(zip(choices, values, strict=True))
            architecture = architecture_of(axes["arch"])
            if platform.arch_axis == "abi":
                axes["abi"] = architecture.abi
            axes["id"] = _default_id(platform, axes, choices, target)
            clauses = target.exclude.clauses if target.exclude else ()
            if matched := {clause.place for clause in clauses if clause.matches(axes)}:
                excluded |= matched
            elif architecture.name in platform.facts.ports:
                yield axes
            else:
                message = f"{system} does not run on {architecture.name}"
                advice = f"add `exclude: {{os: {system}, arch: {architecture.name}}}`, or split the target"
                advice += (
                    "" if platform.is_declared else f"; {system} has {listing(platform.facts.ports, 20)}"
                )
                findings.append(Finding("invalid-target", message, places_of(axes["arch"]), advice))
    for clause in target.exclude.clauses if target.exclude else ():
        if clause.place not in excluded:
            advice = "remove it, or name values that this target lists"
            findings.append(
                Finding("selector-unmatched", "this `exclude` matches nothing", (clause.place,), advice)
            )


def _misplaced_axes(target: Target) -> Iterator[Finding]:
    spelled_as_abi = {each and each.arch_axis for each in map(PLATFORMS.get, target.os)} == {"abi"}
    if not target.abi and not target.arch:
        wanted = "`abi: arm64-v8a`" if spelled_as_abi else "`arch: x86_64`"
        yield Finding(
            "missing-key", "the target names no architecture", (target.place,), f"add, say, {wanted}"
        )
    if target.abi and target.arch and spelled_as_abi:
        yield Finding(
            "invalid-target", "the target has both `abi` and `arch`", places_of(*target.arch), "keep `abi`"
        )
    for axis, values in {"abi": target.abi, **target.platform_axes}.items():
        owners = [name for name, each in PLATFORMS.items() if axis in (each.arch_axis, *each.axes)]
        if values and set(owners).isdisjoint(target.os):
            advice = "use `arch` here" if axis == "abi" else "remove it"
            yield Finding(
                "invalid-target", f"only {listing(owners)} has `{axis}`", places_of(values[0]), advice
            )


def _default_id(
    platform: Platform, axes: Mapping[str, str], choices: Mapping[str, tuple[str, ...]], target: Target
) -> str:
    parts = [axes["backend"], axes["os"], axes["arch"], *platform.id_parts(axes, choices)]
    if axes["march"] != BASELINE:
        parts.append(axes["march"])
    parts += [f"{axis}{axes[axis]}" for axis in target.axes]
    return "-".join(parts).translate(_ID_SPELLING)
