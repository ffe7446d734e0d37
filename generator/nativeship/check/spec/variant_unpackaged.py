"""A variant is built and then shipped in no package.

Select it in a package's `variants`, or mark it `publish: false` if only jobs use it. A spec with no
`packages` at all gets a warning.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding
from nativeship.model.plan import Plan

RULE = "variant-unpackaged"


def check(plan: Plan) -> Iterator[Finding]:
    packaged = {variant.id for file in plan.files for variant in file.variants}
    for variant in plan.variants:
        if not variant.settings.publish or variant.id in packaged:
            continue
        if plan.spec.packages:
            advice = "select it in a package's `variants`, or set `publish: false` on it"
            yield Finding(RULE, f"{variant.id} is in no package", (variant.target.place,), advice)
        else:
            advice = "add `packages`, such as `{downloads: {type: archive}}`"
            yield Finding(RULE, "the variants are in no package", (plan.spec.place,), advice, "warning")
