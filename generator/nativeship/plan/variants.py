"""Give each variant its settings, names and place to be built."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.facts import hosts
from nativeship.facts.cpus import (
    BASELINE,
    NATIVE,
    March,
    UnknownMarch,
    guaranteed_march,
    parse_march,
    spelled_out,
)
from nativeship.facts.platforms import architecture_of
from nativeship.model.layout import BUILD_DIR, ROOT_VARIABLE, VARIANTS_DIR
from nativeship.model.packages import type_of
from nativeship.model.platform import Platform
from nativeship.model.pythons import pythons_in
from nativeship.model.toolchain import Toolchain
from nativeship.model.variant import Variant
from nativeship.model.version import Version
from nativeship.plan.axes import default_classifier, expand_targets
from nativeship.plan.placeholders import CustomNames, Expander
from nativeship.plan.recipes import recipe_layers
from nativeship.platforms.declared import platform_named
from nativeship.registry import TOOLCHAINS
from nativeship.spec.model import Spec, Target
from nativeship.spec.placeholders import HOLDS_SHELL_CODE
from nativeship.spec.references import lineage_of
from nativeship.spec.settings import Layer, Settings, merge

_STEPS = ("setup", "after")
_NAME_PATTERNS = {"id": r"[A-Za-z0-9][\w-]{0,89}", "classifier": r"[A-Za-z0-9][\w.-]{0,119}"}


def plan_variants(spec: Spec, version: Version, findings: list[Finding]) -> tuple[Variant, ...]:
    planner = _VariantPlanner(spec, version, findings)
    return tuple(planner.variant(target, axes) for target, axes in expand_targets(spec, findings))


class _VariantPlanner:
    """A maker of one spec's variants."""

    def __init__(self, spec: Spec, version: Version, findings: list[Finding]) -> None:
        self.spec, self.findings = spec, findings
        self.project = {"name": spec.project.name, "version": version.in_builds}
        self.custom_names = CustomNames(spec, findings)

    def variant(self, target: Target, default_axes: Mapping[str, str]) -> Variant:
        lineage = lineage_of(self.spec, default_axes["backend"])
        layers = list(self._layers(target, default_axes, lineage))
        user = merge(layers)
        axes = {**default_axes, "id": self._name("id", user, default_axes)}
        cpu = self._cpu(axes, user)
        classifier = self._name("classifier", user, axes)
        placeholders = self._placeholders(
            axes, {"classifier": classifier, "resolved-march": spelled_out(cpu)}
        )
        platform = platform_named(axes["os"], self.spec.platforms)
        toolchain = TOOLCHAINS[user.get("toolchain") or platform.default_toolchain(axes, user)]
        recipe = recipe_layers(user, {**axes, "toolchain": toolchain.name}, lineage, cpu)
        settings = self._expanded(merge([*recipe, *layers]), placeholders)
        minimum = platform.minimum(axes, settings, self._needs_minimum(axes, settings))
        image = platform.default_container(axes, minimum) if toolchain.uses_default_container else None
        variant = Variant(
            id=axes["id"],
            classifier=classifier,
            axes=axes,
            lineage=lineage,
            target=target,
            placeholders=placeholders,
            settings=settings,
            platform=platform,
            cpu=cpu,
            toolchain=toolchain,
            runner=settings.runner or (_default_runner(platform, axes["arch"], toolchain),),
            container=settings.container or image,
            minimum=minimum,
        )
        self.findings += platform.faults(variant)
        self.findings += variant.builtin.faults(variant) if variant.builtin else ()
        return variant

    def _layers(self, target: Target, axes: Mapping[str, str], lineage: tuple[str, ...]) -> Iterator[Layer]:
        backends = filter(None, map(self.spec.backends.get, reversed(lineage)))
        layers = [self.spec.build.settings, *(backend.settings for backend in backends), target.settings]
        yield from layers
        naming = ({"id": layer["id"]} for layer in layers if "id" in layer)
        named = {**axes, "id": self._name("id", merge(naming), axes)}
        for override in self.spec.overrides:
            if override.match.matches(named):
                yield override.settings
                if "id" in override.settings:
                    named["id"] = self._name("id", override.settings, axes)

    def _placeholders(self, axes: Mapping[str, str], further: Mapping[str, str]) -> dict[str, str]:
        abi = architecture_of(axes["arch"]).abi
        folders = {"build": f"{BUILD_DIR}/{axes['id']}", "out": f"{VARIANTS_DIR}/{axes['id']}"}
        return self.custom_names.added_to(
            {**({"abi": abi} if abi else {}), **axes, **self.project, **folders, **further}
        )

    def _name(self, kind: str, user: Layer, axes: Mapping[str, str]) -> str:
        """The id or classifier. In its own template, `{id}` and `{classifier}` are the defaults."""
        defaults = {"id": axes["id"], "classifier": default_classifier(axes["id"])}
        if not user.get(kind):
            return defaults[kind]
        unknown: list[Finding] = []
        name = Expander(self._placeholders(axes, defaults), unknown).text(user[kind])
        self.findings += unknown
        if not unknown and not re.fullmatch(_NAME_PATTERNS[kind], name, re.ASCII):
            advice = f"use letters, digits, {'`.`, ' * (kind == 'classifier')}`-` and `_`, and keep it short"
            self.findings.append(
                Finding("invalid-value", f"`{name}` cannot be a variant's {kind}", places_of(name), advice)
            )
        return name

    def _cpu(self, axes: Mapping[str, str], user: Layer) -> March:
        spelling = user.get("baseline", BASELINE) if axes["march"] == BASELINE else axes["march"]
        guaranteed = guaranteed_march(axes["os"], axes["arch"])
        try:
            cpu = guaranteed if spelling == BASELINE else parse_march(axes["arch"], spelling)
        except UnknownMarch as error:
            self.findings.append(Finding("march-invalid", str(error), places_of(spelling), error.help))
            return guaranteed
        if cpu.level == NATIVE and user.get("publish", True):
            message = "`native` is the CPU of whichever machine builds it; on older ones it dies of SIGILL"
            advice = "name the oldest CPU that it must run on, or set `publish: false`"
            self.findings.append(Finding("march-native", message, places_of(spelling), advice))
        return cpu

    def _expanded(self, merged: Layer, placeholders: Mapping[str, str]) -> Settings:
        absolute = {name: f"${{{ROOT_VARIABLE}}}/{placeholders[name]}" for name in ("build", "out")}
        in_steps = Expander(placeholders, self.findings)
        with_absolute = self.custom_names.added_to({**placeholders, **absolute})
        in_build = Expander(with_absolute, self.findings, in_build=True)
        values: dict[str, Any] = {}
        for name, value in merged.items():
            expander = in_steps if name in _STEPS else in_build
            values[name] = expander.deep(value, strict=name not in HOLDS_SHELL_CODE)
        return Settings.from_layer(values)

    def _needs_minimum(self, axes: Mapping[str, str], settings: Settings) -> bool:
        """Whether one of its packages must state the oldest system that it runs on."""
        packages = (each for each in self.spec.packages.values() if type_of(each).needs_portable_minimum)
        return bool(pythons_in(settings)) or (
            settings.publish and any(not each.variants or each.variants.matches(axes) for each in packages)
        )


def _default_runner(platform: Platform, arch: str, toolchain: Toolchain) -> str:
    native = None if toolchain.is_cross else platform.facts.ports[arch].runner
    return native or hosts.cross_runner()
