"""Watch which of a repository's files a command reads, with strace."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

# -D leaves the command as our child, so that a server that it starts does not hold up the build.
STRACE = (
    *("strace", "-D", "-f", "--seccomp-bpf", "-qq", "-y", "-s0", "--status=successful,failed"),
    *("-e", "signal=none", "-e", "trace=/^(open|f?access|execve$|l?stat$|statx|newfstatat)", "-A", "-o"),
)
_CALL = re.compile(rb'(\d+) +(\w+)\((?:(\w+)<([^>]*)>, )?"((?:[^"\\]|\\.)+)"(.*) = (-?\d+)(?:<(.*)>)?')
_HANDS_WORK_TO_A_SERVER = re.compile(rb".*/(docker|podman|sccache|distcc|icecc|bazel)")


@dataclass
class FileTrace:
    """What commands did below one folder.

    `looked_at` has the paths that were only tested for, present or not. A folder in `opened` was listed.
    `is_complete` is false if a command may have had another process read files for it.
    """

    opened: set[Path] = field(default_factory=set)
    looked_at: set[Path] = field(default_factory=set)
    is_complete: bool = True


def read_trace(log: Path, top: Path) -> FileTrace:
    trace, calls, comparing = FileTrace(), set(), set()
    with log.open("rb") as lines:
        working_folders: dict[bytes, bytes] = {}
        for call in filter(None, map(_CALL.match, lines)):
            process, name, descriptor, folder, path, options, result, resolved = call.groups()
            if descriptor == b"AT_FDCWD":
                working_folders[process] = folder
            succeeded = result != b"-1"
            if succeeded and name == b"execve" and _HANDS_WORK_TO_A_SERVER.fullmatch(path):
                trace.is_complete = False
            if path.endswith(b".git/index"):
                comparing.add(process)  # git opens every file that may have changed.
            reads = succeeded and name.startswith((b"open", b"exec")) and b"O_WRONLY" not in options
            base = b"" if path.startswith(b"/") else folder or working_folders.get(process, b"")
            calls.add((base, path, resolved or b"", reads and process not in comparing))
    for base, path, resolved, reads in calls:
        paths = _below(
            top, [top / _decoded(base) / _decoded(path), *([_decoded(resolved)] if resolved else [])]
        )
        (trace.opened if reads else trace.looked_at).update(paths)
    return trace


def _below(top: Path, paths: Iterable[Path | str]) -> list[Path]:
    inside = f"{top}{os.sep}"
    return [Path(path) for path in map(os.path.normpath, paths) if f"{path}{os.sep}".startswith(inside)]


def _decoded(escaped: bytes) -> str:
    return os.fsdecode(escaped.decode("unicode_escape").encode("latin-1"))
