"""An Android build is pointed at a library of the build machine, such as the Vulkan SDK's `vulkan-1.lib`.

The link fails, or yields a library that no device loads. Remove the define: nativeship supplies the
target's own OpenCL and Vulkan libraries.
"""

import re
from collections.abc import Iterator

from nativeship.core.findings import Finding
from nativeship.model.defines import written_defines
from nativeship.model.plan import Plan

RULE = "host-library"
_NAMES_A_LIBRARY = re.compile(r"_LIBRAR(Y|IES)$", re.IGNORECASE)
_NEVER_ANDROID = re.compile(r"\.(lib|dll|dylib|tbd|framework)\b|-linux-(gnu|musl)", re.IGNORECASE)
_HOST_FOLDER = re.compile(
    r"vulkan[-_ ]?sdk|cuda|^/usr/(local/)?lib|^/lib|^/opt/(homebrew|intel|rocm)", re.IGNORECASE
)
_TARGET_FOLDER = re.compile(r"android|ndk|sysroot", re.IGNORECASE)


def check(plan: Plan) -> Iterator[Finding]:
    for define in written_defines(variant for variant in plan.variants if variant.os == "android"):
        if _NAMES_A_LIBRARY.search(define.name) and _is_the_hosts(define.value):
            message = (
                f"`{define.name}` points an Android build at {define.value}, a library of the build machine"
            )
            advice = "remove it, or set it only for the other systems under `overrides`"
            yield Finding(RULE, message, (define.value_place,), advice)


def _is_the_hosts(path: str) -> bool:
    return bool(
        _NEVER_ANDROID.search(path) or (_HOST_FOLDER.search(path) and not _TARGET_FOLDER.search(path))
    )
