"""Build the user's own POM, without editing it."""

import re
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, indent, tostring

from nativeship.core.files import write_atomically
from nativeship.core.findings import Failure, Finding
from nativeship.core.xmlfile import read_xml
from nativeship.core.yamlfile import places_of
from nativeship.package.entries import Entry, copied_folder, made
from nativeship.package.sources import missing_source, without_binaries
from nativeship.packagetypes.jvm.tools import run_tool

_EFFECTIVE_POM = "org.apache.maven.plugins:maven-help-plugin:3.5.1:effective-pom"
_INHERITED = ("description", "url", "scm", "licenses", "developers", "dependencies")
_ABOUT_THE_MACHINE = re.compile(
    rb"^(Built-By|Build-(Jdk|Date|Time\w*)|Created-By|Bnd-LastModified):.*\n( .*\n)*", re.MULTILINE
)


class MavenBuild(NamedTuple):
    classes: Sequence[Entry]
    sources: Sequence[Entry]
    inherited: Mapping[str, str]


def run_maven(root: Path, pom: str, loader_classes: Sequence[Entry], warnings: list[Finding]) -> MavenBuild:
    if not (root / pom).is_file():
        raise missing_source("from", pom)
    _require_jar(read_xml(root / pom, pom), pom)
    # The output folder is on the compiler's class path, so the user's code can call the loader.
    for entry in loader_classes:
        write_atomically((root / pom).parent / "target" / "classes" / entry.path, entry.read())
    with tempfile.TemporaryDirectory() as scratch:
        effective = Path(scratch, "pom.xml")
        goals = ["-Dmaven.test.skip=true", "package", _EFFECTIVE_POM, f"-Doutput={effective}"]
        advice = f"`mvn -f {pom} -Dmaven.test.skip=true package` repeats it"
        run_tool("mvn", ["-B", "-q", "-f", pom, *goals], root, *places_of(pom), help=advice)
        project = read_xml(effective, f"the effective form of {pom}")
    jar = Path(project.findtext("build/directory", ""), f"{project.findtext('build/finalName')}.jar")
    if not jar.is_file():
        message = f"Maven built {pom}, but left no {jar.name}"
        advice = "let its jar plugin write the main jar under the default name"
        raise Failure.of("java-build", message, *places_of(pom), help=advice)
    # What a shading plugin adds from dependencies stays as it is, their libraries too.
    output, contents = Path(project.findtext("build/outputDirectory", "")), list(_contents(jar))
    shaded = [entry for entry in contents if not (output / entry.path).is_file()]
    own = without_binaries((entry for entry in contents if (output / entry.path).is_file()), warnings)
    classes = {entry.path: entry for entry in (*shaded, *own, *loader_classes)}
    folder = Path(project.findtext("build/sourceDirectory", ""))
    sources = without_binaries(copied_folder(folder, "", pom), warnings) if folder.is_dir() else []
    return MavenBuild(list(classes.values()), sources, _inherited(project))


def _require_jar(project: Element, pom: str) -> None:
    if project.findtext("packaging", "").strip() == "pom":
        modules = [module.text or "" for module in project.findall("modules/module")] or ["MODULE"]
        advice = f"name the module that has the classes, as in {Path(pom).parent / modules[0] / 'pom.xml'}"
        raise Failure.of("missing-source", f"`from`: {pom} builds no jar", *places_of(pom), help=advice)


def _contents(jar: Path) -> Iterator[Entry]:
    """Without Maven's copy of the POM, which has other coordinates than the published one."""
    with zipfile.ZipFile(jar) as archive:
        for name in archive.namelist():
            if name == "META-INF/MANIFEST.MF":
                yield made(name, _ABOUT_THE_MACHINE.sub(b"", archive.read(name)), jar.name)
            elif not name.endswith("/") and not name.startswith("META-INF/maven/"):
                yield made(name, archive.read(name), f"{jar.name}!/{name}")


def _inherited(project: Element) -> dict[str, str]:
    """The effective POM has its parents, properties and managed versions worked in."""
    for dependencies in project.findall("dependencies"):
        dependencies[:] = [each for each in dependencies if each.findtext("scope") not in ("test", "system")]
    indent(project)
    return {each.tag: tostring(each, "unicode").strip() for each in project if each.tag in _INHERITED}
