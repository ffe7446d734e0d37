"""The lines that users paste into Maven and Gradle, in groups that work together."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.packagetypes.jvm.keys import JarPackage
from nativeship.plan.conflicts import clashes, library_paths
from nativeship.render.descriptors.text import code_block

ALL = "Take this"
ONE = "Take one of these"
ADD_ANY = "Add any of these"
ADD_ONE = "Add at most one of these for each platform"
ADD_FIRST = "Add at most one of these for each platform, before the main jar. Not for Android apps"
BY_PLATFORM = "Take those for your platforms"
MODULES = "Modules without native code. Take those that you use"
ONE_AAR = "For Android, take one of these in place of the jars with native code"


class Group(NamedTuple):
    """Files of which a user takes all, one or any, as `rule` says."""

    rule: str
    files: Sequence[PackageFile]


def usage(plan: Plan) -> Iterator[str]:
    if not (groups := [group for group in dependency_groups(plan) if group.files]):
        return

    def lines(comment: str, line: Callable[[PackageFile, Plan], str]) -> Iterator[str]:
        for rule, files in groups:
            yield comment.format(rule)
            yield from (line(file, plan) for file in files)

    yield "## Maven"
    yield code_block("xml", list(lines("<!-- {}: -->", _maven)))
    yield "## Gradle"
    yield code_block("kotlin", list(lines("// {}:", _gradle)))
    if folders := sorted(_desktop_folders_in_apps(plan)):
        yield "An Android app that takes the main jar leaves out the other systems' libraries with:"
        yield code_block(
            "kotlin", [f'android.packaging.resources.excludes += "{each}/**"' for each in folders]
        )


def dependency_groups(plan: Plan) -> Iterator[Group]:
    jars = [file for file in plan.files if file.kind == "jar"]
    by_coordinate = {
        jar.coordinate: [each for each in jars if each.coordinate == jar.coordinate] for jar in jars
    }
    single = [each[0] for each in by_coordinate.values() if len(each) == 1]
    yield Group(MODULES, [jar for jar in single if not jar.members])
    for several in (each for each in by_coordinate.values() if len(each) > 1):
        yield from _jar_groups(several)
    native = [jar for jar in single if jar.members]
    yield Group(BY_PLATFORM if len(native) > 1 else ALL, native)
    yield Group(ONE_AAR, [file for file in plan.files if file.kind == "aar"])


def _jar_groups(jars: list[PackageFile]) -> Iterator[Group]:
    """A classifier that only repeats the main jar is not listed: an app's build refuses the pair."""
    complete = [
        jar for jar in jars if isinstance(jar.package, JarPackage) and jar.package.has_classes(jar.classifier)
    ]
    main = next((jar for jar in jars if not jar.classifier), jars[0])
    if len(complete) > 1:
        yield Group(ONE, [jar for jar in complete if jar.members])
    else:
        yield Group(ALL, complete)
    in_main = {variant.id for variant in main.variants}
    further = [
        jar for jar in jars if jar not in complete and not {each.id for each in jar.variants} <= in_main
    ]
    replacing = [jar for jar in further if _paths(jar) & _paths(main)]
    placed = ((path, jar) for jar in further if jar not in replacing for path in _paths(jar))
    rivals = {jar.key for same in clashes(placed, lambda each: each[0]) for _, jar in same}
    yield Group(ADD_ANY, [jar for jar in further if jar not in replacing and jar.key not in rivals])
    yield Group(ADD_ONE, [jar for jar in further if jar.key in rivals])
    yield Group(ADD_FIRST, replacing)


def _paths(jar: PackageFile) -> set[str]:
    return {path for member in jar.members for path in library_paths(member)}


def _desktop_folders_in_apps(plan: Plan) -> set[str]:
    jars = [file for file in plan.files if file.kind == "jar"]
    for_apps = {
        jar.coordinate
        for jar in jars
        if any(each.folder == f"lib/{each.variant.abi}" for each in jar.members)
    }
    members = (
        each for jar in jars if not jar.classifier and jar.coordinate in for_apps for each in jar.members
    )
    return {
        each.folder
        for each in members
        if not each.variant.abi and each.folder and not each.folder.startswith("_")
    }


def _maven(file: PackageFile, plan: Plan) -> str:
    assert file.coordinate
    values = {
        "groupId": file.coordinate.group,
        "artifactId": file.coordinate.artifact,
        "version": plan.version.maven,
        "classifier": file.classifier,
        "type": "" if file.kind == "jar" else file.kind,
    }
    elements = "".join(f"<{tag}>{value}</{tag}>" for tag, value in values.items() if value)
    return f"<dependency>{elements}</dependency>"


def _gradle(file: PackageFile, plan: Plan) -> str:
    notation = ":".join(filter(None, [str(file.coordinate), plan.version.maven, file.classifier]))
    if file.kind == "aar" and any(
        each.kind == "jar" and each.coordinate == file.coordinate for each in plan.files
    ):
        # Naming an extension turns off transitive dependencies.
        return f'implementation("{notation}@aar") {{ isTransitive = true }}'
    return f'implementation("{notation}")'
