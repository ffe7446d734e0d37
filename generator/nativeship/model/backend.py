"""The `Backend` protocol: what a GPU API needs at build time and at run time."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from nativeship.core.findings import Finding
from nativeship.facts.backends import BuiltinBackend, builtin_backends
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace


class Backend:
    """A built-in backend. Its driver's library names are its entry in `backends.yaml`.

    The defaults describe one that needs no SDK.
    """

    settings: type | None = None
    """A dataclass that declares its own settings with `key`."""
    compiler_cache_megabytes = 500
    """How much room ccache gets in CI."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def facts(self) -> BuiltinBackend:
        return builtin_backends()[self.name]

    @property
    def probe(self) -> str:
        """The name of the loaders' test for its driver. Empty if it needs no driver."""
        return self.name if self.facts.libraries else ""

    def install(self, variant: Variant) -> str | None:
        """Its SDK's name in `installs.yaml`, if a runner must get it."""
        return None

    def install_values(self, variant: Variant) -> Mapping[str, str]:
        """The values of the `${name}` placeholders in that entry."""
        return {}

    def faults(self, variant: Variant) -> Iterator[Finding]:
        """Why no machine can build this variant. Planning reports these."""
        return iter(())

    def obstacle(self, variant: Variant) -> Obstacle | None:
        """What this machine lacks of its SDK."""
        return None

    def host_folders(self, variant: Variant) -> Mapping[str, str]:
        """The folders of this machine that a container needs, by the variable that names each."""
        return {}

    def enter(self, workspace: "Workspace") -> None:
        """Check its SDK and add to the build's environment, after `prepare` has run."""

    def stage(self, workspace: "Workspace") -> None:
        """Put as much of its SDK as this machine has in the variant's `sdk_dir`."""

    def compile_flags(self, variant: Variant) -> list[str]:
        return []

    def link_flags(self, variant: Variant) -> list[str]:
        return []

    def cmake_variables(self, variant: Variant) -> Mapping[str, str]:
        """What lets CMake's find module find the SDK."""
        return {}
