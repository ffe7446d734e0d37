"""What users see of a command's output."""

import re
from collections import deque
from collections.abc import Callable, Collection, Mapping
from urllib.parse import unquote

_SHOWN_LINES = 40
_CMAKE_STATUS = "-- "
_FIRST_ERROR = re.compile(r"^CMake Error|\berror\b[^:]{0,12}:|undefined reference|\*\*\*Failed")
_SECRET_NAME = re.compile("TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|_(KEY|PASS|PAT)$", re.IGNORECASE)
_PASSWORD_IN_ADDRESS = re.compile(r"://(?:[^/@:\s]*:|(?=[^/@:\s]{16}))([^/@\s]+)@")
_SHORTEST_SECRET = 4
"""Hiding a shorter value, such as `ON` or `8`, would garble the log."""
_CHANGED_BY_QUOTING = re.compile(r"""[\r\n'"$\\]""")
"""Quoting changes these and lines end at them, so the pieces between them are hidden too."""


def secret_hider(environment: Mapping[str, str], named: Collection[str] = ()) -> Callable[[str], str]:
    """Puts `${NAME}` for the value of each variable that is `named`, or whose name suggests a secret.

    Tools often print an address in parts, so a password inside one is hidden by itself too.
    """
    secrets: dict[str, str] = {}
    for name, value in environment.items():
        passwords = _PASSWORD_IN_ADDRESS.findall(value)
        pieces = [*passwords, *map(unquote, passwords)]
        if name in named or _SECRET_NAME.search(name):
            pieces += [value, *_CHANGED_BY_QUOTING.split(value)]
        secrets |= {piece: f"${{{name}}}" for piece in pieces if len(piece) >= _SHORTEST_SECRET}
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
