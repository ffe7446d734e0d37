"""Which packages a pipeline publishes, and which builds each of their files holds."""

import re
from collections.abc import Iterator, Mapping, Sequence

from nativeship.adopt import java
from nativeship.adopt.draft import Entry, Note, uncommented
from nativeship.adopt.pipeline.folders import best_folder, names_a_platform
from nativeship.adopt.pipeline.jars import files_of, likely_placement, traced_placements
from nativeship.adopt.pipeline.model import Build, PackedFile, has_key
from nativeship.adopt.pipeline.platform import backend_of
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.pipeline.tools.wheels import sdist_steps
from nativeship.adopt.starter import Survey
from nativeship.check.wiring.trace.flow import Shipment
from nativeship.core.findings import Place, listing
from nativeship.facts.backends import CPU
from nativeship.facts.platforms import architectures, systems
from nativeship.formats.paths import glob_of, shown
from nativeship.plan.axes import default_classifier

_GRADLE_FILES = ("settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle")
_JAVA_TOOLS = {"mvn", "mvnw", "gradle", "gradlew", "sbt"}
_ARCHIVE = re.compile(r"[^*«]+\.(zip|tar\.gz)")
_VERSION_HOLE = re.compile(r"«[^»]*(version|ref|tag)[^»]*»")
_FROM_THE_PIPELINE = ("loader", "main", "variants", "classifier", "sdist")
_WHEELS = "python"
_DOWNLOADS = "downloads"


