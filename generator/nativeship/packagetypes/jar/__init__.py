"""`type: jar`: a main jar, and a jar for each classifier."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from nativeship.model.files import Member, PackageFile
from nativeship.model.packages import FilePlanner, PackageType
from nativeship.packagetypes.jvm.ecosystem import MAVEN
from nativeship.packagetypes.jvm.files import maven_files, with_suffix
from nativeship.packagetypes.jvm.keys import MavenPackage
from nativeship.spec.selector import SELECTOR, Selector
from nativeship.spec.shapes import BOOLEAN, TEXT, key


@dataclass(frozen=True, kw_only=True)
class Jar(MavenPackage):
    """A main jar, and a jar for each classifier."""

    path: str | None = key(TEXT, "The folder of a variant's files inside the jar.", None)
    main: Selector | None = key(SELECTOR, "The variants in the main jar, whatever `variants` says.", None)
    classes: bool = key(BOOLEAN, "Put the classes in the classifier jars too.", False)

    @property
    def main_variants(self) -> Selector | None:
        return self.main


class JarType(PackageType[Jar]):
    keys = Jar
    ecosystem = MAVEN
    packer = f"{__name__}.packing:PACKER"
    default_download = "a main jar"

    def files(self, package: Jar, planner: FilePlanner) -> Iterator[PackageFile]:
        placed = [(variant, variant.classifier) for variant in planner.selected(package.variants)]
        if package.main:
            placed += [(variant, "") for variant in planner.selected(package.main)]
        for variant, classifier in placed:
            # An app's build takes native libraries from a jar only at lib/<abi>/.
            default = "lib/{abi}" if variant.abi else "native/{name}/{id}"
            folder = planner.folder(package.path or default, variant)
            member = Member(variant, folder, private_names=not variant.abi)
            yield from maven_files(planner, package, "jar", member, classifier)

    def finish(self, files: Sequence[PackageFile]) -> Iterable[PackageFile]:
        return map(_with_suffixes, files)


def _with_suffixes(file: PackageFile) -> PackageFile:
    jar = file.package
    assert isinstance(jar, Jar)
    if jar.path:
        return file
    sharers = Counter(member.folder for member in file.members)
    members = (with_suffix(each) if jar.loader or sharers[each.folder] > 1 else each for each in file.members)
    return replace(file, members=tuple(members))


PACKAGE_TYPE = JarType()
