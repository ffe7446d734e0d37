"""Names inside jars and AARs."""

import re

from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.packagetypes.jvm.keys import JarPackage, MavenPackage
from nativeship.spec.packages import Package

LOADER_CLASS = "NativeLoader"
_RESERVED = re.compile(
    r"abstract|assert|boolean|break|byte|case|catch|char|class|const|continue|default|do|double|else|enum"
    r"|extends|false|final|finally|float|for|goto|if|implements|import|instanceof|int|interface|long|native"
    r"|new|null|package|private|protected|public|return|short|static|strictfp|super|switch|synchronized"
    r"|this|throw|throws|transient|true|try|void|volatile|while"
)


def java_package(*names: str) -> str:
    """`io.github.my-org` and `3d` give `io.github.my_org._3d`."""
    parts = [part.replace("-", "_") for name in names for part in name.lower().split(".") if part]
    return ".".join(
        f"_{part}" if part[0].isdigit() else f"{part}_" if _RESERVED.fullmatch(part) else part
        for part in parts
    )


def module_name(file: PackageFile) -> str:
    """By default the name that the JDK derives from the file name, so that `requires` lines keep working."""
    assert file.coordinate and isinstance(file.package, JarPackage)
    derived = ".".join(re.findall(r"[A-Za-z0-9]+", file.coordinate.artifact))
    is_valid = java_package(derived) == derived.lower()
    return file.package.module_name or (derived if is_valid else java_package(*file.coordinate))


def loader_package(plan: Plan, file: PackageFile) -> str | None:
    """The Java package of the loader that the file holds, or that loads the file's variants."""
    owners = _loader_owners(plan)
    owner = next((each for each in owners if _shares_classes(each, file.package)), None)
    if not owner and file.members and isinstance(file.package, MavenPackage):
        owner = next((each for each in owners if not each.holds_variants), None)
    if not file.coordinate or not owner:
        return None
    groups = (each.coordinate.group for each in plan.files if each.coordinate and each.package is owner)
    return java_package(next(groups, file.coordinate.group), plan.spec.project.name)


def holds_loader(plan: Plan, file: PackageFile) -> bool:
    """Whether the loader is among its classes. Jars and AARs with the same `from` share their classes."""
    return any(_shares_classes(owner, file.package) for owner in _loader_owners(plan))


def index_folder(loader: str, version: str) -> str:
    """Holds a list of each variant's files. The version keeps the loader from other versions' libraries."""
    return f"META-INF/nativeship/{loader}/{version}"


def _loader_owners(plan: Plan) -> list[MavenPackage]:
    return [each for each in plan.spec.packages.values() if isinstance(each, MavenPackage) and each.loader]


def _shares_classes(owner: MavenPackage, package: Package) -> bool:
    if not (isinstance(package, MavenPackage) and owner.holds_variants and package.holds_variants):
        return owner is package
    return owner is package or (bool(package.from_) and owner.from_ == package.from_)
