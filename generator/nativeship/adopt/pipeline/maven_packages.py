"""The jars, AARs and other modules that a pipeline publishes, and the builds in each."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from nativeship.adopt import java
from nativeship.adopt.draft import Entry, Note, uncommented
from nativeship.adopt.jvm.modules import PER_PLATFORM
from nativeship.adopt.pipeline.builds import may_hold
from nativeship.adopt.pipeline.contents import Contents, colliding
from nativeship.adopt.pipeline.folders import best_folder, committed_libraries, names_a_platform
from nativeship.adopt.pipeline.jars import JarLayout, Placement
from nativeship.adopt.pipeline.model import Build, PublishedFile, has_key
from nativeship.adopt.pipeline.platform import backend_of
from nativeship.check.wiring.trace.flow import PublishingStep
from nativeship.core.findings import Place, listing
from nativeship.facts.backends import CPU
from nativeship.facts.platforms import architectures
from nativeship.facts.registries import LOCAL
from nativeship.formats.holes import has_hole
from nativeship.formats.names import words_in
from nativeship.formats.paths import glob_of, shown
from nativeship.plan.axes import default_classifier

_GRADLE_FILES = ("settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle")
_JAVA_TOOLS = {"mvn", "mvnw", "gradle", "gradlew", "sbt", "actions/setup-java"}
_DECIDED_BY_THE_PIPELINE = ("loader", "main", "variants", "classifier")


class MavenPackages:
    """The Java packages of a pipeline, which `add` fills with builds and adds to the contents."""

    def __init__(self, contents: Contents) -> None:
        self.contents, self.roles, self.repository = contents, contents.roles, contents.survey.repository
        self.shipments = [each for each in contents.shipments if each.channel in ("Maven", None)]
        found = self._deployed() or (contents.offered("jar", "aar", "maven") if self._uses_java() else {})
        self.packages = {
            name: {key: value for key, value in entry.items() if key not in _DECIDED_BY_THE_PIPELINE}
            for name, entry in found.items()
        }
        self.jars = [name for name, entry in self.packages.items() if has_key(entry, "main")]
        self.aars = [name for name, entry in self.packages.items() if has_key(entry, "min-sdk")]
        with_jars = (
            name for name in self.packages if name not in self.aars and "packaging" not in found[name]
        )
        ordered = sorted(with_jars, key=lambda name: name in self.jars)
        self.modules = {found[name].get("from", ""): name for name in ordered}
        """The packages that have a jar, by their build files. Of a file's several, the one for libraries."""
        self.layout = JarLayout(self.roles, contents.shipments, contents.survey, list(self.modules))

    def add(self, builds: Sequence[Build]) -> None:
        self._fill_jars(builds)
        self._fill_aars(builds)
        self._split_off_collections()
        self.roles.notes += self._other_classifiers()
        filled = {file.package for file in self.contents.files} & self.packages.keys()
        for name, entry in self.packages.items():
            has_natives = name in self.jars or name in self.aars
            if name in filled and not has_natives:
                entry["type"] = "jar"
            elif has_natives and name not in filled:
                self._empty(name, is_expected=bool(filled) and name in self.jars[:1])
        self.contents.packages |= self.packages
        if filled and {each.channel for each in self.roles.shipments} == {"PyPI"}:
            for entry in self.packages.values():
                entry["to"] = LOCAL
            message = "no step here publishes the jars: add their registry, and delete their `to`"
            self.roles.notes.append(Note(message, Place(self.roles.file)))
        self.roles.notes += self._committed_libraries(builds) if filled else ()

    def _split_off_collections(self) -> None:
        """A variant has one classifier, so a further jar that holds it is a package of its own."""
        attached = [each for each in self.contents.files if each.classifier and each.package in self.packages]
        seen: set[tuple[str, Build]] = set()
        for file in sorted(attached, key=lambda each: len(each.members)):
            members = {(file.package, build) for build in file.members}
            if not seen.isdisjoint(members):
                entry = self.packages[file.package]
                file.package = re.sub(r"[^a-z0-9]+", "-", f"{file.package}-{file.classifier}".lower())
                shared: Entry = {key: entry[key] for key in ("coordinates", "from") if key in entry}
                self.packages[file.package] = {"type": "jar", **shared, "classifier": file.classifier}
            seen |= members

    def _other_classifiers(self) -> Iterator[Note]:
        """The jars that Maven attaches, and in which no build was found."""
        filled = {"", "sources", "javadoc", *(each.classifier for each in self.contents.files)}
        runs = (each.run for each in self.shipments if each.run)
        modules = (each for run in runs for each in run.builds if each.pom.file in self.modules)
        for jar in (jar for each in modules for jar in each.jars):
            if jar.classifier not in filled and not has_hole(jar.classifier):
                message = (
                    "found no build for this jar, so it is no longer published: add one, or `type: file`"
                )
                yield Note(message, jar.reading.place)

    def _committed_libraries(self, builds: Sequence[Build]) -> Iterator[Note]:
        """Libraries among the resources for which there is no build. Packaging leaves them out."""
        for file, inside in committed_libraries(self.repository).items():
            if names_a_platform(inside) and not any(may_hold(inside, build.variant) for build in builds):
                yield Note("no imported build makes this library: add its target, or it is lost", Place(file))

    def _uses_java(self) -> bool:
        tools = {call.program for row in self.roles.rows.values() for call in row.calls}
        tools |= {use.action for leg in self.roles.rows for use in leg.actions}
        uploaded = (shown(path) for each in self.roles.flow.uploads for path in each.paths)
        has_jars = any(each.endswith(".jar") for each in uploaded)
        return has_jars or not tools.isdisjoint(_JAVA_TOOLS) or not self.contents.shipments

    def _deployed(self) -> dict[str, Entry]:
        """The packages of the Maven reactors and Gradle builds that the publishing jobs run."""
        packages: dict[str, Entry] = {}
        runs = (
            (file, frozenset(pom.file for pom in step.poms))
            for step in self.shipments
            for file in self._build_files(step)
        )
        for build_file, poms in dict.fromkeys(runs):
            for name, entry in uncommented(java.packages_of(self.repository, build_file)).items():
                is_new = all(entry["coordinates"] != each["coordinates"] for each in packages.values())
                if is_new and (not poms or entry.get("from") in poms):
                    packages[_artifact(entry) if name in packages else name] = entry
        return packages

    def _build_files(self, shipment: PublishingStep) -> Iterator[str]:
        if shipment.run:
            yield from (pom.file for pom in shipment.run.reactor[:1] if pom)
            return
        row = self.roles.rows[shipment.effect.leg]
        for call in (each for each in row.calls_in(shipment.effect.step) if each.runs("gradle", "gradlew")):
            folder = glob_of(call.option("-p", "--project-dir"), call.folder)
            yield from list(filter(None, (row.sources.file((*folder, name)) for name in _GRADLE_FILES)))[:1]

    def _fill_jars(self, builds: Sequence[Build]) -> None:
        for_maven = self.contents.reaching(self.shipments or self.contents.shipments) if self.jars else []
        for build in (each for each in builds if not each.left_out and not each.module):
            placed = [(self.modules[each.build_file], each) for each in self.layout.followed(build)]
            named = self._named_like(build)
            placed = [each for each in placed if each[0] == named] or placed
            if self.layout.handover.is_for_an_aar(build):
                placed = [each for each in placed if each[1].folder and not each[1].read_from]
            elif not placed and build in for_maven:
                placed = [self._likely(build, named or self._jar_for(build))]
            for name, placement in placed:
                self._place(build, name, placement)
        for file in (each for each in self.contents.files if each.package in self.packages):
            self._keep_the_cpu_builds(file)
            _forget_doubtful_folders(file)

    def _keep_the_cpu_builds(self, file: PublishedFile) -> None:
        """A folder that is named for a platform has room for one of its backends."""
        named = {build: at for build, at in file.members.items() if at and names_a_platform(at)}
        taken = {at for build, at in named.items() if build.variant.axes["backend"] == CPU}
        for build in colliding(named):
            if build.variant.axes["backend"] != CPU and named[build] in taken:
                del file.members[build]
                self.contents.beside_the_jar.append(build)
                message = (
                    "the jar's folder for this platform holds the CPU build, so this one is left out of it"
                )
                self.roles.notes.append(Note(message, build.place))

    def _named_like(self, build: Build) -> str:
        """Of the modules that have a loader, the one that has a word to itself that the build's name has."""
        words = {
            name: set(words_in(f"{_artifact(self.packages[name])} {posixpath.dirname(file)}"))
            for file, name in self.modules.items()
            if self.layout.has_own_loader(file)
        }
        shared = set.intersection(*words.values()) if words else set()
        for text in (" ".join(each.name for each in self.roles.uploads[build]), build.job):
            if len(named := [name for name, its in words.items() if (its - shared) & {*words_in(text)}]) == 1:
                return named[0]
        return ""

    def _jar_for(self, build: Build) -> str:
        """The module that is named for the build's platform or for each platform, or else the first."""
        by_artifact = {_artifact(self.packages[name]): name for name in self.jars}
        fitting = best_folder([(each,) for each in by_artifact if names_a_platform(each)], build)
        per_platform = (name for artifact, name in by_artifact.items() if PER_PLATFORM in artifact)
        return by_artifact.get(fitting or "") or next(per_platform, self.jars[0])

    def _likely(self, build: Build, name: str) -> tuple[str, Placement]:
        """If this module leaves the build's classifier unknown, one that names it takes the build."""
        entry = self.packages[name]
        placement, artifact = self.layout.likely(build, entry.get("from", "")), _artifact(entry)
        if placement.classifier is not None or PER_PLATFORM in artifact or names_a_platform(artifact):
            return name, placement
        others = ((other, self.layout.likely(build, file)) for file, other in self.modules.items())
        return next((each for each in others if each[1].classifier), (name, placement))

    def _place(self, build: Build, name: str, placement: Placement) -> None:
        written, default = _artifact(self.packages[name]), default_classifier(build.variant.id)
        if PER_PLATFORM in written:
            artifact = self.layout.artifact(build, placement.build_file)
            is_named = bool(artifact)
            file = self.contents.file(name, "", artifact or written.replace(PER_PLATFORM, default))
        else:
            is_named = placement.classifier is not None or names_a_platform(written)
            file = self.contents.file(name, (placement.classifier or "") if is_named else default)
        if not is_named:
            self.contents.note(f"cannot tell the names under which builds publish `{name}`: check them")
        if placement.read_from:
            self.roles.notes.append(Note("the jar's `path` follows this code", placement.read_from))
        file.members[build] = placement.folder
        file.library_files |= {build: placement.library_file} if placement.library_file else {}
        file.is_named = is_named
        file.has_classes |= placement.has_classes

    def _fill_aars(self, builds: Sequence[Build]) -> None:
        """An AAR takes the Android builds of the backend that it is named for."""
        android = [build for build in builds if "api" in build.variant.axes and not build.left_out]
        for name in self.aars:
            backend = backend_of([_artifact(self.packages[name])], ()) or CPU
            source = self.packages[name].get("from", "")
            own = [each for each in android if each.module and source.startswith(_sources_of(each.module))]
            # A module without sources is given those of the first, but not its libraries.
            android = [each for each in android if each not in own]
            others = (each for each in android if not each.module and each.variant.axes["backend"] == backend)
            for build in own or others:
                abi = architectures()[build.variant.axes["arch"]].abi
                self.contents.file(name).members[build] = f"jni/{abi}"
        for upload in () if self.aars else (each for its in self.roles.uploads.values() for each in its):
            if any(shown(path).endswith(".aar") for path in upload.paths):
                message = "found no build for this AAR: add its targets and an `aar` package, or it is lost"
                self.roles.notes.append(Note(message, upload.name.place))
        if self.aars[1:] and not all(each.module for each in android):
            names = listing(f"`{each}`" for each in self.aars)
            self.contents.note(f"{names} are taken to hold the backend of their names")

    def _empty(self, name: str, is_expected: bool) -> None:
        """A module with the native methods holds no library if other modules do."""
        entry = self.packages[name]
        entry["type"] = "maven"
        entry["coordinates"] = entry["coordinates"].replace(PER_PLATFORM, "").rstrip("-")
        entry.pop("min-sdk", None)
        if name in self.aars:
            self.contents.file(name).extension = ".aar"
            self.contents.note(f"found no build for `{name}`, so it would be a jar and no longer an AAR")
        elif not is_expected or names_a_platform(_artifact(entry)):
            self.contents.note(f"found no build for `{name}`, so it would hold no library: add its target")


def _forget_doubtful_folders(file: PublishedFile) -> None:
    """A folder is not the whole truth if builds would collide there, or if only others name a platform."""
    names = {build: name for build, name in file.library_files.items() if names_a_platform(name)}
    paths = {
        build: None if at is None else f"{at}/{names.get(build, '')}" for build, at in file.members.items()
    }
    plain = [build for build, path in paths.items() if not names_a_platform(path or "")]
    is_mixed = len(plain) < len(paths) or None in paths.values()
    file.members |= dict.fromkeys([*(plain if is_mixed else ()), *colliding(paths)])


def _artifact(package: Entry) -> str:
    return str(package["coordinates"]).partition(":")[2]


def _sources_of(module: str) -> str:
    return posixpath.normpath(f"{module}/src")
