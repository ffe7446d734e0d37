"""Names inside wheels, and how the distributions of one project relate."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from packaging.version import InvalidVersion
from packaging.version import Version as PythonVersion

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.facts.load import numbers
from nativeship.model.files import Member, PackageFile
from nativeship.model.packages import FilePlanner
from nativeship.model.variant import Variant
from nativeship.model.version import UNRESOLVED, Version
from nativeship.packagetypes.python.keys import Wheel, WheelDetails, details_of
from nativeship.spec.packages import Package

LOADER_MODULE = "native_loader.py"
_NAMELESS_FOLDERS = ("bindings", "lib", "py", "python", "src")


def python_version(version: Version) -> str:
    """As wheels spell it. Raises `InvalidVersion` for one that Python's rules do not allow."""
    return version.python if version == UNRESOLVED else str(PythonVersion(version.python))


def planned_version(package: Package, planner: FilePlanner) -> str | None:
    """The version in the package's file names. None, and a finding, if Python's rules do not allow it."""
    version = planner.version
    try:
        return python_version(version)
    except InvalidVersion:
        message = f"wheels cannot have the version `{version.python}`"
        places = (*places_of(version.base), package.place)
        planner.findings.append(Finding("version", message, places, "use one like `1.4.0` or `1.4.0-rc1`"))
        return None


def version_of(file: PackageFile, version: Version) -> str:
    """The file's version, with its local part."""
    return "+".join(filter(None, [python_version(version), details_of(file).local_version]))


def is_assembled(file: PackageFile) -> bool:
    """Whether it is a wheel that nativeship puts together, and not one that a build yielded."""
    return isinstance(file.details, WheelDetails) and not file.details.python


def wheel_name(distribution: str) -> str:
    """A distribution's name as it stands in file names."""
    return re.sub(r"[-_.]+", "_", distribution).lower()


def import_name(distribution: str, source: str) -> str:
    """The package that `from` names, or else the one named after the distribution."""
    folder = PurePosixPath(source).name
    return folder if folder.isidentifier() and folder not in _NAMELESS_FOLDERS else wheel_name(distribution)


def has_loader(wheel: PackageFile) -> bool:
    return isinstance(wheel.package, Wheel) and wheel.package.loader


def has_code(wheel: PackageFile) -> bool:
    return bool(wheel.source) or has_loader(wheel)


def distributions(files: Iterable[PackageFile]) -> dict[str, list[PackageFile]]:
    """The assembled wheels of each distribution."""
    wheels: dict[str, list[PackageFile]] = {}
    for file in files:
        if is_assembled(file):
            wheels.setdefault(file.distribution, []).append(file)
    return wheels


def base_distribution(by_name: Mapping[str, Sequence[PackageFile]]) -> str | None:
    """The one distribution with Python code. The others are its add-ons."""
    with_source = [name for name, wheels in by_name.items() if any(wheel.source for wheel in wheels)]
    with_code = with_source or [name for name, wheels in by_name.items() if any(map(has_loader, wheels))]
    return with_code[0] if len(with_code) == 1 else None


def required_base(files: Iterable[PackageFile], distribution: str) -> str | None:
    """What an add-on depends on, unless pip could not find it for one of the add-on's platforms."""
    by_name = distributions(files)

    def platforms(name: str) -> set[object]:
        return {platform_of(each) for wheel in by_name[name] for each in wheel.variants}

    base = base_distribution(by_name)
    return base if base and base != distribution and platforms(distribution) <= platforms(base) else None


def loadable_members(files: Iterable[PackageFile], distribution: str) -> list[Member]:
    """What the distribution's loader chooses from: its own variants, and those of wheels with no `from`."""
    wheels = filter(is_assembled, files)
    family = (wheel for wheel in wheels if wheel.distribution == distribution or not wheel.source)
    return [member for wheel in family for member in wheel.members]


def with_fallbacks(files: Sequence[PackageFile]) -> Iterator[PackageFile]:
    """Adds older wheels' variants to each wheel with a loader, since pip installs only the newest."""
    alternatives: dict[object, list[Member]] = {}
    for file in filter(_has_default_loader, files):
        alternatives.setdefault(_install_target(file), []).extend(file.members)
    for file in files:
        if not _has_default_loader(file):
            yield file
            continue
        members = list(file.members)
        for other in sorted(alternatives[_install_target(file)], key=_floor, reverse=True):
            taken = ((each.variant.backend, each.variant.march) for each in members)
            if (
                _floor(other) < _floor(members[0])
                and (other.variant.backend, other.variant.march) not in taken
            ):
                members.append(other)
        yield replace(file, members=tuple(members))


def _has_default_loader(file: PackageFile) -> bool:
    package = file.package
    return is_assembled(file) and isinstance(package, Wheel) and package.loader and not package.path


def _install_target(wheel: PackageFile) -> object:
    return (
        wheel.channel,
        wheel.distribution,
        details_of(wheel).local_version,
        details_of(wheel).label,
        platform_of(wheel.variants[0]),
    )


def _floor(member: Member) -> tuple[int, ...]:
    return numbers(member.variant.minimum or "0")


def platform_of(variant: Variant) -> tuple[str | None, ...]:
    """Equal for variants whose wheels can be installed side by side."""
    return variant.os, variant.arch, variant.libc


def index_path(member: Member, version: str) -> str:
    """The list of a variant's files. Its name keeps the loader from libraries of another version."""
    return member.path_of(f"{member.variant.id}-{version}.txt", library=False)


def source_build_index(files: Iterable[PackageFile], distribution: str, version: str) -> str | None:
    """The list of the libraries that pip builds from the distribution's sdist. None if it has no sdist."""
    own = [file for file in files if file.distribution == distribution]
    sdist = next((file for file in own if file.kind == "sdist"), None)
    if not sdist:
        return None
    folders = {member.folder for file in own for member in file.members}
    has_one_path = isinstance(sdist.package, Wheel) and sdist.package.path and len(folders) == 1
    folder = folders.pop() if has_one_path else f"{import_name(distribution, sdist.source)}/native/source"
    return f"{folder}/source-{version}.txt".lstrip("/")
