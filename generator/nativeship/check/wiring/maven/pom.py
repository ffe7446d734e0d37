"""A POM with its local parents and modules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from xml.etree.ElementTree import Element

from nativeship.check.wiring.holes import HOLE, bounded
from nativeship.check.wiring.paths import Glob, glob_of
from nativeship.check.wiring.sources import Sources
from nativeship.check.wiring.vocabulary import listed
from nativeship.core.findings import Place
from nativeship.core.xmlfile import place_of

_PROPERTY = re.compile(r"\$\{([^{}]*)\}")
_BUILT = re.compile(r"\btarget/|\bbuild\.(directory|outputDirectory)")
_DEEPEST = 8


@dataclass(eq=False)
class Profile:
    id: str
    place: Place
    element: Element

    @cached_property
    def is_default(self) -> bool:
        return text_in(self.element, "activation/activeByDefault") == "true"

    @cached_property
    def tests(self) -> list[Element]:
        """The conditions that activate it when all of them hold."""
        return [test for test in self.element.iterfind("activation/*") if test.tag != "activeByDefault"]

    @cached_property
    def classifiers(self) -> list[str]:
        """Those of the files that it makes, as written. A dependency's classifier is not one."""
        paths = ("build//configuration/classifier", "build//artifact/classifier", "build//assembly/id")
        named = [each for each in self.element.iterfind("properties/*") if "classifier" in each.tag.lower()]
        return _texts([*(each for path in paths for each in self.element.iterfind(path)), *named])

    @cached_property
    def folders(self) -> list[str]:
        """Those that it reads and Maven does not make, as written."""
        named = _texts([*self.element.iter("directory"), *self.element.iter("classesDirectory")])
        return [folder for folder in named if not _BUILT.search(folder)]


@dataclass(eq=False)
class Pom:
    """`foreign_parent` names a parent that comes from a repository, and so cannot be read."""

    file: str
    folder: Glob
    element: Element
    profiles: list[Profile] = field(default_factory=list)
    parent: "Pom | None" = None
    foreign_parent: str = ""

    @property
    def lineage(self) -> list["Pom"]:
        """Its ancestors, the oldest first, and then itself."""
        return [*(self.parent.lineage if self.parent else ()), self]

    @property
    def names_folders(self) -> bool:
        tags = ("resource", "classesDirectory", "fileset", "fileSet")
        return any(pom.element.find(f".//{tag}") is not None for pom in self.lineage for tag in tags)

    @property
    def hides_plugins(self) -> bool:
        foreign = self.lineage[0].foreign_parent
        return bool(foreign) and foreign not in listed("maven", "plain-parents")


class Poms:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.read: dict[str, Pom] = {}

    def at(self, path: Glob, depth: int = 0) -> Pom | None:
        """The POM that a file or a folder names."""
        file = self.sources.file((*path, "pom.xml")) or self.sources.file(path)
        if not file or file in self.read:
            return self.read.get(file or "")
        element = self.sources.xml(file)
        if element is None:
            return None
        pom = Pom(file, glob_of(file)[:-1], element)
        self._inline_assemblies(pom)
        for profile in element.iterfind("profiles/profile"):
            id = profile.find("id")
            pom.profiles.append(
                Profile(text_in(profile, "id"), place_of(profile if id is None else id), profile)
            )
        if wanted := text_in(element, "parent/artifactId"):
            relative = text_in(element, "parent/relativePath") or ".."
            parent = self.at(glob_of(relative, pom.folder), depth + 1) if depth < _DEEPEST else None
            if parent and text_in(parent.element, "artifactId") == wanted:
                pom.parent = parent
            else:
                pom.foreign_parent = wanted
        return self.read.setdefault(file, pom)

    def _inline_assemblies(self, pom: Pom) -> None:
        """Put each assembly descriptor inside the element that names its file."""
        for descriptor in list(pom.element.iter("descriptor")):
            path = expand(descriptor.text or "", dict.fromkeys(("basedir", "project.basedir"), "."))
            file = self.sources.file(glob_of(path, pom.folder)) if path.endswith(".xml") else None
            assembly = self.sources.xml(file) if file else None
            if assembly is not None and assembly.tag == "assembly":
                descriptor.append(assembly)

    def modules(self, pom: Pom, sections: list[Element]) -> Iterator["Pom | None"]:
        """The modules that those sections list. None stands for one that cannot be read."""
        for section in sections:
            for module in section.iterfind("modules/module"):
                yield self.at(glob_of(module.text or HOLE, pom.folder))


def _texts(elements: list[Element]) -> list[str]:
    return [text for each in elements if (text := (each.text or "").strip())]


def text_in(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def expand(text: str, properties: dict[str, str]) -> str:
    for _ in range(_DEEPEST):
        if "${" not in text:
            return text.strip()
        text = bounded(_PROPERTY.sub(lambda found: properties.get(found[1], HOLE), text))
    return _PROPERTY.sub(HOLE, text).strip()
