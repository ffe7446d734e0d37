"""Registries: which files each takes, and what publishing to it needs."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from nativeship.facts.load import load

LOCAL = "local"


class Registry(NamedTuple):
    """`url` is empty for a built-in one. `permissions` are those that its job needs as `write`."""

    name: str
    type: str
    url: str = ""
    token: str = ""
    permissions: tuple[str, ...] = ()

    def takes(self, ecosystem: str) -> bool:
        return ecosystem in load("registries")["types"][self.type]["takes"]

    @property
    def uses_github_token(self) -> bool:
        return self.token == "github"

    @property
    def credentials(self) -> tuple[str, str]:
        """The environment variables of its user name and password."""
        prefix = self.name.upper().replace("-", "_")
        return f"{prefix}_USERNAME", f"{prefix}_PASSWORD"

    def secrets(self, mode: str) -> tuple[str, ...]:
        """The repository secrets that publishing a snapshot or release reads from the environment."""
        signing = load("registries")["types"][self.type].get(f"{mode}-secrets", ())
        return (*(() if self.token else self.credentials), *signing)

    @property
    def variables(self) -> tuple[str, ...]:
        """The environment variables that its address reads."""
        return tuple(re.findall(r"\$\{(\w+)\}", self.url))


@cache
def builtin_registries() -> Mapping[str, Registry]:
    return {
        name: Registry(name, entry["type"], "", entry.get("token", ""), tuple(entry.get("permissions", ())))
        for name, entry in load("registries")["builtin"].items()
    }
