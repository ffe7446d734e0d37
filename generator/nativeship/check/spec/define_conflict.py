"""A define contradicts what the variant claims to be, or names a C++ library that no current NDK has.

The toolchain's own variables follow from `abi`, `api`, `stl` and `macos`. Set those, and remove the define.
"""

from collections.abc import Iterator

from nativeship.check.spec.defines import written_defines
from nativeship.core.findings import Finding
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.spec.settings import STLS

RULE = "define-conflict"
_KEY_OF = {
    **dict.fromkeys(["ANDROID_ABI", "CMAKE_ANDROID_ARCH_ABI"], "abi"),
    **dict.fromkeys(["ANDROID_PLATFORM", "ANDROID_NATIVE_API_LEVEL", "CMAKE_ANDROID_API"], "api"),
    **dict.fromkeys(["ANDROID_STL", "CMAKE_ANDROID_STL_TYPE"], "stl"),
    "CMAKE_OSX_DEPLOYMENT_TARGET": "macos",
}


def check(plan: Plan) -> Iterator[Finding]:
    for define in written_defines(plan.variants):
        key = _KEY_OF.get(define.name)
        if key and "${" not in define.value and (problem := _problem(define.variant, key, define.value)):
            advice = f"remove the define, and set `{key}` instead"
            yield Finding(RULE, f"`{define.name}: {define.value}` {problem}", (define.value_place,), advice)


def _problem(variant: Variant, key: str, value: str) -> str | None:
    if variant.os != ("macos" if key == "macos" else "android"):
        return None
    if key == "stl" and value not in STLS:
        return "is in no current NDK"
    claimed = variant.settings.stl if key == "stl" else getattr(variant, key)
    agrees = claimed is None or _plain(value) == _plain(str(claimed))
    return None if agrees else f"contradicts `{key}: {claimed}`"


def _plain(value: str) -> str:
    return value.removeprefix("android-").removesuffix(".0")
