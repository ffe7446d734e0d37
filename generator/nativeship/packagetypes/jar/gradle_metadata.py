"""Gradle Module Metadata, with which a Gradle build picks native jars by system and architecture.

The format is in gradle-module-metadata-latest-specification.md, in the sources of Gradle.
"""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from typing import Any
from xml.etree.ElementTree import Element

from nativeship.core.findings import fail_on_errors
from nativeship.facts.backends import CPU
from nativeship.facts.load import load
from nativeship.formats.maven.pom import expand, text_in
from nativeship.model.files import Coordinate, PackageFile
from nativeship.package.entries import Entry
from nativeship.package.materials import Materials
from nativeship.package.zips import write_zip
from nativeship.packagetypes.jvm.builds import java_build
from nativeship.packagetypes.jvm.consumer_pom import PomOptions, consumer_pom, is_among
from nativeship.packagetypes.jvm.files import plainest_first
from nativeship.packagetypes.jvm.java_project import gradle_metadata_faults
from nativeship.packagetypes.jvm.keys import JarPackage
from nativeship.packagetypes.jvm.names import loader_package
from nativeship.packagetypes.jvm.packing import publication
from nativeship.packagetypes.jvm.pom import properties_in

Json = dict[str, Any]
_USAGE, _CATEGORY = "org.gradle.usage", "org.gradle.category"
_SCOPES = {"api": ("", "compile"), "runtime": ("", "compile", "runtime")}


def gradle_metadata(
    file: PackageFile, materials: Materials, entries_of: Callable[[PackageFile, Materials], list[Entry]]
) -> str:
    def described(jar: PackageFile) -> Json:
        return materials.once(
            ("described", jar.key), lambda: _described(jar, entries_of(jar, materials), materials)
        )

    jars = [
        each for each in materials.packaged.files if each.coordinate == file.coordinate and each.kind == "jar"
    ]
    published = publication(file, materials)
    variants = _from_gradle(java_build(file, materials).gradle_metadata or {}, published)
    variants = variants or _from_pom(file, published, materials)
    for variant in variants:
        variant["files"] = [described(jar) for jar in jars if not jar.classifier]
    runtime = next((each for each in variants if each["attributes"][_USAGE] == "java-runtime"), None)
    for (system, arch), chosen in _jars_by_platform(jars, materials).items() if runtime else ():
        assert runtime
        attributes = {"org.gradle.native.operatingSystem": system, "org.gradle.native.architecture": arch}
        native = {"name": f"{system}-{arch}-runtime", "attributes": runtime["attributes"] | attributes}
        variants.append(runtime | native | {"files": list(map(described, chosen))})
    status = "integration" if published.version.endswith("-SNAPSHOT") else "release"
    component = {**_module(published.coordinate), "version": published.version}
    component["attributes"] = {"org.gradle.status": status}
    return json.dumps({"formatVersion": "1.1", "component": component, "variants": variants}, indent=2) + "\n"


def _jars_by_platform(
    jars: list[PackageFile], materials: Materials
) -> dict[tuple[str, str], list[PackageFile]]:
    """All CPU builds if a loader chooses among them, or else the plainest. Never a GPU build."""
    main = [jar for jar in jars if not jar.classifier]
    holders = {
        each.variant.id: jar
        for jar in sorted(jars, key=lambda jar: -len(jar.members))
        for each in jar.members
    }
    holders |= {variant.id: jar for jar in main for variant in jar.variants}
    chosen: dict[tuple[str, str], list[PackageFile]] = {}
    for variant, *_ in plainest_first(member for jar in jars for member in jar.members):
        if variant.abi or variant.backend != CPU:
            continue
        jar = holders[variant.id]
        assert isinstance(jar.package, JarPackage)
        for arch in load("jvm")["gradle"]["architectures"].get(variant.arch, [variant.arch]):
            if (variant.os, arch) not in chosen:
                chosen[variant.os, arch] = [jar] if jar.package.has_classes(jar.classifier) else [*main, jar]
            elif loader_package(materials.plan, jar) and not jar.package.has_classes(jar.classifier):
                chosen[variant.os, arch] += [jar] * (jar not in chosen[variant.os, arch])
    return chosen


