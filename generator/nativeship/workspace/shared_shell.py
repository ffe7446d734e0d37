"""Let several threads run commands in a container, whose shell takes one command at a time."""

import tempfile
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from threading import Event, Lock

from nativeship.workspace.shell import OnLine, Shell

_IN_BACKGROUND = 'folder=$1; shift; ("$@"; echo $? >"$folder/status") >>"$folder/output" 2>&1 &'
_SECONDS_BETWEEN_READS = 0.02
_READS_BETWEEN_CHECKS = 250


class SharedShell:
    """A `Shell` that starts each command in the background, and follows it through files in `folder`."""

    def __init__(self, shell: Shell, folder: Path, interrupted: Event) -> None:
        self.name, self.print_environment = shell.name, shell.print_environment
        self._shell, self._folder, self._interrupted, self._lock = shell, folder, interrupted, Lock()

    def environment(self) -> dict[str, str]:
        with self._lock:
            return self._shell.environment()

    def which(self, program: str, environment: Mapping[str, str]) -> str | None:
        with self._lock:
            return self._shell.which(program, environment)

    def execute(self, command: Sequence[str], environment: Mapping[str, str], on_line: OnLine) -> int:
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            output, status = Path(folder, "output"), Path(folder, "status")
            output.touch()
            status.touch()
            with self._lock:
                start = ["/bin/sh", "-c", _IN_BACKGROUND, "sh", folder, *command]
                if failed := self._shell.execute(start, environment, on_line):
                    return failed
            code = self._follow(output, status, on_line)
        # After each command, the container's shell gives what root wrote to the checkout's owner.
        with self._lock:
            self._shell.execute(["/bin/sh", "-c", ""], environment, on_line)
        return code

    def _follow(self, output: Path, status: Path, on_line: OnLine) -> int:
        unfinished = b""
        with output.open("rb") as stream:
            for reads in count(1):
                code = status.read_bytes()
                *lines, unfinished = (unfinished + stream.read()).split(b"\n")
                for line in [*lines, unfinished] if code and unfinished else lines:
                    on_line(line.decode(errors="replace"))
                if code:
                    break
                if self._interrupted.wait(_SECONDS_BETWEEN_READS):
                    raise KeyboardInterrupt
                if reads % _READS_BETWEEN_CHECKS == 0:
                    self.which("sh", {})  # Raises `Failure` if the container has stopped.
        return int(code)
