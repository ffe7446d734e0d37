"""Build the project's own Gradle publications, each build once."""

import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from nativeship.core.files import write_atomically
from nativeship.core.yamlfile import places_of
from nativeship.formats.gradle import root_folder
from nativeship.formats.maven.pom import Pom
from nativeship.package.materials import Materials
from nativeship.package.sources import missing_source
from nativeship.packagetypes.jvm.builds.clean_copy import clean_copy, shaded_libraries
from nativeship.packagetypes.jvm.builds.jdk import completed, loader_classes
from nativeship.packagetypes.jvm.builds.model import JavaBuild, Request, jar_entries
from nativeship.packagetypes.jvm.builds.tools import gradle_command, joined_arguments, run_tool
from nativeship.packagetypes.jvm.keys import MavenPackage
from nativeship.render.templating import render_template

_OPTIONS = ["--no-daemon", "--quiet", "--console=plain", "-Dorg.gradle.configuration-cache=false"]


def build(requests: Sequence[Request], materials: Materials) -> Iterator[JavaBuild]:
    builds: dict[PurePosixPath, dict[int, Request]] = {}
    for number, request in enumerate(requests):
        if not (materials.root / request.file.source).is_file():
            raise missing_source("from", request.file.source)
        builds.setdefault(root_folder(materials.root, request.file.source), {})[number] = request
    built: dict[int, JavaBuild] = {}
    for folder, wanted in builds.items():
        built |= _run_gradle(folder, wanted, materials)
    return (completed(built[number], request, materials) for number, request in enumerate(requests))


def _run_gradle(
    folder: PurePosixPath, wanted: dict[int, Request], materials: Materials
) -> dict[int, JavaBuild]:
    """An init script adds a task that copies each publication's files into a folder of ours."""
    source = next(iter(wanted.values())).file.source
    materials.progress(f"Building {source}")
    with clean_copy(materials, folder) as copy, tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        described = [_describe(each, work / str(number), copy, materials) for number, each in wanted.items()]
        write_atomically(work / "requests.json", json.dumps(described).encode())
        write_atomically(work / "export.gradle", render_template("gradle/export.gradle.j2").encode())
        program = gradle_command(copy / folder, *places_of(source))
        options = [
            *_OPTIONS,
            f"--init-script={work / 'export.gradle'}",
            f"-Pversion={materials.plan.version.maven}",
        ]
        options += joined_arguments(request.file for request in wanted.values())
        advice = (
            "Gradle ran on a copy without the files that git ignores; `arguments: [-x, TASK]` skips a task"
        )
        run_tool([*program, *options, ":nativeshipExport"], copy / folder, *places_of(source), help=advice)
        return {
            number: _outputs(work / str(number), each.file.source, copy) for number, each in wanted.items()
        }


def _describe(request: Request, target: Path, copy: Path, materials: Materials) -> dict[str, object]:
    file = request.file
    assert file.coordinate and isinstance(file.package, MavenPackage)
    for entry in loader_classes(request, materials):
        write_atomically(target / "loader" / entry.path, entry.read())
    return {
        "artifact": file.coordinate.artifact,
        "folder": os.path.normpath((copy / file.source).parent),
        "needsJar": file.package.pom_packaging != "pom",
        "loader": str(target / "loader") if request.loader_sources else None,
        "target": str(target),
    }


def _outputs(folder: Path, source: str, copy: Path) -> JavaBuild:
    classes, sources, javadoc = (
        jar_entries(folder / f"{name}.jar") for name in ("main", "sources", "javadoc")
    )
    module = folder / "module.json"
    pom = Pom(folder, "pom.xml")
    pom.file = source  # For messages.
    metadata = json.loads(module.read_bytes()) if module.is_file() else None
    return JavaBuild(classes, sources, javadoc, pom, metadata, shaded_libraries(classes, copy))
