"""Stage the SDK of a GPU backend for one target. `plan.staging` says where, and tells CMake."""

from typing import Protocol

from nativeship.build.machine import Obstacle
from nativeship.build.sdks import opencl, vulkan
from nativeship.build.workspace import Workspace
from nativeship.model.variant import Variant


class Sdk(Protocol):
    def obstacle(self, variant: Variant) -> Obstacle | None: ...

    def stage(self, workspace: Workspace) -> None:
        """Stage as much as this machine has. The project may bring the rest itself."""


SDKS: dict[str, Sdk] = {"opencl": opencl, "vulkan": vulkan}
