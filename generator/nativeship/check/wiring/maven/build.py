"""What Maven does with one module's folders, given the profiles that are active."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

from nativeship.check.wiring.maven.plugins import Execution, Section, executions_in
from nativeship.check.wiring.maven.pom import Pom, Profile, expand, text_in
from nativeship.check.wiring.paths import WORKSPACE, Glob, glob_of
from nativeship.core.findings import Place
from nativeship.core.xmlfile import place_of

_JAR, _RESOURCES = "maven-jar-plugin", "maven-resources-plugin"
_FOLLOWED = (_JAR, _RESOURCES, "maven-compiler-plugin", "maven-clean-plugin")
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


class Build:
    """`folder` is where the module lies in the workspace, and `defined` holds the `-D` properties."""

    def __init__(self, pom: Pom, profiles: list[Profile], folder: Glob, defined: dict[str, str]) -> None:
        self.pom, self.profiles, self.folder = pom, profiles, folder
        self.sections: list[Section] = []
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
        self.target = self._path("${project.build.directory}")
        self.classes = self._path("${project.build.outputDirectory}")
        self.executions = executions_in(self.sections)

    @property
    def is_opaque(self) -> bool:
        return self.pom.hides_plugins or any(each.is_opaque for each in self.executions)

    def resources(self) -> Iterator[Resource]:
        """Every copy from one folder to another that comes before the jars are made."""
        if all(each.element.find("build/resources") is None for each in self.pom.lineage):
            default = Reading(self._path("src/main/resources"), [], [], place_of(self.pom.element), None)
            yield Resource(default, self.classes)
        for section, profile in self.sections:
            yield from self._listed(section.find("build/resources"), self.classes, profile)
        for execution in self.executions:
            listed, output = execution.find("resources"), execution.find("outputDirectory")
            target = self.classes if output is None else self._path(output.text)
            if execution.plugin == _RESOURCES or "add-resource" in execution.goals:
                yield from self._listed(listed, target, execution.profile)
            if "resources" in execution.goals and listed is None:
                yield Resource(Reading(self.classes, [], [], execution.place, None), target)
            for copy in execution.ant_copies:
                for files in copy.iterfind("fileset"):
                    reading = Reading(
                        self._path(files.get("dir")), [], [], place_of(files), execution.profile
                    )
                    yield Resource(reading, self._path(copy.get("todir")))

    def jars(self) -> Iterator[Jar]:
        """The main jar first."""
        own = [each for each in self.executions if each.plugin == _JAR and "test-jar" not in each.goals]
        plain = Execution(_JAR, "", [], [], None, place_of(self.pom.element))
        main = [each for each in own if each.id == "default-jar"] or [each for each in own if not each.id]
        for execution in [*(main or [plain]), *(each for each in own if each.id not in ("", "default-jar"))]:
            yield self._jar(execution)
        for execution in self.executions:
            attached = execution.find("artifacts") if "attach-artifact" in execution.goals else None
            for artifact in () if attached is None else attached.iterfind("artifact"):
                file = self._path(text_in(artifact, "file"))
                classifier = expand(text_in(artifact, "classifier"), self.properties)
                yield Jar(classifier, Reading(file, [], [], place_of(artifact), execution.profile), file)

    def folders_of_other_plugins(self) -> set[Glob]:
        """Those that plugins name which are not followed. They may fill them, or pack them."""
        others = [
            each
            for each in self.executions
            if each.plugin not in _FOLLOWED and "add-resource" not in each.goals
        ]
        return self._folders(
            leaf for each in others for element in each.configurations for leaf in element.iter()
        )

    def folders_in_properties(self) -> set[Glob]:
        """Those that the active profiles name, perhaps for a file that is not read, such as an assembly's."""
        return self._folders(
            each for profile in self.profiles for each in profile.element.iterfind("properties/*")
        )

    def _folders(self, settings: Iterable[Element]) -> set[Glob]:
        folders = {self._path(setting.text) for setting in settings if (setting.text or "").strip()}
        return folders - {(), self.folder, self.target, self.classes}

    def _path(self, text: str | None) -> Glob:
        return glob_of(expand(text or "", self.properties), self.folder)

    def _globs(self, patterns: Element | None) -> list[Glob]:
        texts = "" if patterns is None else ",".join(patterns.itertext())
        return [glob_of(expand(text, self.properties)) for text in texts.split(",") if text.strip()]

    def _jar(self, execution: Execution) -> Jar:
        folder, includes, named = map(execution.find, ("classesDirectory", "includes", "classifier"))
        classifier = "" if named is None else expand(named.text or "", self.properties)
        places = [place_of(each) for each in (folder, includes, named) if each is not None]
        reading = Reading(
            self.classes if folder is None else self._path(folder.text),
            self._globs(includes),
            self._globs(execution.find("excludes")),
            places[0] if places else execution.place,
            execution.profile,
        )
        output = execution.find("outputDirectory")
        target = self.target if output is None else self._path(output.text)
        return Jar(classifier, reading, (*target, f"*-{classifier}.jar" if classifier else "*.jar"))

    def _listed(self, resources: Element | None, target: Glob, profile: Profile | None) -> Iterator[Resource]:
        for resource in () if resources is None else resources:
            if (folder := resource.find("directory")) is not None:
                includes, excludes = (self._globs(resource.find(name)) for name in ("includes", "excludes"))
                below = expand(text_in(resource, "targetPath"), self.properties)
                reading = Reading(self._path(folder.text), includes, excludes, place_of(folder), profile)
                yield Resource(reading, glob_of(below, target))
