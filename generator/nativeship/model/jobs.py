"""The custom jobs of a workflow."""

from collections.abc import Mapping
from dataclasses import dataclass

from nativeship.core.yamlfile import Node
from nativeship.model.variant import Variant
from nativeship.spec.model import Job


@dataclass(frozen=True, kw_only=True)
class PlannedJob:
    """A hand-written job, once for each variant that it selects. `github` holds GitHub's own keys."""

    id: str
    name: str
    job: Job
    variant: Variant | None
    github: Mapping[str, Node]
    restores_at: str | None

    @property
    def artifact(self) -> str:
        return f"job-{self.id}"
