"""Names inside jars and AARs."""

import re
from collections.abc import Iterable, Iterator

from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.packagetypes.jvm.keys import MavenPackage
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


def loader_package(plan: Plan, file: PackageFile) -> str | None:
    """The Java package of the file's loader. Packages with the same `from` share classes, the loader too."""
    sharers = (other for other in plan.spec.packages.values() if _shares_loader(other, file.package))
    if not file.coordinate or not (owner := next(sharers, None)):
        return None
    group = next(_groups(plan.files, owner), file.coordinate.group)
    return java_package(group, plan.spec.project.name)


def index_folder(loader: str, version: str) -> str:
    """Holds a list of each variant's files. The version keeps the loader from other versions' libraries."""
    return f"META-INF/nativeship/{loader}/{version}"


def _shares_loader(owner: Package, package: Package) -> bool:
    if not (isinstance(owner, MavenPackage) and isinstance(package, MavenPackage) and owner.loader):
        return False
    return owner is package or (bool(package.from_) and owner.from_ == package.from_)


def _groups(files: Iterable[PackageFile], package: Package) -> Iterator[str]:
    return (file.coordinate.group for file in files if file.coordinate and file.package is package)
