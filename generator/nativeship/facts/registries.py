"""Registries: which files each takes, and what publishing to it needs."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from nativeship.facts.load import load

LOCAL = "local"
ATTESTATION_TOOL = "pypi-attestations==0.0.31"
VARIABLE = re.compile(r"\$\{(\w+)\}")


def is_variant_wheel(file_name: str) -> bool:
    """Whether the name ends in a PEP 825 label. A build tag adds a part too, but starts with a digit."""
    parts = file_name.split("-")
    return file_name.endswith(".whl") and len(parts) > 5 and len(parts) - parts[2][:1].isdigit() == 6


class Registry(NamedTuple):
    """A place to publish to: a built-in one, or one that the spec declares.

    `url` is empty for a built-in one. `permissions` are those that its job needs as `write`.
    `size_limit` is in MiB. The fields from `read_url` on keep their defaults unless the spec sets them.
    """

    name: str
    type: str
    url: str = ""
    token: str = ""
    permissions: tuple[str, ...] = ()
    read_url: str = ""
    size_limit: int = 0
    pypi_rules: bool | None = None
    parallel_uploads: int = 0
    write_only: bool = False

    def takes(self, ecosystem: str) -> bool:
        return ecosystem in self._facts["takes"]

    def takes_name(self, file_name: str) -> bool:
        """No index takes uploads of variant wheels, and PyPI takes no local version like `1.0+cu124`."""
        is_pypi = not self.url
        return self.type != "pypi" or not (is_variant_wheel(file_name) or (is_pypi and "+" in file_name))

    @property
    def parallel(self) -> int:
        """How many uploads run at once."""
        return self.parallel_uploads or int(self._facts["parallel"])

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
