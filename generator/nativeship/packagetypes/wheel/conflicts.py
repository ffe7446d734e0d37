"""Wheels that would get the same name, or install the same file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.model.pythons import pythons_of
from nativeship.packagetypes.python.keys import Wheel
from nativeship.packagetypes.python.names import has_code, import_name, is_assembled, platform_of, wheel_name
from nativeship.plan.conflicts import clashes, library_paths, target_places


class Install(NamedTuple):
    """A path that a wheel installs."""

    path: str
    wheel: PackageFile


def mixed_variants(files: Sequence[PackageFile]) -> Iterator[Finding]:
    """Variants that give one wheel and cannot share it. No tag tells backends or marches apart."""
    reported = set()
    for file in files:
        assert isinstance(file.package, Wheel)
        if any(map(pythons_of, file.variants)):
            variants = list(file.variants)
            advice = "put `{backend}` or `{march}` in `channel`, `variant-label` or `distribution`"
        else:
            by_backend = {variant.backend: variant for variant in file.variants}
            variants = [] if file.package.path or file.package.loader else list(by_backend.values())
            advice = (
                "put `{backend}` in `distribution` or `channel`, or set `loader: true` to ship them together"
            )
        ids = listing(variant.id for variant in variants)
        if len(variants) > 1 and (file.package_name, ids) not in reported:
            reported.add((file.package_name, ids))
            places = (*places_of(file.package_name), *target_places(variants))
            yield Finding("duplicate-file", f"{ids} give one wheel, {file.name}", places, advice)


def shared_installs(files: Sequence[PackageFile]) -> Iterator[Finding]:
    def known_paths(wheel: PackageFile) -> Iterator[str]:
        if has_code(wheel):
            yield f"{import_name(wheel.distribution, wheel.source)}/__init__.py"
        yield from (path for member in wheel.members for path in library_paths(member) if "*" not in path)

    wheels = filter(is_assembled, files)
    return install_conflicts(Install(path, wheel) for wheel in wheels for path in known_paths(wheel))


def install_conflicts(installs: Iterable[Install]) -> Iterator[Finding]:
    """Paths that two distributions install. pip overwrites such a file, and removes it with either."""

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
