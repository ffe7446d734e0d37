"""Several arguments are written as one value. Nothing splits values, so the build would get a single odd one.

Give each define its own key, and each flag or word of a command its own list item. The converse is an
error too: inside `[...]`, YAML splits `-Wl,-z,now` at its commas unless it is in quotes.
"""

import re
from collections.abc import Iterator

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.model.defines import Define, written_defines
from nativeship.model.plan import Plan

RULE = "flags-as-one"
_HOLDS_FLAGS = re.compile(r"FLAGS|_ARGS$|_OPTIONS$|_DEFINITIONS$")
_NEEDS_ITS_COMMA = ("-Wl", "-Wa", "-Wp")
_QUOTED = re.compile(r"\$\{\{.*?\}\}|\".*?\"|'.*?'")


def check(plan: Plan) -> Iterator[Finding]:
    for define in written_defines(plan.variants):
        if re.search(r"\s-D\s?\w+(:\w+)?=", define.value) and not _is_for_flags(define):
            message = (
                f"the value of `{define.name}` holds further -D flags, which CMake would get as one argument"
            )
            yield Finding(RULE, message, (define.value_place,), "give each its own key under `defines`")
    for variant in plan.variants:
        settings = variant.settings
        joined = [
            flag for flag in (*settings.cflags, *settings.ldflags) if re.search(r"\s--?\w", _bare(flag))
        ]
        lone_commands = [words[0] for words in (settings.command, settings.test) if len(words) == 1]
        joined += [command for command in lone_commands if re.search(r"^[^/]*\s|\s[-$]", _bare(command))]
        for value in joined:
            message = "this is passed as one argument, spaces and all"
            yield Finding(
                RULE, message, places_of(value), "write it as a list, with an item for each argument"
            )
        for flag in (*settings.cflags, *settings.ldflags):
            if flag in _NEEDS_ITS_COMMA:
                message = f"YAML has split this flag at its comma, so the compiler would get a bare `{flag}`"
                yield Finding(RULE, message, places_of(flag), f'put it in quotes, as in "{flag},..."')


def _is_for_flags(define: Define) -> bool:
    if define.name.startswith("CMAKE_"):
        return "FLAGS" in define.name
    return bool(_HOLDS_FLAGS.search(define.name)) and define.value.startswith(("-", "/", "$"))


def _bare(text: str) -> str:
    return _QUOTED.sub("", text)
