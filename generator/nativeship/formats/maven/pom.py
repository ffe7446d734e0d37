"""Read a Maven POM, with its profiles and the parents that are on disk."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import Element

from nativeship.core.findings import Place
from nativeship.core.xmlfile import place_of, read_xml

MAX_DEPTH = 16
"""How many parents are read, and how often a property may refer to another."""

_MAX_TEXT = 4096
_PROPERTY = re.compile(r"\$\{([^{}]*)\}")
_MADE_BY_MAVEN = re.compile(r"\btarget/|\bbuild\.(directory|outputDirectory)")


@dataclass(eq=False)
class Profile:
    """A `<profile>` of a POM. `place` is that of its id."""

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
        """The classifiers of the files that it makes, as written. Those of dependencies are left out."""
        paths = ("build//configuration/classifier", "build//artifact/classifier", "build//assembly/id")
        named = [each for each in self.element.iterfind("properties/*") if "classifier" in each.tag.lower()]
        return _texts([*(each for path in paths for each in self.element.iterfind(path)), *named])

    @cached_property
    def folders(self) -> list[str]:
        """The folders that it reads and Maven does not make, as written."""
        named = _texts([*self.element.iter("directory"), *self.element.iter("classesDirectory")])
        return [folder for folder in named if not _MADE_BY_MAVEN.search(folder)]


class Pom:
    """A parsed Maven POM, with its local parents.

    `file` is relative to `root`. POMs that are given the same `cache` share their parents' objects.
    """

    def __init__(self, root: Path, file: str, cache: "dict[str, Pom] | None" = None, depth: int = 0) -> None:
        self.root, self.file = root, file
        self.element = read_xml(root / file, file)
        self.profiles = [
            Profile(text_in(each, "id"), place_of([*each.iterfind("id"), each][0]), each)
            for each in self.element.iterfind("profiles/profile")
        ]
        self.parent = self._read_parent({} if cache is None else cache, depth) if depth < MAX_DEPTH else None

    @cached_property
    def folder(self) -> tuple[str, ...]:
        return tuple(self.file.split("/")[:-1])

    @cached_property
    def lineage(self) -> list["Pom"]:
        """Its local parents, the oldest first, and then itself."""
        return [*(self.parent.lineage if self.parent else ()), self]

    @property
    def remote_parent(self) -> str:
        """The artifact id of a parent that comes from a repository, and so cannot be read."""
        return text_in(self.lineage[0].element, "parent/artifactId")

    @cached_property
    def properties(self) -> dict[str, str]:
        """Its own and inherited properties, `project.*`, and the `-D` options in `.mvn/maven.config`."""
        found = dict(_leaves(self.element, "project"))
        for pom in self.lineage:
            found |= {each.tag: (each.text or "").strip() for each in pom.element.iterfind("properties/*")}
        config = self.root.joinpath(*self.lineage[0].folder, ".mvn", "maven.config")
        if config.is_file():
            found.update(re.findall(r"-D\s*([\w.-]+)=(\S*)", config.read_text("utf-8", "replace")))
        return found

    def own(self, path: str) -> str:
        """The text of an element that is not inherited, such as `artifactId`."""
        return expand(text_in(self.element, path), self.properties)

    def inherited(self, path: str) -> list[str]:
        """The texts of these elements, in the nearest POM that has any."""
        found = next(filter(None, (pom.element.findall(path) for pom in reversed(self.lineage))), [])
        return [expand(element.text or "", self.properties) for element in found]

    def coordinate(self, element: str) -> str:
        """`groupId` or `version`, which default to the parent's."""
        return self.own(element) or self.own(f"parent/{element}")

    def _read_parent(self, cache: "dict[str, Pom]", depth: int) -> "Pom | None":
        wanted = text_in(self.element, "parent/artifactId")
        path = posixpath.join(*self.folder, text_in(self.element, "parent/relativePath") or "..")
        file = posixpath.normpath(f"{path}/pom.xml" if (self.root / path).is_dir() else path)
        if not wanted or not (self.root / file).is_file():
            return None
        parent = cache.get(file) or Pom(self.root, file, cache, depth + 1)
        return cache.setdefault(file, parent) if text_in(parent.element, "artifactId") == wanted else None


def text_in(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def expand(text: str, properties: Mapping[str, str], unknown: str | None = None) -> str:
    """Fill in each `${property}`. One that has no value becomes `unknown`, or else stays as written."""
    for _ in range(MAX_DEPTH):
        filled = _PROPERTY.sub(lambda found: properties.get(found[1], found[0])[:_MAX_TEXT], text[:_MAX_TEXT])
        if filled == text:
            break
        text = filled
    return (text if unknown is None else _PROPERTY.sub(unknown, text)).strip()


def _leaves(element: Element, name: str) -> Iterator[tuple[str, str]]:
    """The values of expressions such as `${project.parent.version}`."""
    for child in reversed(element):
        if len(child):
            yield from _leaves(child, f"{name}.{child.tag}")
        else:
            yield f"{name}.{child.tag}", (child.text or "").strip()


def _texts(elements: list[Element]) -> list[str]:
    return [text for each in elements if (text := (each.text or "").strip())]
