"""The settings that a recipe gives one variant."""

from collections.abc import Iterable, Iterator, Mapping

from nativeship.core.yamlfile import respelled
from nativeship.facts.cpus import NATIVE, March
from nativeship.facts.load import numbers
from nativeship.model.variables import value_of
from nativeship.registry import PLATFORMS
from nativeship.spec.recipes import RecipeRule, recipe_named
from nativeship.spec.settings import Layer, Settings

_FALSE = ("", "0", "OFF", "NO", "FALSE", "N", "IGNORE")


def is_on(defines: Mapping[str, str], name: str) -> bool:
    """Whether CMake takes this define as true."""
    value = value_of(name, defines)
    return value.upper() not in _FALSE and not value.endswith("NOTFOUND")


def recipe_layers(
    user: Layer, axes: Mapping[str, str], lineage: tuple[str, ...], cpu: March
) -> Iterator[Layer]:
    """The recipe's settings for a variant. `user` has the spec's own, which name it and override it."""
    if "recipe" not in user:
        return
    if cpu.level == NATIVE:
        axes = {**axes, "march": NATIVE}
    as_each_backend = [{**axes, "backend": backend} for backend in lineage]
    for rule in recipe_named(user["recipe"]).rules:
        if _applies(rule, user.get("defines", {}), as_each_backend) and _is_old_enough(rule, user, axes):
            switches = {
                define: respelled(define, "ON" if cpu.features.issuperset(features) else "OFF")
                for define, features in rule.switches.items()
            }
            if switches:
                yield {"defines": switches}
            yield rule.settings


def _applies(rule: RecipeRule, defines: Mapping[str, str], candidates: Iterable[Mapping[str, str]]) -> bool:
    if rule.match and not any(map(rule.match.matches, candidates)):
        return False
    return (not rule.when or is_on(defines, rule.when)) and not (rule.unless and is_on(defines, rule.unless))


def _is_old_enough(rule: RecipeRule, user: Layer, axes: Mapping[str, str]) -> bool:
    if not rule.below:
        return True
    minimum = PLATFORMS[axes["os"]].minimum(axes, Settings.from_layer(user), portable=False)
    return minimum is not None and numbers(minimum) < numbers(rule.below)
