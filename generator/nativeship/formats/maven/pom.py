"""What a POM says, with what it inherits from parents on disk."""

import os
import re
from pathlib import Path
from xml.etree.ElementTree import Element

from nativeship.core.xmlfile import read_xml

_MOST_PARENTS = 16
_PROPERTY_DEPTH = 4
_LONGEST_TEXT = 4096


class Pom:
    def __init__(self, root: Path, name: str) -> None:
        self.lineage = [read_xml(root / name, name)]
        path = Path(name)
        while len(self.lineage) <= _MOST_PARENTS and (parent := _parent(root, path, self.lineage[-1])):
            path = parent[0]
            self.lineage.append(parent[1])
        self.properties = {
            element.tag: (element.text or "").strip()
            for project in reversed(self.lineage)
            for element in project.findall("properties/*")
        }
        config = root / path.parent / ".mvn/maven.config"
        if config.is_file():
            self.properties.update(re.findall(r"-D\s*([\w.-]+)=(\S*)", config.read_text("utf-8", "replace")))

    def own(self, path: str) -> str:
        """For an element that is not inherited, such as `artifactId`."""
        return self._filled_in(self.lineage[0].findtext(path) or "")

    def inherited(self, path: str) -> list[str]:
        """The texts of these elements, in the nearest POM that has any."""
        found = next(filter(None, (project.findall(path) for project in self.lineage)), [])
        return [self._filled_in(element.text or "") for element in found]

    def coordinate(self, element: str) -> str:
        """`groupId` or `version`, which default to the parent's."""
        return self.own(element) or self.own(f"parent/{element}")

    def _filled_in(self, text: str) -> str:
        for _ in range(_PROPERTY_DEPTH):
            text = re.sub(r"\$\{([\w.-]+)\}", self._value_of, text.strip()[:_LONGEST_TEXT])
        return text

    def _value_of(self, used: re.Match[str]) -> str:
        value = self.properties.get(used[1])
        if value is None and re.fullmatch(r"project(\.[A-Za-z]+)+", used[1]):
            value = self.lineage[0].findtext("/".join(used[1].split(".")[1:]))
        return used[0] if value is None else value[:_LONGEST_TEXT]


def _parent(root: Path, path: Path, project: Element) -> tuple[Path, Element] | None:
    if not (artifact := project.findtext("parent/artifactId")):
        return None
    found = Path(os.path.normpath(path.parent / project.findtext("parent/relativePath", "..").strip()))
    found = found / "pom.xml" if (root / found).is_dir() else found
    if not (root / found).is_file():
        return None
    parent = read_xml(root / found, found.as_posix())
    return (found, parent) if parent.findtext("artifactId", "").strip() == artifact.strip() else None
