"""Watch which files a command opens."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from nativeship.workspace.workspace import Workspace

_STRACE_FILE = "opened.txt"
_OPENED = re.compile(r"^\d+<(?!git>).*= \d+<(.*)>$", re.MULTILINE)


def file_tracer(workspace: Workspace) -> list[str]:
    """What to run a `command` under to learn what it opens. Empty if that cannot be done here."""
    tracer = ["strace", "-f", "--seccomp-bpf", "-qq", "-y", "-Y", "-z", "-e", "trace=/^open"]
    tracer += ["-o", str(workspace.work / _STRACE_FILE)]
    if not workspace.variant.settings.inputs or workspace.output(*tracer, "true") is None:
        return []
    return tracer


def read_by_command(workspace: Workspace) -> Iterator[Path]:
    """Git is left out: it opens every file that may have changed."""
    for path in _OPENED.findall((workspace.work / _STRACE_FILE).read_text("ascii", "replace")):
        yield Path(os.fsdecode(path.encode().decode("unicode_escape").encode("latin-1")))
