"""The plugin executions of a module, merged over its parents and active profiles as Maven merges them."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from nativeship.core.findings import Place
from nativeship.core.xmlfile import place_of
from nativeship.facts.wiring import listed
from nativeship.formats.maven.pom import Profile, text_in

Section = tuple[Element, Profile | None]
"""A POM's `project` element, or one of its profiles."""

_PLAIN_ASSEMBLY = ("id", "formats", "includeBaseDirectory", "baseDirectory", "fileSets", "files")


class Execution(NamedTuple):
    """An execution of a plugin, with its merged configuration.

    With no `id`, it is the plugin's own configuration. The first configuration to have a setting wins.
    """

    plugin: str
    id: str
    goals: list[str]
    configurations: list[Element]
    profile: Profile | None
    place: Place

    def find(self, path: str) -> Element | None:
        return next((found for each in self.configurations if (found := each.find(path)) is not None), None)

    @property
    def ant_copies(self) -> list[Element]:
        return [task for task in self._ant_tasks if task.tag == "copy" and task.find("fileset") is not None]

    @property
    def _ant_tasks(self) -> list[Element]:
        if self.plugin != "maven-antrun-plugin":
            return []
        lists = (each.findall("target/*") + each.findall("tasks/*") for each in self.configurations)
        return [task for tasks in lists for task in tasks]

    @property
    def assemblies(self) -> list[Element] | None:
        """The descriptors that it packs by, or None if one cannot be read or lists more than files."""
        if self.plugin != "maven-assembly-plugin" or not self.goals:
            return []
        named = next(filter(None, (each.findall(".//descriptor") for each in self.configurations)), [])
        found = [assembly for descriptor in named for assembly in descriptor]
        lists_more = any(part.tag not in _PLAIN_ASSEMBLY for assembly in found for part in assembly)
        return None if lists_more or len(found) < len(named) else found

    @property
    def is_followed(self) -> bool:
        """Whether all that it does with the folders that it names is known."""
        adds_files = "add-resource" in self.goals or "attach-artifact" in self.goals
        return adds_files or self.plugin in listed("maven", "followed-plugins") or bool(self.assemblies)

    @property
    def is_opaque(self) -> bool:
        """Whether it may build, fetch or move binaries in ways that the POM does not show."""
        if not self.goals or listed("maven", "opaque-plugins").isdisjoint(self.plugin.split("-")):
            return False
        if self.plugin == "maven-assembly-plugin":
            return self.assemblies is None
        if self.plugin == "maven-dependency-plugin":
            return any(goal.startswith(("copy", "unpack")) for goal in self.goals)
        if self.plugin == "maven-antrun-plugin":
            others = (task for task in self._ant_tasks if task not in self.ant_copies)
            return any(task.tag not in ("echo", "mkdir", "fail") for task in others)
        return True


@cache
def executions_in(sections: tuple[Section, ...]) -> list[Execution]:
    """Executions of one id merge, the later section winning. One with the phase `none` is switched off."""
    shared: dict[str, list[Element]] = {}
    merged: dict[object, Execution] = {}
    for plugin, profile in _plugins(sections):
        name, own = text_in(plugin, "artifactId"), plugin.findall("configuration")
        shared[name] = own + shared.get(name, [])
        if own:
            merged[plugin] = Execution(name, "", [], own, profile, place_of(plugin))
        for element in plugin.iterfind("executions/execution"):
            id = text_in(element, "id")
            key = (name, id) if id else element
            goals = [(goal.text or "").strip() for goal in element.iterfind("goals/goal")]
            configurations = element.findall("configuration") + own
            if earlier := merged.pop(key, None):
                goals, configurations = goals + earlier.goals, configurations + earlier.configurations
            if text_in(element, "phase") != "none":
                merged[key] = Execution(
                    name, id or "default", goals, configurations, profile, place_of(element)
                )
    return [
        each._replace(configurations=each.configurations + shared[each.plugin]) for each in merged.values()
    ]


def _plugins(sections: tuple[Section, ...]) -> Iterator[tuple[Element, Profile | None]]:
    for section, profile in sections:
        for path in ("build/pluginManagement/plugins/plugin", "build/plugins/plugin"):
            yield from ((plugin, profile) for plugin in section.iterfind(path))
