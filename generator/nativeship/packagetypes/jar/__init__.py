"""`type: jar`: a main jar, and a jar for each classifier."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from nativeship.model.files import Member, PackageFile
from nativeship.model.packages import FilePlanner, Form, PackageType
from nativeship.model.variant import Variant
from nativeship.packagetypes.jvm.ecosystem import MAVEN
from nativeship.packagetypes.jvm.files import CLASSIFIER, maven_files, with_suffix
from nativeship.packagetypes.jvm.keys import JarPackage
from nativeship.spec.selector import SELECTOR, Selector
from nativeship.spec.shapes import BOOLEAN, TEXT, ListOf, key

LIBRARY_EXTENSION = re.compile(r"\.(so|dylib|jnilib|dll)(?![a-z])")
_DEFAULT_FOLDER = "native/{name}/{id}"
_LIBRARY_NAME = Form("library-name", r"(\w[\w.+-]*)?", "mylib-{os}-{arch}")


@dataclass(frozen=True, kw_only=True)
class Jar(JarPackage):
    """A main jar, and a jar for each classifier."""

    path: str | None = key(TEXT, "The folder of a variant's files inside the jar.", None)
    library_name: str | None = key(
        TEXT,
        "A new name, or whole file name, for a variant's only library or the first of `libraries`.",
        None,
    )
    main: Selector | None = key(SELECTOR, "The variants in the main jar, whatever `variants` says.", None)
    classifier: tuple[str, ...] = key(
        ListOf(TEXT, at_least_one=True),
        'The classifiers of each variant; `""` is the main jar. Default: `{classifier}`.',
        ("{classifier}",),
    )
    classes: bool = key(BOOLEAN, "Put the classes in the classifier jars too.", False)

    @property
    def main_variants(self) -> Selector | None:
        return self.main

    def has_classes(self, classifier: str) -> bool:
        return self.classes or not classifier


class JarType(PackageType[Jar]):
    """The package type that plans jars and their POM."""

    keys = Jar
    ecosystem = MAVEN
    packer = f"{__name__}.packing:PACKER"
    default_download = "a main jar"

    def files(self, package: Jar, planner: FilePlanner) -> Iterator[PackageFile]:
        placed = [
            (variant, planner.checked(CLASSIFIER, template, variant))
            for variant in planner.selected(package.variants)
            for template in package.classifier
        ]
        placed += [(variant, "") for variant in planner.selected(package.main) if package.main]
        placed = [(variant, classifier) for variant, classifier in placed if variant.platform.has_jvm]
        is_for_apps = any(variant.abi for variant, _ in placed)
        for variant, classifier in {(each[0].id, each[1]): each for each in placed}.values():
            keep_out_of_apps = is_for_apps and package.loader and not classifier
            yield from maven_files(
                planner, package, _member(package, planner, variant, keep_out_of_apps), classifier
            )

    def finish(self, files: Sequence[PackageFile]) -> Iterable[PackageFile]:
        return map(_with_suffixes, files)


def _member(jar: Jar, planner: FilePlanner, variant: Variant, keep_out_of_apps: bool) -> Member:
    name = planner.checked(_LIBRARY_NAME, jar.library_name, variant) if jar.library_name else ""
    if name and not LIBRARY_EXTENSION.search(name):
        name = variant.platform.facts.library_file(name)
    if variant.abi:
        # An app's build takes libraries only from lib/<abi>/, and an App Bundle allows nothing else there.
        folder = planner.folder(jar.path or "lib/{abi}", variant)
        data = planner.folder(_DEFAULT_FOLDER, variant) if folder == f"lib/{variant.abi}" else ""
        return Member(variant, folder, data_folder=data, library_file=name)
    # The Android Gradle Plugin copies a jar's files into the app, except from folders that start with `_`.
    default = f"_{_DEFAULT_FOLDER}" if keep_out_of_apps else _DEFAULT_FOLDER
    # A project's own loader extracts libraries by their names, so only ours can find renamed ones.
    folder = planner.folder(jar.path or default, variant)
    return Member(variant, folder, private_names=bool(jar.loader), library_file=name)


def _with_suffixes(file: PackageFile) -> PackageFile:
    jar = file.package
    assert isinstance(jar, Jar)
    if jar.path:
        return file
    sharers = Counter(member.folder for member in file.members)
    members = (with_suffix(each) if jar.loader or sharers[each.folder] > 1 else each for each in file.members)
    return replace(file, members=tuple(members))


PACKAGE_TYPE = JarType()
