"""Whether this machine has the tools that a package needs."""

from nativeship.model.obstacle import Obstacle
from nativeship.model.plan import Plan
from nativeship.package.packer import packer_of


def obstacle(plan: Plan, package_name: str) -> Obstacle | None:
    """Why this machine cannot make the package."""
    package = plan.spec.packages[package_name]
    return packer_of(package).obstacle(package)
