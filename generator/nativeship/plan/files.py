"""From packages to the files that they yield, and the variants in each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from packaging.version import InvalidVersion
from packaging.version import Version as PythonVersion

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.plan.model import Coordinate, Kind, Member, PackageFile, Variant
from nativeship.plan.placeholders import Expander
from nativeship.plan.version import UNRESOLVED, Version
from nativeship.plan.wheel_tags import platform_tag
from nativeship.spec.model import Spec
from nativeship.spec.packages import Aar, Archive, Jar, Package, Wheel
from nativeship.spec.selector import Selector

_SEGMENT = r"\w[\w.+-]*"
_FORMS = {
    "coordinates": (r"\w[\w-]*(\.[\w-]+)*:\w[\w.-]*", "com.example:mylib"),
    "distribution": (r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", "mylib-{backend}"),
    "file": (rf"{_SEGMENT}\.(zip|tar\.gz)", "mylib-{version}-{classifier}.zip"),
    "channel": (rf"({_SEGMENT})?", "{backend}"),
    "path": (r"(?!.*(^|/)\.\.(/|$))[^\\:\x00-\x1f]*", "native/{classifier}"),
}


def plan_files(
    spec: Spec, version: Version, variants: tuple[Variant, ...], findings: list[Finding]
) -> tuple[PackageFile, ...]:
    published = [variant for variant in variants if variant.settings.publish]
    return tuple(
        file
        for name, package in spec.packages.items()
        for file in _shared(_Planner(name, package, version, published, findings).files())
    )


def python_version(version: Version) -> str:
    """As wheels spell it. Raises `InvalidVersion` for one that Python's rules do not allow."""
    return version.python if version == UNRESOLVED else str(PythonVersion(version.python))


def wheel_name(distribution: str) -> str:
    """A distribution's name as it stands in file names."""
    return re.sub(r"[-_.]+", "_", distribution).lower()


def _shared(files: Iterable[PackageFile]) -> Iterator[PackageFile]:
    """Variants of one package that resolve to one file share it."""
    groups: dict[tuple[object, ...], list[PackageFile]] = {}
    for file in files:
        groups.setdefault((file.key, file.kind, file.coordinate), []).append(file)
    for group in groups.values():
        members = tuple(member for file in group for member in file.members)
        extra_files = {inside: glob for file in group for inside, glob in file.extra_files.items()}
        yield replace(group[0], members=members, extra_files=extra_files)


class _Planner:
    """Yields a package's files once for each variant."""

    def __init__(
        self, name: str, package: Package, version: Version, published: list[Variant], findings: list[Finding]
    ) -> None:
        self.name, self.package, self.version = name, package, version
        self.published, self.findings = published, findings

    def files(self) -> Iterator[PackageFile]:
        package = self.package
        for variant in self._selected(package.variants):
            if isinstance(package, Jar):
                yield from self._jars(package, variant, variant.classifier)
            elif isinstance(package, Aar) and variant.abi:
                yield from self._maven("aar", package.coordinates, Member(variant, f"jni/{variant.abi}"))
            elif isinstance(package, Wheel) and (tag := platform_tag(variant)):
                yield from self._wheels(package, variant, tag)
            elif isinstance(package, Archive):
                member = Member(variant, self._folder(package.path or "", variant))
                yield self._file(self._key("file", package.file, variant), "archive", variant, member)
        if isinstance(package, Jar) and package.main:
            for variant in self._selected(package.main):
                yield from self._jars(package, variant, "")

    def _selected(self, selector: Selector | None) -> list[Variant]:
        return [variant for variant in self.published if not selector or selector.matches(variant.axes)]

    def _key(self, key: str, template: str, variant: Variant) -> str:
        unknown: list[Finding] = []
        value = Expander({**variant.placeholders, "version": self.version.maven}, unknown).text(template)
        self.findings += unknown
        pattern, example = _FORMS[key]
        if not unknown and not re.fullmatch(pattern, value.replace(UNRESOLVED.base, "0"), re.ASCII):
            places = places_of(template) or (self.package.place,)
            message = f"`{template}` gives no valid `{key}`"
            self.findings.append(Finding("invalid-value", message, places, f'write it like "{example}"'))
        return value

    def _folder(self, template: str, variant: Variant) -> str:
        return "/".join(
            part for part in self._key("path", template, variant).split("/") if part not in ("", ".")
        )

    def _file(self, name: str, kind: Kind, variant: Variant, *members: Member, **details: Any) -> PackageFile:
        expander = Expander(variant.placeholders, self.findings)
        extra_files = {
            self._key("path", inside, variant): expander.text(glob)
            for inside, glob in self.package.extra_files.items()
        }
        return PackageFile(
            name=name,
            kind=kind,
            package_name=self.name,
            package=self.package,
            members=members,
            channel=self._key("channel", self.package.channel, variant),
            extra_files=extra_files,
            **details,
        )

    def _jars(self, jar: Jar, variant: Variant, classifier: str) -> Iterator[PackageFile]:
        member = Member(variant, self._folder(jar.path or "native/{name}/{id}", variant))
        return self._maven("jar", jar.coordinates, member, classifier)

    def _maven(
        self, kind: Kind, coordinates: str, member: Member, classifier: str = ""
    ) -> Iterator[PackageFile]:
        group, _, artifact = self._key("coordinates", coordinates, member.variant).partition(":")

        def file(kind: Kind, classifier: str, extension: str, *members: Member) -> PackageFile:
            name = "-".join(filter(None, [artifact, self.version.maven, classifier])) + f".{extension}"
            details = {"coordinate": Coordinate(group, artifact), "classifier": classifier}
            return self._file(name, kind, member.variant, *members, **details)

        yield file(kind, "", kind)
        yield file(kind, classifier, kind, member)
        yield file("pom", "", "pom")
        yield file("sources", "sources", "jar")
        yield file("javadoc", "javadoc", "jar")

    def _wheels(self, wheel: Wheel, variant: Variant, tag: str) -> Iterator[PackageFile]:
        distribution = self._key("distribution", wheel.distribution, variant)
        try:
            stem = f"{wheel_name(distribution)}-{python_version(self.version)}"
        except InvalidVersion:
            message = f"wheels cannot have the version `{self.version.python}`"
            places = (*places_of(self.version.base), wheel.place)
            self.findings.append(Finding("version", message, places, "use one like `1.4.0` or `1.4.0-rc1`"))
            return
        member = Member(
            variant, self._folder(wheel.path or f"{wheel_name(distribution)}/native/{{id}}", variant)
        )
        name = f"{stem}-py3-none-{tag}.whl"
        yield self._file(name, "wheel", variant, member, distribution=distribution, platform_tag=tag)
        if wheel.sdist:
            yield self._file(f"{stem}.tar.gz", "sdist", variant, distribution=distribution)
