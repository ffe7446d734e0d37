"""The files that the packages yield, and the variants in each."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.model.files import CHECKSUMS, SBOM, Member, PackageFile
from nativeship.model.packages import (
    DOWNLOADS,
    FILE_NAME,
    FilePlanner,
    Form,
    ecosystems_in,
    type_of,
    types_in,
)
from nativeship.model.plan import Plan
from nativeship.model.pythons import pythons_of
from nativeship.model.variant import Variant
from nativeship.model.version import UNRESOLVED, Version
from nativeship.plan.placeholders import Expander
from nativeship.spec.model import Spec
from nativeship.spec.packages import Package
from nativeship.spec.selector import Selector
from nativeship.spec.shapes import EMPTY

_CHANNEL = Form("channel", rf"({FILE_NAME})?", "{backend}")
_PATH = Form("path", r"(?!.*(^|/)\.\.(/|$))[^\\:\x00-\x1f]*", "native/{classifier}")


def plan_files(
    spec: Spec, version: Version, variants: Iterable[Variant], findings: list[Finding]
) -> tuple[PackageFile, ...]:
    published = [variant for variant in variants if variant.settings.publish]
    files: list[PackageFile] = []
    for name, package in spec.packages.items():
        files += _merged(type_of(package).files(package, _Planner(spec, name, version, published, findings)))
    finished = {
        name: iter(package_type.finish([file for file in files if file.package.type == name]))
        for name, package_type in types_in(spec).items()
    }
    files = [next(finished[file.package.type]) for file in files]
    for ecosystem in ecosystems_in(spec):
        files = list(ecosystem.combine(files))
    return (*files, *_inventories(spec, version, files))


def narrowed(
    plan: Plan, left_out: Collection[str], without: Collection[str], deviations: Mapping[str, str] = EMPTY
) -> Plan:
    """The plan without these variants and packages. What remains keeps its names and paths.

    `deviations` has, by key, the files that this machine's builds give another name, or none.
    """
    whole = [
        replace(file, name=name)
        for file in plan.files
        if file.package_name not in ("", *without) and (name := deviations.get(file.key, file.name))
    ]
    files = [
        replace(file, members=tuple(each for each in file.members if each.variant.id not in left_out))
        for file in whole
    ]
    emptied = _families_with_variants(whole) - _families_with_variants(files)
    kept = [file for file in files if file.members or not (file.needs_variants or file.family in emptied)]
    return replace(plan, files=(*kept, *_inventories(plan.spec, plan.version, kept)))


def _families_with_variants(files: Iterable[PackageFile]) -> set[object]:
    return {file.family for file in files if file.members}


def _inventories(spec: Spec, version: Version, files: Sequence[PackageFile]) -> Iterator[PackageFile]:
    """An SBOM and checksums for each channel. They go wherever a download of that channel may go."""
    limits: dict[str, list[tuple[str, ...] | None]] = {}
    for file in files:
        limits.setdefault(file.channel, []).append(file.package.to)
    names = {SBOM: f"{spec.project.name}-{version.maven}.cdx.json", CHECKSUMS: "SHA256SUMS"}
    for channel, lists in limits.items():
        to = None if None in lists else tuple(dict.fromkeys(name for each in lists for name in each or ()))
        for kind, name in names.items():
            yield PackageFile(
                name=name,
                kind=kind,
                ecosystem=DOWNLOADS.name,
                package_name="",
                package=Package(place=spec.project.place, type="", to=to),
                channel=channel,
                is_companion=True,
            )


def _merged(files: Iterable[PackageFile]) -> Iterator[PackageFile]:
    """Variants of one package that resolve to one file share it."""
    groups: dict[tuple[object, ...], list[PackageFile]] = {}
    for file in files:
        groups.setdefault((file.key, file.kind, file.coordinate), []).append(file)
    for group in groups.values():
        members = tuple(member for file in group for member in file.members)
        extra_files = {inside: glob for file in group for inside, glob in file.extra_files.items()}
        yield replace(group[0], members=members, extra_files=extra_files)


class _Planner(FilePlanner):
    """A maker of one package's files."""

    def __init__(
        self, spec: Spec, name: str, version: Version, published: list[Variant], findings: list[Finding]
    ) -> None:
        self.name, self.package, self.version = name, spec.packages[name], version
        self.published, self.findings = published, findings
        self.project_placeholders = {"name": spec.project.name, "version": version.in_builds}

    def selected(self, selector: Selector | None) -> list[Variant]:
        fitting = (
            each for each in self.published if type_of(self.package).takes_wheels or not pythons_of(each)
        )
        return [variant for variant in fitting if not selector or selector.matches(variant.axes)]

    def text(self, template: str | None, variant: Variant | None) -> str:
        values = variant.placeholders if variant else self.project_placeholders
        return Expander(values, self.findings).text(template or "")

    def checked(self, form: Form, template: str, variant: Variant | None) -> str:
        unknown: list[Finding] = []
        values = variant.placeholders if variant else self.project_placeholders
        value = Expander({**values, "version": self.version.maven}, unknown).text(template)
        self.findings += unknown
        if not unknown and not re.fullmatch(form.pattern, value.replace(UNRESOLVED.base, "0"), re.ASCII):
            places = places_of(template) or (self.package.place,)
            message = f"`{template}` gives no valid `{form.key}`"
            self.findings.append(Finding("invalid-value", message, places, f'write it like "{form.example}"'))
        return value

    def folder(self, template: str, variant: Variant | None) -> str:
        parts = self.checked(_PATH, template, variant).split("/")
        return "/".join(part for part in parts if part not in ("", "."))

    def file(
        self, name: str, kind: str, variant: Variant | None, *members: Member, **fields: Any
    ) -> PackageFile:
        extra_files = {
            self.checked(_PATH, inside, variant): self.text(glob, variant)
            for inside, glob in self.package.extra_files.items()
        }
        return PackageFile(
            name=name,
            kind=kind,
            ecosystem=type_of(self.package).ecosystem.name,
            package_name=self.name,
            package=self.package,
            members=members,
            channel=self.package.channel and self.checked(_CHANNEL, self.package.channel, variant),
            extra_files=extra_files,
            **fields,
        )
