"""Several arguments are written as one value. Nothing splits values, so the build would get a single odd one.

Give each define its own key, and each flag or word of a command its own list item.
"""

import re
from collections.abc import Iterator

from nativeship.check.spec.defines import written_defines
from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.plan.model import Plan

RULE = "flags-as-one"
_HOLDS_FLAGS = re.compile(r"FLAGS|_ARGS$|_OPTIONS$|_DEFINITIONS$")
_QUOTED = re.compile(r"\$\{\{.*?\}\}|\".*?\"|'.*?'")


def check(plan: Plan) -> Iterator[Finding]:
    for define in written_defines(plan.variants):
        if re.search(r"\s-D\s?\w+(:\w+)?=", define.value) and not _HOLDS_FLAGS.search(define.name):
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


def _bare(text: str) -> str:
    return _QUOTED.sub("", text)
