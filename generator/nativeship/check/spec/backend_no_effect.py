"""A backend changes nothing in the build, so the CPU build would ship under a GPU's name.

Give it the `defines`, flags or `env` that turn it on, or use a `recipe` that knows it. For a built-in
backend this is a warning, and only beside an equal CPU variant: a project may find its SDK by itself.
Turning off the recipe's own switch for a backend, such as `GGML_VULKAN`, is an error.
"""

from collections.abc import Iterator
from dataclasses import replace

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.facts.backends import CPU, builtin_backends
from nativeship.model.defines import written_defines
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.recipes import is_on
from nativeship.plan.variants import plan_variants
from nativeship.spec.recipes import recipe_named

RULE = "backend-no-effect"
_DECIDE_THE_BINARY = (
    *("source", "system", "defines", "cflags", "ldflags", "env"),
    *("libraries", "files", "command", "toolchain", "container", "prepare"),
)


def check(plan: Plan) -> Iterator[Finding]:
    cpu_builds = {_build_of(variant) for variant in plan.variants if variant.backend == CPU}
    own = [variant for variant in plan.variants if variant.backend not in builtin_backends()]
    without_backend = _as_cpu(plan, own) | cpu_builds
    for variant in plan.variants:
        if variant.backend == CPU or not variant.settings.publish:
            continue
        is_own = variant.backend not in builtin_backends()
        if turned_off := list(_turned_off(variant)):
            yield from turned_off
        elif _build_of(variant) in (without_backend if is_own else cpu_builds):
            name = variant.backend
            message = (
                f"backend `{name}` changes nothing in the build: it would ship the CPU build under its name"
            )
            places = places_of(*(key for key in plan.spec.backends if key == name), name)
            advice = f"turn it on, as in `backends: {{{name}: {{defines: {{USE_{name.upper()}: ON}}}}}}`"
            yield Finding(RULE, message, places, advice, "error" if is_own else "warning")


def _turned_off(variant: Variant) -> Iterator[Finding]:
    """The recipe's own switch for the backend, such as `GGML_VULKAN`, overruled by the spec."""
    if variant.settings.recipe and variant.builtin:
        switch = recipe_named(variant.settings.recipe).backend_switches.get(variant.builtin.name)
        for define in written_defines([variant]):
            if define.name == switch and not is_on(variant.settings.defines, define.name):
                message = f"`{define.name}: {define.value}` turns off backend `{variant.backend}`"
                yield Finding(
                    RULE, message, (define.value_place,), "remove it: the recipe sets it for each backend"
                )


def _as_cpu(plan: Plan, variants: list[Variant]) -> set[str]:
    """What their targets would build with `backend: cpu`.

    A target with a single backend may be what turns that backend on, so its settings are left out.
    """
    targets = {variant.target.place: variant.target for variant in variants}.values()
    twins = tuple(
        replace(target, backend=(CPU,), exclude=None, settings=target.settings if target.backend[1:] else {})
        for target in targets
    )
    return set(map(_build_of, plan_variants(replace(plan.spec, targets=twins), plan.version, [])))


def _build_of(variant: Variant) -> str:
    axes = {axis: value for axis, value in variant.axes.items() if axis not in ("backend", "id")}
    given = variant.settings.by_name()
    declared = variant.build_system.settings
    own = declared and variant.settings.of(declared)
    settings = repr([own, *map(given.get, _DECIDE_THE_BINARY)])
    return repr(axes) + settings.replace(variant.build_dir, "").replace(variant.out_dir, "")