def _described(jar: PackageFile, entries: list[Entry], materials: Materials) -> Json:
    """The jar is written here too, since its digests are needed before the packages are written."""
    with tempfile.TemporaryFile() as stream:
        write_zip(stream, entries, materials.compressor)
        described: Json = {"name": jar.name, "url": jar.name, "size": stream.tell()}
        for algorithm in ("sha512", "sha256", "sha1", "md5"):
            stream.seek(0)
            described[algorithm] = hashlib.file_digest(stream, algorithm).hexdigest()
    return described


def _from_gradle(metadata: Mapping[str, Any], published: PomOptions) -> list[Json]:
    """The variants that Gradle wrote for the main jar, with the published names of the other modules."""
    variants = []
    for variant in deepcopy(metadata.get("variants", [])):
        ending = f"-{metadata['component']['version']}.jar"
        is_main = all(each["url"].endswith(ending) for each in variant.get("files", ()))
        if (
            is_main
            and _USAGE in variant["attributes"]
            and not {"capabilities", "available-at"} & variant.keys()
        ):
            for key in variant.keys() & {"dependencies", "dependencyConstraints"}:
                variant[key] = list(_renamed(variant[key], published))
            variants.append(variant)
    return variants


def _renamed(dependencies: list[Json], published: PomOptions) -> Iterator[Json]:
    for dependency in dependencies:
        name = Coordinate(dependency["group"], dependency["module"])
        if not is_among(name, published.excluded):
            sibling = published.siblings.get(name)
            yield dependency | (
                {**_module(sibling), "version": {"requires": published.version}} if sibling else {}
            )


def _from_pom(file: PackageFile, published: PomOptions, materials: Materials) -> list[Json]:
    """The variants that Gradle would derive from the POM."""
    project = Element("project")
    if own := java_build(file, materials).pom:
        fail_on_errors(gradle_metadata_faults(own, published))
        project = consumer_pom(own, published, keep_parents=False)
    properties, is_platform = properties_in(project), published.packaging == "pom"
    managed = project.findall("dependencyManagement/dependencies/dependency")
    imports = [each for each in managed if text_in(each, "scope") == "import"]
    constraints = [_dependency(each, properties) for each in managed if each not in imports]
    platforms = [{**_dependency(each, properties), "attributes": {_CATEGORY: "platform"}} for each in imports]
    required = [each for each in project.iterfind("dependencies/*") if text_in(each, "optional") != "true"]
    attributes = (
        {_CATEGORY: "platform"}
        if is_platform
        else {_CATEGORY: "library", "org.gradle.libraryelements": "jar"}
    )
    return [
        {
            "name": f"{usage}Elements",
            "attributes": {**attributes, _USAGE: f"java-{usage}"},
            "dependencies": platforms
            + [_dependency(each, properties) for each in required if text_in(each, "scope") in scopes],
            "dependencyConstraints": [
                {key: each[key] for key in each if key in ("group", "module", "version")}
                for each in constraints
            ],
        }
        for usage, scopes in _SCOPES.items()
    ]


def _dependency(element: Element, properties: Mapping[str, str]) -> Json:
    def value(tag: str, of: Element = element) -> str:
        return expand(text_in(of, tag), properties)

    def module(of: Element) -> Json:
        return _module(Coordinate(value("groupId", of), value("artifactId", of)))

    dependency = module(element)
    if value("version"):
        dependency["version"] = {"requires": value("version")}
    if excludes := list(map(module, element.iterfind("exclusions/exclusion"))):
        dependency["excludes"] = excludes
    if value("classifier") or value("type") not in ("", "jar", "pom"):
        extension = value("type") or "jar"
        selector = {"name": value("artifactId"), "type": extension, "extension": extension}
        selector |= {"classifier": value("classifier")} if value("classifier") else {}
        dependency["thirdPartyCompatibility"] = {"artifactSelector": selector}
    return dependency


def _module(coordinate: Coordinate) -> Json:
    return {"group": coordinate.group, "module": coordinate.artifact}
