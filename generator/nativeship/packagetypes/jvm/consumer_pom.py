"""The project's own POM, in the form that is published.

Maven is not asked for the effective POM: that would settle the profiles for the packaging machine, and fill
in its environment and settings. Here properties and profiles stay as written, for the consumer's Maven.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from fnmatch import fnmatchcase
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from nativeship.formats.maven.pom import Pom, expand, text_in
from nativeship.model.files import Coordinate
from nativeship.packagetypes.jvm.reactor import coordinate_in
from nativeship.spec.shapes import EMPTY

_DEPENDENCY_LISTS = ("dependencies", "dependencyManagement/dependencies")
_INHERITED_WHOLE = ("description", "url", "inceptionYear", "organization", "licenses", "developers", "scm")
_FOR_BUILDING = ("build", "reporting", "modules", "pluginRepositories", "distributionManagement")
_SCOPES_FOR_BUILDING = ("test", "system")
_PROPERTY = re.compile(r"\$\{([^{}]+)\}")
_OWN_NAME = re.compile(r"\$\{(?:project\.|pom\.|(?=parent\.))((?:parent\.)?(?:groupId|artifactId|version))\}")


class PomOptions(NamedTuple):
    """How a POM is published."""

    coordinate: Coordinate
    version: str
    packaging: str
    siblings: Mapping[Coordinate, Coordinate]
    """The project's modules that are published with it, from their own coordinates to the published ones."""
    excluded: Sequence[str] = ()
    overrides: Mapping[str, str] = EMPTY
    """The properties that the command line sets."""


def consumer_pom(pom: Pom, publication: PomOptions, keep_parents: bool = True) -> Element:
    """Local parents that are not published with it are merged into it."""
    merged = [pom]
    # A child cannot drop a dependency of its parent.
    published = publication.siblings if keep_parents and not publication.excluded else {}
    while (parent := merged[-1].parent) and coordinate_in(parent) not in published:
        merged.append(parent)
    project = deepcopy(pom.element)
    for ancestor in merged[1:]:
        _inherit(project, deepcopy(ancestor.element), pom)
    _set_identity(project, merged[-1], publication)
    _update_dependencies(project, pom, publication)
    _keep_meaning_of_own_names(project, pom)
    if publication.packaging != "pom":
        _drop_what_consumers_ignore(project)
    _settle_properties(project, pom, publication)
    return project


def dependency_lists(project: Element) -> Iterator[Element]:
    """The `<dependencies>` of the project and its profiles, managed ones too."""
    for section in _sections(project):
        yield from (found for path in _DEPENDENCY_LISTS for found in section.iterfind(path))


def name_of(dependency: Element, pom: Pom) -> Coordinate:
    return Coordinate(*(_expanded(text_in(dependency, tag), pom) for tag in ("groupId", "artifactId")))


def is_among(name: Coordinate, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(str(name), glob) for glob in globs)


def child(element: Element, path: str) -> Element:
    """The element at this path, added if it is missing."""
    for tag in path.split("/"):
        found = element.find(tag)
        element = SubElement(element, tag) if found is None else found
    return element


def _sections(project: Element) -> list[Element]:
    return [project, *project.iterfind("profiles/profile")]


def _own_names(pom: Pom) -> dict[str, str]:
    names = {tag: pom.coordinate(tag) for tag in ("groupId", "artifactId", "version")}
    return names | {f"parent.{tag}": pom.own(f"parent/{tag}") for tag in names}


def _expanded(text: str, pom: Pom) -> str:
    return _OWN_NAME.sub(lambda found: _own_names(pom)[found[1]], expand(text, pom.properties))


def _inherit(project: Element, parent: Element, pom: Pom) -> None:
    """Maven's rules of inheritance, for the parts that consumers read. The child's values win."""

    def identity(item: Element) -> object:
        if item.tag == "dependency":
            return name_of(item, pom), text_in(item, "type") or "jar", text_in(item, "classifier")
        return item.tag, text_in(item, "id")

    for path in ("properties", "repositories", *_DEPENDENCY_LISTS):
        own = {identity(item) for item in project.iterfind(f"{path}/*")}
        for items in (found for section in _sections(parent) for found in section.iterfind(path)):
            items[:] = [item for item in items if identity(item) not in own]
        if inherited := parent.findall(f"{path}/*"):
            child(project, path).extend(inherited)
    own_ids = {text_in(each, "id") for each in project.iterfind("profiles/profile")}
    for profile in reversed(parent.findall("profiles/profile")):
        if text_in(profile, "id") in own_ids:
            child(profile, "id").text = f"{text_in(parent, 'artifactId')}-{text_in(profile, 'id')}"
        child(project, "profiles").insert(0, profile)
    project.extend(
        [each for each in parent if each.tag in _INHERITED_WHOLE and project.find(each.tag) is None]
    )


