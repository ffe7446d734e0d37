"""When and where packages are published."""

from dataclasses import dataclass
from typing import Literal

from nativeship.facts.registries import Registry

Mode = Literal["snapshot", "release"]


@dataclass(frozen=True, kw_only=True)
class Publication:
    """Snapshots or releases: when they happen and where they go."""

    mode: Mode
    branches: tuple[str, ...]
    tags: tuple[str, ...]
    manual: bool
    environment: str
    condition: str | None
    registries: tuple[Registry, ...]

    @property
    def job(self) -> str:
        return f"publish-{self.mode}"
