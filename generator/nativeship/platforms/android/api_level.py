"""An Android variant's `api` is lower than its backend, recipe, system libraries or NDK need.

Vulkan came with API 24, and ggml calls Vulkan 1.1, which came with 28. A level above the highest
that the NDK is known to have is a warning. Raise `api`, or give that backend a target of its own.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.facts.android import FIRST_64_BIT_API, system_libraries
from nativeship.facts.platforms import architectures, library_file
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.platforms.android import ndk_of
from nativeship.spec.recipes import recipe_named

RULE = "api-level"


def check(plan: Plan) -> Iterator[Finding]:
    for variant in plan.variants:
        if not variant.api:
            continue
        places = places_of(variant.axes["api"]) or (variant.target.place,)
        ndk = ndk_of(variant)
        needed, reason = max(_needs(variant))
        if variant.api < needed:
            message = f"{reason} needs API {needed}, and this target is built for API {variant.api}"
            yield Finding(RULE, message, places, f"set `api: {needed}` or higher")
        elif ndk.max_api and variant.api > ndk.max_api:
            message = f"NDK {ndk.version} is not known to have API {variant.api}"
            advice = (
                "`api` is the oldest Android to run on, not the targetSdk: lower it, or set a newer `ndk`"
            )
            yield Finding(RULE, message, places, advice, "warning")


def _needs(variant: Variant) -> Iterator[tuple[int, str]]:
    settings = variant.settings
    ndk = ndk_of(variant)
    yield ndk.min_api, f"NDK {ndk.version}"
    if architectures()[variant.arch].bits == 64:
        yield FIRST_64_BIT_API, f"{variant.abi}"
    if variant.builtin:
        yield variant.builtin.facts.min_api, variant.builtin.facts.title
    for backend, api in recipe_named(settings.recipe).min_api.items() if settings.recipe else ():
        if backend in variant.lineage:
            yield int(api), f"{backend} with the {settings.recipe} recipe"
    linked = [flag.removeprefix("-l") for flag in settings.ldflags if flag.startswith("-l")]
    for name in (*linked, *settings.external):
        file = name if name.endswith(".so") else library_file(name, "android")
        yield system_libraries().get(file, 0), file
