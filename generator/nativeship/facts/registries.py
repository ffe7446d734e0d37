"""Registries: which files each takes, and what publishing to it needs."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from nativeship.facts.load import load

LOCAL = "local"
ATTESTATION_TOOL = "pypi-attestations==0.0.31"
VARIABLE = re.compile(r"\$\{(\w+)\}")


class Registry(NamedTuple):
    """`url` is empty for a built-in one. `permissions` are those that its job needs as `write`.

    `read_url`, `size_limit` (in MiB) and `pypi_rules` are empty, 0 and None unless the spec states them.
    """

    name: str
    type: str
    url: str = ""
    token: str = ""
    permissions: tuple[str, ...] = ()
    read_url: str = ""
    size_limit: int = 0
    pypi_rules: bool | None = None

    def takes(self, ecosystem: str) -> bool:
        return ecosystem in self._facts["takes"]

    @property
    def parallel(self) -> int:
        return int(self._facts["parallel"])

    @property
    def usual_size_limit(self) -> int:
        """In MiB; 0 where the type has none."""
        return int(self._facts.get("largest", 0))

    @property
    def attests(self) -> bool:
        """Whether its uploads are signed through Sigstore, whose log is public."""
        return self.type == "pypi" and "id-token" in self.permissions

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
        signing = self._facts.get(f"{mode}-secrets", ())
        return (*(() if self.token else self.credentials), *signing)

    @property
    def variables(self) -> tuple[str, ...]:
        """The environment variables that its addresses read."""
        return tuple(dict.fromkeys(VARIABLE.findall(f"{self.url} {self.read_url}")))

    @property
    def _facts(self) -> Any:
        return load("registries")["types"][self.type]


@cache
def builtin_registries() -> Mapping[str, Registry]:
    return {
        name: Registry(name, entry["type"], "", entry.get("token", ""), tuple(entry.get("permissions", ())))
        for name, entry in load("registries")["builtin"].items()
    }
