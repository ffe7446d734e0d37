"""No toolchain of nativeship's: the variant's `command` or `setup` steps bring their own."""

from nativeship.facts.machine import in_ci
from nativeship.model.obstacle import Obstacle
from nativeship.model.toolchain import Toolchain
from nativeship.model.variant import Variant
from nativeship.toolchains.march import gnu_march_flags


class NoToolchain(Toolchain):
    """For a tool such as cibuildwheel, which starts its own containers and installs its own SDKs."""

    name = "none"
    cmake_needs_programs = needs_pythons = False

    def locate(self, variant: Variant) -> Obstacle | None:
        # Nothing says what the command needs, so a laptop tries it only on request.
        if in_ci():
            return None
        return Obstacle("its command may need Docker, an SDK or its `setup` steps", "let CI build it", False)

    def march_flags(self, variant: Variant, language: str) -> list[str]:
        return gnu_march_flags(variant)


TOOLCHAIN = NoToolchain()
