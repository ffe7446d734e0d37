"""From packages to the files that they yield, and the variants in each."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from packaging.version import InvalidVersion
from packaging.version import Version as PythonVersion

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.facts.backends import CPU
from nativeship.model.files import Coordinate, Kind, Member, PackageFile
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.model.version import UNRESOLVED, Version
from nativeship.plan.placeholders import Expander
from nativeship.plan.python import import_name, wheel_name, with_fallbacks
from nativeship.plan.wheel_tags import platform_tag
from nativeship.spec.model import Spec
from nativeship.spec.packages import Aar, Archive, Jar, MavenPackage, Package, Wheel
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
    spec: Spec, version: Version, variants: Iterable[Variant], findings: list[Finding]
) -> tuple[PackageFile, ...]:
    published = [variant for variant in variants if variant.settings.publish]
    files = [
        _told_apart(file)
        for name, package in spec.packages.items()
        for file in _shared(_Planner(name, package, version, published, findings).files())
    ]
    return (*with_fallbacks(files), *_inventories(spec, version, files))


def narrowed(plan: Plan, left_out: Collection[str], without: Collection[str]) -> Plan:
    """The plan without these variants and packages. What remains keeps its names and paths."""
    files = [
        replace(file, members=tuple(each for each in file.members if each.variant.id not in left_out))
        for file in plan.files
        if file.package_name not in ("", *without)
    ]
    filled = {(file.channel, file.coordinate, file.distribution) for file in files if file.members}
    kept = [
        file
        for file in files
        if file.members
        or (_needs_no_variant(file) and (file.channel, file.coordinate, file.distribution) in filled)
    ]
    return replace(plan, files=(*kept, *_inventories(plan.spec, plan.version, kept)))


def python_version(version: Version) -> str:
    """As wheels spell it. Raises `InvalidVersion` for one that Python's rules do not allow."""
    return version.python if version == UNRESOLVED else str(PythonVersion(version.python))


def _needs_no_variant(file: PackageFile) -> bool:
    return file.is_companion or (file.kind == "jar" and not file.classifier)


def _inventories(spec: Spec, version: Version, files: list[PackageFile]) -> Iterator[PackageFile]:
    """An SBOM and checksums for each channel. They go wherever a download of that channel may go."""
    wishes: dict[str, list[tuple[str, ...] | None]] = {}
    for file in files:
        wishes.setdefault(file.channel, []).append(file.package.to)
    names: dict[Kind, str] = {
        "sbom": f"{spec.project.name}-{version.maven}.cdx.json",
        "checksums": "SHA256SUMS",
    }
    for channel, wished in wishes.items():
        to = None if None in wished else tuple(dict.fromkeys(name for each in wished for name in each or ()))
        package = Package(place=spec.project.place, type="archive", to=to)
        for kind, name in names.items():
            yield PackageFile(name=name, kind=kind, package_name="", package=package, channel=channel)


def _told_apart(file: PackageFile) -> PackageFile:
    """Gives a suffix to Android variants that would otherwise take each other's place in an APK."""
    package = file.package
    if not isinstance(package, MavenPackage) or (isinstance(package, Jar) and package.path):
        return file
    crowd = Counter(member.folder for member in file.members if isinstance(package, Jar))

    def marked(member: Member) -> Member:
        variant = member.variant
        is_plain = variant.os != "android" or variant.id == f"{CPU}-android-{variant.arch}"
        has_company = package.loader or crowd[member.folder] > 1
        return member._replace(suffix=variant.id) if has_company and not is_plain else member

    return replace(file, members=tuple(map(marked, file.members)))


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
                yield from self._maven("aar", package, Member(variant, f"jni/{variant.abi}"))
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

    def _text(self, template: str | None, variant: Variant) -> str:
        return Expander(variant.placeholders, self.findings).text(template or "")

    def _folder(self, template: str, variant: Variant) -> str:
        return "/".join(
            part for part in self._key("path", template, variant).split("/") if part not in ("", ".")
        )

    def _file(self, name: str, kind: Kind, variant: Variant, *members: Member, **details: Any) -> PackageFile:
        extra_files = {
            self._key("path", inside, variant): self._text(glob, variant)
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
        # An app's build takes native libraries from a jar only at lib/<abi>/.
        default = "lib/{abi}" if variant.os == "android" else "native/{name}/{id}"
        return self._maven(
            "jar", jar, Member(variant, self._folder(jar.path or default, variant)), classifier
        )

    def _maven(
        self, kind: Kind, package: MavenPackage, member: Member, classifier: str = ""
    ) -> Iterator[PackageFile]:
        group, _, artifact = self._key("coordinates", package.coordinates, member.variant).partition(":")
        details = {
            "coordinate": Coordinate(group, artifact),
            "source": self._text(package.from_, member.variant),
            "headers": self._text(package.headers, member.variant) if isinstance(package, Aar) else "",
        }

        def file(kind: Kind, classifier: str, extension: str, *members: Member) -> PackageFile:
            name = "-".join(filter(None, [artifact, self.version.maven, classifier])) + f".{extension}"
            return self._file(name, kind, member.variant, *members, classifier=classifier, **details)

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
        source = self._text(wheel.from_, variant)
        default = f"{import_name(distribution, source)}/native/{{id}}"
        member = Member(variant, self._folder(wheel.path or default, variant))
        details = {"distribution": distribution, "source": source}
        name = f"{stem}-py3-none-{tag}.whl"
        yield self._file(name, "wheel", variant, member, platform_tag=tag, **details)
        if wheel.sdist:
            yield self._file(f"{stem}.tar.gz", "sdist", variant, **details)
