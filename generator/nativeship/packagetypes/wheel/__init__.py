"""`type: wheel`: the wheels that a build yields, or a wheel that is assembled around its libraries."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.model.files import Member, PackageFile
from nativeship.model.packages import FilePlanner, Form, PackageType
from nativeship.model.pythons import pythons_of
from nativeship.model.variant import Variant
from nativeship.model.version import UNRESOLVED
from nativeship.packagetypes.python.ecosystem import PYTHON
from nativeship.packagetypes.python.keys import DISTRIBUTION, Wheel, WheelDetails, details_of
from nativeship.packagetypes.python.names import import_name, planned_version, wheel_name, with_fallbacks
from nativeship.packagetypes.wheel.conflicts import mixed_variants, shared_installs
from nativeship.packagetypes.wheel.labels import label_conflicts, label_of

_LOCAL_VERSION = Form("local-version", r"([a-z0-9]+([._-][a-z0-9]+)*)?", "cu124")


class WheelType(PackageType[Wheel]):
    """The package type `wheel`."""

    keys = Wheel
    ecosystem = PYTHON
    packer = f"{__name__}.packing:PACKER"
    default_download = "a wheel"
    needs_portable_minimum = takes_wheels = True

    def files(self, package: Wheel, planner: FilePlanner) -> Iterator[PackageFile]:
        variants = [each for each in planner.selected(package.variants) if each.platform.wheel_tag(each)]
        if not variants or not (version := planned_version(package, planner)):
            return
        if all(map(pythons_of, variants)):
            planner.findings += _keys_without_effect(package)
        for pattern in {name for each in variants if pythons_of(each) for name in each.settings.files}:
            message = f"`files` cannot add {pattern} to a finished wheel"
            advice = "let the project's backend install it, or use the package's `extra-files`"
            planner.findings.append(Finding("invalid-value", message, places_of(pattern), advice))
        files = [file for variant in variants for file in _files(package, planner, variant, version)]
        # Variants that share a wheel add up their dependencies.
        dependencies: dict[str, dict[str, None]] = {}
        for file in files:
            dependencies.setdefault(file.key, {}).update(dict.fromkeys(details_of(file).dependencies))
        for file in files:
            details = details_of(file)._replace(dependencies=tuple(dependencies[file.key]))
            yield replace(file, details=details) if file.details else file

    def finish(self, files: Sequence[PackageFile]) -> Iterable[PackageFile]:
        return with_fallbacks(files)

    def conflicts(self, files: Sequence[PackageFile]) -> Iterator[Finding]:
        yield from mixed_variants(files)
        yield from shared_installs(files)
        yield from label_conflicts(files)


def _keys_without_effect(wheel: Wheel) -> Iterator[Finding]:
    given = {"from": wheel.from_, "path": wheel.path, "loader": wheel.loader, "scripts": wheel.scripts}
    if names := [f"`{name}`" for name, value in given.items() if value]:
        message = f"{listing(names)} cannot change the finished wheels that the builds yield"
        advice = "remove that; the project's build backend decides what its wheels hold"
        yield Finding("invalid-value", message, (wheel.place,), advice)


def _files(wheel: Wheel, planner: FilePlanner, variant: Variant, version: str) -> Iterator[PackageFile]:
    distribution = planner.checked(DISTRIBUTION, wheel.distribution, variant)
    details = WheelDetails(
        None,
        _local_version(wheel, planner, variant),
        _dependencies(wheel, planner, variant),
        *label_of(wheel, variant, planner),
    )
    stem, tag = f"{wheel_name(distribution)}-{version}", str(variant.platform.wheel_tag(variant))

    def file(python_tag: str, member: Member, source: str, details: WheelDetails) -> PackageFile:
        parts = ["+".join(filter(None, [stem, details.local_version])), python_tag, tag, details.label]
        name = "-".join(filter(None, parts)) + ".whl"
        fields = {"distribution": distribution, "source": source, "platform_tag": tag, "details": details}
        return planner.file(name, "wheel", variant, member, **fields)

    if pythons := pythons_of(variant):
        source = variant.settings.source
        yield from (
            file(each.tag, Member(variant, ""), "", details._replace(python=each)) for each in pythons
        )
    else:
        source = planner.text(wheel.from_, variant)
        folder = planner.folder(wheel.path or f"{import_name(distribution, source)}/native/{{id}}", variant)
        yield file("py3-none", Member(variant, folder, private_names=True), source, details)
    # A backend takes the version from the project's files, so its sdist cannot be a snapshot.
    if wheel.sdist and not (pythons and planner.version.snapshot):
        fields = {"distribution": distribution, "source": source}
        yield planner.file(
            f"{stem}.tar.gz", "sdist", variant, is_companion=True, needs_variants=False, **fields
        )


def _local_version(wheel: Wheel, planner: FilePlanner, variant: Variant) -> str:
    """In PEP 440's normal form."""
    parts = planner.checked(_LOCAL_VERSION, wheel.local_version, variant).replace("-", ".").replace("_", ".")
    return ".".join(str(int(part)) if part.isdecimal() else part for part in parts.split("."))


def _dependencies(wheel: Wheel, planner: FilePlanner, variant: Variant) -> tuple[str, ...]:
    requirements = tuple(filter(None, (planner.text(each, variant) for each in wheel.dependencies)))
    for each in requirements:
        from packaging.requirements import InvalidRequirement, Requirement

        try:
            Requirement(each.replace(UNRESOLVED.base, "0"))
        except InvalidRequirement:
            message, advice = f"`{each}` is not a requirement", "write it like `nvidia-cublas-cu12>=12.4`"
            planner.findings.append(Finding("invalid-value", message, places_of(each), advice))
    return requirements


PACKAGE_TYPE = WheelType()
