"""A package's `from` names a Java project that cannot be published as the spec says.

The errors: a module that the reactor does not have, or of another `packaging`; a Maven or Gradle project
that is named by its folder; an Android Gradle project, which has no jar; a dependency whose version comes
from the environment; an `exclude-dependencies` that matches nothing; and a key that has no effect.

It is a warning if a published module depends on a module of the same reactor that no package publishes.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from nativeship.core.findings import Failure, Finding
from nativeship.core.yamlfile import places_of
from nativeship.formats.maven.pom import Pom, text_in
from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.packagetypes.jvm.consumer_pom import PomOptions, consumer_pom, name_of
from nativeship.packagetypes.jvm.keys import JarPackage, MavenPackage, Source
from nativeship.packagetypes.jvm.pom import pom_faults, publication_of
from nativeship.packagetypes.jvm.reactor import coordinate_in, module_of, modules_of, reactor_of
from nativeship.plan.placeholders import Expander

RULE = "java-project"
_KEYS_THAT_NEED = {
    "arguments": (Source.POM, Source.GRADLE),
    "pom": (Source.JAR,),
    "exclude-dependencies": (Source.POM, Source.GRADLE, Source.JAR),
}


def check(plan: Plan, root: Path) -> Iterator[Finding]:
    findings: list[Finding] = []
    modules: list[tuple[PackageFile, Pom]] = []
    for package in (each for each in plan.spec.packages.values() if isinstance(each, MavenPackage)):
        findings += _useless_keys(package)
    for file in (each for each in plan.files if each.kind == "pom" and each.source):
        kind = Source.of(file.source)
        if kind is Source.FOLDER and (root / file.source).exists():
            findings += folder_faults(root, file.source)
        elif kind is Source.GRADLE:
            findings += _gradle_faults(root, file)
        elif kind is Source.POM and (root / file.source).is_file():
            try:
                modules.append((file, module_of(root, file)))
            except Failure as failure:
                findings += failure.findings
    for file, pom in modules:
        found = _module_faults(file, pom, publication_of(plan, file, modules))
        findings += (replace(each, places=each.places or places_of(file.source)) for each in found)
    yield from dict.fromkeys(findings)


def folder_faults(root: Path, source: str) -> Iterator[Finding]:
    """Why a `from` that exists is no folder of Java sources."""
    from nativeship.formats.gradle import BUILD_FILES

    if not (root / source).is_dir():
        advice = "name a `pom.xml`, a Gradle build file, a folder, or the jar that another tool built"
        yield Finding(RULE, f"`from`: nativeship cannot build {source}", places_of(source), advice)
    for name in ("pom.xml", *BUILD_FILES):
        if (root / source / name).is_file():
            message = f"`from`: {source} is a Maven or Gradle project, not a folder of Java sources"
            yield Finding(RULE, message, places_of(source), f"write `from: {PurePosixPath(source, name)}`")


def gradle_metadata_faults(pom: Pom, publication: PomOptions) -> Iterator[Finding]:
    """Gradle reads the metadata in place of the POM, so it must be able to say all that the POM says."""
    project = consumer_pom(pom, publication, keep_parents=False)
    if project.find("parent") is not None or project.find("profiles/profile/dependencies") is not None:
        reason = "a parent from a repository" if pom.remote_parent else "dependencies in profiles"
        message = f"Gradle Module Metadata cannot be made from {pom.file}, which has {reason}"
        yield Finding(RULE, message, help="set `gradle-metadata: false`")


def pom_of_jar(plan: Plan, file: PackageFile) -> str:
    """The path of a prebuilt jar's POM."""
    assert isinstance(file.package, MavenPackage)
    values = {"name": plan.spec.project.name, "version": plan.version.in_builds}
    findings: list[Finding] = []
    path = Expander(values, findings).text(file.package.pom or "")
    if findings:
        raise Failure(*findings)
    return path or f"{file.source.removesuffix('.jar')}.pom"


def _useless_keys(package: MavenPackage) -> Iterator[Finding]:
    for key, kinds in _KEYS_THAT_NEED.items():
        if getattr(package, key.replace("-", "_")) and package.source_kind not in kinds:
            message = (
                f"`{key}` has no effect with `from: {package.from_}`"
                if package.from_
                else f"`{key}` needs `from`"
            )
            yield Finding(RULE, message, (package.place,), "remove it")
    if not package.holds_variants and package.variants:
        advice = "remove it, or use `type: jar`"
        yield Finding(RULE, f"`type: {package.type}` holds no variants", (package.variants.place,), advice)
    if not package.holds_variants and not (package.from_ or package.loader):
        yield Finding(RULE, "the module would be empty", (package.place,), "add `from`")


def _gradle_faults(root: Path, file: PackageFile) -> Iterator[Finding]:
    from nativeship.formats.gradle import projects_of

    for project in projects_of(root, file.source):
        if project.file == file.source and project.is_android:
            message = f"`from`: {file.source} is an Android project, which builds no jar"
            advice = f"name its sources, as in `from: {project.folder / 'src/main/java'}`, or a prebuilt jar"
            yield Finding(RULE, message, places_of(file.source), advice)


def _module_faults(file: PackageFile, pom: Pom, publication: PomOptions) -> Iterator[Finding]:
    yield from pom_faults(pom, publication)
    if isinstance(file.package, JarPackage) and file.package.has_gradle_metadata:
        yield from gradle_metadata_faults(pom, publication)
    project = consumer_pom(pom, publication._replace(siblings={}), keep_parents=False)
    needed = {
        name_of(each, pom)
        for each in (
            *project.iterfind("dependencies/*"),
            *project.iterfind("profiles/profile/dependencies/*"),
        )
        if text_in(each, "scope") in ("", "compile", "runtime")
    }
    for module in modules_of(reactor_of(pom)) if needed else ():
        if (name := coordinate_in(module)) in needed and name not in publication.siblings:
            advice = f"add a package `{{type: maven, coordinates: {name}, from: {module.file}}}`"
            yield Finding(
                RULE, f"{pom.file} depends on {name}, which no package publishes", (), advice, "warning"
            )
