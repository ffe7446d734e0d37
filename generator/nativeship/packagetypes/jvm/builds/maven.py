"""Build the project's own Maven modules, each reactor once."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element

from nativeship.core.files import write_atomically
from nativeship.core.findings import Failure
from nativeship.core.xmlfile import read_xml
from nativeship.core.yamlfile import places_of
from nativeship.formats.maven.pom import Pom, text_in
from nativeship.package.entries import copied_folder, made
from nativeship.package.materials import Materials
from nativeship.package.sources import missing_source
from nativeship.packagetypes.jvm.builds.clean_copy import clean_copy, shaded_libraries
from nativeship.packagetypes.jvm.builds.jdk import completed, loader_classes
from nativeship.packagetypes.jvm.builds.model import JavaBuild, Request, jar_entries
from nativeship.packagetypes.jvm.builds.tools import joined_arguments, run_tool
from nativeship.packagetypes.jvm.reactor import coordinate_in, module_of, packaging_in, reactor_of

_EFFECTIVE_POM = "org.apache.maven.plugins:maven-help-plugin:3.5.1:effective-pom"
_OPTIONS = ["-B", "-q", "-Dstyle.color=never", "-Dmaven.test.skip=true", "-DskipTests", "-Dnotimestamp=true"]


def build(requests: Sequence[Request], materials: Materials) -> Iterator[JavaBuild]:
    for file, _ in requests:
        if not (materials.root / file.source).is_file():
            raise missing_source("from", file.source)
    modules = [module_of(materials.root, request.file) for request in requests]
    reactors: dict[str, list[tuple[Request, Pom]]] = {}
    for request, module in zip(requests, modules, strict=True):
        reactors.setdefault(reactor_of(module).file, []).append((request, module))
        for pom in module.lineage:
            materials.shippable.admits(materials.root / pom.file, named=True)
    built: dict[str, JavaBuild] = {}
    for reactor, wanted in reactors.items():
        built |= _build_reactor(Pom(materials.root, reactor), wanted, materials)
    for request, module in zip(requests, modules, strict=True):
        yield completed(built.get(module.file, JavaBuild())._replace(pom=module), request, materials)


def _build_reactor(
    reactor: Pom, wanted: list[tuple[Request, Pom]], materials: Materials
) -> dict[str, JavaBuild]:
    """The modules that have a jar, by the path of their POM."""
    modules = {module.file: module for _, module in wanted if packaging_in(module) == "jar"}
    if not modules:
        return {}
    materials.progress(f"Building {reactor.file}")
    options = [*_OPTIONS, "-f", reactor.file, *_version_options(reactor, materials)]
    if [*modules] != [reactor.file]:
        options += ["-pl", ",".join(str(coordinate_in(each)) for each in modules.values()), "-am"]
    options += joined_arguments(request.file for request, _ in wanted)
    with clean_copy(materials, PurePosixPath(*reactor.folder)) as copy:
        # The output folder is on the compiler's class path, so the project's code can call the loader.
        for request, module in wanted:
            for entry in loader_classes(request, materials):
                write_atomically(copy.joinpath(*module.folder, "target/classes", entry.path), entry.read())
        effective = copy / ".effective-pom.xml"
        command = ["mvn", *options, "package", _EFFECTIVE_POM, f"-Doutput={effective}"]
        advice = "Maven ran on a copy without the files that git ignores; `arguments` can skip a plugin"
        run_tool(command, copy, *places_of(wanted[0][0].file.source), help=advice)
        projects = read_xml(effective, f"the effective form of {reactor.file}").iter("project")
        by_artifact = {text_in(each, "artifactId"): each for each in projects}
        return {
            file: _outputs(each, by_artifact[each.own("artifactId")], copy) for file, each in modules.items()
        }


def _version_options(reactor: Pom, materials: Materials) -> list[str]:
    """https://maven.apache.org/maven-ci-friendly.html"""
    if "${revision}" not in text_in(reactor.element, "version"):
        return []
    return [f"-Drevision={materials.plan.version.maven}", "-Dsha1=", "-Dchangelist="]


def _outputs(module: Pom, effective: Element, copy: Path) -> JavaBuild:
    """The effective POM tells only where the files are."""
    stem = Path(text_in(effective, "build/directory"), text_in(effective, "build/finalName"))
    classes, sources, javadoc = (
        jar_entries(Path(f"{stem}{end}.jar")) for end in ("", "-sources", "-javadoc")
    )
    if not classes:
        message = f"Maven built {module.file}, but left no {stem.name}.jar"
        raise Failure.of(
            "java-build", message, help="let its jar plugin write the main jar under the default name"
        )
    folder = Path(text_in(effective, "build/sourceDirectory"))
    if not sources and folder.is_dir():
        sources = [
            made(each.path, each.read(), each.origin) for each in copied_folder(folder, "", module.file)
        ]
    return JavaBuild(classes, sources, javadoc, shaded_libraries=shaded_libraries(classes, copy))
