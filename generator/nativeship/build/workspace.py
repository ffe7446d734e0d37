"""One variant's build in progress: its folders, its environment, and a log of the commands that it runs."""

import os
import re
import shlex
import shutil
from collections import ChainMap, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO

from nativeship.build.shell import LocalShell, Shell
from nativeship.core.findings import Failure, Place
from nativeship.plan.model import ROOT_VARIABLE, Variant
from nativeship.plan.staging import sdk_dir, work_dir
from nativeship.plan.variables import expand

Progress = Callable[[str, str], None]
"""Takes the current step, and a line of its output."""

_SHOWN_LINES = 40
_FIRST_ERROR = re.compile(r"^CMake Error|\berror\b[^:]{0,12}:|undefined reference|\*\*\*Failed")
_SECRET_NAME = re.compile("TOKEN|SECRET|PASSWORD|PASSPHRASE|CREDENTIAL|_KEY$", re.IGNORECASE)
_SHORTEST_SECRET = 6


def log_file(variant: Variant) -> str:
    return f"{work_dir(variant)}/build.log"


def empty_folder(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


class Workspace:
    def __init__(self, root: Path, variant: Variant, shell: Shell, log: IO[str], progress: Progress) -> None:
        self.root, self.variant, self.shell = root, variant, shell
        self.build, self.out = root / variant.build_dir, root / variant.out_dir
        self.work, self.sdk = root / work_dir(variant), root / sdk_dir(variant)
        # CMake spells its paths as PWD does, which may lead through a symlink.
        self.environment = shell.environment() | dict.fromkeys([ROOT_VARIABLE, "PWD"], root.as_posix())
        self._log, self.progress = log, progress

    @property
    def in_container(self) -> bool:
        return not isinstance(self.shell, LocalShell)

    @property
    def variables(self) -> Mapping[str, str]:
        """What `${VAR}` reads. A container gets only those of the host's that the spec names."""
        return ChainMap(self.environment, os.environ)

    def expand(self, text: str) -> str:
        return expand(text, self.variables)

    def expand_command(self, command: Sequence[str]) -> list[str]:
        """The script after `-c` may have variables of its own, so unset ones stay."""
        before = ["", *command]
        return [
            expand(argument, self.variables, strict=not re.fullmatch(r"-[a-z]*c|-Command", previous))
            for previous, argument in zip(before, command, strict=False)
        ]

    def which(self, program: str) -> str | None:
        return self.shell.which(program, self.environment)

    def output(self, *command: str) -> list[str] | None:
        """The lines that it printed, or None if it failed."""
        lines: list[str] = []
        return None if self.shell.execute(command, self.environment, lines.append) else lines

    def run(
        self,
        step: str,
        command: Sequence[str],
        further: Mapping[str, str] | None = None,
        places: Iterable[Place] = (),
        under: Sequence[str] = (),
    ) -> None:
        """Run a step, with `further` variables. `under` is a command that watches it."""
        hide_secrets, excerpt = self._secret_hider(), _Excerpt()
        shown = hide_secrets(shlex.join(command))

        def note(line: str) -> None:
            self._log.write(f"{line}\n")
            self.progress(step, line)

        def on_line(line: str) -> None:
            note(line := hide_secrets(line))
            excerpt.add(line)

        note(f"$ {shown}")
        status = self.shell.execute([*under, *command], {**self.environment, **(further or {})}, on_line)
        self._log.flush()
        if status:
            raise Failure.of(
                "test-failed" if step == "test" else "build-failed",
                f"{self.variant.id}: {step} failed with exit code {status}",
                *places,
                detail="\n".join([f"$ {shown}", *excerpt.lines()]),
                help=f"repeat it with `nativeship build --only {self.variant.id}`;"
                f" the whole log is {log_file(self.variant)}",
            )

    def _secret_hider(self) -> Callable[[str], str]:
        secrets = {
            value: f"${{{name}}}"
            for name, value in self.variables.items()
            if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
        }
        if not secrets:
            return str
        pattern = re.compile("|".join(map(re.escape, sorted(secrets, key=len, reverse=True))))
        return lambda line: pattern.sub(lambda found: secrets[found[0]], line)


class _Excerpt:
    """The output around the first error, or else its end."""

    def __init__(self) -> None:
        self.last: deque[str] = deque(maxlen=_SHOWN_LINES)
        self.failed_command: list[str] = []
        self.from_error: list[str] = []

    def add(self, line: str) -> None:
        if line.startswith("FAILED:") and not self.from_error:
            self.failed_command = [line]
        elif len(self.failed_command) == 1:
            self.failed_command.append(line)  # Ninja prints the command next.
            self.last.clear()
        elif self.from_error or _FIRST_ERROR.search(line):
            self.from_error = self.from_error or list(self.last)[-3:]
            if len(self.from_error) < _SHOWN_LINES:
                self.from_error.append(line)
        else:
            self.last.append(line)

    def lines(self) -> list[str]:
        return [*self.failed_command, *(self.from_error or self.last)]
