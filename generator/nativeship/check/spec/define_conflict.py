"""A define contradicts what the variant claims to be, or names a C++ library that no current NDK has.

The toolchain's own variables follow from `abi`, `api`, `stl` and `macos`. Set those, and remove the define.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding, Place
from nativeship.core.yamlfile import Text
from nativeship.model.defines import written_defines
from nativeship.model.plan import Plan
from nativeship.spec.settings import setting_keys
from nativeship.spec.shapes import Reading

RULE = "define-conflict"


def check(plan: Plan) -> Iterator[Finding]:
    for define in written_defines(plan.variants):
        implied = define.variant.platform.implied_defines(define.variant).get(define.name)
        if implied and "${" not in define.value and (problem := _problem(define.value, *implied)):
            advice = f"remove the define, and set `{implied[0]}` instead"
            yield Finding(RULE, f"`{define.name}: {define.value}` {problem}", (define.value_place,), advice)


def _problem(value: str, key: str, claimed: str | None) -> str | None:
    if claimed is not None:
        return None if _plain(value) == _plain(claimed) else f"contradicts `{key}: {claimed}`"
    reading, place = Reading(), Place(key)
    reading.value(setting_keys()[key].shape, Text.at(value, place), key, place)
    return f"is not valid: {reading.findings[0].message}" if reading.findings else None


def _plain(value: str) -> str:
    return value.removeprefix("android-").removesuffix(".0")
