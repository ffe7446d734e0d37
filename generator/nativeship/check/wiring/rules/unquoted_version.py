"""A version such as `3.10` has no quotes, so YAML reads it as the number 3.1.

The step then asks for another version, or a name made of it is not the one that other steps expect. It is an
error under a key that is named for a version, and a warning elsewhere in a matrix.

Put it in quotes.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.trace import Trace
from nativeship.core.findings import Finding

RULE = "unquoted-version"

_LOSES_A_ZERO = re.compile(r"\d+\.\d*[1-9]0+")
_VERSION_KEY = re.compile(r"(?i)version|^py")


def check(trace: Trace) -> Iterator[Finding]:
    for workflow in trace.workflows.values():
        for id, job in workflow.jobs.items():
            for key, text in workflow.scalars[id.place]:
                if text[-1:] == "0" and text.plain and _LOSES_A_ZERO.fullmatch(text):
                    is_version = bool(_VERSION_KEY.search(key))
                    if is_version or f"matrix.{key}" in str(job):
                        message = f"`{key}: {text}` is read as the number {text.rstrip('0')}"
                        yield Finding(
                            RULE,
                            message,
                            (text.place,),
                            f'write "{text}"',
                            "error" if is_version else "warning",
                        )
