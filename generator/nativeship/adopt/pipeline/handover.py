"""What a workflow hands to the run of Maven or Gradle that packs its builds."""

import re
from collections.abc import Sequence

from nativeship.adopt.jvm.spellings import Spellings, is_library_name
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.roles import Roles
from nativeship.check.wiring.trace.files import TrackedFile
from nativeship.check.wiring.trace.flow import PublishingStep
from nativeship.formats.holes import is_literal
from nativeship.formats.paths import ANYTHING, Glob, shown

_PROPERTY = re.compile(r"-[PD]([\w.-]+)=(.+)")


def files_of(build: Build, roles: Roles, steps: Sequence[PublishingStep]) -> list[TrackedFile]:
    return [file for each in steps for file in each.files if file.origin in roles.uploads[build]]


class Handover:
    """The way of each build to the `steps` that publish or pack."""

    def __init__(self, roles: Roles, steps: Sequence[PublishingStep]) -> None:
        self.roles, self.steps = roles, steps

    def landed(self, build: Build) -> list[Glob]:
        """Where its files lie when a jar is made: after their download, or else as their job left them."""
        roles = self.roles
        landed = [file.path for file in files_of(build, roles, self.steps) if not file.anywhere]
        for download in (each for each in roles.flow.deliveries if each.job not in roles.kept):
            uploads = (each for each in roles.delivered(download) if each in roles.uploads[build])
            landed += ((*roles.folder_of(download, each), ANYTHING) for each in uploads)
        uploaded = (
            path for upload in roles.uploads[build] for path in ((*upload.root, ANYTHING), *upload.paths)
        )
        return [*landed, *uploaded]

    def renamed(self, build: Build) -> Glob:
        """The path that a later job gives its library, if a command names both the old file and the new."""
        found = [
            copy.target
            for copy, files in self.roles.flow.copied.items()
            if copy.job not in self.roles.kept and is_literal(shown(copy.target))
            if all(is_library_name(shown(each)) for each in (copy.source, copy.target))
            if {each.origin for each in files if not each.anywhere}
            == {*self.roles.uploads[build][:1]}
            != set()
            if Spellings(build.variant.axes).fit(shown(copy.target))
        ]
        return found[0] if len(found) == 1 else ()

    def is_for_an_aar(self, build: Build) -> bool:
        """Whether a step puts it in `jniLibs`, the folder that Android's Gradle plugin packs."""
        rows = (self.roles.rows[each.effect.leg] for each in self.steps)
        words = (word for row in rows for call in row.calls if call.moves_files for word in call.words)
        paths = (*words, *map(shown, self.landed(build)))
        return "api" in build.variant.axes and any("jniLibs" in each for each in paths)

    def properties(self, build: Build) -> dict[str, list[str]]:
        """The `-P` and `-D` properties and the environment of the build's job, or else of any other."""
        own = [self.roles.rows[leg] for leg, builds in self.roles.builds.items() if build in builds]
        others = [self.roles.rows[each.effect.leg] for each in self.steps]
        found: dict[str, list[str]] = {}
        for rows in (others, own):
            values: dict[str, list[str]] = {}
            for call in (e for row in rows for e in row.calls if e.runs("gradle", "gradlew", "mvn", "mvnw")):
                options = (each.groups() for each in map(_PROPERTY.fullmatch, call.words) if each)
                for name, value in (*options, *call.env.items()):
                    values.setdefault(name, []).extend([value] * ("$" not in value))
            found |= {name: each for name, each in values.items() if each}
        return found
