"""Which jar each build goes into, and into which folder there."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nativeship.adopt.pipeline.builds import may_hold
from nativeship.adopt.pipeline.folders import below_resources, best_folder, names_a_platform
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.platform import named_platform
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.repository import Repository
from nativeship.check.wiring.naming import is_library
from nativeship.check.wiring.trace.files import TrackedFile
from nativeship.check.wiring.trace.flow import PublishingStep
from nativeship.core.git import git
from nativeship.formats.holes import is_literal
from nativeship.formats.maven.build import ModuleBuild, ModuleJar
from nativeship.formats.paths import ANYTHING, Glob, shown

_VERSION = re.compile(r"(?:»|\*|\d+(?:\.\d+)+(?:-SNAPSHOT)?)-?")
_HOLDS_EVERYTHING = re.compile("sources|with-dependencies")


class Placement(NamedTuple):
    """A build in a jar. `pom` is empty if Maven was not followed; the other fields are None if not known."""

    classifier: str | None
    folder: str | None
    pom: str = ""
    has_classes: bool = False
    is_guessed: bool = False


def files_of(build: Build, roles: Roles, shipments: Sequence[PublishingStep]) -> list[TrackedFile]:
    return [file for each in shipments for file in each.files if file.origin in roles.uploads[build]]


def traced_placements(build: Build, roles: Roles) -> Iterator[Placement]:
    """The jars that the wiring analysis follows a build into."""
    modules = {jar: module for run in roles.flow.runs for module in run.builds for jar in module.jars}
    traced = [file for file in files_of(build, roles, roles.flow.shipments) if file.jar and not file.anywhere]
    files = [file for file in traced if not file.uncertain] or traced
    for jar in dict.fromkeys(file.jar for file in files if file.jar):
        paths = [_inside(file) for file in files if file.jar is jar]
        folder = best_folder(paths, build)
        is_a_jar_itself = any(shown(path).endswith(".jar") for path in paths)
        is_for_it = may_hold(f"{modules[jar].pom.own('artifactId')} {jar.classifier}", build.variant)
        if (
            folder is not None
            and is_for_it
            and not (is_a_jar_itself or _HOLDS_EVERYTHING.search(jar.classifier))
        ):
            is_only_possible = not folder and all(file.uncertain for file in files)
            yield Placement(
                jar.classifier,
                None if is_only_possible else folder,
                modules[jar].pom.file,
                _has_classes(jar, modules[jar]),
            )


def likely_placement(
    build: Build, roles: Roles, shipments: Sequence[PublishingStep], repository: Repository
) -> Placement:
    """From the folders where its files land, for a build tool that is not followed."""
    landed = [file.path for file in files_of(build, roles, shipments) if not file.anywhere]
    for download in (each for each in roles.flow.deliveries if each.job not in roles.kept):
        uploads = (each for each in roles.delivered(download) if each in roles.uploads[build])
        landed += ((*roles.folder_of(download, each), ANYTHING) for each in uploads)
    uploaded = [(*upload.root, ANYTHING) for upload in roles.uploads[build]]
    paths = (*landed, *uploaded, *_committed(build, repository))
    inside = [path for path in map(below_resources, paths) if path is not None]
    placement = Placement(_classifier(build, roles), best_folder(inside, build))
    guess = best_folder((_platform_end(path, build) for path in landed), build) or ""
    if placement.folder is None and names_a_platform(guess) and _is_named_by_code(guess, repository):
        return placement._replace(folder=guess, is_guessed=True)
    return placement


def _is_named_by_code(folder: str, repository: Repository) -> bool:
    """Whether a string in the Java code starts with the folder's first segment, as in a loader."""
    top = folder.partition("/")[0]
    strings = (word for start in ('"', '"/') for word in ("-e", f"{start}{top}"))
    return bool(git(repository.root, "grep", "-lF", *strings, "--", "*.java", "*.kt"))


def _committed(build: Build, repository: Repository) -> list[Glob]:
    """The folder of the libraries that were committed for its platform, if just one fits."""
    folders = {file.rpartition("/")[0] for file in repository.own_files if is_library(file)}
    named = {each for each in folders if named_platform(each).os == build.variant.axes["os"]}
    fitting = [tuple(each.split("/")) for each in named if may_hold(each, build.variant)]
    for_its_row = [each for each in fitting if each[-1] in re.findall(r"[\w.-]+", build.job)]
    exact = [each for each in fitting if named_platform("/".join(each)).arch]
    return next((each for each in (for_its_row, exact, fitting) if len(each) == 1), [])


def _classifier(build: Build, roles: Roles) -> str | None:
    """Empty for the main jar. None if its own job publishes a jar whose name the files do not show."""
    names = [shown(path).rpartition("/")[2] for upload in roles.uploads[build] for path in upload.paths]
    stated = [_VERSION.split(name.removesuffix(".jar"))[-1] for name in names if name.endswith(".jar")]
    legs = [leg for leg, builds in roles.builds.items() if build in builds]
    modules = (module for run in roles.flow.runs if run.effect.leg in legs for module in run.builds)
    stated += (jar.classifier for module in modules for jar in module.jars)
    found = best_folder([(each,) for each in stated if is_literal(each) and names_a_platform(each)], build)
    return found or (None if any(each.effect.leg in legs for each in roles.shipments) else "")


def _inside(file: TrackedFile) -> Glob:
    """A script that merges downloads loops over their folders, which the analysis copies whole."""
    merged = file.origin.name if file.origin and file.uncertain else None
    return tuple(part for part in file.inside if part != merged)


def _platform_end(path: Glob, build: Build) -> Glob:
    """The end of a path, from the folder above the first that names a platform."""
    folder = tuple((best_folder([path], build) or "").split("/"))
    first = next((at for at, part in enumerate(folder) if names_a_platform(part)), 0)
    return folder[max(first - 1, 0) :]


def _has_classes(jar: ModuleJar, module: ModuleBuild) -> bool:
    """Whether a classifier's jar is made from the module's classes, or from a compile of its own."""
    files = jar.reading
    compiles = any(each.profile is files.profile and "compile" in each.goals for each in module.executions)
    is_whole = files.folder == module.classes and not files.includes
    return bool(jar.classifier) and (is_whole or (compiles and files.profile is not None))
