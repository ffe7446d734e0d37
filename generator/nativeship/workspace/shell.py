"""Where a build's commands run: here, on this machine."""

import errno
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Protocol

from nativeship.facts.machine import search_path

OnLine = Callable[[str], None]
NOT_FOUND = 127
SECRET_PREFIX = "NATIVESHIP_SECRET_"
"""Starts the variables in which the workflow passes the secrets of `sign`. No other command sees them."""
_SECONDS_OF_SILENCE = 0.5
_PRINT_ENVIRONMENT = r"""
import os, sys
for name, value in os.environ.items():
    sys.stdout.buffer.write(os.fsencode(f"{name}={value}\0"))
"""


class Shell(Protocol):
    """A place where commands run. They start in the spec's folder, which has the same path everywhere."""

    name: str
    print_environment: Sequence[str]
    """A command that prints `NAME=value` for each variable, ending each with NUL."""

    def environment(self) -> dict[str, str]: ...

    def which(self, program: str, environment: Mapping[str, str]) -> str | None: ...

    def execute(self, command: Sequence[str], environment: Mapping[str, str], on_line: OnLine) -> int: ...


def parse_environment(printed: str) -> dict[str, str]:
    entries = (entry.partition("=") for entry in printed.split("\0"))
    return {name: value for name, equals, value in entries if name and equals}


class LocalShell:
    """This machine, as a `Shell`."""

    name = "this machine"
    print_environment: Sequence[str] = (sys.executable, "-I", "-c", _PRINT_ENVIRONMENT)

    def __init__(self, root: Path) -> None:
        self.root = root

    def environment(self) -> dict[str, str]:
        own = {name: value for name, value in os.environ.items() if not name.startswith(SECRET_PREFIX)}
        return own | {"PATH": search_path()}

    def which(self, program: str, environment: Mapping[str, str]) -> str | None:
        if program == "bash" and sys.platform == "win32" and (git := shutil.which("git")):
            # The bash on PATH may be WSL's, which runs in another system.
            beside_git = os.pathsep.join(str(folder / "bin") for folder in Path(git).parents[1:3])
            return shutil.which(program, path=beside_git) or shutil.which(program)
        if Path(program).name == program:
            return shutil.which(program, path=environment.get("PATH"))
        return shutil.which(str(self.root / program)) or shutil.which(f"{self.root / program}.exe")

    def execute(self, command: Sequence[str], environment: Mapping[str, str], on_line: OnLine) -> int:
        if not (program := self.which(command[0], environment)):
            on_line(f"{command[0]}: not found, or not executable")
            if " " in command[0] and len(command) == 1:
                on_line("no shell splits it: write a list, with one argument an item")
            return NOT_FOUND
        try:
            process = subprocess.Popen(
                [program, *command[1:]],
                cwd=self.root,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            on_line(f"{command[0]}: {error.strerror}")
            if error.errno in (errno.ENOENT, errno.ENOEXEC):
                on_line("a script needs a `#!` line, and LF line ends")
            return NOT_FOUND
        for line in _lines_of(process):
            on_line(line.rstrip("\n"))
        return process.wait()


def _lines_of(process: subprocess.Popen[str]) -> Iterator[str]:
    """A process's output, until it ends. A server that it started may keep the pipe open for hours."""
    lines: SimpleQueue[str] = SimpleQueue()

    def read() -> None:
        assert process.stdout
        with process.stdout:
            for line in process.stdout:
                lines.put(line)
        lines.put("")

    Thread(target=read, daemon=True).start()
    while True:
        has_ended = process.poll() is not None
        try:
            if not (line := lines.get(timeout=_SECONDS_OF_SILENCE)):
                return
            yield line
        except Empty:
            if has_ended:
                return