class Contents:
    """Fills `packages` and `files`, and marks the builds that are in no file as not published."""

    def __init__(self, survey: Survey, roles: Roles) -> None:
        self.survey, self.roles = survey, roles
        self.packages: dict[str, Entry] = {}
        self.files: list[PackedFile] = []
        # A pipeline that only packs leaves the publishing to a person.
        self.shipments = roles.shipments or roles.flow.shipments
        shipped = [
            each for each in roles.uploads if not roles.shipments or self._reaches(each, self.shipments)
        ]
        if not shipped:
            self._note("cannot follow any build to this step, so all are taken to be published")
            shipped = list(roles.uploads)
        if wheels := [build for build in shipped if build.makes_wheels]:
            self._add_wheels(wheels)
        if libraries := [build for build in shipped if not build.makes_wheels]:
            self._add_java(libraries)
            self._add_downloads(libraries)
        for build in roles.uploads:
            build.published = any(build in file.members for file in self.files)

    def _offered(self, *types: str) -> dict[str, Entry]:
        """The packages of these types that the repository's bindings call for."""
        offered = (uncommented(each.packages) for each in self.survey.bindings)
        return {name: entry for each in offered for name, entry in each.items() if entry["type"] in types}

    def _adopt(self, packages: dict[str, Entry]) -> list[str]:
        for name, entry in packages.items():
            self.packages[name] = {
                key: value for key, value in entry.items() if key not in _FROM_THE_PIPELINE
            }
        return list(packages)

    def _reaches(self, build: Build, shipments: Sequence[Shipment]) -> bool:
        is_own = any(build in self.roles.builds.get(each.effect.leg, ()) for each in shipments)
        is_untraced = any(not each.traced for each in shipments)
        return is_own or is_untraced or bool(files_of(build, self.roles, shipments))

    def _file(self, package: str, classifier: str = "") -> PackedFile:
        same = (each for each in self.files if (each.package, each.classifier) == (package, classifier))
        if not (file := next(same, None)):
            self.files.append(file := PackedFile(package, classifier))
        return file

    def _note(self, message: str) -> None:
        place = self.shipments[0].effect.step.place if self.shipments else Place(self.roles.file)
        self.roles.notes.append(Note(message, place))

    def _add_wheels(self, builds: Sequence[Build]) -> None:
        # The builds yield finished wheels, so the package has nothing to add to them.
        self._adopt({_WHEELS: {"type": "wheel"}})
        self._file(_WHEELS).members |= dict.fromkeys(builds)
        if any(map(sdist_steps, self.roles.rows.values())):
            self._adopt(self._offered("sdist") or {"sdist": {"type": "sdist"}})

    def _add_java(self, builds: Sequence[Build]) -> None:
        programs = {call.program for row in self.roles.rows.values() for call in row.calls}
        uploaded = (shown(path) for each in self.roles.flow.uploads for path in each.paths)
        uses_java = not programs.isdisjoint(_JAVA_TOOLS) or any(each.endswith(".jar") for each in uploaded)
        actions = {use.action for leg in self.roles.rows for use in leg.actions}
        uses_java |= not self.shipments or "actions/setup-java" in actions
        names = self._adopt(self._deployed() or (self._offered("jar", "aar", "maven") if uses_java else {}))
        jars = [name for name in names if has_key(self.packages[name], "main")]
        for build in builds:
            self._add_to_jars(build, jars)
        for file in self.files:
            # If other builds have a folder for their platform, one with none was not followed to its end.
            if any(names_a_platform(folder or "") for folder in file.members.values()):
                file.members |= {
                    each: None for each, at in file.members.items() if not names_a_platform(at or "")
                }
            file.members |= dict.fromkeys(_colliding(file.members))
        self._add_to_aars([name for name in names if has_key(self.packages[name], "min-sdk")], builds)
        filled = {file.package for file in self.files}
        for name in (each for each in names if (self.packages[each]["type"] == "maven") == (each in filled)):
            kept = {
                key: value for key, value in self.packages[name].items() if key not in ("path", "min-sdk")
            }
            self.packages[name] = kept | {"type": "jar" if name in filled else "maven"}
            if name not in filled and (
                name not in jars[:1] or not filled or names_a_platform(self._artifact(name))
            ):
                self._note(f"found no build for `{name}`, so it would hold no library: add its target")

    def _deployed(self) -> dict[str, Entry]:
        """The packages of the Maven reactors and Gradle builds that the publishing jobs run."""
        packages: dict[str, Entry] = {}
        for shipment in self._to_maven():
            poms = {pom.file for pom in shipment.poms}
            for build_file in self._build_files(shipment):
                for name, entry in uncommented(java.packages_of(self.survey.repository, build_file)).items():
                    is_new = all(entry["coordinates"] != each["coordinates"] for each in packages.values())
                    if is_new and (not poms or entry.get("from") in poms):
                        packages[entry["coordinates"].partition(":")[2] if name in packages else name] = entry
        return packages

    def _to_maven(self) -> list[Shipment]:
        return [each for each in self.shipments if each.channel in ("Maven", None)]

    def _build_files(self, shipment: Shipment) -> Iterator[str]:
        if shipment.run:
            yield from (pom.file for pom in shipment.run.reactor[:1] if pom)
            return
        row = self.roles.rows[shipment.effect.leg]
        for call in (
            each for each in row.calls_in(shipment.effect.step) if each.program.startswith("gradle")
        ):
            folder = glob_of(call.option("-p", "--project-dir"), call.folder)
            yield from list(filter(None, (row.sources.file((*folder, name)) for name in _GRADLE_FILES)))[:1]

    def _add_to_jars(self, build: Build, jars: Sequence[str]) -> None:
        by_pom = {
            each.get("from"): name
            for name, each in self.packages.items()
            if not has_key(each, "min-sdk") and "packaging" not in each
        }
        placements = [each for each in traced_placements(build, self.roles) if each.pom in by_pom]
        shipments = self._to_maven() or self.shipments
        is_for_maven = (
            not self.roles.shipments
            or self._reaches(build, shipments)
            or not any(self._reaches(b, shipments) for b in self.roles.uploads)
        )
        if not placements and jars and is_for_maven:
            placements = [likely_placement(build, self.roles, self.shipments, self.survey.repository)]
        for placement in placements:
            name = by_pom[placement.pom] if placement.pom else self._jar_for(build, jars)
            folder, classifier = placement.folder, placement.classifier
            if placement.is_guessed and "path" in self.packages[name]:
                folder = None
            elif placement.is_guessed:
                self._note(f"the `path` of `{name}` is a guess from the folders of this job: check it")
            if names_a_platform(self._artifact(name)):
                classifier = classifier or ""
            elif classifier is None:
                classifier = default_classifier(build.variant.id)
                self._note(f"cannot tell the names under which builds publish `{name}`: check them")
            file = self._file(name, classifier)
            file.members[build] = folder
            file.has_classes |= placement.has_classes
            file.has_guessed_folders |= placement.is_guessed
            file.is_named = placement.classifier is not None or not classifier

    def _artifact(self, package: str) -> str:
        return str(self.packages[package]["coordinates"]).partition(":")[2]

    def _jar_for(self, build: Build, jars: Sequence[str]) -> str:
        """The module that is named for the build's platform, or else the first."""
        by_artifact = {self._artifact(name): name for name in jars}
        fitting = best_folder([(each,) for each in by_artifact if names_a_platform(each)], build)
        return by_artifact.get(fitting or "", jars[0])

    def _add_to_aars(self, names: Sequence[str], builds: Sequence[Build]) -> None:
        """An AAR takes the Android builds of the backend that it is named for."""
        android = [build for build in builds if "api" in build.variant.axes and not build.left_out]
        for name in names:
            backend = backend_of([self._artifact(name)], ()) or CPU
            if members := [build for build in android if build.variant.axes["backend"] == backend]:
                self._file(name).members |= {each: f"jni/{_abi(each)}" for each in members}
        if names[1:]:
            self._note(
                f"{listing(f'`{each}`' for each in names)} are taken to hold the backend of their names"
            )

    def _add_downloads(self, builds: Sequence[Build]) -> None:
        """Archives, for libraries that a GitHub release gets as built, or that nothing else holds."""
        releases = [each for each in self.shipments if each.channel == "GitHub Releases"]
        has_packages = bool(self.packages)
        for build in builds:
            attached = [
                file.path
                for file in files_of(build, self.roles, releases)
                if not (file.jar or file.uncertain or shown(file.path).endswith((".jar", ".aar")))
            ]
            if attached or not has_packages:
                self.packages[_DOWNLOADS] = {"type": "archive"}
                paths = [*attached, *(path for upload in self.roles.uploads[build] for path in upload.paths)]
                names = (_VERSION_HOLE.sub("{version}", shown(path).rpartition("/")[2]) for path in paths)
                name = next(filter(_ARCHIVE.fullmatch, names), "")
                self.files.append(PackedFile(_DOWNLOADS, name=name, is_named=bool(name), members={build: ""}))
        downloads = {build: file for file in self.files if file.name for build in file.members}
        for build in _colliding({build: file.name for build, file in downloads.items()}):
            downloads[build].name = ""


def _colliding(places: Mapping[Build, str | None]) -> list[Build]:
    """The builds whose files would take each other's place, so that the place cannot be the whole truth."""
    groups: dict[object, list[Build]] = {}
    for build, place in places.items():
        axes, files = build.variant.axes, build.variant.settings.get("files")
        if place is not None and not build.left_out:
            groups.setdefault((place, systems()[axes["os"]].binary_format, repr(files)), []).append(build)
    return [build for group in groups.values() if group[1:] for build in group]


def _abi(build: Build) -> str:
    return architectures()[build.variant.axes["arch"]].abi
