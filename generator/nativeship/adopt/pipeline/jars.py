"""Which jar each build goes into, and under which path there."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from nativeship.adopt.draft import Note
from nativeship.adopt.jvm.gradle_jars import GradleJars
from nativeship.adopt.jvm.loader import Loader
from nativeship.adopt.jvm.maven_names import classifier_in
from nativeship.adopt.jvm.spellings import Spellings, is_library_name
from nativeship.adopt.pipeline.builds import may_hold
from nativeship.adopt.pipeline.folders import (
    below_resources,
    best_folder,
    committed_libraries,
    names_a_platform,
)
from nativeship.adopt.pipeline.handover import Handover, files_of
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.platform import named_platform
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.repository import Repository
from nativeship.adopt.starter import Survey
from nativeship.check.wiring.trace.files import TrackedFile
from nativeship.check.wiring.trace.flow import PublishingStep
from nativeship.core.findings import Place
from nativeship.formats import gradle
from nativeship.formats.holes import has_hole, is_literal
from nativeship.formats.maven.build import ModuleBuild, ModuleJar
from nativeship.formats.maven.pom import Pom
from nativeship.formats.names import words_in
from nativeship.formats.paths import Glob, shown
from nativeship.plan.version import version_in

_VERSION = re.compile(r"(?:»|\*|\d+(?:\.\d+)+(?:-SNAPSHOT)?)-?")
_HOLDS_EVERYTHING = re.compile("sources|with-dependencies")


class Placement(NamedTuple):
    """A build in a jar. The fields are None or empty where the project's files do not show them."""

    classifier: str | None
    folder: str | None
    build_file: str = ""
    """The POM or Gradle script of the module that makes the jar."""
    has_classes: bool = False
    library_file: str = ""
    read_from: Place | None = None
    """The code that gave the folder, if the workflow did not."""


