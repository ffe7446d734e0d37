"""A flag or define lets the compiler use more of the CPU than a published variant's `march` says.

`-march=native` and `GGML_NATIVE: ON` build for whichever runner took the job. Any other `-march` above
the variant's own hides the real floor from `devices` and the loaders. Put the CPU on the `march` axis.
"""

import re
from collections.abc import Iterator

from nativeship.check.spec.defines import written_defines
from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.cpus import NATIVE, UnknownMarch, features_of, parse_march
from nativeship.plan.model import Plan, Variant
from nativeship.plan.recipes import is_on

RULE = "march-in-flags"
_ADVICE = "remove it, and name the CPU under `march`"
_NATIVE_SWITCH = re.compile(r"(GGML|LLAMA|WHISPER)_NATIVE")
_CPU_FLAG = re.compile(r"(?<!\S)(?:-m(?:arch|cpu)=(?P<march>\S+)|-m(?P<feature>[\w.-]+)(?!\S))")
_HOST_CPU = "builds for the runner's CPU, so it dies of SIGILL on older ones"


def check(plan: Plan) -> Iterator[Finding]:
    for variant in (variant for variant in plan.variants if variant.settings.publish):
        settings, defines = variant.settings, list(written_defines([variant]))
        for define in defines:
            if _NATIVE_SWITCH.fullmatch(define.name) and is_on(settings.defines, define.name):
                yield Finding(
                    RULE, f"`{define.name}: {define.value}` {_HOST_CPU}", (define.value_place,), _ADVICE
                )
        texts = (*settings.cflags, *settings.ldflags, *settings.command, *settings.env.values())
        for text in (*texts, *(define.value for define in defines)):
            for flag in _CPU_FLAG.finditer(text):
                if problem := _problem(variant, flag["march"], flag["feature"]):
                    yield Finding(RULE, f"`{flag[0]}` {problem}", places_of(text), _ADVICE)


def _problem(variant: Variant, march: str | None, feature: str | None) -> str | None:
    if march and march.startswith(NATIVE):
        return _HOST_CPU
    try:
        allowed = (
            parse_march(variant.arch, march).features if march else features_of(variant.arch, [feature or ""])
        )
    except UnknownMarch:
        return None
    beyond = allowed - variant.cpu.features - features_of(variant.arch, variant.settings.dispatch)
    return f"allows {listing(sorted(beyond))}, which {variant.cpu} does not" if beyond else None
