"""Maven's conventions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from urllib.parse import quote

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.model.packages import Ecosystem
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.model.version import Version
from nativeship.packagetypes.jvm.files import file_name, without_repeats
from nativeship.packagetypes.jvm.keys import MavenPackage
from nativeship.packagetypes.jvm.loader import DEVICE_PROBE, device_probe, java_loader, needs_device_probe
from nativeship.packagetypes.jvm.names import LOADER_CLASS, loader_package
from nativeship.packagetypes.jvm.usage import usage
from nativeship.plan.conflicts import clashes


class Maven(Ecosystem):
    """The ecosystem of jars, AARs and POMs."""

    name = "maven"
    descriptor_globs = ("maven/*/*/pom.xml", "maven/*/*/AndroidManifest.xml", f"java/**/{LOADER_CLASS}.java")

    def purl(self, file: PackageFile, version: Version) -> str | None:
        if not file.coordinate:
            return None
        extension = file.name.removeprefix(file_name(file.coordinate, version.maven, file.classifier, ""))
        classifier = f"classifier={file.classifier}&" if file.classifier else ""
        return f"pkg:maven/{'/'.join(file.coordinate)}@{quote(version.maven)}?{classifier}type={extension}"

    def combine(self, files: Sequence[PackageFile]) -> Iterable[PackageFile]:
        return without_repeats(files)

    def rules(self) -> Sequence[ModuleType]:
        return [import_module("nativeship.packagetypes.jvm.java_project")]

    def conflicts(self, files: Sequence[PackageFile]) -> Iterator[Finding]:
        """A coordinate needs exactly one POM. A Maven repository knows no channels."""
        with_pom = {file.coordinate for file in files if file.kind == "pom"}
        for file in (each for each in files if each.coordinate not in with_pom):
            message = (
                f"no package makes the POM of {file.coordinate}, so {file.name} cannot be published there"
            )
            advice = "use the `coordinates` of a `jar`, `aar` or `maven` package"
            yield Finding("invalid-value", message, places_of(file.package_name), advice)
        for same in clashes((file for file in files if file.kind == "pom"), lambda pom: pom.coordinate):
            if len({pom.channel for pom in same}) > 1:
                message = f"{same[0].coordinate} is split over several channels, but can have only one POM"
                places = places_of(*dict.fromkeys(pom.package_name for pom in same))
                advice = "remove `channel`, or vary `coordinates` with it"
                yield Finding("duplicate-file", message, places, advice)

    def descriptors(self, plan: Plan, root: Path) -> dict[str, str]:
        from nativeship.packagetypes.jvm.pom import generated_pom

        poms = [file for file in plan.files if file.kind == "pom" and isinstance(file.package, MavenPackage)]
        files = {
            f"{descriptor_folder(file)}/pom.xml": generated_pom(plan, file)
            for file in poms
            if any(each.members for each in plan.files if each.coordinate == file.coordinate)
        }
        for package in filter(None, {loader_package(plan, file) for file in plan.files}):
            files[f"java/{package.replace('.', '/')}/{LOADER_CLASS}.java"] = java_loader(plan, package)
        return files

    def usage(self, plan: Plan) -> Iterator[str]:
        return usage(plan)

    def helper_libraries(self, plan: Plan, variant: Variant) -> dict[str, Callable[[], str]]:
        return {DEVICE_PROBE: partial(device_probe, variant)} if needs_device_probe(plan, variant) else {}


def descriptor_folder(file: PackageFile) -> str:
    """The folder of its coordinate's descriptors, below `packaging/`."""
    assert file.coordinate
    return "/".join(("maven", *file.coordinate))


MAVEN = Maven()