class JarLayout:
    """The places of builds in a project's jars. `build_files` are those of its published modules."""

    def __init__(
        self,
        roles: Roles,
        steps: Sequence[PublishingStep],
        survey: Survey,
        build_files: Sequence[str],
    ) -> None:
        self.roles, self.survey, self.build_files = roles, survey, build_files
        self.handover = Handover(roles, steps)
        self.repository = survey.repository
        self._loaders: dict[str, Loader] = {}

    def followed(self, build: Build) -> list[Placement]:
        """The jars that Maven's or Gradle's build files lead a build into."""
        found = [each for each in self._by_maven(build) if each.build_file in self.build_files]
        return [self._checked(each, build) for each in found or self._by_gradle(build)]

    def likely(self, build: Build, build_file: str) -> Placement:
        """For a build that cannot be followed, in the module that is taken to hold it."""
        paths = (*self.handover.landed(build), *_committed(build, self.repository))
        folder = best_folder((path for path in map(below_resources, paths) if path is not None), build)
        classifier = self._classifier(build, build_file)
        sources = posixpath.join(posixpath.dirname(build_file), "src/")
        is_a_resource = any(
            each.startswith(sources) for each in (*map(shown, paths), *committed_libraries(self.repository))
        )
        if classifier == "" and build_file in self._projects and not is_a_resource:
            jars = self._gradle_jars(build, build_file)
            classifier = jars.classifier or (None if jars.computes_a_classifier else "")
        modules = (each for run in self.roles.flow.runs for each in run.builds if each.pom.file == build_file)
        has_classes = any(
            _has_classes(jar, e) for e in modules for jar in e.jars if jar.classifier == classifier
        )
        return self._checked(Placement(classifier, folder, build_file, has_classes), build)

    def artifact(self, build: Build, build_file: str) -> str:
        """The artifact id that a Gradle project computes for the build's platform, or empty."""
        return self._gradle_jars(build, build_file).artifact

    def has_own_loader(self, build_file: str) -> bool:
        return bool(self._loader(posixpath.dirname(build_file)).file)

    def _loader(self, folder: str) -> Loader:
        return self._loaders.setdefault(folder, Loader(self.repository, folder))

    def _checked(self, placement: Placement, build: Build) -> Placement:
        """With the loader's file name, and its folder unless the one found names the platform as well."""
        landed = [placement.folder or "", *map(shown, self.handover.landed(build))]
        platform = Spellings(build.variant.axes, "".join(each.name for each in self.roles.uploads[build][:1]))
        loaders = (self._loader(posixpath.dirname(placement.build_file)), self._loader(""))
        if not (resource := next(filter(None, (each.resource(platform, landed) for each in loaders)), None)):
            return placement
        found = placement.folder or ""
        says_more = platform.fit(resource.folder) > platform.fit(found) or not names_a_platform(found)
        if says_more and resource.folder != placement.folder:
            placement = placement._replace(folder=resource.folder, read_from=resource.place)
        elif resource.folder != found and platform.fit(resource.folder) == platform.fit(found):
            message = "this code looks for a library in another folder than the old jar's: check `path`"
            self.roles.notes.append(Note(message, resource.place))
        return placement._replace(library_file=placement.library_file or self._with_version(resource.file))

    def _with_version(self, name: str) -> str:
        """A loader may spell out today's version."""
        stated = self.survey.empty_draft().project["version"] if re.search(r"\d\.\d", name) else ""
        file = stated["from"] if isinstance(stated, dict) else "git"
        return name if file == "git" else name.replace(version_in(self.repository.root, file), "{version}")

    def _by_maven(self, build: Build) -> Iterator[Placement]:
        flow = self.roles.flow
        modules = {jar: module for run in flow.runs for module in run.builds for jar in module.jars}
        traced = [
            each for each in files_of(build, self.roles, flow.shipments) if each.jar and not each.anywhere
        ]
        files = [file for file in traced if not file.uncertain] or traced
        for jar in dict.fromkeys(file.jar for file in files if file.jar):
            paths, pom = [_inside(file) for file in files if file.jar is jar], modules[jar].pom
            folder = best_folder(paths, build)
            holds_jars = any(shown(path).endswith(".jar") for path in paths)
            is_for_it = may_hold(f"{pom.own('artifactId')} {jar.classifier}", build.variant)
            if folder is None or holds_jars or not is_for_it or _HOLDS_EVERYTHING.search(jar.classifier):
                continue
            is_only_possible = not folder and all(file.uncertain for file in files)
            yield Placement(
                self._classifier(build, pom.file) if has_hole(jar.classifier) else jar.classifier,
                None if is_only_possible else folder,
                pom.file,
                _has_classes(jar, modules[jar]),
                _library_file(paths, build),
            )

    def _by_gradle(self, build: Build) -> list[Placement]:
        """A copy that takes the build's own files counts for more than one that only names its platform."""
        renamed = self.handover.renamed(build)
        paths = [renamed] if renamed else self.handover.landed(build)
        landed = list(filter(None, (best_folder([path], build) for path in paths)))
        found = [
            (each, file) for file in self._projects for each in self._gradle_jars(build, file).packed(landed)
        ]
        is_followed = any(each.is_followed for each, _ in found)
        jars: dict[tuple[str, str], list[Placement]] = {}
        for each, file in found:
            if each.is_followed == is_followed and may_hold(each.folder or "", build.variant):
                classifier = each.classifier or self._classifier(build, file)
                source = None if each.is_followed else each.place
                name = "".join(renamed[-1:]) * each.is_followed
                placement = Placement(classifier, each.folder, file, each.has_classes, name, source)
                jars.setdefault((file, each.classifier), []).append(placement)
        placements = [_most_exact(each, build) for each in jars.values()]
        return placements if is_followed else self._nearest(placements, build)

    def _nearest(self, placements: Sequence[Placement], build: Build) -> list[Placement]:
        """Of modules whose folders differ, those that say most about the build and least besides."""
        own = {word for each in self.roles.uploads[build] for word in words_in(each.name)}
        platform = Spellings(build.variant.axes)
        ranks = {
            each: (platform.fit(each.folder), -len({*words_in(each.folder)} - own))
            for each in placements
            if each.folder
        }
        best = {each.build_file for each, rank in ranks.items() if rank == max(ranks.values())}
        return [each for each in placements if each.build_file in best or not best]

    @cached_property
    def _projects(self) -> dict[str, gradle.GradleProject]:
        found: dict[str, gradle.GradleProject] = {}
        for file in (each for each in self.build_files if each.endswith(gradle.BUILD_FILES)):
            if file not in found:
                found |= {each.file: each for each in gradle.projects_of(self.repository.root, file)}
        return {file: project for file, project in found.items() if file in self.build_files}

    def _gradle_jars(self, build: Build, file: str) -> GradleJars:
        platform = Spellings(build.variant.axes)
        return GradleJars(self._projects[file], platform, self.handover.properties(build) | platform.given)

    def _classifier(self, build: Build, build_file: str) -> str | None:
        """Empty for the main jar. None if its own job makes a jar whose name the files do not show."""
        roles = self.roles
        names = [shown(path).rpartition("/")[2] for upload in roles.uploads[build] for path in upload.paths]
        stated = [_VERSION.split(name.removesuffix(".jar"))[-1] for name in names if name.endswith(".jar")]
        legs = [leg for leg, builds in roles.builds.items() if build in builds]
        modules = (module for run in roles.flow.runs if run.effect.leg in legs for module in run.builds)
        stated += (jar.classifier for module in modules for jar in module.jars)
        found = best_folder(
            [(each,) for each in stated if is_literal(each) and names_a_platform(each)], build
        )
        publishes_it = any(each.effect.leg in legs for each in roles.shipments)
        if (
            found
            or len(roles.builds) == 1
            or not (publishes_it or any(name.endswith(".jar") for name in names))
        ):
            return found or ""
        if build_file in self._projects:
            jars = self._gradle_jars(build, build_file)
            found, publishes_it = jars.classifier, publishes_it or jars.computes_a_classifier
        elif build_file.endswith(".xml"):
            pom = Pom(self.repository.root, build_file)
            found = classifier_in(pom, Spellings(build.variant.axes), self.handover.properties(build))
        return found or (None if publishes_it else "")


