"""A wheel is to go to PyPI, which refuses its platform tag.

PyPI has no tag for FreeBSD, LoongArch, MIPS or ARMv5, for example. The upload would fail after every build
had run. Leave those variants out of the package with `variants`, and give them a second wheel package whose
`to` names another registry, such as `pages` or `github`.
"""

import re
from collections.abc import Iterator

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.facts.load import load
from nativeship.facts.registries import Registry
from nativeship.model.plan import Plan

RULE = "pypi-platform"


def check(plan: Plan) -> Iterator[Finding]:
    accepted = load("registries")["pypi-platforms"]
    for file in (each for each in plan.files if each.platform_tag):
        if any(re.fullmatch(pattern, file.platform_tag) for pattern in accepted):
            continue
        registries = (registry for mode in plan.publications for registry in plan.destinations(file, mode))
        if index := next(filter(_has_pypis_rules, registries), None):
            variant = file.variants[0]
            message = f"`{index.name}` takes no wheel with the platform tag `{file.platform_tag}`"
            advice = (
                f"add `exclude: {{os: {variant.os}, arch: {variant.arch}}}` to this package's `variants`,"
                " and ship that variant in another package with `to: pages` or `to: github`"
            )
            yield Finding(RULE, message, (*places_of(file.package_name), variant.target.place), advice)


def _has_pypis_rules(registry: Registry) -> bool:
    return registry.type == "pypi" and (
        not registry.url if registry.pypi_rules is None else registry.pypi_rules
    )
