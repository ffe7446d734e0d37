"""The jars, AARs and other modules that a pipeline publishes, and the builds in each."""

from collections.abc import Iterator, Sequence

from nativeship.adopt import java
from nativeship.adopt.draft import Entry, uncommented
from nativeship.adopt.pipeline.contents import Contents, colliding
from nativeship.adopt.pipeline.folders import best_folder, names_a_platform
from nativeship.adopt.pipeline.jars import Placement, likely_placement, traced_placements
from nativeship.adopt.pipeline.model import Build, has_key
from nativeship.adopt.pipeline.platform import backend_of
from nativeship.check.wiring.trace.flow import PublishingStep
from nativeship.core.findings import listing
from nativeship.facts.backends import CPU
from nativeship.facts.platforms import architectures
from nativeship.formats.paths import glob_of, shown
from nativeship.plan.axes import default_classifier

_GRADLE_FILES = ("settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle")
_JAVA_TOOLS = {"mvn", "mvnw", "gradle", "gradlew", "sbt", "actions/setup-java"}
_DECIDED_BY_THE_PIPELINE = ("loader", "main", "variants", "classifier")


class MavenPackages:
    """Adds the repository's Java packages to the contents, if the pipeline has to do with Java."""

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

    def add(self, builds: Sequence[Build]) -> None:
        self._fill_jars(builds)
        self._fill_aars(builds)
        filled = {file.package for file in self.contents.files}
        for name, entry in self.packages.items():
            has_natives = name in self.jars or name in self.aars
            if name in filled and not has_natives:
                entry["type"] = "jar"
            elif has_natives and name not in filled:
                self._empty(name, is_expected=bool(filled) and name in self.jars[:1])
        self.contents.packages |= self.packages

    def _uses_java(self) -> bool:
        tools = {call.program for row in self.roles.rows.values() for call in row.calls}
        tools |= {use.action for leg in self.roles.rows for use in leg.actions}
        uploaded = (shown(path) for each in self.roles.flow.uploads for path in each.paths)
        has_jars = any(each.endswith(".jar") for each in uploaded)
        return has_jars or not tools.isdisjoint(_JAVA_TOOLS) or not self.contents.shipments

    def _deployed(self) -> dict[str, Entry]:
        """The packages of the Maven reactors and Gradle builds that the publishing jobs run."""
        packages: dict[str, Entry] = {}
        for shipment in self.shipments:
            poms = {pom.file for pom in shipment.poms}
            for build_file in self._build_files(shipment):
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
        modules = (name for name, entry in self.packages.items() if "packaging" not in entry)
        by_pom = {self.packages[name].get("from"): name for name in modules if name not in self.aars}
        shipments = self.contents.shipments
        for_maven = self.contents.reaching(self.shipments or shipments) if self.jars else []
        for build in builds:
            traced = [each for each in traced_placements(build, self.roles) if each.pom in by_pom]
            for placement in traced:
                self._place(build, by_pom[placement.pom], placement)
            if not traced and build in for_maven:
                placement = likely_placement(build, self.roles, shipments, self.repository)
                self._place(build, self._jar_for(build), placement)
        for members in (file.members for file in self.contents.files if file.package in self.packages):
            # If other builds have a folder for their platform, one with none was not followed to its end.
            plain = [build for build, folder in members.items() if not names_a_platform(folder or "")]
            members |= dict.fromkeys(plain if len(plain) < len(members) else ())
            members |= dict.fromkeys(colliding(members))

    def _jar_for(self, build: Build) -> str:
        """The module that is named for the build's platform, or else the first."""
        by_artifact = {_artifact(self.packages[name]): name for name in self.jars}
        fitting = best_folder([(each,) for each in by_artifact if names_a_platform(each)], build)
        return by_artifact.get(fitting or "", self.jars[0])

    def _place(self, build: Build, name: str, placement: Placement) -> None:
        is_named = placement.classifier is not None or names_a_platform(_artifact(self.packages[name]))
        classifier = (placement.classifier or "") if is_named else default_classifier(build.variant.id)
        if not is_named:
            self.contents.note(f"cannot tell the names under which builds publish `{name}`: check them")
        if placement.is_guessed:
            self.contents.note(f"the `path` of `{name}` is a guess from the folders of this job: check it")
        file = self.contents.file(name, classifier)
        file.members[build] = placement.folder
        file.is_named = is_named
        file.has_classes |= placement.has_classes
        file.has_guessed_folders |= placement.is_guessed

    def _fill_aars(self, builds: Sequence[Build]) -> None:
        """An AAR takes the Android builds of the backend that it is named for."""
        android = [build for build in builds if "api" in build.variant.axes and not build.left_out]
        for name in self.aars:
            backend = backend_of([_artifact(self.packages[name])], ()) or CPU
            for build in (each for each in android if each.variant.axes["backend"] == backend):
                abi = architectures()[build.variant.axes["arch"]].abi
                self.contents.file(name).members[build] = f"jni/{abi}"
        if self.aars[1:]:
            names = listing(f"`{each}`" for each in self.aars)
            self.contents.note(f"{names} are taken to hold the backend of their names")

    def _empty(self, name: str, is_expected: bool) -> None:
        """A module with the native methods holds no library if other modules do."""
        entry = self.packages[name]
        entry["type"] = "maven"
        entry.pop("min-sdk", None)
        if not is_expected or names_a_platform(_artifact(entry)):
            self.contents.note(f"found no build for `{name}`, so it would hold no library: add its target")


def _artifact(package: Entry) -> str:
    return str(package["coordinates"]).partition(":")[2]
