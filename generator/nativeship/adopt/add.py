"""Find the smallest edit of matrix.yaml that adds some variants and changes no other."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from yaml.reader import Reader

from nativeship.adopt.edit import Axes, SpecText, as_typed
from nativeship.adopt.spec_yaml import one_line
from nativeship.adopt.variants import default_axes
from nativeship.check.spec import check_spec, variant_unpackaged
from nativeship.core.findings import Failure, Finding, Place, fail_on_errors, listing
from nativeship.core.layout import SPEC_FILE
from nativeship.core.yamlfile import Node, parse_yaml
from nativeship.facts.backends import CPU
from nativeship.facts.cpus import BASELINE
from nativeship.model.plan import Plan
from nativeship.plan.axes import expand_targets
from nativeship.plan.make import load_plan, make_plan
from nativeship.registry import PLATFORMS
from nativeship.spec.load import read_spec
from nativeship.spec.model import SPEC, Spec, Target
from nativeship.spec.shapes import Reading

_EXTENDABLE_AXES = ("abi", "arch", "libc", "march", "backend")
_FOR_ONE_VARIANT = ("id", "classifier", "publish")


class Addition(NamedTuple):
    """An edit of the spec that has not been written yet. `findings` are new, and do not prevent it."""

    old_text: str
    new_text: str
    encoding: str
    old_plan: Plan
    new_plan: Plan
    findings: list[Finding]


def plan_addition(root: Path, axes: Axes) -> Addition:
    """Work out the edit. Fails if the variants exist already, or would make the spec wrong."""
    old = load_plan(root)
    content = (root / SPEC_FILE).read_bytes()
    encoding = Reader(content).encoding or "utf-8"
    text = content.decode(encoding)
    try:
        new_text = _smallest_edit(SpecText(text), old.spec, _entry(old, axes))
        new = make_plan(read_spec(parse_yaml(new_text.encode(), SPEC_FILE)), old.version)
        known = {finding.message for finding in check_spec(old)}
        findings = [finding for finding in check_spec(new) if finding.message not in known]
        # Choosing its package is the user's next step, not a reason to refuse the variant.
        fail_on_errors(each for each in findings if each.rule != variant_unpackaged.RULE)
    except Failure as failure:
        raise _refusal(failure.findings) from None
    return Addition(text, new_text, encoding, old, new, findings)


def _targets(written: Node) -> tuple[Target, ...]:
    reading = Reading()
    targets: tuple[Target, ...] = reading.value(SPEC.own["targets"].shape, written, "targets", Place(""))
    fail_on_errors(reading.findings)
    return targets


def _target(entry: Axes) -> Target:
    return _targets(parse_yaml(one_line(as_typed(entry)).encode(), SPEC_FILE))[0]


def _entry(plan: Plan, axes: Axes) -> Axes:
    """The new target in the usual spelling, with the minimum system of the most similar variant."""
    asked = _target(axes)
    entry = {axis: list(asked.values_of(axis)) for axis in axes}
    for new in _variants(plan.spec, asked):
        siblings = [each for each in plan.variants if (each.os, each.libc) == (new["os"], new.get("libc"))]
        if siblings and (name := PLATFORMS[new["os"]].minimum_key):
            nearest = max(siblings, key=lambda each: len(each.axes.items() & new.items()))
            if nearest.minimum and (nearest.target.settings.get(name) or nearest.target.values_of(name)):
                entry.setdefault(name, [nearest.minimum])
    return entry


def _smallest_edit(editor: SpecText, spec: Spec, entry: Axes) -> str:
    target = _target(entry)
    existing = _variants(spec, *spec.targets)
    if twice := [axes["id"] for axes in _variants(spec, target) if axes in existing]:
        raise Failure.of("duplicate-id", f"{SPEC_FILE} already has {listing(twice)}")
    wanted = _variants(spec, *spec.targets, target)
    for candidate in (*_with_longer_axes(editor, spec, target), editor.with_new_target(entry)):
        with suppress(Failure):
            edited = SpecText(candidate)
            yielded = _variants(spec, *_targets(edited.targets))
            if yielded == wanted and edited.other_keys == editor.other_keys:
                return candidate
    message = f"the layout of {SPEC_FILE} leaves no safe place for a target"
    raise Failure.of("invalid-target", message, help=f"add {one_line(as_typed(entry))} to `targets` by hand")


def _with_longer_axes(editor: SpecText, spec: Spec, new: Target) -> Iterator[str]:
    """The edits that yield exactly the new variants by adding values to an axis of an existing target."""
    for index, target in enumerate(spec.targets):
        wanted = _variants(spec, target, new)
        for axis in _EXTENDABLE_AXES:
            had = _values(target, axis)
            added = [value for value in _values(new, axis) if value not in had]
            longer: dict[str, Any] = {axis: (*had, *added)}
            may_grow = had and added and _settings_are_general(target, axis)
            if may_grow and _variants(spec, replace(target, **longer)) == wanted:
                yield editor.with_longer_axis(index, axis, had, added)


def _values(target: Target, axis: str) -> tuple[str, ...]:
    default = default_axes(target.os[0]).get(axis)
    return target.values_of(axis) or ((default,) if default else ())


def _settings_are_general(target: Target, axis: str) -> bool:
    """Whether the target's settings would be right for more values of the axis.

    Settings beside a single `arch: s390x` or `backend: cuda` may be meant for that value alone.
    """
    settings = target.settings.keys() - {platform.minimum_key for platform in PLATFORMS.values()}
    values = _values(target, axis)
    is_general = len(values) > 1 or values[0] in (CPU, BASELINE)
    return not settings or (is_general and settings.isdisjoint(_FOR_ONE_VARIANT))


def _variants(spec: Spec, *targets: Target) -> list[Mapping[str, str]]:
    expanded = expand_targets(replace(spec, targets=targets), [])
    return sorted((axes for _, axes in expanded), key=lambda axes: sorted(axes.items()))


def _refusal(findings: Sequence[Finding]) -> Failure:
    """The findings without their places, which are in a text that was never written."""
    unplaced = (replace(each, places=(), message=f"{each.message}; nothing was added") for each in findings)
    return Failure(*dict.fromkeys(unplaced))
