"""NVIDIA's CUDA."""

import os
from collections.abc import Mapping

from nativeship.facts.machine import find_program
from nativeship.model.backend import Backend
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant


class Cuda(Backend):
    """CUDA, whose toolkit the build uses where it is installed."""

    compiler_cache_megabytes = 3000

    def install(self, variant: Variant) -> str | None:
        """A build with `prepare` or an image of its own gets CUDA from there."""
        return None if variant.settings.prepare or variant.settings.container else self.name

    def obstacle(self, variant: Variant) -> Obstacle | None:
        toolkit = os.environ.get("CUDA_PATH") or "/usr/local/cuda"
        if os.environ.get("CUDACXX") or find_program("nvcc", f"{toolkit}/bin/nvcc"):
            return None
        return Obstacle("nvcc is missing", "install the CUDA Toolkit", certain=False)

    def host_folders(self, variant: Variant) -> Mapping[str, str]:
        toolkit = None if variant.settings.container else os.environ.get("CUDA_PATH")
        return {"CUDA_PATH": toolkit} if toolkit else {}


BACKEND = Cuda("cuda")
