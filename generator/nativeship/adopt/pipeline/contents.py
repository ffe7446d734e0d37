"""The packages that a pipeline publishes and the builds in their files, as they are being found."""

import re
from collections.abc import Mapping, Sequence

from nativeship.adopt.draft import Entry, Note, uncommented
from nativeship.adopt.pipeline.commands import holds_packages
from nativeship.adopt.pipeline.handover import files_of
from nativeship.adopt.pipeline.model import Build, PublishedFile
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.pipeline.tools.wheels import sdist_steps
from nativeship.adopt.pipeline.tools.wheels.packages import wheel_packages
from nativeship.adopt.pipeline.tools.wheels.variants import is_removed
from nativeship.adopt.starter import Survey
from nativeship.check.wiring.trace.flow import PublishingStep
from nativeship.core.findings import Place
from nativeship.facts.platforms import systems
from nativeship.formats.paths import shown

_ARCHIVE = re.compile(r"[^*«]+\.(zip|tar\.gz)")
_VERSION_HOLE = re.compile(r"«[^»]*(version|ref|tag)[^»]*»")
_DOWNLOADS = "downloads"


class Contents:
    """The `packages` and `files` found so far. `shipments` are the steps that publish, or else that pack."""

    def __init__(self, survey: Survey, roles: Roles) -> None:
        self.survey, self.roles = survey, roles
        self.packages: dict[str, Entry] = {}
        self.files: list[PublishedFile] = []
        self.beside_the_jar: list[Build] = []
        """The builds that a publishing job gets, and for which its jar has no place."""
        self.shipments = roles.shipments or roles.flow.shipments
        if {each.channel for each in roles.shipments} == {"PyPI"}:
            # A person deploys the jars, as after a vote.
            self.shipments = [*self.shipments, *roles.flow.packers]

    def reaching(self, shipments: Sequence[PublishingStep]) -> list[Build]:
        """The builds that get to these steps. All do if a person publishes, or if none can be followed."""
        roles = self.roles
        if not roles.shipments or any(not each.traced for each in shipments):
            return list(roles.uploads)
        own = {build for each in shipments for build in roles.builds.get(each.effect.leg, ())}
        own |= {build for build in roles.uploads if build.by_publisher}
        if found := [each for each in roles.uploads if each in own or files_of(each, roles, shipments)]:
            return found
        self.note("cannot follow any build to this step, so all are taken to be published")
        return list(roles.uploads)

    def offered(self, *types: str) -> dict[str, Entry]:
        """The packages of these types that the repository's bindings call for."""
        offered = (uncommented(each.packages) for each in self.survey.bindings)
        return {name: entry for each in offered for name, entry in each.items() if entry["type"] in types}

    def file(self, package: str, classifier: str = "", artifact: str = "") -> PublishedFile:
        name = (package, classifier, artifact)
        if not (file := next((e for e in self.files if (e.package, e.classifier, e.artifact) == name), None)):
            self.files.append(file := PublishedFile(package, classifier, artifact=artifact))
        return file

    def note(self, message: str) -> None:
        place = self.shipments[0].effect.step.place if self.shipments else Place(self.roles.file)
        self.roles.notes.append(Note(message, place))

    def add_wheels(self, builds: Sequence[Build]) -> None:
        calls = [call for each in self.roles.shipments for call in self.roles.rows[each.effect.leg].calls]
        has_sdist = any(map(sdist_steps, self.roles.rows.values()))
        for name, entry, members in wheel_packages(builds, self.survey, has_sdist, self.roles.notes):
            self.packages[name] = entry
            for build in (each for each in members if not is_removed(each.variant, calls)):
                self.file(name).members[build] = None

    def add_downloads(self, builds: Sequence[Build]) -> None:
        """Archives, for libraries that a GitHub release gets as built, or that nothing else holds."""
        releases = [each for each in self.shipments if each.channel == "GitHub Releases"]
        names: dict[Build, str] = {}
        for build in (each for each in builds if not each.left_out):
            sure = (
                each for each in files_of(build, self.roles, releases) if not (each.jar or each.uncertain)
            )
            attached = [each.path for each in sure if not holds_packages(shown(each.path))]
            uploaded = [shown(path) for upload in self.roles.uploads[build] for path in upload.paths]
            attached = [] if uploaded and all(map(holds_packages, uploaded)) else attached
            if attached or not self.packages or (releases and build in self.beside_the_jar):
                paths = [*attached, *(path for upload in self.roles.uploads[build] for path in upload.paths)]
                found = (_VERSION_HOLE.sub("{version}", shown(path).rpartition("/")[2]) for path in paths)
                names[build] = next(filter(_ARCHIVE.fullmatch, found), "")
        names |= dict.fromkeys(colliding(names), "")
        self.packages |= {_DOWNLOADS: {"type": "archive"}} if names else {}
        self.files += (
            PublishedFile(_DOWNLOADS, name=name, members={build: ""}) for build, name in names.items()
        )


def colliding(places: Mapping[Build, str | None]) -> list[Build]:
    """The builds whose files would take each other's place, so that the place cannot be the whole truth."""
    groups: dict[object, list[Build]] = {}
    for build, place in places.items():
        if place is not None and not build.left_out:
            groups.setdefault((place, systems()[build.variant.axes["os"]].library), []).append(build)
    return [build for group in groups.values() if group[1:] for build in group]
