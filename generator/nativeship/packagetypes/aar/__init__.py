"""`type: aar`: an Android library."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nativeship.model.files import Member, PackageFile
from nativeship.model.packages import FilePlanner, PackageType
from nativeship.packagetypes.jvm.ecosystem import MAVEN, descriptor_folder
from nativeship.packagetypes.jvm.files import maven_files, with_suffix
from nativeship.packagetypes.jvm.keys import MavenPackage
from nativeship.packagetypes.jvm.names import java_package
from nativeship.render.templating import render_template
from nativeship.spec.axes import API
from nativeship.spec.shapes import TEXT, key


@dataclass(frozen=True, kw_only=True)
class Aar(MavenPackage):
    """An Android library."""

    min_sdk: str | None = key(
        API, "The manifest's `minSdkVersion`. Default: its variants' highest API.", None
    )
    headers: str | None = key(TEXT, "A folder of headers. Adds Prefab, for apps with native code.", None)

    @property
    def pom_packaging(self) -> str:
        return "aar"


class AarType(PackageType[Aar]):
    """The package type that plans an AAR and its POM for each coordinate."""

    keys = Aar
    ecosystem = MAVEN
    packer = f"{__name__}.packing:PACKER"
    default_download = "an AAR"
    path_advice = "`{backend}` or `{march}` in `coordinates`, or set `loader: true`"

    def files(self, package: Aar, planner: FilePlanner) -> Iterator[PackageFile]:
        for variant in planner.selected(package.variants):
            if variant.abi:
                member = Member(
                    variant, f"jni/{variant.abi}", data_folder=planner.folder("assets/{name}/{id}", variant)
                )
                fields: dict[str, Any] = {
                    "headers": planner.text(package.headers, variant),
                    "declared_api": package.min_sdk,
                }
                yield from maven_files(
                    planner, package, with_suffix(member) if package.loader else member, **fields
                )

    def descriptors(self, file: PackageFile) -> dict[str, str]:
        return (
            {}
            if file.is_companion
            else {f"{descriptor_folder(file)}/AndroidManifest.xml": android_manifest(file)}
        )


def android_manifest(aar: PackageFile) -> str:
    assert aar.coordinate
    backends = filter(None, (variant.builtin for variant in aar.variants))
    return render_template(
        "descriptors/AndroidManifest.xml.j2",
        package=java_package(*aar.coordinate),
        min_sdk=aar.declared_api or max(variant.api or 0 for variant in aar.variants),
        vendor_libraries=sorted({backend.facts.vendor_library for backend in backends} - {""}),
    )


PACKAGE_TYPE = AarType()
