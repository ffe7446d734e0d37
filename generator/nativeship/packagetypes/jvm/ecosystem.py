"""Maven's conventions."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.model.packages import Ecosystem
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.model.version import Version
from nativeship.packagetypes.jvm.loader import DEVICE_PROBE, device_probe, java_loader, needs_device_probe
from nativeship.packagetypes.jvm.names import LOADER_CLASS, loader_package
from nativeship.packagetypes.jvm.pom import folder_of, pom
from nativeship.plan.conflicts import clashes
from nativeship.render.descriptors.text import code_block


class Maven(Ecosystem):
    name = "maven"
    descriptor_globs = ("maven/*/*/pom.xml", "maven/*/*/AndroidManifest.xml", f"java/**/{LOADER_CLASS}.java")

    def purl(self, file: PackageFile, version: Version) -> str:
        assert file.coordinate
        classifier = f"classifier={file.classifier}&" if file.classifier else ""
        return f"pkg:maven/{'/'.join(file.coordinate)}@{quote(version.maven)}?{classifier}type={file.kind}"

    def conflicts(self, files: Sequence[PackageFile]) -> Iterator[Finding]:
        """A Maven repository knows no channels, so a coordinate can stand for one POM only."""
        for same in clashes((file for file in files if file.is_descriptor), lambda pom: pom.coordinate):
            if len({pom.channel for pom in same}) > 1:
                message = f"{same[0].coordinate} is split over several channels, but can have only one POM"
                places = places_of(*dict.fromkeys(pom.package_name for pom in same))
                yield Finding(
                    "duplicate-file", message, places, "remove `channel`, or vary `coordinates` with it"
                )

    def descriptors(self, plan: Plan, root: Path) -> dict[str, str]:
        poms = [file for file in plan.files if file.ecosystem == self.name and file.is_descriptor]
        files = {f"{folder_of(file)}/pom.xml": pom(plan, file) for file in poms}
        for package in filter(None, {loader_package(plan, file) for file in poms}):
            files[f"java/{package.replace('.', '/')}/{LOADER_CLASS}.java"] = java_loader(plan, package)
        return files

    def usage(self, plan: Plan) -> Iterator[str]:
        if artifacts := [
            each for each in plan.files if each.ecosystem == self.name and not each.is_companion
        ]:
            yield "## Maven\n\nTake the main jar and the classifiers that you need, or one AAR."
            yield code_block("xml", [_maven(file, plan.version.maven) for file in artifacts])
            yield "## Gradle"
            yield code_block("kotlin", [_gradle(file, plan.version.maven) for file in artifacts])

    def helper_libraries(self, plan: Plan, variant: Variant) -> dict[str, Callable[[], str]]:
        return {DEVICE_PROBE: partial(device_probe, variant)} if needs_device_probe(plan, variant) else {}


MAVEN = Maven()


def _maven(file: PackageFile, version: str) -> str:
    assert file.coordinate
    values = {
        "groupId": file.coordinate.group,
        "artifactId": file.coordinate.artifact,
        "version": version,
        "classifier": file.classifier,
        "type": "" if file.kind == "jar" else file.kind,
    }
    elements = "".join(f"<{tag}>{value}</{tag}>" for tag, value in values.items() if value)
    return f"<dependency>{elements}</dependency>"


def _gradle(file: PackageFile, version: str) -> str:
    notation = ":".join(filter(None, [str(file.coordinate), version, file.classifier]))
    return f'implementation("{notation}")'
