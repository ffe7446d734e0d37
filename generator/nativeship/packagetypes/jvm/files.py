"""The files of one Maven coordinate."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from nativeship.facts.backends import CPU
from nativeship.model.files import Coordinate, Member, PackageFile
from nativeship.model.packages import FilePlanner, Form
from nativeship.model.variant import Variant
from nativeship.packagetypes.jvm.keys import JarPackage, MavenPackage

CLASSIFIER = Form("classifier", r"(?!sources$|javadoc$)(\w[\w.+-]*)?", "{os}-{arch}")
_COORDINATES = Form("coordinates", r"\w[\w-]*(\.[\w-]+)*:\w[\w.-]*", "com.example:mylib")


def maven_files(
    planner: FilePlanner, package: MavenPackage, member: Member | None, classifier: str = "", **fields: Any
) -> Iterator[PackageFile]:
    """The main file, the file that holds `member`, the POM, and the companions that Central asks for."""
    variant, packaging = member.variant if member else None, package.pom_packaging
    coordinate = coordinate_of(planner, package.coordinates, variant)
    fields |= {"coordinate": coordinate, "source": planner.text(package.from_, variant)}

    def file(kind: str, classifier: str, extension: str, *members: Member, **traits: bool) -> PackageFile:
        name = file_name(coordinate, planner.version.maven, classifier, extension)
        traits = {"needs_variants": bool(members), "is_companion": kind != packaging, **traits}
        return planner.file(name, kind, variant, *members, classifier=classifier, **fields, **traits)

    if packaging != "pom":
        yield file(packaging, "", packaging)
    if member:
        yield file(packaging, classifier, packaging, member)
    yield file("pom", "", "pom", is_descriptor=True)
    if packaging != "pom":
        yield file("sources", "sources", "jar")
        yield file("javadoc", "javadoc", "jar")
    if isinstance(package, JarPackage) and package.has_gradle_metadata:
        yield file("module", "", "module", is_descriptor=True)


def coordinate_of(planner: FilePlanner, template: str, variant: Variant | None) -> Coordinate:
    group, _, artifact = planner.checked(_COORDINATES, template, variant).partition(":")
    return Coordinate(group, artifact)


def file_name(coordinate: Coordinate, version: str, classifier: str, extension: str) -> str:
    return "-".join(filter(None, [coordinate.artifact, version, classifier])) + f".{extension}"


def without_repeats(files: Sequence[PackageFile]) -> Iterator[PackageFile]:
    """Where packages share a coordinate, the first makes its POM and other common files.

    A later package's file stays, to be reported as a duplicate, if it would have had other content.
    """
    first: dict[tuple[Coordinate | None, str], PackageFile] = {}
    for file in files:
        earlier = first.setdefault((file.coordinate, file.key), file)
        is_common = isinstance(file.package, MavenPackage) and not file.members
        is_alike = file.source in ("", earlier.source)
        if earlier is file or not (is_common and is_alike):
            yield file


def with_suffix(member: Member) -> Member:
    """Renames the libraries of an Android variant, so that others of its ABI can be in the same APK."""
    variant = member.variant
    is_plain = not variant.abi or variant.id == f"{CPU}-android-{variant.arch}"
    return member if is_plain else member._replace(suffix=variant.id)


def plainest_first(members: Iterable[Member]) -> list[Member]:
    """Those that most machines can run come first: the CPU backend, the usual libc, the oldest CPU."""

    def rank(member: Member) -> tuple[object, ...]:
        variant = member.variant
        return variant.backend != CPU, variant.libc == "musl", len(variant.cpu.features)

    return sorted(members, key=rank)
