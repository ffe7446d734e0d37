"""A flag or define lets the compiler use more of the CPU than a published variant's `march` says.

`-march=native` and `GGML_NATIVE: ON` build for whichever runner took the job. Any other `-march`,
`/arch:`, `GGML_CPU_ARM_ARCH` or recipe switch above the variant's own hides the real floor from `devices`
and the loaders. Put the CPU on the `march` axis. A CPU that nativeship does not know is a warning.
"""

import re
from collections.abc import Iterable, Iterator

from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.cpus import MSVC_LEVELS, NATIVE, UnknownMarch, dispatched, features_of, parse_march
from nativeship.model.defines import Define, written_defines
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.recipes import is_on
from nativeship.spec.recipes import recipe_named

RULE = "march-in-flags"
_ADVICE = "remove it, and name the CPU under `march`"
_NATIVE_SWITCH = r"(?:GGML|LLAMA|WHISPER)_NATIVE"
_MARCH_DEFINE = "GGML_CPU_ARM_ARCH"
_FLAG_START = r"(?<![^\s=\"'])"
_NATIVE_FLAG = re.compile(rf"{_FLAG_START}(?:-xHost|-D{_NATIVE_SWITCH}(?::BOOL)?=(?i:on|1|true|yes))\b")
_MARCH_FLAG = re.compile(rf"{_FLAG_START}-m(?:arch|cpu)=([\w.+-]+)")
_FEATURE_FLAG = re.compile(rf"{_FLAG_START}(?:-m|[/-]arch:)([\w.-]+)")


def check(plan: Plan) -> Iterator[Finding]:
    for variant in (variant for variant in plan.variants if variant.settings.publish):
        settings, defines = variant.settings, list(written_defines([variant]))
        for define in defines:
            yield from _of_define(define)
        texts = (*settings.cflags, *settings.ldflags, *settings.command, *settings.env.values())
        for text in (*texts, *(define.value for define in defines if not define.value.isalnum())):
            for flag in _NATIVE_FLAG.finditer(text):
                yield from _of_march(variant, NATIVE, flag[0], text)
            for flag in _MARCH_FLAG.finditer(text):
                yield from _of_march(variant, flag[1], flag[0], text)
            for flag in _FEATURE_FLAG.finditer(text):
                name = flag[1].lower()
                allowed = MSVC_LEVELS.get(name, name) if "arch:" in flag[0] else name
                yield from _of_features(variant, [allowed], flag[0], text)


def _of_define(define: Define) -> Iterator[Finding]:
    variant, shown = define.variant, f"{define.name}: {define.value}"
    settings = variant.settings
    if not is_on(settings.defines, define.name):
        return
    if re.fullmatch(_NATIVE_SWITCH, define.name):
        yield from _of_march(variant, NATIVE, shown, define.value)
    elif define.name == _MARCH_DEFINE and variant.arch in ("aarch64", "arm"):
        yield from _of_march(variant, define.value, shown, define.value)
    elif settings.recipe:
        for rule in recipe_named(settings.recipe).rules:
            yield from _of_features(variant, rule.switches.get(define.name, ()), shown, define.value)


def _of_march(variant: Variant, march: str, shown: str, written: str) -> Iterator[Finding]:
    if march.startswith(NATIVE):
        message = f"`{shown}` builds for the runner's CPU, so it dies of SIGILL on older ones"
        yield Finding(RULE, message, places_of(written), _ADVICE)
        return
    try:
        yield from _of_features(variant, parse_march(variant.arch, march).features, shown, written)
    except UnknownMarch as error:
        message = f"`{shown}` may allow more than {variant.cpu} does: {error}"
        yield Finding(RULE, message, places_of(written), _ADVICE, "warning")


def _of_features(variant: Variant, names: Iterable[str], shown: str, written: str) -> Iterator[Finding]:
    beyond = features_of(variant.arch, names) - variant.cpu.features
    if beyond and (unguarded := beyond - dispatched(variant.arch, variant.settings.dispatch)):
        message = f"`{shown}` allows {listing(sorted(unguarded))}, which {variant.cpu} does not"
        yield Finding(RULE, message, places_of(written), _ADVICE)
