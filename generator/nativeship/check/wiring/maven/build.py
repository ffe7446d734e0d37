"""What Maven does with one module's folders, given the profiles that are active."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

from nativeship.check.wiring.maven.pom import Pom, Profile, expand, text_in
from nativeship.check.wiring.paths import ANYTHING, WORKSPACE, Glob, glob_of
from nativeship.check.wiring.vocabulary import listed
from nativeship.core.findings import Place
from nativeship.core.xmlfile import place_of

_PROPERTIES = {
    "project.basedir": "${basedir}",
    "project.build.directory": "${basedir}/target",
    "project.build.outputDirectory": "${project.build.directory}/classes",
    "build.directory": "${project.build.directory}",
    "build.outputDirectory": "${project.build.outputDirectory}",
    "file.separator": "/",
}


class Reading(NamedTuple):
    """Files that Maven takes from a folder. `profile` is None outside profiles."""

    folder: Glob
    includes: list[Glob]
    excludes: list[Glob]
    place: Place
    profile: Profile | None


class Resource(NamedTuple):
    reading: Reading
    target: Glob


@dataclass(eq=False)
class Jar:
    classifier: str
    reading: Reading
    file: Glob


class Plugin(NamedTuple):
    """An execution of a plugin, or its own configuration. The configurations are by precedence."""

    name: str
    id: str
    goals: list[str]
    configurations: list[Element]
    profile: Profile | None
    place: Place

    def find(self, path: str) -> Element | None:
        return next((found for each in self.configurations if (found := each.find(path)) is not None), None)


class Build:
    """`folder` is where the module lies in the workspace."""

    def __init__(self, pom: Pom, profiles: list[Profile], folder: Glob, defined: dict[str, str]) -> None:
        self.pom, self.profiles, self.folder = pom, profiles, folder
        self.sections: list[tuple[Element, Profile | None]] = []
        for each in pom.lineage:
            active = [profile for profile in each.profiles if profile in profiles]
            self.sections += [(each.element, None), *((profile.element, profile) for profile in active)]
        self.properties = _PROPERTIES | {"basedir": "/".join((WORKSPACE, *folder))}
        for section, _ in self.sections:
            self.properties |= {each.tag: each.text or "" for each in section.iterfind("properties/*")}
            for name in ("directory", "outputDirectory"):
                if written := text_in(section, f"build/{name}"):
                    self.properties[f"project.build.{name}"] = written
        self.properties |= {"project.artifactId": text_in(pom.element, "artifactId"), **defined}
        self.target = self.path("${project.build.directory}")
        self.classes = self.path("${project.build.outputDirectory}")
        self.plugins = list(self._plugins())

    def path(self, text: str | None) -> Glob:
        return glob_of(expand(text or "", self.properties), self.folder)

    @property
    def is_opaque(self) -> bool:
        """Whether a plugin may build, fetch or move binaries in ways that the POM does not show."""
        plugins = (plugin for plugin in self.plugins if plugin.goals and not _only_copies(plugin))
        words = {word for plugin in plugins for word in plugin.name.split("-")}
        return self.pom.hides_plugins or not words.isdisjoint(listed("maven", "opaque-plugins"))

    def resources(self) -> Iterator[Resource]:
        """Every copy from one folder to another that comes before the jars are made."""
        for section, profile in self.sections:
            yield from self._resources(section.find("build/resources"), self.classes, profile)
        if all(section.find("build/resources") is None for section, _ in self.sections):
            default = Reading(self.path("src/main/resources"), [], [], place_of(self.pom.element), None)
            yield Resource(default, self.classes)
        for plugin in self.plugins:
            if {"copy-resources", "resources", "add-resource"} & set(plugin.goals):
                output = plugin.find("outputDirectory")
                target = self.classes if output is None else self.path(output.text)
                yield from self._resources(plugin.find("resources"), target, plugin.profile)
                if plugin.find("resources") is None:
                    yield Resource(Reading(self.classes, [], [], plugin.place, None), target)
            elif plugin.name == "maven-antrun-plugin" and _only_copies(plugin):
                yield from self._ant_copies(plugin)

    def jars(self) -> Iterator[Jar]:
        executions = [plugin for plugin in self.plugins if plugin.name == "maven-jar-plugin"]
        main = [plugin for plugin in executions if plugin.id == "default-jar"] or [
            plugin for plugin in executions if not plugin.id
        ]
        main = main[-1:] or [Plugin("", "", [], [], None, place_of(self.pom.element))]
        for plugin in main + [
            each for each in executions if "jar" in each.goals and each.id != "default-jar"
        ]:
            folder, named = plugin.find("classesDirectory"), plugin.find("classifier")
            classifier = "" if named is None else expand(named.text or "", self.properties)
            spot = next((each for each in (folder, plugin.find("includes"), named) if each is not None), None)
            reading = Reading(
                self.classes if folder is None else self.path(folder.text),
                self._globs(plugin.find("includes")),
                self._globs(plugin.find("excludes")),
                plugin.place if spot is None else place_of(spot),
                plugin.profile,
            )
            yield Jar(classifier, reading, (*self.target, f"*-{classifier}.jar" if classifier else "*.jar"))
        for plugin in self.plugins:
            attached = plugin.find("artifacts") if "attach-artifact" in plugin.goals else None
            for file in () if attached is None else attached.iterfind("artifact/file/.."):
                path = self.path(text_in(file, "file"))
                classifier = expand(text_in(file, "classifier"), self.properties)
                yield Jar(classifier, Reading(path, [], [], place_of(file), plugin.profile), path)

    def _globs(self, patterns: Element | None) -> list[Glob]:
        texts = (
            []
            if patterns is None
            else [each.text or "" for each in patterns] or (patterns.text or "").split(",")
        )
        return [glob_of(expand(text, self.properties)) for text in texts if text.strip()]

    def _resources(
        self, resources: Element | None, target: Glob, profile: Profile | None
    ) -> Iterator[Resource]:
        for resource in () if resources is None else resources:
            if (folder := resource.find("directory")) is not None:
                includes, excludes = (
                    self._globs(resource.find("includes")),
                    self._globs(resource.find("excludes")),
                )
                below = expand(text_in(resource, "targetPath"), self.properties)
                reading = Reading(self.path(folder.text), includes, excludes, place_of(folder), profile)
                yield Resource(reading, glob_of(below, target))

    def _ant_copies(self, plugin: Plugin) -> Iterator[Resource]:
        for files_at in (
            each for configuration in plugin.configurations for each in configuration.iter("copy")
        ):
            for files in files_at.iterfind("fileset"):
                reading = Reading(self.path(files.get("dir")), [], [], place_of(files), plugin.profile)
                yield Resource(reading, self.path(files_at.get("todir", ANYTHING)))

    def _plugins(self) -> Iterator[Plugin]:
        """An execution with the phase `none` is switched off. Later sections override earlier ones."""
        shared: dict[str, list[Element]] = {}
        executions: dict[tuple[str, str], Plugin] = {}
        for section, profile in self.sections:
            for plugin in [
                *section.iterfind("build/pluginManagement/plugins/plugin"),
                *section.iterfind("build/plugins/plugin"),
            ]:
                name = text_in(plugin, "artifactId")
                own = plugin.findall("configuration")
                shared[name] = own + shared.get(name, [])
                if own:
                    executions[name, ""] = Plugin(name, "", [], [], profile, place_of(plugin))
                for execution in plugin.iterfind("executions/execution"):
                    id = text_in(execution, "id") or "default"
                    earlier = executions.pop((name, id), Plugin(name, id, [], [], None, place_of(execution)))
                    goals = [(goal.text or "").strip() for goal in execution.iterfind("goals/goal")]
                    configurations = execution.findall("configuration") + earlier.configurations
                    if text_in(execution, "phase") != "none":
                        executions[name, id] = Plugin(
                            name, id, goals + earlier.goals, configurations, profile, place_of(execution)
                        )
        return (
            each._replace(configurations=each.configurations + shared[each.name])
            for each in executions.values()
        )


def _only_copies(plugin: Plugin) -> bool:
    """Whether a plugin that could do anything is set up to do no more than the analysis follows."""
    if plugin.name == "maven-assembly-plugin":
        return plugin.find("descriptors") is None and plugin.find("descriptor") is None
    if plugin.name == "maven-dependency-plugin":
        return not any(goal.startswith(("copy", "unpack")) for goal in plugin.goals)
    tasks = [
        task
        for each in plugin.configurations
        for task in [*each.iterfind("target/*"), *each.iterfind("tasks/*")]
    ]
    plain = (
        task.tag in ("echo", "mkdir", "fail")
        or (task.tag == "copy" and "todir" in task.attrib and "file" not in task.attrib)
        for task in tasks
    )
    return plugin.name == "maven-antrun-plugin" and all(plain)
