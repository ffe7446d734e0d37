"""Give placeholders the values of one variant."""

import re
from collections.abc import Mapping
from graphlib import TopologicalSorter
from typing import Any

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import Items, Table, places_of, respelled
from nativeship.spec.axes import builtin_axes
from nativeship.spec.model import Spec
from nativeship.spec.placeholders import TOKEN, used_names
from nativeship.spec.references import names_used_by_names
from nativeship.spec.shapes import Reading

MAX_EXPANDED = 100_000


class Expander:
    """The placeholders' values for one variant, or for the project alone. It records those that have none."""

    def __init__(self, values: Mapping[str, str], findings: list[Finding], in_build: bool = False) -> None:
        self.values, self.findings = values, findings
        # In a workflow step `{{version}}` stays as it is, since actions have such templates of their own.
        self._escapable = values if in_build else ()

    def text(self, template: str, strict: bool = True) -> str:
        """Without `strict`, an unknown name stays as it is: in shell code, braces mean other things too."""
        if "{" not in template:
            return template
        added = 0

        def replace(token: re.Match[str]) -> str:
            nonlocal added
            escaped, name = token.groups()
            if name not in self.values:
                if name and strict:
                    self.findings.append(self._has_no_value(name, template))
                return f"{{{escaped}}}" if escaped and (strict or escaped in self._escapable) else token[0]
            added += len(self.values[name])
            return self.values[name] if added <= MAX_EXPANDED else ""

        expanded = TOKEN.sub(replace, template)
        if added > MAX_EXPANDED:
            message = f"the value expands to more than {MAX_EXPANDED:,} characters"
            self.findings.append(
                Finding("input-limit", message, places_of(template), "use fewer placeholders")
            )
        return respelled(template, expanded)

    def deep(self, value: Any, strict: bool = True) -> Any:
        """`value` with every text in it expanded. Keys stay as they are."""
        if isinstance(value, str):
            return self.text(value, strict)
        if isinstance(value, dict):
            copy: Any = type(value)({key: self.deep(item, strict) for key, item in value.items()})
        elif isinstance(value, tuple | list):
            copy = type(value)(self.deep(item, strict) for item in value)
        else:
            return value
        if isinstance(value, Items | Table):
            copy.place = value.place
        return copy

    def _has_no_value(self, name: str, template: str) -> Finding:
        where = f"on {self.values['os']}" if "os" in self.values else "without `variants`"
        advice = "use it only for the targets that have it, or under `overrides`"
        return Finding(
            "unknown-placeholder", f"`{{{name}}}` has no value {where}", places_of(template), advice
        )


class CustomNames:
    """The custom placeholders, which the spec defines under `names`."""

    def __init__(self, spec: Spec, findings: list[Finding]) -> None:
        self.findings = findings
        arches = [arch for each in spec.platforms.values() if each for arch in each.architectures]
        reading = Reading({"os": spec.platforms, "arch": arches})

        def canonical(axis: str, value: Any) -> Any:
            return (
                reading.value(builtin_axes()[axis], value, axis, value.place)
                if axis in builtin_axes()
                else value
            )

        ordered = TopologicalSorter(names_used_by_names(spec)).static_order()
        self.names = {
            name: (axis, {canonical(axis, value): spelling for value, spelling in spellings.items()})
            for name in ordered
            for axis, spellings in spec.names.get(name, {}).items()
        }
        findings += reading.findings

    def added_to(self, values: Mapping[str, str]) -> dict[str, str]:
        """`values`, and every custom name that they suffice for. The others are errors only if used."""
        known = dict(values)
        for name, (axis, spellings) in self.names.items():
            if axis in known:
                text = spellings.get(known[axis], known[axis])
                if all(used in known for used in used_names(text)):
                    known[name] = Expander(known, self.findings).text(text)
        return known
