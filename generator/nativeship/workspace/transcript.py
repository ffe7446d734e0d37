"""What users see of a command's output."""

import re
from collections import deque
from collections.abc import Callable, Mapping

_SHOWN_LINES = 40
_CMAKE_STATUS = "-- "
_FIRST_ERROR = re.compile(r"^CMake Error|\berror\b[^:]{0,12}:|undefined reference|\*\*\*Failed")
_SECRET_NAME = re.compile("TOKEN|SECRET|PASSWORD|PASSPHRASE|CREDENTIAL|_KEY$", re.IGNORECASE)
_SHORTEST_SECRET = 6
_RESPELLED = re.compile(r"""[\r\n'"$\\]""")
"""Quoting changes these and lines end at them, so the pieces between them are hidden too."""


def secret_hider(environment: Mapping[str, str]) -> Callable[[str], str]:
    """Puts `${NAME}` for the value of each variable that is named like a secret."""
    secrets = {
        piece: f"${{{name}}}"
        for name, value in environment.items()
        if _SECRET_NAME.search(name)
        for piece in (value, *_RESPELLED.split(value))
        if len(piece) >= _SHORTEST_SECRET
    }
    if not secrets:
        return str
    pattern = re.compile("|".join(map(re.escape, sorted(secrets, key=len, reverse=True))))
    return lambda line: pattern.sub(lambda found: secrets[found[0]], line)


class Excerpt:
    """The output around the first error, or else its end."""

    def __init__(self) -> None:
        self.last: deque[str] = deque(maxlen=_SHOWN_LINES)
        self.failed_command: list[str] = []
        self.from_error: list[str] = []

    def add(self, line: str) -> None:
        if not line.strip():
            return
        if line.startswith("FAILED:") and not self.from_error:
            self.failed_command = [line]
        elif len(self.failed_command) == 1:
            self.failed_command.append(line)  # Ninja prints the command next.
            self.last.clear()
        elif self.from_error or _FIRST_ERROR.search(line):
            self.from_error = self.from_error or list(self.last)[-3:]
            if len(self.from_error) < _SHOWN_LINES and not line.startswith(_CMAKE_STATUS):
                self.from_error.append(line)
        else:
            self.last.append(line)

    def lines(self) -> list[str]:
        return [*self.failed_command, *(self.from_error or self.last)]
