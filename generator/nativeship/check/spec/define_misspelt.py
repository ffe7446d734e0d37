"""A define is one or two letters away from a variable of CMake or the NDK, which would silently ignore it.

Correct the name. A variable of your own project should not start with `CMAKE_` or `ANDROID_`.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding
from nativeship.facts.cmake import meant_variable
from nativeship.model.defines import written_defines
from nativeship.model.plan import Plan

RULE = "define-misspelt"


def check(plan: Plan) -> Iterator[Finding]:
    for define in written_defines(plan.variants):
        if meant := meant_variable(define.name):
            message = f"CMake would ignore `{define.name}`, which is nearly `{meant}`"
            yield Finding(RULE, message, (define.name_place,), f"write `{meant}`")
