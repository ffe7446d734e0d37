"""`type: maven`: a module without native code."""

from collections.abc import Iterator
from dataclasses import dataclass

from nativeship.model.files import PackageFile
from nativeship.model.packages import FilePlanner, PackageType
from nativeship.packagetypes.jvm.ecosystem import MAVEN
from nativeship.packagetypes.jvm.files import maven_files
from nativeship.packagetypes.jvm.keys import JarPackage
from nativeship.spec.shapes import choice, key


@dataclass(frozen=True, kw_only=True)
class Module(JarPackage):
    """A module without native code: a parent, a BOM, or a Java or Kotlin library."""

    packaging: str = key(choice("jar", "pom"), "`pom` for a parent or a BOM. Default: `jar`.", "jar")

    @property
    def pom_packaging(self) -> str:
        return self.packaging

    @property
    def holds_variants(self) -> bool:
        return False


class ModuleType(PackageType[Module]):
    """The package type that plans a POM, and a jar if the module has one."""

    keys = Module
    ecosystem = MAVEN
    packer = "nativeship.packagetypes.jar.packing:PACKER"
    takes_variants = False

    def files(self, package: Module, planner: FilePlanner) -> Iterator[PackageFile]:
        return maven_files(planner, package, None)


PACKAGE_TYPE = ModuleType()
