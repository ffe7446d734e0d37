"""Two things that would get one name."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from nativeship.core.findings import Finding, Place, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.platforms import library_file
from nativeship.model.files import Member, PackageFile
from nativeship.model.variant import Variant
from nativeship.plan.python import has_code, import_name, platform_of, wheel_name
from nativeship.spec.packages import Aar, Wheel

T = TypeVar("T")


class Install(NamedTuple):
    """A path that a wheel installs."""

    path: str
    wheel: PackageFile


def clashes(items: Iterable[T], key: Callable[[T], Hashable]) -> Iterator[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return (group for group in groups.values() if len(group) > 1)


def variant_conflicts(variants: Iterable[Variant]) -> Iterator[Finding]:
    # Without case, because ids name folders on macOS and Windows too.
    for same in clashes(variants, lambda variant: variant.id.lower()):
        advice = "list the values that differ in one target, or give one of them its own `id`"
        yield Finding(
            "duplicate-id", f"{len(same)} variants have the id `{same[0].id}`", _sources(same), advice
        )


def file_conflicts(files: tuple[PackageFile, ...]) -> Iterator[Finding]:
    reported = set()
    for same in clashes(files, lambda file: file.key.lower()):
        names = tuple(dict.fromkeys(file.package_name for file in same))
        if names not in reported or not same[0].is_companion:
            reported.add(names)
            sources = [
                f"`{file.package_name}` ({listing(v.id for v in file.variants) or file.kind})"
                for file in same
            ]
            advice = "give each its own name, or its own `channel`, or narrow their `variants`"
            message = f"packages {listing(sources)} both make {same[0].name}"
            yield Finding("duplicate-file", message, places_of(*names), advice)
    for file in files:
        yield from _mixed_backends(file)
        yield from _shared_paths(file)
    yield from _shared_installs(files)
    yield from _ambiguous_coordinates(files)


def _sources(variants: Iterable[Variant]) -> tuple[Place, ...]:
    return tuple(
        {variant.target.place: variant.target.place.labelled(variant.id) for variant in variants}.values()
    )


def _mixed_backends(file: PackageFile) -> Iterator[Finding]:
    by_backend = {variant.backend: variant for variant in file.variants}
    if (
        isinstance(file.package, Wheel)
        and len(by_backend) > 1
        and not (file.package.path or file.package.loader)
    ):
        message = f"{listing(variant.id for variant in by_backend.values())} give one wheel, {file.name}"
        advice = "put `{backend}` in `distribution` or `channel`, or set `loader: true` to ship them together"
        yield Finding(
            "duplicate-file", message, (*places_of(file.package_name), *_sources(by_backend.values())), advice
        )


def _library_paths(member: Member) -> Iterator[str]:
    for library in dict.fromkeys(member.variant.settings.libraries or ("*",)):
        yield member.path_of(library_file(library, member.variant.os))


def _shared_paths(file: PackageFile) -> Iterator[Finding]:
    placed = ((path, member.variant) for member in file.members for path in _library_paths(member))
    clashing = {
        tuple(variant.id for _, variant in same): same for same in clashes(placed, lambda entry: entry[0])
    }
    for ids, same in clashing.items():
        remedy = (
            "`{backend}` or `{march}` in `coordinates`, or set `loader: true`"
            if isinstance(file.package, Aar)
            else "`{id}` in `path`"
        )
        places = (*places_of(file.package_name), *_sources(variant for _, variant in same))
        message = f"{listing(ids)} give one path, {same[0][0]}, in {file.name}"
        yield Finding("duplicate-path", message, places, f"select only one of them, or put {remedy}")


def _shared_installs(files: tuple[PackageFile, ...]) -> Iterator[Finding]:
    def known_paths(wheel: PackageFile) -> Iterator[str]:
        if has_code(wheel):
            yield f"{import_name(wheel.distribution, wheel.source)}/__init__.py"
        yield from (path for member in wheel.members for path in _library_paths(member) if "*" not in path)

    wheels = (file for file in files if file.kind == "wheel")
    return install_conflicts(Install(path, wheel) for wheel in wheels for path in known_paths(wheel))


def install_conflicts(installs: Iterable[Install]) -> Iterator[Finding]:
    """pip lets one distribution overwrite another's file, and removes it along with either."""

    reported = set()
    for same in clashes(installs, lambda install: (install.path, platform_of(install.wheel.variants[0]))):
        owners = {wheel_name(install.wheel.distribution): install.wheel for install in same}
        if len(owners) > 1 and frozenset(owners) not in reported:
            reported.add(frozenset(owners))
            names = listing(wheel.distribution for wheel in owners.values())
            message = f"{names} all install {same[0].path}, so removing one would break the rest"
            places = places_of(*dict.fromkeys(wheel.package_name for wheel in owners.values()))
            advice = (
                "keep `from` and that path to one distribution and let the others add libraries beside it, "
                "or give the wheels one name and a `channel` each"
            )
            yield Finding("duplicate-path", message, places, advice)


def _ambiguous_coordinates(files: tuple[PackageFile, ...]) -> Iterator[Finding]:
    """A Maven repository knows no channels, so a coordinate can stand for one POM only."""
    for same in clashes((file for file in files if file.kind == "pom"), lambda pom: pom.coordinate):
        if len({pom.channel for pom in same}) > 1:
            message = f"{same[0].coordinate} is split over several channels, but can have only one POM"
            places = places_of(*dict.fromkeys(pom.package_name for pom in same))
            yield Finding(
                "duplicate-file", message, places, "remove `channel`, or vary `coordinates` with it"
            )
