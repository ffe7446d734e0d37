"""An AAR's `min-sdk` is below the API level that its libraries are built for.

Apps would install on devices where the library fails to load. Raise `min-sdk`, or lower the target's `api`.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.model.plan import Plan

RULE = "min-sdk"


def check(plan: Plan) -> Iterator[Finding]:
    for file in plan.files:
        if (min_sdk := file.declared_api) and file.variants:
            newest = max(file.variants, key=lambda variant: variant.api or 0)
            if (newest.api or 0) > int(min_sdk):
                message = (
                    f"`min-sdk` is {min_sdk}, and {newest.id} in {file.name} is built for API {newest.api}"
                )
                advice = f"set `min-sdk: {newest.api}`, or build with `api: {min_sdk}`"
                yield Finding(RULE, message, places_of(min_sdk, newest.axes["api"]), advice)
