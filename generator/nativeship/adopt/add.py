"""Find the smallest edit of matrix.yaml that adds some variants and changes no other."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nativeship.adopt.edit import Axes, SpecText
from nativeship.check.spec import check_spec, variant_unpackaged
from nativeship.core.findings import Failure, Finding, listing
from nativeship.core.layout import SPEC_FILE
from nativeship.core.yamlfile import Table, parse_yaml
from nativeship.facts.backends import CPU
from nativeship.facts.cpus import BASELINE
from nativeship.plan.axes import expand_targets
from nativeship.plan.make import load_plan, make_plan
from nativeship.plan.model import Plan, Variant
from nativeship.spec.load import read_spec
from nativeship.spec.model import Spec

_DEFAULTS = {"backend": CPU, "march": BASELINE, "libc": "glibc"}
_FLOORS = ("glibc", "macos")


class Addition(NamedTuple):
    """`findings` are the new ones that did not stop it."""

    old_text: str
    new_text: str
    encoding: str
    old_plan: Plan
    new_plan: Plan
    findings: list[Finding]


def plan_addition(root: Path, axes: Axes) -> Addition:
    """Writes nothing. Fails if the variants exist, or would make the spec wrong."""
    old = load_plan(root)
    content = (root / SPEC_FILE).read_bytes()
    encoding = json.detect_encoding(content)
    text = content.decode(encoding)
    document = parse_yaml(text.encode(), SPEC_FILE)
    assert isinstance(document, Table)
    editor = SpecText(text, document)
    try:
        new_text = _smallest_edit(editor, old, {**axes, **_inherited(old, axes)})
        new = make_plan(_read(new_text), old.version)
    except Failure as failure:
        raise _refusal(failure.findings) from None
    known = {finding.message for finding in check_spec(old)}
    findings = [finding for finding in check_spec(new) if finding.message not in known]
    # Choosing its package is the user's next step, not a reason to refuse the variant.
    if errors := [
        each for each in findings if each.severity == "error" and each.rule != variant_unpackaged.RULE
    ]:
        raise _refusal(errors)
    return Addition(text, new_text, encoding, old, new, findings)


def _smallest_edit(editor: SpecText, old: Plan, entry: Axes) -> str:
    appended = editor.with_new_target(entry)
    wanted = _variants(_read(appended))
    existing = _variants(old.spec)
    if twice := [axes["id"] for axes in existing if wanted.count(axes) > existing.count(axes)]:
        raise Failure.of("duplicate-id", f"{SPEC_FILE} already has {listing(twice)}")
    for candidate in editor.with_longer_axis(entry, _DEFAULTS):
        with suppress(Failure):
            if _variants(_read(candidate)) == wanted:
                return candidate
    return appended


def _read(text: str) -> Spec:
    return read_spec(parse_yaml(text.encode(), SPEC_FILE))


def _variants(spec: Spec) -> list[Mapping[str, str]]:
    return sorted((axes for _, axes in expand_targets(spec, [])), key=lambda axes: axes["id"])


def _inherited(plan: Plan, axes: Axes) -> dict[str, Sequence[str]]:
    """The floor of the most similar variant, so that the new one runs where its siblings do."""

    def likeness(variant: Variant) -> int:
        return sum(variant.axes.get(axis) in values for axis, values in axes.items())

    siblings = [variant for variant in plan.variants if variant.os in axes["os"]]
    if not siblings:
        return {}
    sibling = max(siblings, key=likeness)
    floors = {name: sibling.target.settings.get(name) for name in _FLOORS}
    floors["api"] = sibling.axes.get("api") if sibling.target.api else None
    return {name: [value] for name, value in floors.items() if value and name not in axes}


def _refusal(findings: Sequence[Finding]) -> Failure:
    """Without places, which are in a text that was never written."""
    unplaced = (replace(each, places=(), message=f"{each.message}; nothing was added") for each in findings)
    return Failure(*dict.fromkeys(unplaced))