def _set_identity(project: Element, last_merged: Pom, publication: PomOptions) -> None:
    def named(tag: str, *values: str) -> Element:
        element = Element(tag)
        for name, value in zip(("groupId", "artifactId", "version", "packaging"), values, strict=False):
            SubElement(element, name).text = value
        return element

    head = [Element("modelVersion")]
    head[0].text = "4.0.0"
    if last_merged.parent:
        head.append(
            named("parent", *publication.siblings[coordinate_in(last_merged.parent)], publication.version)
        )
    elif last_merged.own("parent/artifactId"):
        names = _own_names(last_merged)
        head.append(named("parent", *(value for name, value in names.items() if name.startswith("parent."))))
    head += named("", *publication.coordinate, publication.version, publication.packaging)
    replaced = {"parent", *(each.tag for each in head)}
    project[:] = [*head, *(each for each in project if each.tag not in replaced)]


def _update_dependencies(project: Element, pom: Pom, publication: PomOptions) -> None:
    for dependencies in dependency_lists(project):
        dependencies[:] = [
            each for each in dependencies if not is_among(name_of(each, pom), publication.excluded)
        ]
        for dependency in dependencies:
            if sibling := publication.siblings.get(name_of(dependency, pom)):
                child(dependency, "groupId").text, child(dependency, "artifactId").text = sibling
                child(dependency, "version").text = publication.version


def _keep_meaning_of_own_names(project: Element, pom: Pom) -> None:
    """`${project.version}` and the like get their old values where publishing changed them."""
    old = _own_names(pom)

    def settled(found: re.Match[str]) -> str:
        return found[0] if text_in(project, found[1].replace(".", "/")) == old[found[1]] else old[found[1]]

    properties = (found for section in _sections(project) for found in section.iterfind("properties"))
    for part in (*dependency_lists(project), *properties):
        for element in part.iter():
            element.text = element.text and _OWN_NAME.sub(settled, element.text)


def _drop_what_consumers_ignore(project: Element) -> None:
    for section in _sections(project):
        section[:] = [each for each in section if each.tag not in _FOR_BUILDING or each.findall("relocation")]
        for dependencies in section.iterfind("dependencies"):
            dependencies[:] = [
                each for each in dependencies if text_in(each, "scope") not in _SCOPES_FOR_BUILDING
            ]
    for profiles in project.iterfind("profiles"):
        profiles[:] = [each for each in profiles if each.find("activation") is not None]


def _settle_properties(project: Element, pom: Pom, publication: PomOptions) -> None:
    """Consumers see no command line, so its values are written down. Unused properties are left out."""
    declared = {
        each.tag: (each.text or "").strip()
        for one in pom.lineage
        for each in one.element.iterfind("properties/*")
    }
    from_config = {
        name: value
        for name, value in pom.properties.items()
        if not name.startswith("project.") and declared.get(name) != value
    }
    for name, value in {**from_config, **publication.overrides}.items():
        if name in _used_properties(project):
            child(child(project, "properties"), name).text = value
    # A parent or a child of this POM may use any of them.
    if publication.packaging != "pom" and project.find("parent") is None:
        used = _used_properties(project)
        for properties in (
            found for section in _sections(project) for found in section.iterfind("properties")
        ):
            properties[:] = [each for each in properties if each.tag in used]
    for section in _sections(project):
        section[:] = [each for each in section if len(each) or (each.text or "").strip()]


def _used_properties(project: Element) -> set[str]:
    properties = [each for section in _sections(project) for each in section.iterfind("properties/*")]
    definitions = set(map(id, properties))
    texts = [each.text or "" for each in project.iter() if id(each) not in definitions]
    used: set[str] = set()
    while new := {name for text in texts for name in _PROPERTY.findall(text)} - used:
        used |= new
        texts = [each.text or "" for each in properties if each.tag in new]
    return used
