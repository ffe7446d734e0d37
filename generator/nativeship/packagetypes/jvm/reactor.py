"""Find a package's module in a Maven build of several modules."""

import posixpath
from pathlib import Path, PurePosixPath

from nativeship.core.findings import Failure, suggest
from nativeship.core.yamlfile import places_of
from nativeship.formats.maven.pom import Pom, expand
from nativeship.model.files import Coordinate, PackageFile
from nativeship.packagetypes.jvm.keys import MavenPackage


def coordinate_in(pom: Pom) -> Coordinate:
    return Coordinate(pom.coordinate("groupId"), pom.own("artifactId"))


def packaging_in(pom: Pom) -> str:
    """`pom`, or `jar` for the packagings that give one, such as `bundle`."""
    return "pom" if pom.own("packaging") == "pom" else "jar"


def modules_of(aggregator: Pom) -> list[Pom]:
    """The POM itself, and the modules on disk that it or they list in any profile."""
    found, cache = {aggregator.file: aggregator}, {aggregator.file: aggregator}
    waiting = [aggregator]
    while waiting:
        pom = waiting.pop(0)
        for module in pom.element.iterfind(".//modules/module"):
            path = posixpath.join(*pom.folder, expand(module.text or "", pom.properties))
            file = posixpath.normpath(f"{path}/pom.xml" if (pom.root / path).is_dir() else path)
            if file not in found and (pom.root / file).is_file():
                found[file] = Pom(pom.root, file, cache)
                waiting.append(found[file])
    return list(found.values())


def reactor_of(pom: Pom) -> Pom:
    """The outermost POM whose build includes this one: a local parent, or one in a folder above."""
    above = [(folder / "pom.xml").as_posix() for folder in reversed(PurePosixPath(pom.file).parents)]
    for file in dict.fromkeys([*(each.file for each in pom.lineage[:-1]), *above]):
        if (pom.root / file).is_file():
            aggregator = Pom(pom.root, file)
            if any(module.file == pom.file for module in modules_of(aggregator)):
                return aggregator if aggregator.file == pom.file else reactor_of(aggregator)
    return pom


def module_of(root: Path, file: PackageFile) -> Pom:
    """The POM that `from` names. If that is an aggregator, its module with the package's artifact id."""
    assert file.coordinate and isinstance(file.package, MavenPackage)
    named = Pom(root, posixpath.normpath(file.source))
    modules = {each.own("artifactId"): each for each in modules_of(named)}
    pom, wanted = modules.get(file.coordinate.artifact, named), file.package.pom_packaging
    if (packaging_in(pom) == "pom") == (wanted == "pom"):
        return pom
    if wanted == "pom":
        message, advice = f"{pom.file} builds a jar", "remove `packaging: pom`"
    elif pom is named and len(modules) > 1 and file.coordinate.artifact not in modules:
        message = f"{named.file} has no module `{file.coordinate.artifact}`"
        with_jar = {name: each.file for name, each in modules.items() if packaging_in(each) == "jar"}
        example = next(iter(with_jar.values()), "MODULE/pom.xml")
        advice = f"name the module's own POM, as in {example}; or for the artifact, "
        advice += suggest(file.coordinate.artifact, with_jar)
    else:
        message, advice = f"{pom.file} builds no jar", "publish it with `type: maven` and `packaging: pom`"
    raise Failure.of("java-project", f"`from`: {message}", *places_of(file.source), help=advice)
