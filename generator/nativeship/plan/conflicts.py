"""Variants, files and paths that would get the same name."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from nativeship.core.findings import Finding, Place, listing
from nativeship.core.yamlfile import places_of
from nativeship.model.files import Member, PackageFile
from nativeship.model.packages import type_of
from nativeship.model.pythons import pythons_of
from nativeship.model.variant import Variant
from nativeship.registry import PACKAGE_TYPES

T = TypeVar("T")


def clashes(items: Iterable[T], key: Callable[[T], Hashable]) -> Iterator[list[T]]:
    """Each group of two or more items with the same key."""
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return (group for group in groups.values() if len(group) > 1)


def variant_conflicts(variants: Iterable[Variant]) -> Iterator[Finding]:
    # Without case, because ids name folders on macOS and Windows too.
    for same in clashes(variants, lambda variant: variant.id.lower()):
        advice = "list the values that differ in one target, or give one of them its own `id`"
        yield Finding(
            "duplicate-id", f"{len(same)} variants have the id `{same[0].id}`", target_places(same), advice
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
        yield from _shared_paths(file)
    types = {name: PACKAGE_TYPES[name] for name in dict.fromkeys(file.package.type for file in files) if name}
    for name, package_type in types.items():
        yield from package_type.conflicts([file for file in files if file.package.type == name])
    for ecosystem in dict.fromkeys(each.ecosystem for each in types.values()):
        yield from ecosystem.conflicts([file for file in files if file.ecosystem == ecosystem.name])


def target_places(variants: Iterable[Variant]) -> tuple[Place, ...]:
    return tuple(
        {variant.target.place: variant.target.place.labelled(variant.id) for variant in variants}.values()
    )


def library_paths(member: Member) -> Iterator[str]:
    for library in dict.fromkeys(member.variant.settings.libraries or ("*",)):
        yield member.path_of(member.variant.platform.facts.library_file(library))


def _shared_paths(file: PackageFile) -> Iterator[Finding]:
    members = (member for member in file.members if not pythons_of(member.variant))
    placed = ((path, member.variant) for member in members for path in library_paths(member))
    clashing = {
        tuple(variant.id for _, variant in same): same for same in clashes(placed, lambda entry: entry[0])
    }
    for ids, same in clashing.items():
        places = (*places_of(file.package_name), *target_places(variant for _, variant in same))
        message = f"{listing(ids)} give one path, {same[0][0]}, in {file.name}"
        yield Finding(
            "duplicate-path",
            message,
            places,
            f"select only one of them, or put {type_of(file.package).path_advice}",
        )
