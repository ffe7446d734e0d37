"""Arrange variants as a careful person would: shared settings in layers, and targets whose lists multiply."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from nativeship.adopt.draft import Draft, Entry, uncommented
from nativeship.adopt.edit import as_typed
from nativeship.adopt.selectors import selector_for
from nativeship.adopt.variants import DraftVariant, default_axes
from nativeship.facts.backends import CPU
from nativeship.facts.platforms import architectures
from nativeship.platforms.declared import platform_named
from nativeship.registry import BACKENDS

_STEP_LISTS = ("setup", "after")
_FIRST_KEYS = (
    "id",
    "classifier",
    "publish",
    "system",
    "source",
    "libraries",
    "python",
    "runner",
    "container",
)
_LAST_KEYS = ("test", *_STEP_LISTS)
_NEVER_SHARED = ("id", "exclude", "axes")
_JOINED_AXES = ("arch", "libc", "march", "backend", "os")


def arrange(variants: Sequence[DraftVariant], draft: Draft) -> None:
    """Fill in the draft's `targets`, and add to its `build`, `backends` and `overrides`."""
    layers = _Layers(variants, draft)
    keys = dict.fromkeys(key for variant in variants for key in variant.settings)
    middle = [key for key in keys if key not in (*_FIRST_KEYS, *_LAST_KEYS)]
    for key in filter(keys.__contains__, (*_FIRST_KEYS, *middle, *_LAST_KEYS)):
        values = {variant: variant.settings[key] for variant in variants if key in variant.settings}
        if key in _STEP_LISTS:
            layers.place_steps(key, values)
        elif all(isinstance(value, Mapping) for value in values.values()) and key not in _NEVER_SHARED:
            for name in dict.fromkeys(name for value in values.values() for name in value):
                layers.place(
                    (key, name), {each: value[name] for each, value in values.items() if name in value}
                )
        else:
            layers.place((key,), values)
    draft.targets += _joined(layers.own)
    draft.overrides[:0] = layers.overrides


class _Layers:
    """A draft's layers. Each setting goes in the widest that gives it to just the variants that have it."""

    def __init__(self, variants: Sequence[DraftVariant], draft: Draft) -> None:
        self.variants, self.draft = variants, draft
        self.own: dict[DraftVariant, Entry] = {variant: {} for variant in variants}
        self.overrides: list[Entry] = []
        self.by_backend: dict[str, list[DraftVariant]] = {}
        for variant in variants:
            self.by_backend.setdefault(variant.axes["backend"], []).append(variant)
        for backend in self.by_backend:
            if backend not in BACKENDS:
                draft.backends.setdefault(backend, {})

    def place(self, path: tuple[str, ...], values: Mapping[DraftVariant, Any]) -> None:
        groups: dict[str, list[DraftVariant]] = {}
        for variant, value in values.items():
            groups.setdefault(_identity(value), []).append(variant)
        # A target's `python` replaces that of `build`, so the usual one can go there.
        if path == ("python",) and len(values) == len(self.variants):
            usual = groups.pop(max(groups, key=lambda value: len(groups[value]) * len(value)))
            self.draft.build["python"] = values[usual[0]]
        for group in groups.values():
            unshared = [self.own[variant] for variant in group]
            for layer in unshared if path[0] in _NEVER_SHARED else self._layers_for(group):
                parent = layer.setdefault(path[0], {}) if path[1:] else layer
                parent[path[-1]] = values[group[0]]

    def place_steps(self, key: str, values: Mapping[DraftVariant, Sequence[Any]]) -> None:
        """Layers append their steps, so each takes the steps that its variants all have next."""
        left = {variant: list(values.get(variant, ())) for variant in self.variants}

        def move_next(group: Sequence[DraftVariant], layer: Entry) -> None:
            layer.setdefault(key, []).append([left[variant].pop(0) for variant in group][0])  # noqa: RUF015

        def agree(group: Sequence[DraftVariant]) -> bool:
            return all(map(left.get, group)) and len({_identity(left[each][0]) for each in group}) == 1

        while agree(self.variants):
            move_next(self.variants, self.draft.build)
        uses = Counter(step for steps in left.values() for step in set(map(_identity, steps)))
        for backend, group in self.by_backend.items():
            while backend != CPU and agree(group) and uses[_identity(left[group[0]][0])] == len(group):
                move_next(group, self.draft.backends.setdefault(backend, {}))
        for variant, steps in left.items():
            while steps and uses[_identity(steps[0])] == 1:
                move_next([variant], self.own[variant])
        earliest = dict.fromkeys(self.variants, 0)
        while group := _next_to_share(left):
            override = self._override(group, max(earliest[each] for each in group))
            earliest |= dict.fromkeys(group, next(i for i, o in enumerate(self.overrides) if o is override))
            move_next(group, override)

    def _layers_for(self, group: list[DraftVariant]) -> list[Entry]:
        if len(group) == len(self.variants):
            return [self.draft.build]
        whole = [name for name, members in self.by_backend.items() if name != CPU and {*members} <= {*group}]
        if sum(len(self.by_backend[name]) for name in whole) == len(group):
            return [self.draft.backends.setdefault(name, {}) for name in whole]
        if len(group) == 1 or len(_joined({variant: {} for variant in group})) == 1:
            return [self.own[variant] for variant in group]
        return [self._override(group)]

    def _override(self, group: Sequence[DraftVariant], earliest: int = 0) -> Entry:
        match = selector_for({each.id for each in group}, [each.axes_with_id for each in self.variants])
        found = next((each for each in self.overrides[earliest:] if each["match"] == match), None)
        if not found:
            self.overrides.append(found := {"match": match})
        return found


def _next_to_share(left: Mapping[DraftVariant, list[Any]]) -> list[DraftVariant]:
    """The variants that have one step next. A step that others have later waits, to be written once."""
    groups: dict[str, list[DraftVariant]] = {}
    for variant, steps in left.items():
        if steps:
            groups.setdefault(_identity(steps[0]), []).append(variant)
    later = {_identity(step) for steps in left.values() for step in steps[1:]}
    return groups[min(groups, key=lambda step: (step in later, -len(groups[step])))] if groups else []


def _identity(value: object) -> str:
    return repr(uncommented(value))


def _joined(settings: Mapping[DraftVariant, Entry]) -> list[Entry]:
    """Targets for these variants. Two become one if they differ in a single axis."""
    rows = [({axis: [value] for axis, value in each.axes.items()}, own) for each, own in settings.items()]
    for axis in _JOINED_AXES:
        merged: dict[str, tuple[dict[str, list[str]], Entry]] = {}
        for axes, own in rows:
            others = sorted((name, sorted(values)) for name, values in axes.items() if name != axis)
            first = merged.setdefault(_identity([others, own]), (axes, own))[0]
            if axis in axes:
                first[axis] = list(dict.fromkeys([*first[axis], *axes[axis]]))
        rows = list(merged.values())
    return [_target(axes) | own for axes, own in rows]


def _target(axes: Mapping[str, list[str]]) -> Entry:
    """Without the axes that have their defaults. A minimum version is stated even so."""
    platform = platform_named(axes["os"][0], dict.fromkeys(axes["os"]))
    defaults = {name: [value] for name, value in default_axes(platform.name).items()}
    defaults.pop(platform.minimum_key, None)
    arches = [getattr(architectures().get(each), platform.arch_axis, each) for each in axes["arch"]]
    rest = {name: values for name, values in axes.items() if name not in ("os", "arch")}
    stated = {name: values for name, values in rest.items() if values != defaults.get(name)}
    return as_typed({"os": axes["os"], platform.arch_axis: arches, **stated})
