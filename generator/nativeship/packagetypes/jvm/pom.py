"""The POM of a coordinate: written from the spec, or made from the project's own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element, fromstring, indent, tostring

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.formats.maven.pom import Pom, expand, text_in
from nativeship.model.files import Coordinate, PackageFile
from nativeship.model.plan import Plan
from nativeship.model.version import UNRESOLVED
from nativeship.packagetypes.jvm.consumer_pom import (
    PomOptions,
    child,
    consumer_pom,
    dependency_lists,
    is_among,
    name_of,
)
from nativeship.packagetypes.jvm.keys import MavenPackage
from nativeship.packagetypes.jvm.reactor import coordinate_in
from nativeship.render.descriptors.text import one_line
from nativeship.render.templating import render_template

_ATTACH_PLUGIN_VERSION = "3.6.0"
_OF_THE_MACHINE = re.compile(r"\$\{(env|settings)\.[^}]*\}")


def generated_pom(plan: Plan, file: PackageFile) -> str:
    """The POM of a package that has none of its own."""
    assert isinstance(file.package, MavenPackage)
    artifacts = [
        each
        for each in plan.files
        if each.coordinate == file.coordinate and each.kind in ("jar", "aar", "sources", "javadoc")
    ]
    return render_template(
        "descriptors/pom.xml.j2",
        coordinate=file.coordinate,
        version=plan.version.maven,
        published=plan.version != UNRESOLVED,
        packaging=file.package.pom_packaging,
        artifacts=artifacts,
        plugin_version=_ATTACH_PLUGIN_VERSION,
        **_common_values(plan, file),
    )


def adapted_pom(plan: Plan, file: PackageFile, own: Pom, publication: PomOptions) -> str:
    """The project's own POM, with the description, address, licence and developers that the spec gives."""
    assert isinstance(file.package, MavenPackage)
    project, values = consumer_pom(own, publication), _common_values(plan, file)
    if not text_in(project, "name"):
        child(project, "name").text = publication.coordinate.artifact
    given = fromstring(f"<project>{render_template('descriptors/pom-metadata.xml.j2', **values)}</project>")
    # The POM says more than the spec can, so it stays where the two agree.
    differing = {
        "description": own.inherited("description") != [text_in(given, "description")],
        "developers": own.inherited("developers/*/name")
        != [each.text for each in given.iterfind("developers/*/name")],
        **dict.fromkeys(["url", "scm"], own.inherited("url") != [text_in(given, "url")]),
    }
    for element in given:
        # The spec describes the native library, and not each module that is published beside it.
        overrides = file.package.holds_variants and differing.get(element.tag, True)
        if overrides or not own.inherited(element.tag):
            target = child(project, element.tag)
            target[:], target.text = list(element), element.text
    indent(project)
    body = "\n".join(f"  {tostring(each, 'unicode').strip()}" for each in project)
    return render_template("descriptors/adapted-pom.xml.j2", body=body, **values)


def publication_of(plan: Plan, file: PackageFile, own_poms: Sequence[tuple[PackageFile, Pom]]) -> PomOptions:
    """`own_poms` has the project's POM for each coordinate that has one."""
    assert file.coordinate and isinstance(file.package, MavenPackage)
    siblings = {each.coordinate: each.coordinate for each in plan.files if each.coordinate}
    for other, pom in own_poms:
        assert other.coordinate and isinstance(other.package, MavenPackage)
        if other.package.pom_packaging != "aar":
            siblings.setdefault(coordinate_in(pom), other.coordinate)
    defined = (re.fullmatch(r"-D([\w.-]+)=(.*)", each) for each in file.package.arguments)
    return PomOptions(
        file.coordinate,
        plan.version.maven,
        file.package.pom_packaging,
        siblings,
        file.package.exclude_dependencies,
        {found[1]: found[2] for found in defined if found},
    )


def pom_faults(own: Pom, publication: PomOptions) -> Iterator[Finding]:
    """What consumers could not resolve, and exclusions that match nothing."""
    project = consumer_pom(own, publication, keep_parents=False)
    properties = properties_in(project)
    for dependency in (each for listed in dependency_lists(project) for each in listed):
        name, version = name_of(dependency, own), expand(text_in(dependency, "version"), properties)
        is_undefined = "${" in version and project.find("parent") is None
        if is_undefined or _OF_THE_MACHINE.search(f"{name}:{version}"):
            message = f"{own.file} gives {name} the version `{version}`, which consumers cannot resolve"
            advice = "define it under `<properties>`: the environment and Maven's settings are not published"
            yield Finding("java-project", message, help=advice)
    unfiltered = consumer_pom(own, publication._replace(excluded=(), siblings={}), keep_parents=False)
    names = [name_of(each, own) for listed in dependency_lists(unfiltered) for each in listed]
    for glob in publication.excluded:
        if not any(is_among(name, [glob]) for name in names):
            message = f"`exclude-dependencies`: `{glob}` matches no dependency of {own.file}"
            advice = "remove it; only direct dependencies, and those of local parents, can be left out"
            yield Finding("java-project", message, places_of(glob), advice)


def properties_in(project: Element) -> Mapping[str, str]:
    """The properties of a consumer POM, with those of any profile."""
    defined = (*project.iterfind("profiles/profile/properties/*"), *project.iterfind("properties/*"))
    names = {f"project.{tag}": text_in(project, tag) for tag in ("groupId", "artifactId", "version")}
    return {**{each.tag: (each.text or "").strip() for each in defined}, **names}


def _common_values(plan: Plan, file: PackageFile) -> dict[str, object]:
    return {
        "project": plan.spec.project,
        "has_gradle_metadata": any(_is_module_of(file.coordinate, each) for each in plan.files),
        "one_line": one_line,
        "is_spdx_id": re.compile(r"(?!LicenseRef)[\w.-]+").fullmatch,
    }


def _is_module_of(coordinate: Coordinate | None, file: PackageFile) -> bool:
    return file.coordinate == coordinate and file.kind == "module"
