"""The custom jobs of a workflow."""

from collections.abc import Mapping
from dataclasses import dataclass

from nativeship.core.yamlfile import Node
from nativeship.model.variant import Variant
from nativeship.spec.model import Job


@dataclass(frozen=True, kw_only=True)
class PlannedJob:
    """A custom job, or its copy for one of the variants that it selects.

    `github` holds the keys that GitHub defines. `restores_at` is the path of its `artifact`, if it has one.
    `packages` names the packages whose files it makes.
    """

    id: str
    name: str
    job: Job
    variant: Variant | None
    github: Mapping[str, Node]
    restores_at: str | None
    packages: tuple[str, ...] = ()

    @property
    def artifact(self) -> str:
        return f"job-{self.id}"
