"""A package goes nowhere: no registry under `publish` takes its kind of file, or its own `to` excludes them.

Add a registry that takes it: `central` for jars and AARs, `pypi` for wheels, `github` for anything.
To keep it off every registry, write `to: local`.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.facts.registries import LOCAL
from nativeship.model.plan import Plan

RULE = "package-undelivered"


def check(plan: Plan) -> Iterator[Finding]:
    for file in plan.files if plan.publications else ():
        if file.is_companion or file.package.to == (LOCAL,):
            continue
        if not any(plan.destinations(file, mode) for mode in plan.publications):
            takers = [
                name for name, registry in plan.registries.items() if name != LOCAL and file.goes_to(registry)
            ]
            advice = (
                f"add `{takers[0]}` to a `to` under `publish`" if takers else "name one in its `to` that does"
            )
            message = f"package `{file.package_name}` has no destination that takes {file.package.type}s"
            yield Finding(RULE, message, places_of(file.package_name), advice)
