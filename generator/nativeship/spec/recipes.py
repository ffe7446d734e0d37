"""Recipes: what a well-known project's CMake files need for each backend and march."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from nativeship.core.findings import Place, fail_on_errors
from nativeship.core.yamlfile import read_yaml
from nativeship.spec.axes import API
from nativeship.spec.selector import SELECTOR, Selector
from nativeship.spec.settings import RECIPES, TEXTS, Layer, setting_keys
from nativeship.spec.shapes import EMPTY, TEXT, ListOf, MapOf, Reading, Record, key, others


@dataclass(frozen=True, kw_only=True)
class RecipeRule:
    """Settings, and the variants that get them."""

    match: Selector | None = key(
        SELECTOR, "May name `toolchain`. `backend` includes those that extend it.", None
    )
    when: str | None = key(TEXT, "Only if the user turned this define on.", None)
    unless: str | None = key(TEXT, "Not if the user turned this define on.", None)
    below: str | None = key(TEXT, "Only if the variant's minimum system version is lower than this.", None)
    switches: Mapping[str, tuple[str, ...]] = key(
        MapOf(TEXTS), "Defines that are ON if the CPU has all these features, else OFF.", EMPTY
    )
    settings: Layer = others(setting_keys)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """One file of `facts/data/recipes/`."""

    min_api: Mapping[str, str] = key(MapOf(API), "The Android API level that a backend needs.", EMPTY)
    backend_switches: Mapping[str, str] = key(MapOf(TEXT), "The define that turns a backend on.", EMPTY)
    rules: tuple[RecipeRule, ...] = key(ListOf(Record(RecipeRule)), "Applied in order.")


@cache
def recipe_named(name: str) -> Recipe:
    reading, label = Reading(), f"recipe {name}"
    recipe: Recipe = reading.value(
        Record(Recipe), read_yaml(RECIPES / f"{name}.yaml", label), name, Place(label)
    )
    fail_on_errors(reading.findings)
    return recipe
