from nativeship.packagetypes.jvm.keys import is_pom
from nativeship.spec.packages import Package

__all__ = ["is_pom", "needs_maven"]


def needs_maven(package: Package) -> bool:
    return package.has_own_metadata
