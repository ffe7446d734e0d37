"""`type: file`: a file that a custom job makes, such as a fat jar."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of, respelled
from nativeship.model.files import PackageFile
from nativeship.model.packages import DOWNLOADS, FILE_NAME, FilePlanner, Form, PackageType
from nativeship.model.variant import Variant
from nativeship.packagetypes.jvm.ecosystem import MAVEN
from nativeship.packagetypes.jvm.files import CLASSIFIER, coordinate_of, file_name
from nativeship.plan.conflicts import clashes
from nativeship.spec.packages import Package
from nativeship.spec.shapes import BOOLEAN, TEXT, key

_FROM = Form("from", r"(?!.*(^|/)\.\.(/|$))[^/\\:*?\x00-\x1f][^\\:*?\x00-\x1f]*", "out/mylib-all.jar")
_FILE = Form("file", FILE_NAME, "mylib-{version}-all.jar")
_EXTENSION = re.compile(r"\.((?:tar\.)?[A-Za-z]\w*)$")


@dataclass(frozen=True, kw_only=True)
class JobFile(Package):
    """A file that a custom job makes, such as a fat jar. With `variants`, one for each of them."""

    job: str = key(TEXT, "The job that makes it.")
    from_: str = key(TEXT, "Its path, inside that job's `artifact`.")
    file: str | None = key(TEXT, "Its name as a download. Default: the name that it has.", None)
    coordinates: str | None = key(TEXT, "Publishes it beside the package with this `group:artifact`.", None)
    classifier: str = key(TEXT, "Its classifier under `coordinates`.", "")
    audit: bool = key(BOOLEAN, "Whether the libraries and programs in it are audited.", True)

    @property
    def made_by_job(self) -> str | None:
        return self.job


class JobFileType(PackageType[JobFile]):
    """The package type that plans a custom job's file."""

    keys = JobFile
    ecosystem = MAVEN
    packer = f"{__name__}.packing:PACKER"
    takes_variants = False

    def files(self, package: JobFile, planner: FilePlanner) -> Iterator[PackageFile]:
        if package.extra_files or (package.coordinates and package.file):
            unused = "`extra-files`" if package.extra_files else "`file` beside `coordinates`"
            message = f"{unused} has no effect on a package of `type: file`"
            planner.findings.append(Finding("invalid-value", message, (package.place,), "remove it"))
        variants: Sequence[Variant | None] = (
            planner.selected(package.variants) if package.variants else [None]
        )
        files = {(each.key, each.source): each for each in (_file(package, planner, one) for one in variants)}
        for same in clashes(files.values(), lambda file: file.key):
            message = f"{listing(each.source for each in same)} would all be published as {same[0].name}"
            advice = "put a placeholder such as `{classifier}` in `file` or `classifier`"
            planner.findings.append(Finding("duplicate-file", message, (package.place,), advice))
        yield from files.values()


def _file(package: JobFile, planner: FilePlanner, variant: Variant | None) -> PackageFile:
    source = respelled(package.from_, planner.checked(_FROM, package.from_, variant))
    name = planner.checked(_FILE, package.file or PurePosixPath(package.from_).name, variant)
    file = planner.file(name, "file", variant, source=source, needs_variants=False)
    if not package.coordinates:
        return replace(file, ecosystem=DOWNLOADS.name)
    coordinate = coordinate_of(planner, package.coordinates, variant)
    classifier = planner.checked(CLASSIFIER, package.classifier, variant)
    if not (extension := _EXTENSION.search(source)):
        message = f"a Maven repository needs a file with an extension, and `{package.from_}` has none"
        planner.findings.append(Finding("invalid-value", message, places_of(package.from_), "give it one"))
    name = file_name(coordinate, planner.version.maven, classifier, extension[1] if extension else "")
    return replace(file, name=name, coordinate=coordinate, classifier=classifier)


PACKAGE_TYPE = JobFileType()