def _most_exact(placements: Sequence[Placement], build: Build) -> Placement:
    folder = best_folder((tuple(each.folder.split("/")) for each in placements if each.folder), build)
    return next((each for each in placements if each.folder == folder), placements[0])


def _library_file(paths: Sequence[Glob], build: Build) -> str:
    """The name of its library, if the paths show just one."""
    names = (posixpath.basename(shown(path)) for path in paths)
    found = Spellings(build.variant.axes).best([each for each in names if is_library_name(each)])
    return found[0] if len(found) == 1 and is_literal(found[0]) else ""


def _committed(build: Build, repository: Repository) -> list[Glob]:
    """The folder of the libraries that were committed for its platform, if just one fits."""
    folders = {posixpath.dirname(file) for file in committed_libraries(repository)}
    named = {each for each in folders if named_platform(each).os == build.variant.axes["os"]}
    fitting = [tuple(each.split("/")) for each in named if may_hold(each, build.variant)]
    for_its_row = [each for each in fitting if each[-1] in re.findall(r"[\w.-]+", build.job)]
    exact = [each for each in fitting if named_platform("/".join(each)).arch]
    return next((each for each in (for_its_row, exact, fitting) if len(each) == 1), [])


def _inside(file: TrackedFile) -> Glob:
    """A script that merges downloads loops over their folders, which the analysis copies whole."""
    merged = file.origin.name if file.origin and file.uncertain else None
    return tuple(part for part in file.inside if part != merged)


def _has_classes(jar: ModuleJar, module: ModuleBuild) -> bool:
    """Whether a classifier's jar is made from the module's classes, or from a compile of its own."""
    files = jar.reading
    compiles = any(each.profile is files.profile and "compile" in each.goals for each in module.executions)
    is_whole = files.folder == module.classes and not files.includes
    return bool(jar.classifier) and (is_whole or (compiles and files.profile is not None))
