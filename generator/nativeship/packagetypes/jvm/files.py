"""The files of one Maven coordinate."""

from collections.abc import Iterator
from typing import Any

from nativeship.facts.backends import CPU
from nativeship.model.files import Coordinate, Member, PackageFile
from nativeship.model.packages import FilePlanner, Form
from nativeship.packagetypes.jvm.keys import MavenPackage

_COORDINATES = Form("coordinates", r"\w[\w-]*(\.[\w-]+)*:\w[\w.-]*", "com.example:mylib")


def maven_files(
    planner: FilePlanner,
    package: MavenPackage,
    packaging: str,
    member: Member,
    classifier: str = "",
    **fields: Any,
) -> Iterator[PackageFile]:
    """The main file, the file that holds `member`, and the companions that Central asks for."""
    variant = member.variant
    group, _, artifact = planner.checked(_COORDINATES, package.coordinates, variant).partition(":")
    fields |= {"coordinate": Coordinate(group, artifact), "source": planner.text(package.from_, variant)}

    def file(kind: str, classifier: str, extension: str, *members: Member, **traits: bool) -> PackageFile:
        name = "-".join(filter(None, [artifact, planner.version.maven, classifier])) + f".{extension}"
        return planner.file(name, kind, variant, *members, classifier=classifier, **fields, **traits)

    companion = {"is_companion": True, "needs_variants": False}
    yield file(packaging, "", packaging, needs_variants=False)
    yield file(packaging, classifier, packaging, member)
    yield file("pom", "", "pom", is_descriptor=True, **companion)
    yield file("sources", "sources", "jar", **companion)
    yield file("javadoc", "javadoc", "jar", **companion)


def with_suffix(member: Member) -> Member:
    """Renames the libraries of an Android variant, so that others of its ABI can be in the same APK."""
    variant = member.variant
    is_plain = not variant.abi or variant.id == f"{CPU}-android-{variant.arch}"
    return member if is_plain else member._replace(suffix=variant.id)
