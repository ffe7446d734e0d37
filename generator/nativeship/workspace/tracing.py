"""Watch which of a repository's files a command reads, with strace."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

_USES = "open|f?access|execve$|creat$|rename|(sym)?link"
_STATS = "l?stat$|statx|newfstatat"
_CALL = re.compile(rb'(\d+) +(\w+)\((?:(\w+)<([^>]*)>, )?"((?:[^"\\]|\\.)+)"(.*) = (-?\d+)(?:<(.*)>)?')
_DESTINATION = re.compile(rb', (?:\w+<([^>]*)>, )?"((?:[^"\\]|\\.)+)"')
_HANDS_WORK_TO_A_SERVER = re.compile(rb".*/(docker|podman|sccache|distcc|icecc|bazel)")
# These need ptrace or setuid for themselves. Every sanitizer's runtime reads /proc/self/environ.
_FAILS_WHEN_TRACED = re.compile(rb".*/(sudo|gdb|lldb|strace)|/proc/self/environ")
# Cargo opens the repository only to list a package's files.
_KNOWS_GIT = re.compile(rb".*/(git(-[\w-]+)?|cargo)")
_GIT_REF = re.compile(r"/\.git/(.*/)?(HEAD|packed-refs|refs/.*)$")


@dataclass
class FileTrace:
    """What commands did below one folder.

    `looked_at` has the paths that were only tested for, present or not. A folder in `opened` was listed, and
    one in `written` was moved there whole. `git_refs` are those that a program other than git read, anywhere.
    `is_complete` is false if a command may have had another process read files for it.
    """

    opened: set[Path] = field(default_factory=set)
    looked_at: set[Path] = field(default_factory=set)
    written: set[Path] = field(default_factory=set)
    git_refs: set[Path] = field(default_factory=set)
    is_complete: bool = True
    fails_when_traced: bool = False


def strace_command(log: Path, with_stat: bool = True) -> list[str]:
    """What goes before a command to trace it.

    Each traced call stops the process twice. Most are `stat`: ccache calls it for every line marker.
    """
    calls = f"{_USES}|{_STATS}" if with_stat else _USES
    # -D leaves the command as our child, so that a server that it starts does not hold up the build.
    return [
        *("strace", "-D", "-f", "--seccomp-bpf", "-qq", "-y", "-s0", "--status=successful,failed"),
        *("-e", f"trace=/^({calls})", "-e", "signal=none", "-A", "-o", str(log)),
    ]


def is_git_ref(path: Path) -> bool:
    return bool(_GIT_REF.search(path.as_posix()))


def read_trace(log: Path, top: Path) -> FileTrace:
    trace, comparing, gits = FileTrace(), set(), set()
    calls: set[tuple[str, bytes, bytes, bytes]] = set()
    with log.open("rb") as lines:
        working_folders: dict[bytes, bytes] = {}
        for call in filter(None, map(_CALL.match, lines)):
            process, name, descriptor, folder, path, options, result, resolved = call.groups(b"")
            if descriptor == b"AT_FDCWD":
                working_folders[process] = folder
            use = "looked_at" if result == b"-1" else _use(name, options)
            if use == "written" and (destination := _DESTINATION.match(options)):
                folder, path = destination.groups(b"")
            if use == "opened" and name == b"execve":
                trace.is_complete &= not _HANDS_WORK_TO_A_SERVER.fullmatch(path)
                gits.add(process) if _KNOWS_GIT.fullmatch(path) else gits.discard(process)
            if path.endswith(b".git/index"):
                comparing.add(process)  # git opens every file that may have changed.
            if use == "opened":
                trace.fails_when_traced |= bool(_FAILS_WHEN_TRACED.fullmatch(path))
                if b"/.git/" in resolved and process not in gits:
                    trace.git_refs.update(filter(is_git_ref, [Path(_decoded(resolved))]))
            base = b"" if path.startswith(b"/") else folder or working_folders.get(process, b"")
            calls.add(
                ("looked_at" if use == "opened" and process in comparing else use, base, path, resolved)
            )
            if use == "opened" and b"O_RDWR" in options:
                calls.add(("written", base, path, resolved))
    for use, base, path, resolved in calls:
        paths: list[Path | str] = [
            top / _decoded(base) / _decoded(path),
            *([_decoded(resolved)] if resolved else []),
        ]
        getattr(trace, use).update(_below(top, paths))
    return trace


def _use(call: bytes, options: bytes) -> str:
    """The field of `FileTrace` that a successful call belongs in."""
    if call.startswith((b"creat", b"rename", b"link", b"symlink")) or b"O_WRONLY" in options:
        return "written"
    return "opened" if call.startswith((b"open", b"exec")) else "looked_at"


def _below(top: Path, paths: Iterable[Path | str]) -> list[Path]:
    inside = f"{top}{os.sep}"
    return [Path(path) for path in map(os.path.normpath, paths) if f"{path}{os.sep}".startswith(inside)]


def _decoded(escaped: bytes) -> str:
    return os.fsdecode(escaped.decode("unicode_escape").encode("latin-1"))
