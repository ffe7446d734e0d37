"""`dispatch` names a CPU feature that nativeship does not know, so it would excuse nothing.

Use the compiler's name for it, such as `dotprod`, `i8mm`, `avx2` or `avx512`.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding, suggest
from nativeship.core.yamlfile import places_of
from nativeship.facts.cpus import dispatched, feature_names
from nativeship.facts.platforms import architectures
from nativeship.model.plan import Plan

RULE = "dispatch-unknown"


def check(plan: Plan) -> Iterator[Finding]:
    arch_by_name = {name: variant.arch for variant in plan.variants for name in variant.settings.dispatch}
    for name, arch in arch_by_name.items():
        if not any(dispatched(each, [name]) for each in architectures()):
            advice = suggest(name, feature_names(arch))
            yield Finding(RULE, f"`{name}` is no known CPU feature", places_of(name), advice)
