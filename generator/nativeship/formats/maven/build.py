"""What Maven does with one module's folders, given the profiles that are active."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from nativeship.core.findings import Place
from nativeship.core.xmlfile import place_of
from nativeship.facts.wiring import listed
from nativeship.formats.holes import HOLE
from nativeship.formats.maven.plugins import Execution, Section, executions_in
from nativeship.formats.maven.pom import Pom, Profile, expand, text_in
from nativeship.formats.paths import WORKSPACE, Glob, glob_of, is_file

_JAR, _RESOURCES = "maven-jar-plugin", "maven-resources-plugin"
_PROPERTIES = {
    "project.basedir": "${basedir}",
    "project.build.directory": "${basedir}/target",
    "project.build.outputDirectory": "${project.build.directory}/classes",
    "build.directory": "${project.build.directory}",
    "build.outputDirectory": "${project.build.outputDirectory}",
    "file.separator": "/",
}


class FileSet(NamedTuple):
    """A set of files that Maven takes from a folder. `profile` is None outside profiles."""

    folder: Glob
    includes: list[Glob]
    excludes: list[Glob]
    place: Place
    profile: Profile | None

    @property
    def home(self) -> Glob:
        """Where its files must be put. A plugin may name a single file in place of a folder."""
        return self.folder[:-1] if is_file(self.folder) else self.folder


class Resource(NamedTuple):
    """A set of files that Maven copies to a folder before it packs."""

    reading: FileSet
    target: Glob


@dataclass(eq=False)
class ModuleJar:
    """A jar or another file that a module makes, and the files that go into it."""

    classifier: str
    reading: FileSet
    file: Glob


class ModuleBuild:
    """The build of one module with a given set of active profiles.

    `folder` is where the module lies in the workspace, and `defined` holds the `-D` properties.
    """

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
        self.executions = executions_in(tuple(self.sections))

    @cached_property
    def target(self) -> Glob:
        return self._path("${project.build.directory}")

    @cached_property
    def classes(self) -> Glob:
        return self._path("${project.build.outputDirectory}")

    @property
    def is_opaque(self) -> bool:
        parent = self.pom.remote_parent
        hides_plugins = bool(parent) and parent not in listed("maven", "plain-parents")
        return hides_plugins or any(each.is_opaque for each in self.executions)

    @property
    def names_folders(self) -> bool:
        tags = ("resource", "classesDirectory", "fileset", "fileSet")
        return any(pom.element.find(f".//{tag}") is not None for pom in self.pom.lineage for tag in tags)

    @cached_property
    def resources(self) -> list[Resource]:
        """Every copy from one folder to another that comes before the jars are made."""
        return list(self._resources())

    @cached_property
    def jars(self) -> list[ModuleJar]:
        """The main jar first, and then whatever else the module attaches."""
        return [*self._jars(), *self._attached_files(), *self._assemblies()]

    def _resources(self) -> Iterator[Resource]:
        if all(each.element.find("build/resources") is None for each in self.pom.lineage):
            default = FileSet(self._path("src/main/resources"), [], [], place_of(self.pom.element), None)
            yield Resource(default, self.classes)
        for section, profile in self.sections:
            yield from self._listed(section.find("build/resources"), self.classes, profile)
        for execution in self.executions:
            resources, output = execution.find("resources"), execution.find("outputDirectory")
            target = self.classes if output is None else self._path(output.text)
            if execution.plugin == _RESOURCES or "add-resource" in execution.goals:
                yield from self._listed(resources, target, execution.profile)
            if "resources" in execution.goals and resources is None:
                yield Resource(FileSet(self.classes, [], [], execution.place, None), target)
            for copy in execution.ant_copies:
                for files in copy.iterfind("fileset"):
                    reading = FileSet(
                        self._path(files.get("dir")), [], [], place_of(files), execution.profile
                    )
                    yield Resource(reading, self._path(copy.get("todir")))

    def _jars(self) -> Iterator[ModuleJar]:
        own = [each for each in self.executions if each.plugin == _JAR and "test-jar" not in each.goals]
        plain = Execution(_JAR, "", [], [], None, place_of(self.pom.element))
        main = [each for each in own if each.id == "default-jar"] or [each for each in own if not each.id]
        for execution in [*(main or [plain]), *(each for each in own if each.id not in ("", "default-jar"))]:
            yield self._jar(execution)

    def _attached_files(self) -> Iterator[ModuleJar]:
        for execution in self.executions:
            attached = execution.find("artifacts") if "attach-artifact" in execution.goals else None
            for artifact in () if attached is None else attached.iterfind("artifact"):
                file = self._path(text_in(artifact, "file"))
                classifier = self._expand(text_in(artifact, "classifier"))
                yield ModuleJar(
                    classifier, FileSet(file, [], [], place_of(artifact), execution.profile), file
                )

    def _assemblies(self) -> Iterator[ModuleJar]:
        """One for each folder or file that a descriptor lists."""
        for execution in self.executions:
            for assembly in execution.assemblies or ():
                classifier = self._expand(text_in(assembly, "id"))
                file = (*self.target, f"*-{classifier}.{text_in(assembly, 'formats/format')}")
                for files in (*assembly.iterfind("fileSets/fileSet"), *assembly.iterfind("files/file")):
                    reading = self._reading(files, execution.profile)
                    yield ModuleJar(classifier, reading, file)

    def folders_of_other_plugins(self) -> set[Glob]:
        """Those that plugins name which are not followed. They may fill them, or pack them."""
        others = [each for each in self.executions if not each.is_followed]
        return self._folders(
            leaf for each in others for element in each.configurations for leaf in element.iter()
        )

    def folders_in_properties(self) -> set[Glob]:
        """Those that the active profiles name, perhaps for a file that is not read, such as a script's."""
        return self._folders(
            each for profile in self.profiles for each in profile.element.iterfind("properties/*")
        )

    def _folders(self, settings: Iterable[Element]) -> set[Glob]:
        folders = set(map(self._path, filter(None, {(setting.text or "").strip() for setting in settings})))
        return folders - {(), self.folder, self.target, self.classes}

    def _expand(self, text: str) -> str:
        return expand(text, self.properties, HOLE)

    def _path(self, text: str | None) -> Glob:
        return glob_of(self._expand(text or ""), self.folder)

    def _globs(self, patterns: Element | None) -> list[Glob]:
        texts = "" if patterns is None else ",".join(patterns.itertext())
        return [glob_of(self._expand(text)) for text in texts.split(",") if text.strip()]

    def _jar(self, execution: Execution) -> ModuleJar:
        folder, includes, named = map(execution.find, ("classesDirectory", "includes", "classifier"))
        classifier = "" if named is None else self._expand(named.text or "")
        places = [place_of(each) for each in (folder, includes, named) if each is not None]
        reading = FileSet(
            self.classes if folder is None else self._path(folder.text),
            self._globs(includes),
            self._globs(execution.find("excludes")),
            places[0] if places else execution.place,
            execution.profile,
        )
        output = execution.find("outputDirectory")
        target = self.target if output is None else self._path(output.text)
        return ModuleJar(classifier, reading, (*target, f"*-{classifier}.jar" if classifier else "*.jar"))

    def _listed(self, resources: Element | None, target: Glob, profile: Profile | None) -> Iterator[Resource]:
        for resource in () if resources is None else resources:
            if resource.find("directory") is not None:
                below = self._expand(text_in(resource, "targetPath"))
                yield Resource(self._reading(resource, profile), glob_of(below, target))

    def _reading(self, files: Element, profile: Profile | None) -> FileSet:
        """Of a resource, or of an assembly's file set or file."""
        source = next((each for each in files if each.tag in ("directory", "source")), files)
        includes, excludes = self._globs(files.find("includes")), self._globs(files.find("excludes"))
        return FileSet(self._path(source.text), includes, excludes, place_of(source), profile)
